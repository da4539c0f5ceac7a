//! Every packet does to the bus what it asks and no more, whatever the bus does.

use scivia_sim::axi::{Pace, Response};
use scivia_spec::axi::OFFSET_BITS;
use scivia_spec::export::status;
use scivia_spec::lock::{Lock, Width};
use scivia_spec::packet::command::{self, DATA_SIZES, EXTENDED_BYTES};

use super::harness::Harness;
use super::{exports, has_writable_export, writable_base};
use crate::hosts::any_pace;
use crate::prelude::*;
use crate::properties::export::packets::{
    Flaw, LOADS, Operation, Packet, STORES, any_flaw, any_lock, any_operation, scramble,
};

const ALL_OFFSETS: u64 = (1 << OFFSET_BITS) - 1;

fn any_stall() -> impl Strategy<Value = u8> + Clone {
    prop_oneof![Just(0), 0..70u8]
}

/// Near an end of an export or of the space, or one bit away from there.
fn any_offset(design: &Design) -> impl Strategy<Value = u64> + Clone + use<> {
    let ends = exports(design).into_iter().flat_map(|e| [e.base, e.base + e.size]).chain([0]);
    let stray = prop::option::weighted(0.2, 8..OFFSET_BITS);
    (prop::sample::select(Vec::from_iter(ends)), -300..300i64, stray).prop_map(
        |(end, step, bit)| {
            (end.wrapping_add_signed(step) ^ bit.map_or(0, |bit| 1 << bit)) & ALL_OFFSETS
        },
    )
}

type Request = (Operation, u64, Option<Flaw>);

fn any_requests(design: &Design) -> impl Strategy<Value = Vec<Request>> + use<> {
    vec((any_operation(), any_offset(design), prop::option::weighted(0.1, any_flaw())), 1..80)
}

fn send_all(harness: &mut Harness, rig: &Rig, requests: &[Request]) {
    for &(operation, offset, flaw) in requests {
        let packet = Packet::new(operation, offset, 0, rig.seed());
        let block = Vec::from_iter((0..32).flat_map(|word| scramble(offset + word).to_le_bytes()));
        harness.ram.borrow_mut().write(offset / 256 * 256, &block);
        harness.send(flaw.into_iter().fold(packet, Packet::spoil));
    }
}

fn each_request_is_its_smallest_transfer_or_is_refused(
    rig: &Rig,
    (pace, stall, requests): (Pace, u8, Vec<Request>),
) -> Verdict {
    let mut harness = Harness::new(rig, pace, stall)?;
    send_all(&mut harness, rig, &requests);
    harness.finish().map(drop)
}

fn every_run_of_bytes_in_16_is_stored_and_loaded(rig: &Rig, pace: Pace) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, pace, 0)?;
    for (first, bytes) in (0..16).flat_map(|first| (1..=16 - first).map(move |n| (first, n))) {
        harness.ask(Operation::Store { bytes }, base + 16 + first);
        harness.ask(Operation::Load { bytes }, base + 16 + first);
    }
    harness.finish().map(drop)
}

/// Each code on each lane, at an offset with few low bits set, as long as the link lets it be.
fn no_command_touches_more_than_it_names(
    rig: &Rig,
    (pace, stall, offset): (Pace, u8, u64),
) -> Verdict {
    let mut harness = Harness::new(rig, pace, stall)?;
    let mut rng = rig.rng();
    for (lane, command) in (0..128).flat_map(|command| [(STORES, command), (LOADS, command)]) {
        let extended = rng.random_ratio(1, 8);
        let data = command::data_bytes(command).unwrap_or(DATA_SIZES[command as usize % 4]);
        let words = (data + usize::from(extended) * EXTENDED_BYTES) / 8;
        let payload = (0..words).map(|_| rng.random()).collect();
        let offset = offset & !u64::from(rng.random::<u8>() | rng.random::<u8>());
        harness.send(Packet { lane, source: 0, command, offset, extended, payload, meaning: None });
    }
    harness.finish().map(drop)
}

fn an_error_on_any_beat_fails_its_own_request(
    rig: &Rig,
    (pace, stall, requests, faults): (Pace, u8, Vec<Request>, Vec<(u64, bool)>),
) -> Verdict {
    let mut harness = Harness::new(rig, pace, stall)?;
    for (offset, is_decerr) in faults {
        let response = if is_decerr { Response::DecErr } else { Response::SlvErr };
        harness.ram.borrow_mut().respond(offset..offset + 24, response);
    }
    send_all(&mut harness, rig, &requests);
    harness.finish().map(drop)
}

