//! A node that is reset rejoins by itself, and nothing from before is taken for new.

use scivia_spec::packet::{Packet, command};
use scivia_spec::transport::{acknowledgement, control, status};

use super::delivery::{Step, any_steps, any_weather, assert_no_failure, post_all};
use super::ledger::Operation;
use super::network::Weather;
use super::testbed::{Checked, Testbed};
use crate::prelude::*;

/// Each round posts requests, lets them run for a while, and resets a node.
fn a_reset_never_repeats_or_reorders_a_request(
    rig: &Rig,
    (rounds, weather): (Vec<(Vec<Step>, u64, usize)>, Weather),
) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 10)?;
    testbed.network.weather = Weather { stragglers: 50, ..weather };
    testbed.nodes[0].bridge.pace(4, 100);
    for (steps, cycles, node) in &rounds {
        post_all(&mut testbed, steps);
        testbed.run(*cycles)?;
        testbed.reset(*node)?;
        post_all(&mut testbed, steps);
    }
    testbed.finish()?;

    testbed.network.weather = Weather::default();
    testbed.run(2 * testbed.timing.silence)?;
    if (0..testbed.ledger.entries.len()).any(|id| testbed.has_timed_out(id)) {
        testbed.run(testbed.timing.rest)?;
    }
    for (from, to) in [(0, 1), (1, 0)] {
        let id = testbed.post_many(testbed.flow(from, to, 0), command::MESSAGE16, 1);
        testbed.finish()?;
        assert_eq!(testbed.ledger.entries[id].outcome, Some(status::DONE));
    }
    Ok(())
}

fn a_peer_that_was_reset_while_idle_costs_no_error(rig: &Rig, count: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    let flow = testbed.flow(0, 1, 0);
    testbed.post_many(flow, command::MESSAGE64, count);
    testbed.finish()?;
    testbed.reset(1)?;
    testbed.run(testbed.timing.silence)?;
    testbed.post_many(flow, command::MESSAGE64, count);
    testbed.finish()?;
    assert_eq!(testbed.ledger.failures(), 0);
    Ok(())
}

/// The requests have run, but every acknowledgement was lost. The bridge is slow to notice the
/// failures, and nothing may follow them until it has.
fn requests_open_at_a_reset_fail_and_do_not_run_again(rig: &Rig, count: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    let (flow, timing) = (testbed.flow(0, 1, 0), testbed.timing);
    testbed.post_many(flow, command::MESSAGE00, 1);
    testbed.finish()?;
    testbed.nodes[0].bridge.initiators[0].outcome.set_stall(100);
    testbed.nodes[1].outputs[1].beats.set_stall(100);
    let last = testbed.post_many(flow, command::MESSAGE00, count);
    testbed.until("the deliveries", 500, |testbed| testbed.ledger.entries[last].deliveries == 1)?;
    testbed.reset(1)?;
    testbed.nodes[1].outputs[1].beats.set_stall(0);
    let hearing = timing.silence + 2 * timing.longest_probe_wait;
    testbed.run(hearing)?;

    let next = testbed.post_many(flow, command::MESSAGE00, 1);
    testbed.run(timing.rest + 2 * timing.tick)?;
    testbed.nodes[0].bridge.initiators[0].outcome.set_stall(0);
    let ending = testbed.wait(next, timing.silence)?;
    // A short timeout runs out first, and then takes the next request with it.
    let shares_timeout = testbed.has_timed_out(last) && testbed.has_timed_out(next);
    assert!(ending == status::DONE || shares_timeout, "status {ending}");
    assert_eq!(testbed.ledger.failures(), count + usize::from(shares_timeout));
    let reason = testbed.ledger.entries[last].outcome;
    assert!(reason == Some(status::PEER_RESET) || testbed.timeout < hearing);
    Ok(())
}

/// The target's bridge holds a request all through its sender's reset and silence.
fn a_late_result_is_not_taken_for_a_new_request(rig: &Rig, status: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    let flow = testbed.flow(0, 1, 0);
    testbed.nodes[1].bridge.stall(1);
    let old = testbed.post(flow, Operation { status, ..Operation::plain(command::MESSAGE16) });
    testbed.until("the delivery", 500, |testbed| testbed.ledger.entries[old].deliveries == 1)?;
    testbed.reset(0)?;
    let new = testbed.post_many(flow, command::MESSAGE16, 1);
    testbed.run(testbed.timing.silence + 200)?;
    testbed.nodes[1].bridge.stall(0);
    assert_eq!(testbed.wait(new, 200)?, status::DONE);
    Ok(())
}

