//! Locks compute what the specification says, each in one indivisible step.

use scivia_spec::export::{Span, status};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::page_table::PAGE_BYTES;

use super::grants::Grant;
use super::harness::Harness;
use super::host::{Pace, any_pace};
use super::packets::{LOADS, Operation, STORES, any_lock, any_size, any_value};
use crate::prelude::*;

const QUICK: Pace = Pace { reads: 3, writes: 1, stall: 0 };

fn set(value: u64) -> Operation {
    Operation::Lock { lock: Lock::MaskSwap, width: Width::Eight, data: value, arg: u64::MAX }
}

/// In each width and half, with an `arg` that equals the old value and one that differs in a bit.
fn every_lock_leaves_its_value_and_returns_the_old_one(
    rig: &Rig,
    (old, data, bit): (u64, u64, u64),
) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, QUICK)?;
    let mut expected = Vec::new();
    for lock in Lock::ALL {
        for (width, at) in [(Width::Eight, 8), (Width::Four, 8), (Width::Four, 12)] {
            let value = width.pick(at, old);
            for arg in [value, value ^ 1 << (bit % (8 * width.bytes()))] {
                harness.ask(set(old), page + 8);
                harness.ask(Operation::Lock { lock, width, data, arg }, page + at);
                harness.ask(set(0), page + 8);
                let new = width.place(at, lock.apply(width, value, data, arg));
                expected.push([width.place(at, value), old & !width.place(at, u64::MAX) | new]);
            }
        }
    }
    harness.finish()?;
    let triples = harness.oracle.results[LOADS].chunks(3);
    assert_eq!(triples.map(|three| [three[1].1[0], three[2].1[0]]).collect::<Vec<_>>(), expected);
    Ok(())
}

/// All go to 32 bytes of one frame, which two exports name if the design has room for two.
fn locks_are_atomic_against_stores_and_each_other(
    rig: &Rig,
    (pace, requests): (Pace, Vec<(Operation, u64, bool, u64)>),
) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, pace)?;
    let params = rig.design().params();
    let mut alias = page;
    if params.exports > 1 && params.export_pages > 1 {
        let first = harness.grants.exports[&0];
        let span = Span::new(1, first.span.key(), PAGE_BYTES, PAGE_BYTES);
        harness.map(1, &[harness.grants.entries[&0]])?;
        harness.install(Grant { span, ..first })?;
        harness.use_slots(2)?;
        alias = span.offset;
    }
    for (operation, at, by_alias, pause) in requests {
        harness.ask(operation, if by_alias { alias } else { page } + at);
        harness.run(pause)?;
    }
    harness.finish()
}

/// A store to its word comes at each cycle of a lock's life, on a host that is slow to write.
fn lock_sees_a_store_whole_or_not_at_all(rig: &Rig, (lock, bytes): (Operation, u64)) -> Verdict {
    let (mut harness, page) =
        Harness::with_one_page(rig, Pace { reads: 12, writes: 30, stall: 0 })?;
    for delay in 0..50 {
        harness.ask(lock, page);
        harness.run(delay)?;
        harness.ask(Operation::Store { bytes }, page);
        harness.finish()?;
    }
    Ok(())
}

fn stream_of_stores_to_its_word_does_not_starve_a_lock(
    rig: &Rig,
    (pace, bytes): (Pace, u64),
) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, pace)?;
    (0..5).for_each(|value| harness.ask(set(value), page));
    harness.until("the locks", |harness| {
        if harness.lanes[STORES].waiting.is_empty() {
            harness.ask(Operation::Store { bytes }, page);
        }
        harness.lanes[LOADS].is_idle()
    })?;
    harness.finish()
}

fn failed_host_read_fails_the_lock_and_writes_nothing(
    rig: &Rig,
    (pace, lock): (Pace, Operation),
) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, pace)?;
    harness.host.failures = 20;
    (0..20).for_each(|_| harness.ask(lock, page));
    harness.finish()?;
    assert!(harness.host.write_times.is_empty());
    harness.ask(set(1), page);
    harness.finish()?;
    let statuses: Vec<_> = harness.oracle.results[LOADS].iter().map(|result| result.0).collect();
    assert_eq!(statuses, [&[status::DATA_ERROR; 20][..], &[status::DONE]].concat());
    Ok(())
}

fn contender() -> impl Strategy<Value = (Operation, u64, bool, u64)> {
    let store = any_size().prop_map(|bytes| Operation::Store { bytes });
    (prop_oneof![2 => store, 1 => any_lock()], 0..32u64, any::<bool>(), 0..60u64)
}

properties! {
    every_lock_leaves_its_value_and_returns_the_old_one:
        16 cases of (any_value(), any_value(), 0..64u64);
    locks_are_atomic_against_stores_and_each_other:
        16 cases of (any_pace(), vec(contender(), 1..100));
    lock_sees_a_store_whole_or_not_at_all: 16 cases of (any_lock(), any_size());
    stream_of_stores_to_its_word_does_not_starve_a_lock: 16 cases of (any_pace(), any_size());
    failed_host_read_fails_the_lock_and_writes_nothing: 16 cases of (any_pace(), any_lock());
}