fn a_lock_whose_write_fails_gives_the_error(rig: &Rig, is_decerr: bool) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, Pace::default(), 0)?;
    let reads = harness.bench.monitor("m_axi_r*", ["last"]);
    let add = Operation::Lock { lock: Lock::FetchAdd, width: Width::Four, data: 1, arg: 0 };
    harness.ask(add, base);
    harness.ask(add, base + 4);
    harness.until("the first read", |_| !reads.is_empty())?;
    let (response, error) = if is_decerr {
        (Response::DecErr, status::NO_SUCH_ADDRESS)
    } else {
        (Response::SlvErr, status::DATA_ERROR)
    };
    harness.ram.borrow_mut().respond(base..base + 4, response);
    let outcomes = harness.finish()?;
    assert!(outcomes[LOADS].iter().map(|outcome| outcome.status).eq([error, status::DONE]));
    Ok(())
}

fn locks_are_atomic_among_stores_to_the_same_bytes(
    rig: &Rig,
    (pace, stall, requests): (Pace, u8, Vec<(Operation, u64)>),
) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, pace, stall)?;
    requests.into_iter().for_each(|(operation, at)| harness.ask(operation, base + at));
    harness.finish().map(drop)
}

fn a_stalled_bus_takes_the_room_away_and_loses_nothing(
    rig: &Rig,
    (pace, flood, others): (Pace, [Operation; 2], Vec<Request>),
) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, pace, 0)?;
    harness.ram.borrow_mut().set_stalled(true);
    flood.repeat(30).into_iter().for_each(|operation| harness.ask(operation, base));
    send_all(&mut harness, rig, &others);
    harness.run(2000)?;
    for lane in harness.lanes.iter().filter(|lane| !lane.waiting.is_empty()) {
        assert_eq!(harness.bench.get(lane.room), 0);
    }
    assert!(harness.lanes.iter().any(|lane| !lane.waiting.is_empty()));
    assert_ne!(harness.bench.get("occupied"), 0);
    harness.ram.borrow_mut().set_stalled(false);
    harness.finish().map(drop)
}

fn a_lane_goes_on_while_the_results_of_the_other_wait(
    rig: &Rig,
    (pace, stuck, operations): (Pace, usize, Vec<Operation>),
) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, pace, 0)?;
    harness.lanes[stuck].results.set_stall(100);
    let longest = [Operation::Store { bytes: 256 }, Operation::Load { bytes: 256 }].repeat(20);
    operations.into_iter().chain(longest).for_each(|operation| harness.ask(operation, base));
    harness.until("the other lane", |harness| harness.lanes[1 - stuck].is_done())?;
    harness.run(1000)?;
    assert!(!harness.lanes[stuck].waiting.is_empty());
    harness.lanes[stuck].results.set_stall(0);
    harness.finish().map(drop)
}

properties! {
    design: super::DESIGN;
    needs: is_axi;
    each_request_is_its_smallest_transfer_or_is_refused(design):
        96 cases of (any_pace(70), any_stall(), any_requests(design));
    every_run_of_bytes_in_16_is_stored_and_loaded if has_writable_export: 16 cases of any_pace(70);
    no_command_touches_more_than_it_names(design):
        16 cases of (any_pace(70), any_stall(), any_offset(design));
    an_error_on_any_beat_fails_its_own_request(design): 48 cases of (
        any_pace(70),
        any_stall(),
        any_requests(design),
        vec((any_offset(design), any::<bool>()), 1..40),
    );
    a_lock_whose_write_fails_gives_the_error if has_writable_export: 16 cases of any::<bool>();
    locks_are_atomic_among_stores_to_the_same_bytes if has_writable_export: 48 cases of
        (any_pace(70), any_stall(), vec((prop_oneof![any_lock(), any_operation()], 0..16u64), 1..40));
    a_stalled_bus_takes_the_room_away_and_loses_nothing(design) if has_writable_export:
        24 cases of (any_pace(70), [any_operation(), any_operation()], any_requests(design));
    a_lane_goes_on_while_the_results_of_the_other_wait if has_writable_export:
        16 cases of (any_pace(70), STORES..=LOADS, vec(any_operation(), 0..30));
}
