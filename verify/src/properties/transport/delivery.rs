//! Exactly once and in order, whatever the network does. The ledger checks each step.

use scivia_spec::packet::command::{self, LOCKSB, MESSAGE00, NREAD, READSB, RESPONSE00, WRITESB};
use scivia_spec::transport::lane::{DATAGRAMS, LOADS, STORES, VIA};
use scivia_spec::transport::{WINDOW, control, status};

use super::ledger::{Flow, Operation};
use super::network::Weather;
use super::testbed::Testbed;
use crate::prelude::*;

/// A sender, a receiver, a lane and what to do.
pub type Step = (usize, usize, u64, Operation);

fn any_operation() -> impl Strategy<Value = Operation> {
    let command = prop_oneof![
        6 => MESSAGE00..=command::MESSAGE256,
        1 => command::NWRITE16..=command::NWRITE256,
        1 => WRITESB..LOCKSB,
        1 => READSB..WRITESB,
        2 => Just(NREAD),
        1 => LOCKSB..NREAD,
    ];
    let cut = prop::option::weighted(0.2, 1..34usize);
    let status = prop_oneof![Just(status::DONE), 0..status::TIMEOUT];
    (command, any::<[bool; 2]>(), cut, status).prop_map(
        |(command, [extended, long], cut, status)| Operation {
            command,
            extended,
            long,
            cut,
            status,
        },
    )
}

/// Runs of like requests, which fill windows.
pub fn any_steps(runs: usize) -> impl Strategy<Value = Vec<Step>> {
    let lane = prop_oneof![Just(0), 0..4u64];
    let run = (0..3usize, 0..3usize, lane, any_operation(), prop_oneof![1..3u64, 1..20u64]);
    let steps = |(from, to, lane, first, count): (_, _, _, Operation, _)| {
        let status = move |index| first.status * (index + 1) % status::TIMEOUT;
        (0..count).map(move |index| (from, to, lane, Operation { status: status(index), ..first }))
    };
    vec(run, 1..runs).prop_map(move |runs| runs.into_iter().flat_map(steps).collect())
}

prop_compose! {
    pub fn any_weather()(
        loss in 0..20u8,
        duplication in 0..20u8,
        stragglers in 0..30u8,
        delay in 0..100u64,
        jitter in prop_oneof![Just(0), 0..150u64],
    ) -> Weather {
        Weather { loss, duplication, stragglers, delay, jitter }
    }
}

pub fn post_all(testbed: &mut Testbed, steps: &[Step]) {
    for &(from, to, lane, operation) in steps {
        testbed.post(testbed.flow(from, to, lane), operation);
    }
}

/// A short timeout may be too short for bad weather, and then a failure is the right result.
pub fn assert_no_failure(testbed: &Testbed) {
    let has_time = testbed.timeout >= 32 * testbed.timing.longest_probe_wait;
    assert!(testbed.ledger.failures() == 0 || !has_time, "a request failed");
}

/// Bridges that hold few packets and run them slowly refuse many.
fn requests_run_once_and_in_order(
    rig: &Rig,
    (steps, weather, stall, (capacity, latency)): (Vec<Step>, Weather, u8, (usize, u64)),
) -> Verdict {
    let mut testbed = Testbed::new(rig, 3, stall)?;
    testbed.network.weather = weather;
    testbed.nodes[0].bridge.pace(capacity, latency);
    post_all(&mut testbed, &steps);
    testbed.finish()?;
    assert_no_failure(&testbed);

    // Stale copies change nothing, and every queue drains.
    testbed.network.weather = Weather::default();
    let lifetime = testbed.timing.lifetime;
    testbed.run(lifetime)?;
    let is_idle =
        |testbed: &Testbed| testbed.nodes.iter().all(|node| node.bench.get("occupied") == 0);
    testbed.until("the queues to drain", lifetime + 8 * latency, is_idle)?;
    let counted = testbed.counter("requests_delivered")?;
    let deliveries: usize = testbed.ledger.entries.iter().map(|entry| entry.deliveries).sum();
    assert_eq!(counted, deliveries as u64);
    Ok(())
}

fn resent_atomic_runs_once(rig: &Rig, (weather, stall): (Weather, u8)) -> Verdict {
    const LOCKS: usize = 20;
    let mut testbed = Testbed::new(rig, 2, stall)?;
    testbed.network.weather = Weather { loss: 20, duplication: 30, ..weather };
    for (from, lane) in [(0, 0), (1, 0), (1, 1)] {
        testbed.post_many(testbed.flow(from, 0, lane), LOCKSB, LOCKS);
    }
    testbed.finish()?;
    assert_no_failure(&testbed);
    assert!(testbed.ledger.locks_run + testbed.ledger.failures() as u64 >= 3 * LOCKS as u64);
    assert!(testbed.counter("resends")? > 0 && testbed.counter("duplicates")? > 0);
    Ok(())
}

