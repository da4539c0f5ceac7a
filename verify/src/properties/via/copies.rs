//! What rides with a doorbell: copies of descriptors, short data and immediate data.

use scivia_host::{Completion, Device};
use scivia_sim::pcie::Settings;
use scivia_spec::descriptor::status::{IMMEDIATE, REMOTE_DESCRIPTOR_ERROR};
use scivia_spec::descriptor::{
    self, Descriptor, Doorbell, INLINE_SEND_BYTES, INLINE_WRITE_BYTES, Operation, RDMA_WRITTEN,
    RECEIVED, REMOTELY_WRITTEN, SENT, Side, control, summary,
};

use super::pair::{Pair, done, received};
use crate::prelude::*;

#[derive(Clone, Debug)]
struct Message {
    length: usize,
    cut: Option<usize>,
    rdma: bool,
    immediate: Option<u32>,
}

fn message() -> impl Strategy<Value = Message> {
    let length = prop_oneof![3 => 0..20usize, 1 => 0..700usize];
    let cut = prop::option::weighted(0.2, 0..700usize);
    (length, cut, any::<bool>(), any::<Option<u32>>())
        .prop_map(|(length, cut, rdma, immediate)| Message { length, cut, rdma, immediate })
}

/// So many are posted at once that some come with their doorbells, some from the cache of
/// doorbells, and some by Next.
fn immediate_data_arrive_with_their_message(rig: &Rig, case: (Settings, Vec<Message>)) -> Verdict {
    const STRIDE: usize = 701;
    let (host, messages) = case;
    let mut pair = Pair::new(rig, host)?;
    pair.recreate_with_depth(messages.len(), |vi| vi)?;
    let source = pair.noise(rig, 0, STRIDE * messages.len())?;
    let target = pair.cluster.buffer(1, source.length)?;
    let runs = messages.iter().zip((0..).step_by(STRIDE)).map(|(message, start)| {
        let run = start..start + message.length;
        (message, source.slice(run.clone()), target.slice(run))
    });
    let uses_receive = |message: &Message| !message.rdma || message.immediate.is_some();
    for (message, _, to) in runs.clone().filter(|(message, ..)| uses_receive(message)) {
        pair.cluster.post_receive(pair.receiver, &[to][..usize::from(!message.rdma)])?;
    }
    pair.expect(&[])?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    for (&Message { length, cut, rdma, immediate }, from, to) in runs.clone() {
        let parts = cut.map(|cut| cut.min(length)).map(|cut| [0..cut, cut..length]);
        let parts = parts.map_or(vec![from], |parts| parts.map(|part| from.slice(part)).into());
        let segments = parts.into_iter().map(|part| part.segment()).collect();
        let operation = if rdma { Operation::RdmaWrite(to.remote()) } else { Operation::Message };
        cluster.post(sender, &Descriptor { operation, segments, immediate, fence: false })?;
    }
    for (message @ &Message { length, rdma, immediate, .. }, from, to) in runs {
        if uses_receive(message) {
            let flag = IMMEDIATE.put(immediate.is_some().into()) as u32;
            let status = done(if rdma { REMOTELY_WRITTEN } else { RECEIVED }, None) | flag;
            let expected = Completion { status, length: length as u32, immediate };
            assert_eq!(cluster.wait_receive(receiver)?, expected);
            assert_eq!(cluster.read(to), cluster.read(from));
        }
        let operation = if rdma { RDMA_WRITTEN } else { SENT };
        assert_eq!(cluster.wait_send(sender)?.status, done(operation, None));
        assert_eq!(cluster.read(to), cluster.read(from));
    }
    assert_eq!(cluster.poll_receive(receiver)?, None);
    Ok(())
}

fn a_write_with_immediate_data_needs_a_receive(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 8)?, pair.cluster.buffer(1, 8)?);
    let write = Descriptor::new(Operation::RdmaWrite(target.remote()), &[source.segment()]);
    pair.cluster.post(pair.sender, &Descriptor { immediate: Some(1), ..write })?;
    let status = pair.cluster.wait_send(pair.sender)?.status;
    assert_eq!(status, done(RDMA_WRITTEN, Some(REMOTE_DESCRIPTOR_ERROR)));
    assert_eq!(pair.cluster.read(target), [0; 8]);
    Ok(())
}

