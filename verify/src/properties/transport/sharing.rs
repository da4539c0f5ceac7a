//! No lane and no sender starves, whatever the others hold.

use scivia_spec::packet::command::MESSAGE16;
use scivia_spec::transport::{CALL_TICKS, LANES, SLOTS, WINDOW, status};

use super::ledger::{Flow, Id};
use super::testbed::{Checked, Testbed};
use crate::prelude::*;

/// The lanes all have requests at every moment, and each gets its turn on every stream.
fn busy_lanes_all_get_a_share(rig: &Rig, stall: u8) -> Verdict {
    const EACH: usize = 60;
    let mut testbed = Testbed::new(rig, 2, stall)?;
    let flows = [0, 1, 2, 3].map(|lane| testbed.flow(0, 1, lane));
    for count in [1, EACH] {
        testbed.finish()?;
        flows.iter().for_each(|&flow| _ = testbed.post_many(flow, MESSAGE16, count));
    }
    testbed.until("half of the outcomes", 100_000, |testbed| testbed.ledger.open <= 2 * EACH)?;
    let shares = flows.map(|flow| {
        let entries = testbed.ledger.entries.iter();
        entries.filter(|entry| entry.flow == flow && entry.outcome.is_some()).count()
    });
    assert!(shares.iter().all(|&share| share >= EACH / 3), "the lanes got {shares:?}");
    testbed.finish()
}

/// The other lanes take all the grants that they can, and never use them.
fn a_lane_keeps_going_whatever_the_others_hold(rig: &Rig, live: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let (from, nodes) = (testbed.nodes[0].id, rig.design().params().nodes.min(64));
    for lane in (0..LANES).filter(|&lane| lane != live) {
        let opener = testbed.post_many(testbed.flow(0, 0, lane as u64), MESSAGE16, 1);
        testbed.wait(opener, 1_000)?;
        testbed.nodes[0].bridge.initiators[lane].withholds = true;
        for to in [from].into_iter().chain(0..nodes as u16 - 1) {
            testbed.post_many(Flow { from, to, lane: lane as u64 }, MESSAGE16, 20);
            testbed.run(300)?;
        }
    }
    let held: usize = testbed.nodes[0].bridge.initiators.iter().map(|lane| lane.slots()).sum();
    if nodes < 16 {
        rig.note("there are too few flows to take every slot");
    } else {
        assert!(held >= SLOTS as usize - LANES, "the other lanes hold only {held} slots");
    }
    let last = testbed.post_many(testbed.flow(0, 0, live as u64), MESSAGE16, 10);
    assert_eq!(testbed.wait(last, 10 * 200)?, status::DONE);
    Ok(())
}

/// Each flow that stalls takes as many slots as it can get, and the next has fewer.
fn thirty_stalled_flows_leave_a_slot_in_every_lane(rig: &Rig, lane: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 8, 0)?;
    let mut flows: Vec<_> =
        (0..4 * testbed.nodes.len()).map(|at| testbed.flow(0, at / 4, at as u64 % 4)).collect();
    flows.iter().for_each(|&flow| _ = testbed.post_many(flow, MESSAGE16, 1));
    testbed.finish()?;
    let live = flows.remove(lane);
    for &flow in flows.iter().take(30) {
        let node = testbed.nodes.iter_mut().find(|node| node.id == flow.to).expect("it is a node");
        node.bridge.targets[flow.lane as usize].capacity = 0;
        testbed.post_many(flow, MESSAGE16, 20);
        testbed.run(300)?;
    }
    let last = testbed.post_many(live, MESSAGE16, 10);
    assert_eq!(testbed.wait(last, 10 * 200 + 4 * testbed.timing.room_wait)?, status::DONE);
    testbed.nodes.iter_mut().for_each(|node| node.bridge.pace(4, 0));
    testbed.finish()
}

