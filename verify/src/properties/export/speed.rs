//! Stores are as fast as the block says, whatever waits for the host.

use scivia_spec::lock::{Lock, Width};
use scivia_spec::registers::{TABLE_PAGES, TLB_INVALIDATE};

use super::harness::Harness;
use super::host::Pace;
use super::packets::{LOADS, Operation, STORES, any_size};
use crate::prelude::*;

const PACE: Pace = Pace { reads: 40, writes: 10, stall: 0 };

/// Leaves a walk, an invalidation behind it, a lock, and all the loads that fit waiting for reads.
fn jam(harness: &mut Harness, page: u64) -> Verdict {
    harness.host.is_stuck = true;
    harness.write(TABLE_PAGES, 1, |_| ())?;
    let misses = harness.tlb.sender("incoming_data_request", ["address", "handle", "bytes"]);
    misses.send([0, 0, 8]);
    let walks = harness.tlb.receiver("host_page_walker_request", ["address"]);
    harness.until("the walk", |_| !walks.is_empty())?;
    harness.write(TLB_INVALIDATE, 0, |_| ())?;
    let lock = Operation::Lock { lock: Lock::FetchAdd, width: Width::Eight, data: 1, arg: 0 };
    for operation in [lock, Operation::Load { bytes: 256 }].repeat(20) {
        harness.ask(operation, page);
    }
    harness.run(200)?;
    assert_eq!([harness.tlb.get("register_reply_value"), harness.export.get("loads_room")], [1, 0]);
    Ok(())
}

fn store_reaches_the_host_in_four_cycles_whatever_waits_for_a_read(
    rig: &Rig,
    (bytes, at): (u64, u64),
) -> Verdict {
    for jammed in [false, true] {
        let (mut harness, page) = Harness::with_one_page(rig, PACE)?;
        if jammed {
            jam(&mut harness, page)?;
        }
        harness.ask(Operation::Store { bytes }, page + at);
        harness.until("the store", |harness| harness.lanes[STORES].is_idle())?;
        assert_eq!(harness.host.write_times[0] - harness.lanes[STORES].delivery_times[0], 4);
        harness.host.is_stuck = false;
        harness.finish()?;
    }
    Ok(())
}

fn stream_writes_256_bytes_in_every_34_cycles(rig: &Rig, jammed: bool) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, PACE)?;
    if jammed {
        jam(&mut harness, page)?;
    }
    (0..64).for_each(|block| harness.ask(Operation::Store { bytes: 256 }, page + block % 16 * 256));
    harness.until("the stores", |harness| harness.lanes[STORES].is_idle())?;
    let times = &harness.host.write_times;
    assert!(times.len() == 64 && times.windows(2).all(|pair| pair[1] - pair[0] == 34), "{times:?}");
    Ok(())
}

fn a_dozen_loads_wait_for_the_host_at_once(rig: &Rig, bytes: u64) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, PACE)?;
    harness.host.is_stuck = true;
    (0..30).for_each(|_| harness.ask(Operation::Load { bytes }, page));
    harness.run(100)?;
    assert!(harness.host.reads_open() >= 12);
    harness.host.is_stuck = false;
    harness.finish()?;
    assert_eq!(harness.oracle.results[LOADS].len(), 30);
    Ok(())
}

properties! {
    store_reaches_the_host_in_four_cycles_whatever_waits_for_a_read:
        16 cases of (any_size(), 0..32u64);
    stream_writes_256_bytes_in_every_34_cycles: 16 cases of any::<bool>();
    a_dozen_loads_wait_for_the_host_at_once: 16 cases of any_size();
}