/// With `one_lock_lane`, and perhaps `two_lanes`, the flows in use have other rows in the tables.
fn tables_without_idle_lanes_keep_flows_apart(
    rig: &Rig,
    (mut steps, weather, two_lanes): (Vec<Step>, Weather, bool),
) -> Verdict {
    let mut testbed = Testbed::asleep(rig, 3, 0)?;
    for node in &testbed.nodes {
        node.bench.set("one_lock_lane", 1);
        node.bench.set("two_lanes", two_lanes.into());
    }
    testbed.network.weather = weather;
    for (_, _, lane, operation) in &mut steps {
        if two_lanes {
            *lane = [STORES, LOADS][*lane as usize % 2];
        }
        if (LOCKSB..NREAD).contains(&operation.command) && *lane != LOADS {
            operation.status = 1;
        }
    }
    post_all(&mut testbed, &steps);
    for from in 0..3 {
        testbed.post_many(testbed.flow(from, 0, LOADS), LOCKSB, 10);
    }
    testbed.finish()?;
    assert_no_failure(&testbed);
    Ok(())
}

fn a_node_with_two_lanes_drops_the_others_packets(rig: &Rig, lane: u64) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    testbed.nodes[1].bench.set("two_lanes", 1);
    testbed.post_many(testbed.flow(0, 1, lane), MESSAGE00, 1);
    testbed.run(2 * testbed.timing.tick)?;
    assert!(testbed.sent(command::OPEN, 0) > 0);
    assert_eq!(testbed.sent(RESPONSE00, 0), 0);
    Ok(())
}

fn a_read_sees_earlier_writes_and_no_later_one(
    rig: &Rig,
    (reads, weather): (Vec<bool>, Weather),
) -> Verdict {
    let mut testbed = Testbed::new(rig, 2, 0)?;
    testbed.network.weather = weather;
    for is_read in reads {
        let command = if is_read { NREAD } else { WRITESB };
        testbed.post(testbed.flow(0, 1, 0), Operation::plain(command));
    }
    testbed.finish()?;
    assert_no_failure(&testbed);
    Ok(())
}

/// Among them are ids whose low bits name a real node, and switches.
fn a_request_to_no_node_fails_at_once(rig: &Rig, (peer, operation): (u16, Operation)) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let own = testbed.flow(0, 0, 0);
    testbed.post_many(own, MESSAGE00, 20);
    let design = rig.design();
    let switches = design.topology().switches().iter().take(4).map(|&id| id as u16);
    let absent = Vec::from_iter(switches.chain([design.nodes() as u16, own.to + 4096, peer]));
    for &to in &absent {
        let id = testbed.post(Flow { to, ..own }, operation);
        assert_eq!(testbed.wait(id, 200 + 2 * testbed.timing.spacing)?, status::NO_SUCH_NODE);
    }
    testbed.finish()?;
    assert_eq!(testbed.ledger.failures(), absent.len());
    assert_eq!(testbed.counter("requests_failed")?, absent.len() as u64);
    assert!(testbed.network.log.iter().all(|(_, packet)| packet.target == own.to));
    Ok(())
}

/// The one acknowledgement that arrives must give the status of every request in a full window.
fn one_acknowledgement_tells_a_whole_window(
    rig: &Rig,
    (lane, statuses): (u64, Vec<u64>),
) -> Verdict {
    let mut testbed = Testbed::new(rig, 3, 0)?;
    let flow = testbed.flow(0, 1, lane);
    testbed.post_many(flow, MESSAGE00, 1);
    testbed.finish()?;
    testbed.nodes[1].bridge.pace(statuses.len(), 0);
    for window in [statuses.clone(), statuses.into_iter().map(|status| !status & 7).collect()] {
        let done = testbed.ledger.entries.len();
        testbed.network.loses_responses_of = Some(flow.to);
        for status in window {
            testbed.post(flow, Operation { status, ..Operation::plain(MESSAGE00) });
        }
        testbed.until("the deliveries", 1_000 + WINDOW * testbed.timing.spacing, |testbed| {
            testbed.ledger.entries[done..].iter().all(|entry| entry.deliveries > 0)
        })?;
        // The target's other flows are visited meanwhile.
        testbed.post_many(testbed.flow(1, 1, lane ^ 1), MESSAGE00, 1);
        testbed.run(100)?;
        testbed.network.loses_responses_of = None;
        testbed.finish()?;
    }
    assert_no_failure(&testbed);
    Ok(())
}

fn sequence_numbers_wrap(rig: &Rig, weather: Weather) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let flow = testbed.flow(0, 0, 3);
    testbed.post_many(flow, MESSAGE00, control::SEQUENCE.max() as usize - 20);
    testbed.finish()?;
    testbed.network.weather = weather;
    for command in [WRITESB, READSB, WRITESB, LOCKSB] {
        testbed.post_many(flow, command, 14);
    }
    testbed.finish()?;
    assert_no_failure(&testbed);
    Ok(())
}

properties! {
    requests_run_once_and_in_order: 10 cases of
        (any_steps(24), any_weather(), 0..50u8, (1..5usize, prop_oneof![0..50u64, 200..700u64]));
    resent_atomic_runs_once: 2 cases of (any_weather(), 0..50u8);
    tables_without_idle_lanes_keep_flows_apart: 4 cases of (any_steps(16), any_weather(), any::<bool>());
    a_node_with_two_lanes_drops_the_others_packets: 12 cases of prop_oneof![Just(VIA), Just(DATAGRAMS)];
    a_read_sees_earlier_writes_and_no_later_one: 4 cases of (vec(any::<bool>(), 20..80), any_weather());
    a_request_to_no_node_fails_at_once(design): 16 cases of
        (design.params().nodes as u16.., any_operation());
    one_acknowledgement_tells_a_whole_window: 4 cases of
        (0..4u64, vec(0..status::TIMEOUT, WINDOW as usize));
    sequence_numbers_wrap: 1 cases of any_weather();
}
