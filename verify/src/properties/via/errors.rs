//! With reliable reception, each fault is reported to both ends, flushes what follows, and leaves nothing behind.

use scivia_host::Event::Broke;
use scivia_sim::Buffer;
use scivia_sim::pcie::{ReadFault, Settings};
use scivia_spec::descriptor::status::{
    FLUSHED_ERROR, FORMAT_ERROR, PARTIAL_ERROR, PROTECTION_ERROR,
};
use scivia_spec::descriptor::{self, RDMA_WRITTEN, RECEIVED, SENT, Side, control};
use scivia_spec::page_table::Rights;
use scivia_spec::via::{Fault, State};

use super::mistakes::{MISTAKES, Mistake};
use super::pair::{Pair, done, received};
use crate::prelude::*;

const PAGE: usize = 4096;

/// A good message, the mistake and a third message are all in flight together.
fn make(pair: &mut Pair, rig: &Rig, mistake: Mistake, length: usize) -> Verdict {
    let (send_error, receive_error, fault) = mistake.outcome();
    let rdma = fault == Fault::WriteRefused;
    let (good_source, good_target) = (pair.noise(rig, 0, 700)?, pair.cluster.buffer(1, 700)?);
    let (source, target, allowed) = mistake.buffers(pair, rig, length)?;
    let spare = pair.cluster.buffer(1, 700)?;
    let receives: [&[Buffer]; 3] = [&[good_target], &[if rdma { spare } else { target }], &[spare]];
    let posted = if fault == Fault::NoReceive { 1 } else { 3 };
    pair.expect(&receives[..posted])?;

    let Pair { cluster, sender, receiver, .. } = pair;
    cluster.take_writes();
    cluster.post_send(*sender, &[good_source])?;
    match rdma {
        true => cluster.post_rdma_write(*sender, &[source], target)?,
        false => cluster.post_send(*sender, &[source])?,
    }
    cluster.post_send(*sender, &[good_source])?;
    let operation = if rdma { RDMA_WRITTEN } else { SENT };
    for status in
        [done(SENT, None), done(operation, Some(send_error)), done(SENT, Some(FLUSHED_ERROR))]
    {
        assert_eq!(cluster.wait_send(*sender)?.status, status, "{mistake:?}");
    }
    assert_eq!(cluster.wait_receive(*receiver)?, received(700), "{mistake:?}");
    for &error in &[receive_error, FLUSHED_ERROR][..posted - 1] {
        let completion = cluster.wait_receive(*receiver)?;
        assert_eq!(
            (completion.status, completion.length),
            (done(RECEIVED, Some(error)), 0),
            "{mistake:?}"
        );
    }
    let written: usize = cluster
        .take_writes()
        .filter(|write| write.address.is_some())
        .map(|write| write.length)
        .sum();
    assert_eq!(written, 700 + allowed, "{mistake:?}");

    assert_eq!(pair.query(pair.receiver)?.receive_fault, fault, "{mistake:?}");
    assert_eq!(pair.events(1)?, [Broke { vi: pair.receiver.vi.index(), fault }]);
    [pair.sender, pair.receiver].into_iter().try_for_each(|end| pair.assert_flushes(end))
}

fn a_mistake_breaks_both_ends_until_they_reconnect(
    rig: &Rig,
    (host, length): (Settings, usize),
) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    for mistake in MISTAKES {
        if matches!(mistake, Mistake::RdmaToClosedVi) {
            pair.recreate(|vi| vi.with_rdma_write(false))?;
        }
        make(&mut pair, rig, mistake, length)?;
        pair.reconnect()?;
    }
    pair.assert_works(rig, [pair.receiver, pair.sender])
}

fn malformed_descriptor_sends_nothing(rig: &Rig, reserved_bit: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let place = pair.cluster.buffer(0, 64)?;
    for (word, operation) in [
        (control::RESERVED.put(1 << reserved_bit), SENT),
        (control::OPERATION.put(descriptor::RDMA_READ), descriptor::RDMA_FETCHED),
        (control::OPERATION.put(3), SENT),
        (control::OPERATION.put(descriptor::RDMA_WRITE), RDMA_WRITTEN),
        (control::SEGMENTS.put(descriptor::MAX_SEGMENTS + 1), SENT),
        (control::SEGMENTS.put(0x100), SENT),
    ] {
        pair.place(place, &[]);
        pair.cluster.write(place.slice(8..16), &word.to_le_bytes());
        pair.ring(pair.sender, Side::Send, place)?;
        assert_eq!(pair.wait_at(place)?.status, done(operation, Some(FORMAT_ERROR)), "{word:x}");
        assert_eq!(pair.query(pair.receiver)?.state, State::Connected);
        pair.reconnect()?;
    }
    Ok(())
}

fn descriptor_out_of_reach_breaks_its_vi(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let unregistered = pair.cluster.allocate(0, 64);
    let read_only = pair.cluster.register(unregistered, Rights::READ_ONLY)?;
    for (place, fault) in [(unregistered, Fault::Protection), (read_only, Fault::StatusRefused)] {
        pair.expect(&[&[]])?;
        pair.ring(pair.sender, Side::Send, place)?;
        pair.cluster.post_receive(pair.sender, &[])?;
        assert_eq!(
            pair.cluster.wait_receive(pair.sender)?.status,
            done(RECEIVED, Some(FLUSHED_ERROR))
        );
        assert_eq!(pair.query(pair.sender)?.send_fault, fault);
        assert_eq!(pair.cluster.read(place), [0; 64]);
        pair.reconnect()?;
    }
    pair.assert_works(rig, [pair.sender, pair.receiver])
}

fn failed_host_reads_leave_nothing_behind(rig: &Rig, fault: ReadFault) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 2000)?, pair.cluster.buffer(1, 2000)?);
    for _ in 0..10 {
        // The first send fills the TLB. Unless that is tiny, the read that fails is one of data.
        pair.expect(&[&[target], &[target]])?;
        pair.cluster.post_send(pair.sender, &[source])?;
        assert!(pair.cluster.wait_send(pair.sender)?.is_ok());
        assert_eq!(pair.cluster.wait_receive(pair.receiver)?, received(2000));
        let walk_errors = pair.cluster.counters(["tlb_walk_errors"])?;
        pair.cluster.host(0).fail_read(fault);
        pair.cluster.post_send(pair.sender, &[source])?;
        let status = pair.cluster.wait_send(pair.sender)?.status;
        let hit_a_walk = pair.cluster.counters(["tlb_walk_errors"])? != walk_errors;
        assert_eq!(
            status,
            done(SENT, Some(if hit_a_walk { PROTECTION_ERROR } else { PARTIAL_ERROR }))
        );
        assert_eq!(
            pair.cluster.wait_receive(pair.receiver)?.status,
            done(RECEIVED, Some(PARTIAL_ERROR))
        );
        pair.reconnect()?;
    }
    pair.assert_works(rig, [pair.sender, pair.receiver])
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    a_mistake_breaks_both_ends_until_they_reconnect(design): 3 cases of
        (any_host(design), prop_oneof![1..20usize, 1..PAGE]);
    malformed_descriptor_sends_nothing: 1 cases of 0..12u64;
    descriptor_out_of_reach_breaks_its_vi: 1 cases of Just(());
    failed_host_reads_leave_nothing_behind: 1 cases of
        prop::sample::select(&[ReadFault::Unsupported, ReadFault::Abort, ReadFault::Poisoned][..]);
}
