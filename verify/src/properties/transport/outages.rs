//! Every wait ends, and a stalled or dead peer holds up nobody else.

use scivia_spec::packet::Packet;
use scivia_spec::packet::command::{MESSAGE16, MESSAGE256, NREAD, PROBE, RESPONSE00};
use scivia_spec::transport::{WINDOW, status};

use super::delivery::assert_no_failure;
use super::network::Weather;
use super::testbed::Testbed;
use crate::prelude::*;

/// Longer timeouts take too long to simulate, and use the same logic with a longer tick.
const LONGEST_WAIT: u64 = 2_000_000;

/// Opens a flow on each lane from one node to another.
fn open(testbed: &mut Testbed, from: usize, to: usize) -> Verdict {
    for lane in 0..4 {
        testbed.post_many(testbed.flow(from, to, lane), MESSAGE16, 1);
    }
    testbed.finish()
}

fn requests_fail_at_the_timeout_and_the_flow_recovers(rig: &Rig, count: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let (timing, timeout) = (testbed.timing, testbed.timeout);
    open(&mut testbed, 0, 0)?;
    testbed.network.weather.loss = 100;
    let (flow, start) = (testbed.flow(0, 0, 0), testbed.now());
    let last = testbed.post_many(flow, MESSAGE256, count);
    if timeout > LONGEST_WAIT {
        testbed.run(LONGEST_WAIT)?;
        assert_eq!(testbed.ledger.failures(), 0);
    } else {
        assert_eq!(testbed.wait(last, timeout + 3 * timing.tick)?, status::TIMEOUT);
        assert!(testbed.now() - start >= timeout);
        assert_eq!(testbed.counter("requests_failed")?, count as u64);
    }
    // The probes back off, and nothing else is sent again.
    let probes = testbed.sent(PROBE, start) as u64;
    assert!((1..8 + timeout / timing.longest_probe_wait).contains(&probes), "{probes} probes");
    assert!(testbed.sent(MESSAGE256, start) as u64 <= WINDOW);

    testbed.network.weather = Weather::default();
    let mended = testbed.now();
    // Requests fail all through the rest. However closely they follow each other, it ends.
    let limit = timing.rest + timing.silence;
    let mut oldest = testbed.post_many(flow, MESSAGE16, 4) - 3;
    while testbed.wait(oldest, limit)? != status::DONE {
        assert!(testbed.has_timed_out(oldest) && testbed.now() - mended < limit, "no recovery");
        testbed.post_many(flow, MESSAGE16, 1);
        oldest += 1;
    }
    let first_sent = testbed.network.log.iter().find(|(cycle, _)| *cycle > mended);
    let quiet = first_sent.map_or(0, |(cycle, _)| cycle - mended);
    assert!(quiet > 2 * timing.lifetime || timeout > LONGEST_WAIT, "it rested {quiet} cycles");
    Ok(())
}

/// Most of the requests get no slot before the timeout, like the sends of many VIs to one peer.
fn all_who_wait_for_a_dead_peer_hear_within_one_timeout(rig: &Rig, count: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let (opened, unopened) = (testbed.flow(0, 0, 0), testbed.flow(0, 0, 1));
    testbed.post_many(opened, MESSAGE16, 1);
    testbed.finish()?;
    testbed.network.weather.loss = 100;
    for flow in [opened, unopened] {
        testbed.post_many(flow, MESSAGE16, count);
    }
    if testbed.timeout > LONGEST_WAIT {
        testbed.run(LONGEST_WAIT)?;
        assert_eq!(testbed.ledger.failures(), 0);
        return Ok(());
    }
    let limit = testbed.timeout + 3 * testbed.timing.tick + 2 * count as u64 * 40;
    testbed.until("every outcome", limit, |testbed| testbed.ledger.open == 0)?;
    assert!((1..=2 * count).all(|id| testbed.has_timed_out(id)));
    assert!(testbed.sent(MESSAGE16, 0) as u64 <= 1 + WINDOW, "a resting flow sent a request");
    Ok(())
}

fn requests_wait_while_the_link_is_down(rig: &Rig, share: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    testbed.nodes[0].bench.set("up", 0);
    testbed.post_many(testbed.flow(0, 0, 0), MESSAGE16, 20);
    testbed.run(testbed.timeout.min(40_000) * share / 100)?;
    assert!(testbed.network.log.is_empty());
    testbed.nodes[0].bench.set("up", 1);
    testbed.finish()?;
    assert_eq!(testbed.ledger.failures(), 0);
    Ok(())
}

