//! RDMA reads and fences.

use scivia_host::Event::Broke;
use scivia_sim::pcie::{ReadFault, Settings};
use scivia_sim::{Buffer, Event};
use scivia_spec::descriptor::status::{
    FLUSHED_ERROR, PARTIAL_ERROR, PROTECTION_ERROR, RDMA_PROTECTION_ERROR, TRANSPORT_ERROR,
};
use scivia_spec::descriptor::{Descriptor, Operation, RDMA_FETCHED, RECEIVED, SENT};
use scivia_spec::page_table::Rights;
use scivia_spec::via::{Fault, Reliability, State};

use super::pair::{Pair, done, received};
use super::transfers::{Layout, lay_out, layout};
use crate::prelude::*;

const PAGE: usize = 4096;
const RELIABLE: [Reliability; 2] = [Reliability::Delivery, Reliability::Reception];

/// Both ends read at once, from this far into a buffer, and send back what they have read.
fn reads_arrive_whole_between_guard_bytes(
    rig: &Rig,
    (host, level, reads): (Settings, Reliability, Vec<(bool, usize, Layout)>),
) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(level))?;
    let ends = [pair.sender, pair.receiver];
    let mut prepared = Vec::new();
    for (is_reversed, gap, scatter) in reads {
        let [reader, owner] = [is_reversed, !is_reversed].map(|end| ends[usize::from(end)]);
        let (whole, scatter) = lay_out(&mut pair, rig, reader.node, &scatter)?;
        let length: usize = scatter.iter().map(|run| run.length).sum();
        let source = pair.noise(rig, owner.node, gap + length)?.slice(gap..gap + length);
        let (mut expected, mut bytes) = (pair.cluster.read(whole), pair.cluster.read(source));
        for run in &scatter {
            let start = (run.address - whole.address) as usize;
            expected.splice(start..start + run.length, bytes.drain(..run.length));
        }
        let echo = pair.cluster.buffer(owner.node, length)?;
        pair.cluster.post_receive(owner, &[echo])?;
        pair.query(owner)?;
        prepared.push((reader, owner, source, scatter, echo, whole, expected));
    }
    let cluster = &mut pair.cluster;
    for (reader, _, source, scatter, ..) in &prepared {
        cluster.post_rdma_read(*reader, scatter, *source)?;
        let segments = scatter.iter().map(|run| run.segment()).collect();
        cluster.post(*reader, &Descriptor { segments, fence: true, ..Descriptor::default() })?;
    }
    for (reader, owner, source, _, echo, whole, expected) in prepared {
        assert_eq!(cluster.wait_send(reader)?.status, done(RDMA_FETCHED, None));
        assert!(cluster.read(whole) == expected, "wrong when read");
        assert_eq!(cluster.wait_send(reader)?.status, done(SENT, None));
        assert_eq!(cluster.wait_receive(owner)?, received(source.length));
        assert!(cluster.read(echo) == cluster.read(source), "the send overtook the read");
    }
    Ok(())
}

fn a_read_sees_earlier_writes_and_no_later_ones(rig: &Rig, case: (Settings, usize)) -> Verdict {
    let (host, length) = case;
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Delivery))?;
    let (before, after) = (pair.noise(rig, 0, length)?, pair.cluster.buffer(0, length)?);
    let (shared, seen) = (pair.cluster.buffer(1, length)?, pair.cluster.buffer(0, length)?);
    let Pair { mut cluster, sender, .. } = pair;
    cluster.post_rdma_write(sender, &[before], shared)?;
    cluster.post_rdma_read(sender, &[seen], shared)?;
    cluster.post_rdma_write(sender, &[after], shared)?;
    for _ in 0..3 {
        assert!(cluster.wait_send(sender)?.is_ok());
    }
    assert_eq!(cluster.read(seen), cluster.read(before));
    Ok(())
}

