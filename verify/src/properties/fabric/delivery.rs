//! What a sound fabric does with packets.

use super::losses::TOO_OLD;
use super::network::Network;
use super::trips::{Trip, any_bend, has_a_bend};
use super::{is_small_fabric, is_small_torus};
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// A packet's sender and target, as places among the hosts that wrap, and its shape.
pub type Transfer = (usize, usize, Shape);

pub fn any_traffic(most: usize) -> impl Strategy<Value = Vec<Transfer>> + Clone {
    vec((0..64_usize, 0..64_usize, any_shape()), most / 2..=most)
}

impl Network {
    pub fn offer(&mut self, traffic: &[Transfer]) {
        let hosts = Vec::from_iter(self.topology.hosts());
        for &(from, to, shape) in traffic {
            self.send(hosts[from % hosts.len()], hosts[to % hosts.len()], shape);
        }
    }
}

fn packets_arrive_once_and_in_order(
    rig: &Rig,
    (traffic, stall, pause): (Vec<Transfer>, u8, u8),
) -> Verdict {
    let mut network = Network::running(rig)?;
    for station in &network.stations {
        station.stall(stall);
        station.pause(pause);
    }
    network.offer(&traffic);
    network.drain()?;
    assert_eq!(network.missing(), 0);
    // The errands that read a switch's counters are packets too.
    if !has_switch(rig.design()) {
        assert_eq!(network.total(&["packets_sent"])?, network.total(&["packets_received"])?);
    }
    assert_eq!(network.total(&["busy_retries"])?, network.total(&["busy_echoes"])?);
    let faults = ["crc_errors", "packets_scrubbed", "requests_unroutable", "responses_unroutable"];
    for name in faults.into_iter().chain(TOO_OLD) {
        assert_eq!(network.total(&[name])?, 0, "{name}");
    }
    Ok(())
}

/// One queue takes a source's packets for a whole column, and frees its slots at random moments. So
/// the retry of one flow often comes between two first attempts of another.
fn a_retry_lets_no_packet_of_another_flow_overtake(rig: &Rig, stall: u8) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations.iter().for_each(|station| station.stall(stall));
    for row in 0..network.axes[1] {
        for _ in 0..250 {
            let (y, is_long) = (network.rng.random_range(0..2), network.rng.random_ratio(1, 6));
            let shape = if is_long { Shape::LONG } else { Shape::SHORT };
            network.send(network.at(row, row), network.at(row + 1, row + y), shape);
        }
    }
    network.drain()?;
    assert!(network.missing() <= network.total(&TOO_OLD)?);
    assert!(network.total(&["busy_retries"])? > 0);
    Ok(())
}

fn responses_pass_requests_that_are_stuck(rig: &Rig, Trip { from, to, .. }: Trip) -> Verdict {
    let (mut network, params) = (Network::running(rig)?, rig.design().params());
    network.stations[to].incoming[0].set_stall(100);
    let queues = 2 * (params.input_slots + params.output_slots);
    (0..queues + 4).for_each(|_| network.send(from, to, Shape::SHORT));
    network.run(network.timing.age_tick / 2)?;
    assert!(network.stations[from].outgoing[0].pending() > 0, "the requests have not backed up");
    network.send(from, to, Shape::RESPONSE);
    let limit = 2 * network.timing.longest_lap;
    network.until("the response", limit, |network| network.stations[to].received.len() == 1)
}

/// The target's own packets and those of each of its links all want the way to its host.
fn an_exit_serves_its_entrances_in_turn(rig: &Rig, shape: Shape) -> Verdict {
    let mut network = Network::running(rig)?;
    let (target, slots) = (network.at(1, 1), rig.design().params().input_slots);
    let senders = [network.at(0, 1), network.at(1, 0), target];
    network.stations[target].stall(100);
    for sender in senders {
        (0..slots).for_each(|_| network.send(sender, target, shape));
    }
    network.run(slots as u64 * (shape.words() + 4) + network.timing.longest_lap / 2)?;
    network.stations[target].stall(0);
    network.drain()?;
    let sources: Vec<_> =
        network.stations[target].received.iter().map(|got| got.1.source).collect();
    let round = &sources[..senders.len()];
    assert!(senders.iter().all(|&sender| round.contains(&(sender as u16))), "{sources:?}");
    if network.missing() == 0 {
        assert_eq!(sources, round.repeat(slots));
    }
    Ok(())
}

fn is_default_three_by_three(design: &Design) -> bool {
    let params = design.params();
    let link = (params.cable, params.input_slots, params.output_slots, params.go_bits);
    design.topology().axes() == [3, 3] && link == (2, 4, 4, true)
}

/// With a turn for each entrance, a sender two rings away got an eighth of a near one's share, and most
/// of its packets grew too old.
fn far_senders_keep_their_share_of_a_hot_spot(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    for from in 1..network.nodes() {
        (0..40).for_each(|_| network.send(from, 0, Shape::LONG));
    }
    network.drain()?;
    assert_eq!(network.missing(), 0);
    let early = &network.stations[0].received[..200];
    let share = |from| early.iter().filter(|got| usize::from(got.1.source) == from).count();
    let shares = Vec::from_iter((1..network.nodes()).map(share));
    assert!(shares.iter().all(|&share| share >= 14), "the senders got {shares:?}");
    Ok(())
}

/// Two senders give node 0's X link turns of two packets. It then alternates between a slow exit and
/// a free one, so that either every turn or none begins at the slow one.
fn a_link_that_alternates_between_exits_keeps_neither(rig: &Rig, (): ()) -> Verdict {
    for lead in 1..=2 {
        let mut network = Network::running(rig)?;
        let target = network.at(0, 1);
        network.send(2, 0, Shape::SHORT);
        (0..lead).for_each(|_| network.send(1, 0, Shape::SHORT));
        network.drain()?;
        network.stations[target].stall(65);
        (0..40).for_each(|_| network.send(0, target, Shape::LONG));
        for pair in 0..24 {
            network.send(1, target, Shape::LONG);
            network.send(1, 0, Shape::SHORT);
            // Two pairs fit the link's queue. A refusal would upset their order.
            network.until("the pair before", network.timing.lifetime, |network| {
                network.stations[0].received.len() > lead + pair
            })?;
        }
        let received = &network.stations[target].received;
        let sources = Vec::from_iter(received.iter().rev().take(12).map(|got| got.1.source));
        assert!(sources.iter().filter(|&&source| source == 0).count() >= 4, "{sources:?}");
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_fabric;
    packets_arrive_once_and_in_order: 6 cases of
        (any_traffic(200), 0..40_u8, prop_oneof![Just(0), 1..30_u8]);
    a_retry_lets_no_packet_of_another_flow_overtake if is_small_torus: 3 cases of 20..60_u8;
    responses_pass_requests_that_are_stuck(design) if has_a_bend: 4 cases of any_bend(design);
    an_exit_serves_its_entrances_in_turn if is_small_torus: 8 cases of prop_oneof![Just(Shape::SHORT), Just(Shape::LONG)];
    far_senders_keep_their_share_of_a_hot_spot if is_default_three_by_three: 1 cases of Just(());
    a_link_that_alternates_between_exits_keeps_neither if is_default_three_by_three: 1 cases of Just(());
}