/// Seven of the sender's flows stall, each with as many slots as it can get.
fn stalled_flows_leave_slots_for_others_and_resume_when_called(rig: &Rig, live: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    open(&mut testbed, 0, 0)?;
    open(&mut testbed, 0, 1)?;
    testbed.nodes[0].bridge.stall(0b1111);
    testbed.nodes[1].bridge.stall(0b1111 ^ 1 << live);
    for (to, lane) in (0..2).flat_map(|to| (0..4).map(move |lane| (to, lane))) {
        if (to, lane) != (1, live) {
            testbed.nodes[to].bridge.targets[lane as usize].capacity = 1;
            testbed.post_many(testbed.flow(0, to, lane), MESSAGE16, 20);
            testbed.run(testbed.timing.room_wait + 300)?;
        }
    }
    if testbed.ledger.failures() > 0 {
        assert!(testbed.timeout < 16 * testbed.timing.room_wait, "a stalled flow failed early");
        return testbed.finish();
    }
    let start = testbed.now();
    let last = testbed.post_many(testbed.flow(0, 1, live), MESSAGE256, 20);
    // Where probes are rare, a stalled lane's one wait for room may be yet to come.
    assert_eq!(testbed.wait(last, 20 * 200 + 3 * testbed.timing.room_wait)?, status::DONE);

    // A parked flow sends only a rare probe.
    let waits =
        (testbed.now() - start).div_ceil(testbed.timing.longest_probe_wait - testbed.timing.tick);
    assert_eq!(testbed.sent(MESSAGE16, start), 0);
    assert!(testbed.sent(PROBE, start) as u64 <= 7 * waits);
    assert!(testbed.counter("conflicts")? > 0);

    let resumed = testbed.now();
    for node in &mut testbed.nodes {
        node.bridge.stall(0);
        node.bridge.pace(4, 0);
    }
    testbed.run(200)?;
    assert!(testbed.sent(MESSAGE16, resumed) > 0 || testbed.ledger.failures() > 0, "no call came");
    testbed.finish()?;
    assert_no_failure(&testbed);
    Ok(())
}

fn a_short_pause_of_the_bridge_costs_no_resend(rig: &Rig, percent: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    testbed.nodes[1].bridge.pace(1, testbed.timing.room_wait * percent / 100);
    testbed.post_many(testbed.flow(0, 1, 0), MESSAGE16, 4);
    testbed.finish()?;
    assert_eq!((testbed.counter("conflicts")?, testbed.counter("resends")?), (0, 0));
    Ok(())
}

/// Otherwise responses would back up into the ring.
fn responses_are_taken_while_the_bridge_takes_no_outcome(rig: &Rig, reads: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    testbed.nodes[0].bridge.initiators[0].outcome.set_stall(100);
    testbed.nodes[0].bridge.initiators[0].outcome_data.beats.set_stall(100);
    testbed.post_many(testbed.flow(0, 1, 0), NREAD, reads);
    testbed.post_many(testbed.flow(0, 1, 1), MESSAGE16, 40);
    for _ in 0..10 {
        testbed.run(testbed.timeout.min(4_000) / 20)?;
        testbed.until("a response to go in", 100, |testbed| {
            testbed.nodes[0].inputs[1].0.pending() == 0
        })?;
    }
    assert!(testbed.sent(RESPONSE00, 0) > 0);
    testbed.nodes[0].bridge.initiators[0].outcome.set_stall(0);
    testbed.nodes[0].bridge.initiators[0].outcome_data.beats.set_stall(0);
    testbed.finish()?;
    assert_no_failure(&testbed);
    Ok(())
}

/// The acknowledgement stands for that of an earlier copy. A slot that was freed now would be
/// overwritten while it is read.
fn a_request_does_not_end_while_it_waits_for_the_link(rig: &Rig, words: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    open(&mut testbed, 0, 0)?;
    let flow = testbed.flow(0, 0, 0);
    let leaving = testbed.nodes[0].bench.monitor("request_out", []);
    let id = testbed.post_many(flow, MESSAGE256, 1);
    testbed.until("a part of the packet", 200, |_| leaving.len() as u64 == words)?;
    testbed.nodes[0].outputs[0].beats.set_stall(100);
    let (target, source) = (flow.from, flow.to);
    let acknowledgement =
        Packet { target, source, command: RESPONSE00, control: 2, ..Packet::default() };
    testbed.nodes[0].inputs[1].send(&acknowledgement.encode());
    testbed.run(100)?;
    assert_eq!(testbed.ledger.entries[id].outcome, None);
    testbed.nodes[0].outputs[0].beats.set_stall(0);
    assert_eq!(testbed.wait(id, 200)?, status::DONE);
    Ok(())
}

properties! {
    a_request_does_not_end_while_it_waits_for_the_link: 16 cases of prop_oneof![1..32u64, 32..33u64];
    requests_fail_at_the_timeout_and_the_flow_recovers: 1 cases of WINDOW as usize + 1..15;
    all_who_wait_for_a_dead_peer_hear_within_one_timeout: 1 cases of 64..100usize;
    requests_wait_while_the_link_is_down: 4 cases of 10..50u64;
    stalled_flows_leave_slots_for_others_and_resume_when_called: 2 cases of 0..4u64;
    a_short_pause_of_the_bridge_costs_no_resend: 8 cases of 50..95u64;
    responses_are_taken_while_the_bridge_takes_no_outcome: 4 cases of 10..30usize;
}