/// The VI is connected to itself, so its write changes what the fenced send then reads.
fn a_fenced_send_waits_for_earlier_writes(rig: &Rig, (host, level): (Settings, usize)) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::ALL[level]))?;
    let own = pair.sender;
    pair.disconnect()?;
    pair.connect_end(own, own, 7)?;
    let source = pair.noise(rig, 0, 200)?;
    let Pair { mut cluster, .. } = pair;
    let (middle, target) = (cluster.buffer(0, 200)?, cluster.buffer(0, 200)?);
    cluster.post_receive(own, &[target])?;
    cluster.post_rdma_write(own, &[source], middle)?;
    let send = Descriptor::new(Operation::Message, &[middle.segment()]);
    cluster.post(own, &Descriptor { fence: true, ..send })?;
    assert_eq!(cluster.wait_receive(own)?, received(200));
    assert_eq!(cluster.read(target), cluster.read(source));
    Ok(())
}

#[derive(Clone, Copy, Debug)]
enum Obstacle {
    ClosedVi,
    ClosedMemory,
    EndOfRegion,
    FailedHostRead,
    ReadOnlyLanding,
}

fn a_read_that_is_not_allowed_breaks_both_ends(rig: &Rig, length: usize) -> Verdict {
    use Obstacle::*;
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 1, 2 * PAGE)?, pair.cluster.buffer(0, length)?);
    let from = source.slice(0..length);
    let closed = pair.cluster.register(from, Rights::LOCAL)?;
    let first_page = pair.cluster.register(source.slice(0..PAGE), Rights::ALL)?;
    let read_only = pair.cluster.register(target, Rights::READ_ONLY)?;
    let refusal = (RDMA_PROTECTION_ERROR, Fault::ReadRefused);
    let cases: [(Obstacle, Buffer, Buffer, _); 5] = [
        (ClosedVi, from, target, refusal),
        (ClosedMemory, closed, target, refusal),
        (ReadOnlyLanding, from, read_only, (PROTECTION_ERROR, Fault::RemoteDescriptor)),
        (FailedHostRead, from, target, (PARTIAL_ERROR, Fault::Partial)),
        (EndOfRegion, first_page.slice(PAGE + 1 - length..PAGE + 1), target, refusal),
    ];
    for (level, (obstacle, from, to, (error, fault))) in
        RELIABLE.into_iter().flat_map(|level| cases.map(|case| (level, case)))
    {
        let is_open = !matches!(obstacle, ClosedVi);
        pair.recreate(|vi| vi.with_reliability(level).with_rdma_read(is_open))?;
        let (reader, owner) = (pair.sender, pair.receiver);
        pair.expect(&[&[]])?;
        if matches!(obstacle, FailedHostRead) {
            // This fills the TLB, so that the read that fails is one of data.
            pair.cluster.post_rdma_read(reader, &[to], from)?;
            assert!(pair.cluster.wait_send(reader)?.is_ok());
            pair.cluster.host(1).fail_read(ReadFault::Abort);
        }
        pair.cluster.write(target, &vec![0; length]);
        pair.cluster.post_rdma_read(reader, &[to], from)?;
        let status = pair.cluster.wait_send(reader)?.status;
        assert_eq!(status, done(RDMA_FETCHED, Some(error)), "{obstacle:?}");
        let landed = if matches!(obstacle, EndOfRegion) { length - 1 } else { 0 };
        assert!(pair.cluster.read(target)[landed..].iter().all(|&byte| byte == 0), "{obstacle:?}");
        let flushed = pair.cluster.wait_receive(owner)?.status;
        assert_eq!(flushed, done(RECEIVED, Some(FLUSHED_ERROR)), "{obstacle:?}");
        assert_eq!(pair.events(1)?, [Broke { vi: owner.vi.index(), fault }], "{obstacle:?}");
        pair.assert_flushes(reader)?;
    }
    Ok(())
}

