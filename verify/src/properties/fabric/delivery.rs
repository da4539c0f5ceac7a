//! What a sound torus does with packets.

use super::is_small_torus;
use super::losses::TOO_OLD;
use super::torus::Torus;
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// A packet's sender and target, as ids that wrap, and its shape.
pub type Transfer = (usize, usize, Shape);

pub fn any_traffic(most: usize) -> impl Strategy<Value = Vec<Transfer>> + Clone {
    vec((0..64_usize, 0..64_usize, any_shape()), most / 2..=most)
}

impl Torus {
    pub fn offer(&mut self, traffic: &[Transfer]) {
        for &(from, to, shape) in traffic {
            self.send(from % self.nodes(), to % self.nodes(), shape);
        }
    }
}

fn packets_arrive_once_and_in_order(
    rig: &Rig,
    (traffic, stall, pause): (Vec<Transfer>, u8, u8),
) -> Verdict {
    let mut torus = Torus::running(rig)?;
    for station in &torus.stations {
        station.stall(stall);
        station.pause(pause);
    }
    torus.offer(&traffic);
    torus.drain()?;
    assert_eq!(torus.missing(), 0);
    assert_eq!(torus.total(&["packets_sent"])?, torus.total(&["packets_received"])?);
    assert_eq!(torus.total(&["busy_retries"])?, torus.total(&["busy_echoes"])?);
    let faults = ["crc_errors", "packets_scrubbed", "requests_unroutable", "responses_unroutable"];
    for name in faults.into_iter().chain(TOO_OLD) {
        assert_eq!(torus.total(&[name])?, 0, "{name}");
    }
    Ok(())
}

/// One queue takes a source's packets for a whole column, and frees its slots at random moments. So
/// the retry of one flow often comes between two first attempts of another.
fn a_retry_lets_no_packet_of_another_flow_overtake(rig: &Rig, stall: u8) -> Verdict {
    let mut torus = Torus::running(rig)?;
    torus.stations.iter().for_each(|station| station.stall(stall));
    for row in 0..torus.axes[1] {
        for _ in 0..250 {
            let (y, is_long) = (torus.rng.random_range(0..2), torus.rng.random_ratio(1, 6));
            let shape = if is_long { Shape::LONG } else { Shape::SHORT };
            torus.send(torus.at(row, row), torus.at(row + 1, row + y), shape);
        }
    }
    torus.drain()?;
    assert!(torus.missing() <= torus.total(&TOO_OLD)?);
    assert!(torus.total(&["busy_retries"])? > 0);
    Ok(())
}

fn responses_pass_requests_that_are_stuck(rig: &Rig, (): ()) -> Verdict {
    let mut torus = Torus::running(rig)?;
    let (params, corner) = (rig.design().params(), torus.at(1, 1));
    torus.stations[corner].incoming[0].set_stall(100);
    let queues = 2 * (params.input_slots + params.output_slots);
    (0..queues + 4).for_each(|_| torus.send(0, corner, Shape::SHORT));
    torus.run(torus.timing.age_tick / 2)?;
    assert!(torus.stations[0].outgoing[0].pending() > 0, "the requests have not backed up");
    torus.send(0, corner, Shape::RESPONSE);
    let limit = 2 * torus.timing.longest_lap;
    torus.until("the response", limit, |torus| torus.stations[corner].received.len() == 1)
}

/// The target's own packets and those of each of its links all want the way to its host.
fn an_exit_serves_its_entrances_in_turn(rig: &Rig, shape: Shape) -> Verdict {
    let mut torus = Torus::running(rig)?;
    let (target, slots) = (torus.at(1, 1), rig.design().params().input_slots);
    let senders = [torus.at(0, 1), torus.at(1, 0), target];
    torus.stations[target].stall(100);
    for sender in senders {
        (0..slots).for_each(|_| torus.send(sender, target, shape));
    }
    torus.run(slots as u64 * (shape.words() + 4) + torus.timing.longest_lap / 2)?;
    torus.stations[target].stall(0);
    torus.drain()?;
    let sources: Vec<_> = torus.stations[target].received.iter().map(|got| got.1.source).collect();
    let round = &sources[..senders.len()];
    assert!(senders.iter().all(|&sender| round.contains(&(sender as u16))), "{sources:?}");
    if torus.missing() == 0 {
        assert_eq!(sources, round.repeat(slots));
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_torus;
    packets_arrive_once_and_in_order: 6 cases of
        (any_traffic(200), 0..40_u8, prop_oneof![Just(0), 1..30_u8]);
    a_retry_lets_no_packet_of_another_flow_overtake: 3 cases of 20..60_u8;
    responses_pass_requests_that_are_stuck: 1 cases of Just(());
    an_exit_serves_its_entrances_in_turn: 2 cases of any_shape();
}
