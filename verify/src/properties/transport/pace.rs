//! Cycle counts, and how little the transport adds to the ring's load.

use scivia_spec::packet::command::{
    LOCKSB, MESSAGE00, MESSAGE16, MESSAGE256, PROBE, READSB, RESPONSE00,
};

use super::testbed::{Checked, Testbed};
use crate::prelude::*;

/// Two nodes, with an open flow from the first to the second.
fn opened(rig: &Rig) -> Checked<Testbed> {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    testbed.post_many(testbed.flow(0, 1, 0), MESSAGE16, 1);
    testbed.finish()?;
    testbed.run(100)?;
    testbed.network.log.clear();
    Ok(testbed)
}

fn a_short_packet_crosses_each_side_in_a_few_cycles(rig: &Rig, idle: u64) -> Verdict {
    let mut testbed = opened(rig)?;
    let mut watch = |place: usize, stream| testbed.nodes[place].bench.monitor(stream, []);
    let stations = [
        watch(0, "requesters0_request"),
        watch(0, "request_out"),
        watch(1, "request_in"),
        watch(1, "responders0_delivery"),
        watch(1, "responders0_result"),
        watch(1, "response_out"),
        watch(0, "response_in"),
        watch(0, "requesters0_outcome"),
    ];
    testbed.run(idle)?;
    testbed.post_many(testbed.flow(0, 1, 0), MESSAGE16, 1);
    testbed.finish()?;
    let cycles = stations.map(|station| station.take_timed().expect("the packet passed").0);
    let crossings: Vec<u64> = cycles.chunks(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(
        crossings.iter().zip([6, 6, 12, 10]).all(|(&took, most)| took <= most),
        "{crossings:?}"
    );
    Ok(())
}

fn long_packets_flow_both_ways_at_the_wires_rate(
    rig: &Rig,
    (delay, latency): (u64, u64),
) -> Verdict {
    const PACKETS: usize = 100;
    let mut testbed = opened(rig)?;
    testbed.network.weather.delay = delay;
    for (from, to) in [(0, 1), (1, 0)] {
        testbed.nodes[to].bridge.pace(4, latency);
        testbed.post_many(testbed.flow(from, to, 0), MESSAGE256, PACKETS + 10);
    }
    testbed.until("the streams to start", 2_000, |testbed| testbed.ledger.open <= 2 * PACKETS)?;
    let start = testbed.now();
    testbed.finish()?;
    let cycles = testbed.now() - start;
    assert!(cycles <= 36 * PACKETS as u64, "{PACKETS} packets took {cycles} cycles");
    assert_eq!(testbed.counter("resends")?, 0);
    assert!(testbed.sent(RESPONSE00, start) <= PACKETS + 10, "every packet was acknowledged");
    Ok(())
}

fn short_packets_flow_at_one_in_32_cycles(rig: &Rig, delay: u64) -> Verdict {
    let mut testbed = opened(rig)?;
    testbed.network.weather.delay = delay;
    let last = testbed.post_many(testbed.flow(0, 1, 0), MESSAGE16, 100);
    testbed.wait(last, 100 * 32).map(drop)
}

/// No tick of the timers is needed to move it on.
fn a_packet_that_waits_leaves_with_the_last_acknowledgement(
    rig: &Rig,
    (delay, latency): (u64, u64),
) -> Verdict {
    let mut testbed = opened(rig)?;
    let flow = testbed.flow(0, 1, 0);
    testbed.network.weather.delay = delay;
    testbed.nodes[1].bridge.pace(4, latency);
    // Each change of kind waits for all that is in flight.
    for command in [MESSAGE16, READSB, MESSAGE16, LOCKSB, LOCKSB, MESSAGE16, READSB] {
        testbed.post_many(flow, command, if command == LOCKSB { 1 } else { 3 });
    }
    let outcomes = testbed.nodes[0].bench.monitor("requesters0_outcome", []);
    testbed.finish()?;
    let cycles = Vec::from_iter(std::iter::from_fn(|| Some(outcomes.take_timed()?.0)));
    let longest = cycles.windows(2).map(|pair| pair[1] - pair[0]).max().expect("there are many");
    let round_trip = 2 * delay + latency + 70 + 2 * testbed.timing.spacing;
    assert!(longest <= round_trip, "an outcome came {longest} cycles after the last");
    Ok(())
}

fn the_wait_before_a_probe_follows_the_round_trip(rig: &Rig, percent: u64) -> Verdict {
    let mut testbed = opened(rig)?;
    let (flow, timing) = (testbed.flow(0, 1, 0), testbed.timing);
    let longest = (timing.longest_probe_wait - timing.tick).min(timing.lifetime);
    let round_trip = longest * percent / 100;
    testbed.network.weather.delay = round_trip / 2;
    let mut settled = 0;
    for round in 0..10 {
        if round == 6 {
            settled = testbed.now();
        }
        testbed.post_many(flow, MESSAGE16, 1);
        testbed.finish()?;
    }
    assert_eq!((testbed.sent(PROBE, settled), testbed.counter("resends")?), (0, 0));

    // On a quick ring, real losses bring it down again.
    testbed.network.weather.delay = 0;
    let mut repair = 0;
    for _ in 0..7 {
        testbed.run(round_trip)?;
        testbed.network.weather.loss = 100;
        let id = testbed.post_many(flow, MESSAGE16, 1);
        testbed.run(50)?;
        testbed.network.weather.loss = 0;
        repair = testbed.until("the repair", 2 * timing.longest_probe_wait, |testbed| {
            testbed.ledger.entries[id].outcome.is_some()
        })?;
    }
    assert!(repair <= 2 * timing.tick + 100, "a loss still takes {repair} cycles to repair");
    Ok(())
}

fn a_gap_is_repaired_at_once_by_going_back_once(rig: &Rig, lost: usize) -> Verdict {
    let mut testbed = opened(rig)?;
    testbed.network.weather.delay = 30;
    testbed.post_many(testbed.flow(0, 1, 0), MESSAGE256, 30);
    for (loss, sent) in [(100, lost), (0, lost + 1)] {
        testbed.until("a packet", 1_000, |testbed| testbed.sent(MESSAGE256, 0) == sent)?;
        testbed.network.weather.loss = loss;
    }
    testbed.finish()?;
    assert_eq!((testbed.counter("probes")?, testbed.counter("duplicates")?), (0, 0));
    let resends = testbed.counter("resends")?;
    assert_eq!(testbed.sent(MESSAGE256, 0) as u64, 30 + resends);
    assert_eq!(testbed.counter("requests_after_gaps")?, resends - 1);
    let responses = testbed.sent(RESPONSE00, 0) as u64;
    // Two more opened the flow and acknowledged its first packet.
    assert_eq!(testbed.counter("acknowledgements")?, responses + 2);
    Ok(())
}

/// The sender goes back only once for each gap, so it takes a probe to find the second loss.
fn a_trickle_of_later_packets_does_not_put_off_a_probe(rig: &Rig, lane: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    let (flow, tick) = (testbed.flow(0, 1, lane), testbed.timing.tick);
    testbed.post_many(flow, MESSAGE16, 1);
    testbed.finish()?;
    testbed.network.weather.delay = 30;
    let start = testbed.now();
    // The first packet is lost, the second brings a resend, and both their copies are lost.
    let first = testbed.post_many(flow, MESSAGE256, 2) - 1;
    for (loss, command, sent) in [(100, MESSAGE256, 1), (0, RESPONSE00, 1), (100, MESSAGE256, 4)] {
        testbed.network.weather.loss = loss;
        testbed.until("a packet", 2_000, |testbed| testbed.sent(command, start) == sent)?;
    }
    testbed.network.weather.loss = 0;
    for _ in 0..6 {
        testbed.post_many(flow, MESSAGE16, 1);
        testbed.run(tick)?;
    }
    assert!(testbed.ledger.entries[first].outcome.is_some(), "the first packet is still missing");
    testbed.finish()
}

/// A flow to the node's own id, with no delay and no data, is the quickest there is.
fn no_flow_uses_its_numbers_quicker_than_the_spacing(rig: &Rig, lane: u64) -> Verdict {
    const PACKETS: u64 = 200;
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let (flow, spacing) = (testbed.flow(0, 0, lane), testbed.timing.spacing);
    testbed.post_many(flow, MESSAGE00, 1);
    testbed.finish()?;
    let start = testbed.now();
    testbed.post_many(flow, MESSAGE00, PACKETS as usize + 1);
    testbed.finish()?;
    let each = (testbed.now() - start) / PACKETS;
    assert!((spacing..=spacing.max(20) + 1).contains(&each), "one in {each}, not {spacing}");
    Ok(())
}

properties! {
    a_trickle_of_later_packets_does_not_put_off_a_probe: 8 cases of 0..4u64;
    no_flow_uses_its_numbers_quicker_than_the_spacing: 16 cases of 0..4u64;
    a_short_packet_crosses_each_side_in_a_few_cycles: 12 cases of 0..10u64;
    long_packets_flow_both_ways_at_the_wires_rate: 4 cases of (0..80u64, 40..80u64);
    short_packets_flow_at_one_in_32_cycles: 8 cases of 0..80u64;
    a_packet_that_waits_leaves_with_the_last_acknowledgement: 8 cases of (0..20u64, 0..20u64);
    the_wait_before_a_probe_follows_the_round_trip: 1 cases of 30..70u64;
    a_gap_is_repaired_at_once_by_going_back_once: 8 cases of 1..20usize;
}