/// The four lanes take all the grants that they can, and use them only later. So does one alone.
fn a_crowd_shares_one_window_and_a_lone_flow_has_its_own(rig: &Rig, lone: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 1, 0)?;
    let mut held_by = |lanes: &[usize], count: usize, withholds: bool| -> Checked<u64> {
        for &lane in lanes {
            testbed.nodes[0].bridge.initiators[lane].withholds = withholds;
            testbed.post_many(testbed.flow(0, 0, lane as u64), MESSAGE16, count);
        }
        testbed.run(600 + 4 * WINDOW * testbed.timing.spacing)?;
        let initiators = &mut testbed.nodes[0].bridge.initiators;
        let held = initiators.iter().map(|lane| lane.slots() as u64).sum();
        initiators.iter_mut().for_each(|lane| lane.withholds = false);
        testbed.finish().map(|()| held)
    };
    let all = [0, 1, 2, 3];
    held_by(&all, 1, false)?;
    for _ in 0..2 {
        assert_eq!(held_by(&all, 20, true)?, WINDOW + 1);
        assert!(held_by(&[lone], 20, true)? >= WINDOW);
        // Three are no crowd.
        assert!(held_by(&all[1..], 20, true)? >= 20);
    }
    Ok(())
}

/// All nodes but the first send to it while it has no room, and are parked one after another.
fn parked(rig: &Rig, each: usize) -> Checked<(Testbed, Vec<Id>)> {
    let mut testbed = Testbed::new(rig, 6, 0)?;
    testbed.nodes[0].bridge.pace(0, 0);
    let mut firsts = Vec::new();
    for from in 1..testbed.nodes.len() {
        firsts.push(testbed.post_many(testbed.flow(from, 0, 0), MESSAGE16, each) + 1 - each);
        testbed.run(if from == 1 { testbed.timing.room_wait + 500 } else { 300 })?;
    }
    Ok((testbed, firsts))
}

/// Every sender gets a packet in before any gets a second.
fn a_slow_target_serves_parked_senders_in_turn(rig: &Rig, delay: u64) -> Verdict {
    const ROUNDS: usize = 3;
    let (mut testbed, firsts) = parked(rig, ROUNDS)?;
    let latency = 2 * testbed.timing.room_wait + 400;
    if testbed.timeout < 2 * latency * firsts.len() as u64 {
        rig.note("the timeout is too short for a slow target");
        return Ok(());
    }
    testbed.network.weather.delay = delay;
    testbed.nodes[0].bridge.pace(1, latency);
    let mut served = Vec::new();
    while let open @ 1.. = testbed.ledger.open {
        testbed.until("an outcome", 2 * latency, |testbed| testbed.ledger.open < open)?;
        let mut entries = testbed.ledger.entries.iter().enumerate();
        let newest = entries.find(|(id, entry)| entry.outcome.is_some() && !served.contains(id));
        served.extend(newest.map(|(id, _)| id));
    }
    let senders: Vec<_> = served.iter().map(|id| id / ROUNDS).collect();
    for round in senders.chunks(firsts.len()) {
        assert!((0..firsts.len()).all(|sender| round.contains(&sender)), "served {senders:?}");
    }
    assert_eq!((&served[..firsts.len()], testbed.ledger.failures()), (&firsts[..], 0));
    Ok(())
}

fn a_parked_sender_that_has_gone_does_not_hold_up_the_rest(rig: &Rig, idle: u64) -> Verdict {
    let (mut testbed, _) = parked(rig, 1)?;
    testbed.reset(1)?;
    testbed.run(idle)?;
    testbed.nodes[0].bridge.pace(4, 0);
    let limit = (CALL_TICKS + 1) * testbed.timing.tick;
    testbed.until("the others' outcomes", limit, |testbed| testbed.ledger.open == 0).map(drop)
}

properties! {
    busy_lanes_all_get_a_share: 4 cases of prop_oneof![Just(0), 0..30u8];
    a_lane_keeps_going_whatever_the_others_hold: 12 cases of 0..LANES;
    thirty_stalled_flows_leave_a_slot_in_every_lane: 1 cases of 0..LANES;
    a_crowd_shares_one_window_and_a_lone_flow_has_its_own: 8 cases of 0..LANES;
    a_slow_target_serves_parked_senders_in_turn: 1 cases of 0..80u64;
    a_parked_sender_that_has_gone_does_not_hold_up_the_rest: 4 cases of 0..200u64;
}

#[cfg(test)]
#[test]
fn they_hold_with_enough_flows_to_take_every_slot() {
    crate::assert_holds(&properties(), "topology: {ring: 16}");
}

#[cfg(test)]
#[test]
fn a_crowd_shares_a_window_where_grants_are_paced() {
    let crowd = properties().into_iter().filter(|property| property.name().contains("a_crowd"));
    crate::assert_holds(&Vec::from_iter(crowd), "topology: {ring: 400}");
}
