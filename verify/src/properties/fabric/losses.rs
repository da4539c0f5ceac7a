//! The packets that a fabric drops, and how it counts them.

use scivia_spec::fabric::HOST_TICKS;
use scivia_spec::link::COUNTERS;
use scivia_spec::registers::{LINK_COUNTERS, LINK_SELECT, ROUTE, ROUTING_CONTROL, routing_control};
use scivia_spec::routing::Route;

use super::delivery::{Transfer, any_traffic};
use super::is_small_torus;
use super::network::Network;
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// The counters of packets that waited too long, or lost their echo.
pub const TOO_OLD: [&str; 6] = [
    "requests_dropped",
    "responses_dropped",
    "requests_expired",
    "responses_expired",
    "requests_overdue",
    "responses_overdue",
];

const UNROUTABLE: [&str; 2] = ["requests_unroutable", "responses_unroutable"];

fn a_packet_for_no_node_is_dropped_and_counted(rig: &Rig, (bit, shape): (u32, Shape)) -> Verdict {
    let mut network = Network::running(rig)?;
    // The second has the low bits of a node's id.
    for nobody in [network.nodes(), 1 << bit | 1] {
        network.send(0, nobody, shape);
        network.send(0, 1, shape);
    }
    network.drain()?;
    assert_eq!((network.missing(), network.stations[1].received.len()), (2, 2));
    let kind = usize::from(network.sent[0].is_response());
    assert_eq!(network.counters(UNROUTABLE[kind])?[0], 2);
    assert_eq!(network.total(&UNROUTABLE)?, 2);
    Ok(())
}

fn no_packet_goes_back_onto_the_ring_that_it_came_from(rig: &Rig, shape: Shape) -> Verdict {
    let mut network = Network::running(rig)?;
    let corner = network.at(1, 1);
    let back = Route { destination: corner as u16, output: Some(0), taken: 1 };
    network.write(1, ROUTING_CONTROL, routing_control::INSTALLED.mask())?;
    network.write(1, ROUTE, back.encode().into())?;
    network.send(0, corner, shape);
    network.drain()?;
    assert!(network.outlets[1].iter().all(|outlet| outlet.sends.is_empty()));
    assert_eq!(network.total(&UNROUTABLE)?, 1);
    Ok(())
}

fn no_packet_outlives_its_rings_lifetimes(rig: &Rig, share: u64) -> Verdict {
    let mut network = Network::running(rig)?;
    let (params, corner) = (rig.design().params(), network.at(1, 1));
    network.run(network.timing.age_tick * share / 100)?;
    network.stations[corner].stall(100);
    // Enough to fill every queue on the way, and to keep the second ring's busy.
    let packets = 2 * (params.input_slots + params.output_slots);
    (0..packets).for_each(|_| network.send(0, corner, Shape::LONGEST));
    network.until("the fabric to take all", 2 * network.timing.lifetime, |network| {
        network.stations[0].outgoing[0].pending() == 0
    })?;
    network.run(network.timing.lifetime + network.timing.onward_lifetime)?;
    network.stations[corner].stall(0);
    network.drain()?;
    let arrived: Vec<_> = network.stations[corner].received.iter().map(|got| &got.1).collect();
    assert_eq!(arrived, [&network.sent[0]], "only the packet that was on offer all along may stay");
    assert_eq!(network.total(&TOO_OLD)?, packets as u64 - 1);
    Ok(())
}

/// The node's own packet holds the exit, so the other is at the head of its queue all along.
fn a_packet_that_waits_too_long_for_its_exit_is_dropped(rig: &Rig, shape: Shape) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations[1].stall(100);
    network.send(1, 1, shape);
    network.send(0, 1, shape);
    let name =
        ["requests_overdue", "responses_overdue"][usize::from(network.sent[0].is_response())];
    network.run((network.timing.input_ticks - 1) * network.timing.age_tick - 64)?;
    assert_eq!(network.total(&[name])?, 0);
    network.run(network.timing.age_tick + network.timing.longest_lap)?;
    assert_eq!(network.counters(name)?[1], 1);
    network.stations[1].stall(0);
    network.drain()?;
    assert_eq!(network.missing(), 1);
    Ok(())
}

/// The first holds the exit.
fn the_hosts_packet_waits_only_so_long_for_its_exit(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations[0].stall(100);
    network.send(1, 0, Shape::SHORT);
    network.run(network.timing.longest_lap)?;
    network.send(0, 0, Shape::SHORT);
    network.run((HOST_TICKS - 1) * network.timing.age_tick)?;
    assert!(network.stations[0].outgoing[0].pending() > 0);
    network.run(network.timing.age_tick + 16)?;
    assert_eq!(network.stations[0].outgoing[0].pending(), 0);
    assert_eq!(network.counters("requests_overdue")?[0], 1);
    Ok(())
}

fn bit_errors_lose_packets_but_change_none(
    rig: &Rig,
    (traffic, stall): (Vec<Transfer>, u8),
) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations.iter().for_each(|station| station.stall(stall));
    network.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(1e-4));
    network.offer(&traffic);
    network.drain()?;
    network.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(0.0));
    let missing = network.missing();
    assert!((1..=network.total(&TOO_OLD)?).contains(&missing), "{missing} are missing");
    network.offer(&traffic[..traffic.len() / 4]);
    network.drain()?;
    assert_eq!(network.missing(), missing);
    Ok(())
}

fn each_link_has_its_own_counters_and_the_node_their_sum(rig: &Rig, bad: usize) -> Verdict {
    let mut network = Network::running(rig)?;
    let corner = network.at(1, 1);
    let senders = [network.at(0, 1), network.at(1, 0)];
    network.outlets[senders[bad]][bad].cable.set_error_rate(5e-4);
    for sender in senders {
        (0..20).for_each(|_| network.send(sender, corner, Shape::LONG));
    }
    network.drain()?;
    network.outlets[senders[bad]][bad].cable.set_error_rate(0.0);
    for name in ["crc_errors", "packets_received"] {
        let index = COUNTERS.iter().position(|&known| known == name).expect("a counter") as u64;
        let mut counts = Vec::new();
        for link in 0..=network.axes.len() as u64 {
            network.write(corner, LINK_SELECT, link)?;
            assert_eq!(network.read(LINK_SELECT)?[corner], link);
            counts.push(network.read(LINK_COUNTERS + 4 * index)?[corner]);
        }
        assert_eq!(counts.iter().sum::<u64>(), network.counters(name)?[corner]);
        assert_eq!(counts[bad] > counts[1 - bad], name == "crc_errors", "{name}: {counts:?}");
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_torus;
    a_packet_for_no_node_is_dropped_and_counted: 3 cases of (6..16_u32, any_shape());
    no_packet_goes_back_onto_the_ring_that_it_came_from: 2 cases of any_shape();
    no_packet_outlives_its_rings_lifetimes: 1 cases of 0..100_u64;
    a_packet_that_waits_too_long_for_its_exit_is_dropped: 2 cases of any_shape();
    the_hosts_packet_waits_only_so_long_for_its_exit: 1 cases of Just(());
    bit_errors_lose_packets_but_change_none: 4 cases of (any_traffic(300), 0..40_u8);
    each_link_has_its_own_counters_and_the_node_their_sum: 2 cases of 0..2_usize;
}