/// Offers the node a packet from itself, and returns the acknowledgement that it sends, if any.
fn answer_to(testbed: &mut Testbed, lane: u64, command: u64) -> Checked<Option<u64>> {
    let (id, control) = (testbed.nodes[0].id, control::LANE.put(lane) as u16);
    testbed.nodes[0].inputs[0]
        .send(&Packet { target: id, source: id, command, control, ..Packet::default() }.encode());
    testbed.run(40)?;
    Ok(testbed.network.log.pop().map(|(_, packet)| packet.offset))
}

fn a_node_is_silent_after_reset_and_then_closed(rig: &Rig, early: u64) -> Verdict {
    let mut testbed = Testbed::asleep(rig, 1, 0)?;
    testbed.network.weather.loss = 100;
    testbed.run(testbed.timing.silence - early)?;
    assert_eq!(answer_to(&mut testbed, 1, command::OPEN)?, None);
    testbed.run(early)?;
    assert_eq!(
        answer_to(&mut testbed, 1, command::MESSAGE00)?,
        Some(acknowledgement::CLOSED.mask())
    );

    // That answer must be dead before the flow opens.
    testbed.run(testbed.timing.lifetime - early.max(40))?;
    assert_eq!(answer_to(&mut testbed, 1, command::OPEN)?, None);
    testbed.run(early + testbed.timing.lifetime + 4 * testbed.timing.tick)?;
    assert_eq!(answer_to(&mut testbed, 1, command::OPEN)?, Some(acknowledgement::RESEND.mask()));
    Ok(())
}

/// A reset node's peers hear of it one flow after another, for as long as they like.
fn a_flow_opens_while_others_are_called_closed(rig: &Rig, start: u64) -> Verdict {
    let mut testbed = Testbed::asleep(rig, 1, 0)?;
    let (timing, closed) = (testbed.timing, Some(acknowledgement::CLOSED.mask()));
    testbed.network.weather.loss = 100;
    testbed.run(timing.silence + timing.lifetime * start / 100)?;
    assert_eq!(answer_to(&mut testbed, 1, command::MESSAGE00)?, closed);
    let era = timing.lifetime.next_multiple_of(timing.tick) + timing.tick;
    for step in 1..=16 {
        testbed.run(era / 8 - 39)?;
        assert_eq!(answer_to(&mut testbed, 2, command::MESSAGE00)?, closed);
        if step == 6 {
            assert_eq!(answer_to(&mut testbed, 1, command::OPEN)?, None);
        }
    }
    assert_eq!(answer_to(&mut testbed, 1, command::OPEN)?, Some(acknowledgement::RESEND.mask()));
    assert_eq!(answer_to(&mut testbed, 2, command::OPEN)?, None);
    Ok(())
}

fn requests_made_during_the_silence_wait_for_its_end(rig: &Rig, steps: Vec<Step>) -> Verdict {
    let mut testbed = Testbed::asleep(rig, 2, 0)?;
    post_all(&mut testbed, &steps);
    testbed.finish()?;
    assert_no_failure(&testbed);
    let silence = testbed.timing.silence;
    assert!((silence..silence + 100).contains(&testbed.network.log[0].0));
    Ok(())
}

properties! {
    a_reset_never_repeats_or_reorders_a_request: 4 cases of (
        vec((any_steps(8), prop_oneof![0..1_500u64, 0..12_000u64], 0..2usize), 1..4),
        any_weather(),
    );
    a_peer_that_was_reset_while_idle_costs_no_error: 1 cases of 1..30usize;
    requests_open_at_a_reset_fail_and_do_not_run_again: 1 cases of 1..12usize;
    a_late_result_is_not_taken_for_a_new_request: 4 cases of 1..status::TIMEOUT;
    a_node_is_silent_after_reset_and_then_closed: 8 cases of 10..60u64;
    a_flow_opens_while_others_are_called_closed: 4 cases of 1..800u64;
    requests_made_during_the_silence_wait_for_its_end: 8 cases of any_steps(4);
}
