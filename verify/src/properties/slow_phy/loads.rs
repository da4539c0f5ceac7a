//! Rings without faults: start-up, delivery, speed and shares.

use scivia_sim::Floating;
use scivia_spec::link::CLOCK_TOLERANCE_PPM;

use super::{assert_nothing_lost, can_be_filled, fill, is_narrow, running, time_of};
use crate::prelude::*;
use crate::properties::link::{Shape, Transfer, any_traffic};
use crate::properties::phy::{any_clocks, any_offsets};

fn any_ring(design: &Design) -> impl Strategy<Value = Vec<f64>> + Clone + use<> {
    any_offsets(design, 8, CLOCK_TOLERANCE_PPM as f64)
}

fn ring_starts_in_little_more_than_a_longest_lap(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    let (cycles, lap) = (ring.cycle, ring.timing.longest_lap);
    let flights = (4 * ring.len() * rig.design().cable()) as u64;
    let limit = (lap + lap / 2).max(4_096 + lap / 2) + flights;
    assert!(cycles <= limit, "it took {cycles} cycles, and a longest lap is {lap}");
    Ok(())
}

fn any_packets_arrive_once_and_in_order(
    rig: &Rig,
    (ppm, traffic): (Vec<f64>, Vec<Transfer>),
) -> Verdict {
    let mut ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    ring.offer(&traffic);
    assert_nothing_lost(&mut ring)
}

fn full_load_loses_nothing_and_fills_the_cables(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    let members = ring.len() as u64;
    let words = 300 * members;
    fill(&mut ring, time_of(rig, words / 3))?;
    let arrived: u64 = fill(&mut ring, time_of(rig, words))?.iter().sum();
    let load = (arrived * Shape::LONGEST.words() * (members - 1)) as f64 / (words * members) as f64;
    let least = if members > 2 { 0.75 } else { 0.65 };
    assert!(load > least || !can_be_filled(rig), "the cables were only {load} full");
    assert_nothing_lost(&mut ring)
}

fn no_sender_to_one_target_starves(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    let senders = Vec::from_iter(1..ring.len());
    let round =
        time_of(rig, 40 * senders.len() as u64) + (ring.len() * rig.design().cable()) as u64;
    ring.saturate(&senders, Shape::LONG, 3 * round, |_, _| 0)?;
    let shares = ring.saturate(&senders, Shape::LONG, 10 * round, |_, _| 0)?;
    let (least, most) = (shares.iter().min().unwrap(), shares.iter().max().unwrap());
    assert!(*least > 0 && 3 * least >= *most, "the senders got {shares:?}");
    assert_nothing_lost(&mut ring)
}

/// Beyond the time of its words on the cable, and in the two links.
fn short_packet_crosses_with_little_delay(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    // An idle may be ahead of it, and it waits for a slot; or the core pauses.
    let waits = if is_narrow(rig.design()) { 2 } else { 16 };
    let limit = time_of(rig, Shape::SHORT.words() + waits) + rig.design().cable() as u64 + 48;
    for _ in 0..8 {
        ring.run(time_of(rig, 20) + rig.rng().random_range(0..100))?;
        let start = ring.cycle;
        ring.send(0, 1, Shape::SHORT);
        ring.drain()?;
        let cycles = ring.members[1].received.last().expect("it has arrived").0 - start;
        assert!(cycles <= limit, "it took {cycles} cycles");
    }
    assert_nothing_lost(&mut ring)
}

/// Laps are short while it is idle, and the scrubber counts them.
fn idle_ring_keeps_its_go_bits(rig: &Rig, ppm: Vec<f64>) -> Verdict {
    let mut ring = running(rig, &ppm, 0.0, Floating::Zeros)?;
    let hop = time_of(rig, 3) + rig.design().cable() as u64 + 32;
    ring.run(8 * hop * ring.len() as u64)?;
    assert_nothing_lost(&mut ring)
}

properties! {
    design: super::NARROW;
    needs: super::is_slow;
    ring_starts_in_little_more_than_a_longest_lap(design): 1 cases of any_ring(design);
    any_packets_arrive_once_and_in_order(design): 2 cases of (any_ring(design), any_traffic(60));
    full_load_loses_nothing_and_fills_the_cables(design): 1 cases of any_ring(design);
    idle_ring_keeps_its_go_bits(design): 1 cases of any_clocks(design);
    no_sender_to_one_target_starves(design): 1 cases of any_ring(design);
    short_packet_crosses_with_little_delay(design): 1 cases of any_clocks(design);
}