fn rights_can_change_while_connected(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 1, 8)?, pair.cluster.buffer(0, 8)?);
    for (is_open, error) in [(true, None), (false, Some(RDMA_PROTECTION_ERROR))] {
        pair.recreate(|vi| vi.with_rdma_read(!is_open))?;
        let (vi, attributes) = (pair.receiver.vi, pair.attributes(1)?.with_rdma_read(is_open));
        pair.cluster
            .driver(1, |driver, device| driver.set_vi_attributes(device, vi, attributes))?;
        pair.cluster.post_rdma_read(pair.sender, &[target], source)?;
        assert_eq!(pair.cluster.wait_send(pair.sender)?.status, done(RDMA_FETCHED, error));
    }
    Ok(())
}

/// The peer has acknowledged the request, so no packet of the reader's is left to time out.
fn a_read_ends_if_its_peer_never_answers(rig: &Rig, (): ()) -> Verdict {
    const LONGEST_TIMEOUT: u64 = 200_000;
    let params = rig.design().params();
    if params.timeout > LONGEST_TIMEOUT {
        rig.note("the timeout is too long to wait for");
        return Ok(());
    }
    for fate in [Event::Reset(1), Event::Kill(1)] {
        let mut pair = Pair::plain(rig)?;
        let (source, target) = (pair.noise(rig, 1, 8)?, pair.cluster.buffer(0, 8)?);
        pair.cluster.host(1).hold_completions(true);
        pair.cluster.post_rdma_read(pair.sender, &[target], source)?;
        pair.cluster.run(1000)?;
        // The acknowledgement may have to be asked for.
        let start = pair.cluster.cycle();
        pair.cluster.until("the acknowledgement", |cluster| cluster.occupied(0).is_empty())?;
        assert!(pair.cluster.cycle() - start <= params.transport_timing().longest_probe_wait);
        pair.cluster.inject(fate)?;
        let status = pair.cluster.wait_send(pair.sender)?.status;
        assert_eq!(status, done(RDMA_FETCHED, Some(TRANSPORT_ERROR)));
        assert_eq!(pair.query(pair.sender)?.state, State::Broken);
    }
    Ok(())
}

/// Probes go out meanwhile, and the owner's own VI sends between the packets of its answer.
fn a_long_read_holds_up_nobody(rig: &Rig, (): ()) -> Verdict {
    const LENGTH: usize = 256 * 1024;
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 1, LENGTH)?, pair.cluster.buffer(0, LENGTH)?);
    let (reader, owner) = (pair.sender, pair.receiver);
    let has_other = rig.design().params().contexts > 1;
    let other = has_other.then(|| pair.cluster.connect(0, 1)).transpose()?;
    pair.cluster.post_rdma_read(reader, &[target], source)?;
    pair.cluster.run(1000)?;
    for ends in other.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).chain([[owner, reader]]) {
        pair.assert_works(rig, ends)?;
    }
    assert_eq!(pair.cluster.poll_send(reader)?, None);
    assert_eq!(pair.cluster.wait_send(reader)?.status, done(RDMA_FETCHED, None));
    assert!(pair.cluster.read(target) == pair.cluster.read(source));
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    reads_arrive_whole_between_guard_bytes(design): 5 cases of (
        any_host(design),
        prop::sample::select(&RELIABLE[..]),
        vec((any::<bool>(), 0..PAGE, layout()), 1..8),
    );
    a_read_sees_earlier_writes_and_no_later_ones(design): 2 cases of (any_host(design), 1..2000usize);
    a_fenced_send_waits_for_earlier_writes(design): 4 cases of (any_host(design), 0..3usize);
    a_read_that_is_not_allowed_breaks_both_ends: 1 cases of 2..256usize;
    rights_can_change_while_connected: 1 cases of Just(());
    a_read_ends_if_its_peer_never_answers: 1 cases of Just(());
    a_long_read_holds_up_nobody: 1 cases of Just(());
}