/// The sender's host answers no read, and more are posted than a queue has slots.
fn short_messages_need_no_host_read(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 1024)?, pair.cluster.buffer(1, 1024)?);
    // This puts the page of the descriptors in the TLB.
    pair.cluster.post_rdma_write(pair.sender, &[], target)?;
    assert!(pair.cluster.wait_send(pair.sender)?.is_ok());
    let sends = (1..=INLINE_SEND_BYTES as usize).map(|length| (false, length));
    let writes = (1..=INLINE_WRITE_BYTES as usize).map(|length| (true, length));
    let starts = (0..).step_by(33);
    let messages: Vec<_> = sends
        .chain(writes)
        .zip(starts)
        .map(|((rdma, length), at)| (rdma, at..at + length))
        .collect();
    for (_, run) in messages.iter().filter(|(rdma, _)| !rdma) {
        pair.expect(&[&[target.slice(run.clone())]])?;
    }
    let Pair { mut cluster, sender, .. } = pair;
    cluster.host(0).hold_completions(true);
    for (rdma, run) in &messages {
        let (from, to) = (source.slice(run.clone()), target.slice(run.clone()));
        match rdma {
            true => cluster.post_rdma_write(sender, &[from], to)?,
            false => cluster.post_send(sender, &[from])?,
        }
    }
    let mut expected = vec![0; 1024];
    for (_, run) in &messages {
        assert!(cluster.wait_send(sender)?.is_ok());
        expected[run.clone()].copy_from_slice(&cluster.read(source.slice(run.clone())));
    }
    assert_eq!(cluster.read(target), expected);
    let counts = cluster.counters(["descriptor_fetches", "inline_packets"])?;
    assert_eq!(counts, [0, messages.len() as u64]);
    Ok(())
}

/// Data ride again once the read is done, whether or not it has been polled.
fn no_data_ride_behind_an_unfinished_read(rig: &Rig, length: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, middle) = (pair.noise(rig, 1, length)?, pair.cluster.buffer(0, length)?);
    let (sent, written) = (pair.cluster.buffer(1, length)?, pair.cluster.buffer(1, length)?);
    pair.expect(&[&[sent]])?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    cluster.post_rdma_read(sender, &[middle], source)?;
    cluster.post_rdma_write(sender, &[middle], written)?;
    cluster.post_send(sender, &[middle])?;
    assert_eq!(cluster.wait_receive(receiver)?, received(length));
    let bytes = cluster.read(source);
    assert_eq!([cluster.read(sent), cluster.read(written)], [&bytes[..]; 2]);
    assert_eq!(cluster.counters(["inline_packets"])?, [0]);

    cluster.post_rdma_write(sender, &[middle], written)?;
    for _ in 0..4 {
        assert!(cluster.wait_send(sender)?.is_ok());
    }
    assert_eq!(cluster.counters(["inline_packets"])?, [1]);
    Ok(())
}

/// Each copy names other data than its descriptor does, which must be what arrives.
fn a_copy_that_is_incomplete_or_senseless_is_ignored(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 30)?, pair.cluster.buffer(1, 30)?);
    let place = pair.cluster.buffer(0, 64)?;
    let plain = Doorbell::plain(Side::Send, place.address, place.handle);
    let bell = plain.words()[0] | descriptor::doorbell::WITH_COPY.mask();
    let inline = |length| summary::INLINE.mask() | summary::LENGTH.put(length);
    let of_kind = |operation| summary::OPERATION.put(operation);
    for words in [
        &[inline(8), bell][..],
        &[1, inline(9), bell],
        &[1, of_kind(descriptor::RDMA_WRITE), bell],
        &[1, 1, inline(17), bell],
        &[1, 1, inline(33), bell],
        &[1, 1, inline(9) | of_kind(descriptor::RDMA_WRITE), bell],
        &[1, 1, inline(8) | of_kind(descriptor::RDMA_READ), bell],
        &[1, 1, of_kind(3), bell],
    ] {
        pair.expect(&[&[target]])?;
        pair.place(place, &[source]);
        let offset = pair.sender.vi.doorbell_page() + plain.offset() - 8 * (words.len() as u64 - 1);
        pair.cluster.driver(0, |_, device| {
            device.write_doorbell(offset, words);
            Ok(())
        })?;
        assert_eq!(pair.wait_at(place)?.status, done(SENT, None), "{words:x?}");
        assert_eq!(pair.cluster.wait_receive(pair.receiver)?, received(30), "{words:x?}");
    }
    Ok(())
}

fn a_receive_may_have_junk_in_next_and_needless_flags(rig: &Rig, junk: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 30)?, pair.cluster.buffer(1, 30)?);
    let place = pair.cluster.buffer(1, 64)?;
    pair.place(place, &[target]);
    let flags = control::IMMEDIATE.mask() | control::FENCE.mask() | control::SEGMENTS.put(1);
    let words = [junk, flags | junk & control::NEXT_HANDLE.mask(), junk | 1];
    pair.cluster.write(place, words.map(u64::to_le_bytes).as_flattened());
    pair.ring(pair.receiver, Side::Receive, place)?;
    pair.expect(&[])?;
    pair.cluster.post_send(pair.sender, &[source])?;
    assert_eq!(pair.wait_at(place)?, received(30));
    assert_eq!(pair.cluster.read(target), pair.cluster.read(source));
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    immediate_data_arrive_with_their_message(design): 4 cases of
        (any_host(design), prop_oneof![vec(message(), 1..40), vec(message(), 300..400)]);
    a_write_with_immediate_data_needs_a_receive: 1 cases of Just(());
    short_messages_need_no_host_read: 1 cases of Just(());
    no_data_ride_behind_an_unfinished_read: 1 cases of 1..=INLINE_WRITE_BYTES as usize;
    a_copy_that_is_incomplete_or_senseless_is_ignored: 1 cases of Just(());
    a_receive_may_have_junk_in_next_and_needless_flags: 1 cases of any::<u64>();
}
