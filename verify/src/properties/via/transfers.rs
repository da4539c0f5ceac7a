//! Any length, alignment and segments arrive whole, and nothing else is written.

use std::ops::Range;

use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, DmaWrite};
use scivia_spec::descriptor::{RDMA_WRITTEN, SENT};
use scivia_spec::page_table::PAGE_BYTES;
use scivia_spec::via::BLOCK_BYTES;

use super::pair::{Fallible, Pair, done, received};
use crate::prelude::*;

const PAGE: usize = PAGE_BYTES as usize;

/// Runs of a buffer, each as the guard bytes before it and its length.
pub(super) type Layout = Vec<(usize, usize)>;

#[derive(Clone, Debug)]
struct Message {
    gather: Layout,
    /// Where a receive puts it. A further segment takes what does not fit.
    scatter: Layout,
    /// Instead write it by RDMA, this far into a buffer.
    rdma: Option<usize>,
}

impl Message {
    fn both_ways(gather: &[(usize, usize)], scatter: &[(usize, usize)]) -> [Self; 2] {
        let rdma = Some(scatter.first().map_or(0, |&(gap, _)| gap));
        [None, rdma].map(|rdma| Self { gather: gather.into(), scatter: scatter.into(), rdma })
    }
}

pub(super) fn layout() -> impl Strategy<Value = Layout> {
    let gap = prop_oneof![0..9usize, 0..PAGE, PAGE - 300..PAGE];
    let length = prop_oneof![0..20usize, 0..300usize, 0..PAGE + 600, Just(256)];
    prop_oneof![vec((gap, length), 0..5), vec((0..9usize, 0..40usize), 0..12)]
}

fn message() -> impl Strategy<Value = Message> {
    let rdma = prop::option::of(prop_oneof![0..PAGE, PAGE - 300..PAGE]);
    (layout(), layout(), rdma).prop_map(|(gather, scatter, rdma)| Message { gather, scatter, rdma })
}

/// A message whose buffers are ready.
struct Prepared {
    source: Buffer,
    gather: Vec<Buffer>,
    target: Buffer,
    scatter: Vec<Buffer>,
    rdma: bool,
    /// The whole of `target` once the message is in it.
    expected: Vec<u8>,
    /// The address of each of the message's bytes at the target.
    places: Vec<u64>,
}

/// A buffer of random bytes that ends in guard bytes, and its runs.
pub(super) fn lay_out(
    pair: &mut Pair,
    rig: &Rig,
    node: usize,
    layout: &Layout,
) -> Fallible<(Buffer, Vec<Buffer>)> {
    let mut end = 0;
    let mut run = |&(gap, length): &(usize, usize)| {
        end += gap + length;
        end - length..end
    };
    let runs: Vec<_> = layout.iter().map(&mut run).collect();
    let buffer = pair.noise(rig, node, end + 64)?;
    Ok((buffer, runs.into_iter().map(|run| buffer.slice(run)).collect()))
}

fn addresses(buffer: &Buffer) -> Range<u64> {
    buffer.address..buffer.address + buffer.length as u64
}

fn prepare(pair: &mut Pair, rig: &Rig, message: &Message) -> Fallible<Prepared> {
    let (source, gather) = lay_out(pair, rig, 0, &message.gather)?;
    let bytes: Vec<u8> = gather.iter().flat_map(|&run| pair.cluster.read(run)).collect();
    let mut layout = message.rdma.map_or(message.scatter.clone(), |gap| vec![(gap, bytes.len())]);
    let room: usize = layout.iter().map(|&(_, length)| length).sum();
    layout.extend((room < bytes.len()).then(|| (1, bytes.len() - room)));
    let (target, scatter) = lay_out(pair, rig, 1, &layout)?;
    let places: Vec<u64> = scatter.iter().flat_map(addresses).take(bytes.len()).collect();
    let mut expected = pair.cluster.read(target);
    for (place, byte) in places.iter().zip(bytes) {
        expected[(place - target.address) as usize] = byte;
    }
    Ok(Prepared { source, gather, target, scatter, rdma: message.rdma.is_some(), expected, places })
}

/// Posts all the messages at once, and checks each at the moment when it is said to be done.
fn transfer(rig: &Rig, mut pair: Pair, messages: &[Message]) -> Verdict {
    let prepared = messages.iter().map(|message| prepare(&mut pair, rig, message));
    let prepared = prepared.collect::<Fallible<Vec<_>>>()?;
    let sends = || prepared.iter().filter(|message| !message.rdma);
    pair.expect(&sends().map(|message| &message.scatter[..]).collect::<Vec<_>>())?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    for Prepared { gather, scatter, rdma, .. } in &prepared {
        match rdma {
            true => cluster.post_rdma_write(sender, gather, scatter[0])?,
            false => cluster.post_send(sender, gather)?,
        }
    }

    let (mut to_send, mut to_receive) = (prepared.iter().peekable(), sends().peekable());
    let mut writes: Vec<DmaWrite> = Vec::new();
    let mut last_write = cluster.cycle();
    while to_send.peek().or(to_receive.peek()).is_some() {
        cluster.tick()?;
        writes.extend(cluster.take_writes());
        last_write = writes.last().map_or(last_write, |write| write.cycle);
        assert!(
            cluster.cycle() < last_write + cluster.patience(),
            "stuck in {:?}",
            [0, 1].map(|node| cluster.occupied(node))
        );
        if let Some(completion) = cluster.poll_receive(receiver)? {
            let message = to_receive.next().ok_or("a receive too many")?;
            assert_eq!(completion, received(message.places.len()));
            assert!(cluster.read(message.target) == message.expected, "wrong when received");
        }
        if let Some(completion) = cluster.poll_send(sender)? {
            let message = to_send.next().ok_or("a send too many")?;
            assert_eq!(
                completion.status,
                done(if message.rdma { RDMA_WRITTEN } else { SENT }, None)
            );
            assert!(cluster.read(message.target) == message.expected, "wrong when sent");
            cluster.write(message.source, &vec![0; message.source.length]);
        }
    }

    // Each byte once, in order, and no other: so the last lands last.
    let written = writes.iter().filter_map(|write| Some((write.address?, write.length as u64)));
    let written = written.flat_map(|(address, length)| address..address + length);
    let places = prepared.iter().flat_map(|message| message.places.iter().copied());
    assert!(written.eq(places), "the writes are not the messages' bytes in order");
    Ok(())
}

fn messages_arrive_whole_between_guard_bytes(rig: &Rig, case: (Settings, Vec<Message>)) -> Verdict {
    transfer(rig, Pair::new(rig, case.0)?, &case.1)
}

fn page_ends_and_exact_fits_spill_nothing(rig: &Rig, host: Settings) -> Verdict {
    let messages = [
        Message::both_ways(&[(0x1000, 4096)], &[(0x1000, 4096)]),
        Message::both_ways(&[], &[]),
        Message::both_ways(&[(0x800, 8192)], &[(0x800, 8192)]),
        Message::both_ways(&[(5, 0)], &[(3, 0)]),
        Message::both_ways(&[(0x76A, 1958)], &[(0xC03, 1958)]),
        Message::both_ways(&[(0, 512)], &[(7, 512), (0, 64)]),
        Message::both_ways(&[(0xFFF, 2)], &[(0xFFF, 2)]),
    ];
    transfer(rig, Pair::new(rig, host)?, messages.as_flattened())
}

fn every_short_length_arrives_whole(rig: &Rig, (from, to): (usize, usize)) -> Verdict {
    let both_ways = |length| Message::both_ways(&[(from, length)], &[(to, length)]);
    let messages = Vec::from_iter((0..=BLOCK_BYTES as usize + 8).flat_map(both_ways));
    messages.chunks(60).try_for_each(|messages| transfer(rig, Pair::plain(rig)?, messages))
}

/// Every DMA passes a TLB: here a read and a write for each block, and one Status.
fn whole_blocks_take_no_spurious_access(rig: &Rig, (): ()) -> Verdict {
    for (start, length) in [(0x1000, 4096), (0x800, 8192)] {
        let mut pair = Pair::plain(rig)?;
        let [source, target] = [pair.noise(rig, 0, 4 * PAGE)?, pair.cluster.buffer(1, 4 * PAGE)?]
            .map(|buffer| buffer.slice(start..start + length));
        let Pair { mut cluster, sender, .. } = pair;
        cluster.post_rdma_write(sender, &[source], target)?;
        assert!(cluster.wait_send(sender)?.is_ok());
        let [hits, misses] = cluster.counters(["tlb_hits", "tlb_misses"])?;
        assert_eq!(hits + misses, 2 * length as u64 / BLOCK_BYTES + 1);
    }
    Ok(())
}

fn longest_descriptors_work(rig: &Rig, (gap, length): (usize, usize)) -> Verdict {
    let (gather, scatter) = (vec![(gap, length); 252], vec![(length, length + gap); 252]);
    transfer(rig, Pair::plain(rig)?, &[Message { gather: gather.clone(), scatter, rdma: None }])?;
    let rdma = Message { gather: gather[1..].into(), scatter: Vec::new(), rdma: Some(gap) };
    transfer(rig, Pair::plain(rig)?, &[rdma])
}

fn a_mebibyte_arrives_whole(rig: &Rig, (from, to): (usize, usize)) -> Verdict {
    let (gather, scatter) = (vec![(from, 1 << 20)], vec![(to, 1 << 20)]);
    transfer(rig, Pair::plain(rig)?, &[Message { gather, scatter, rdma: None }])
}

fn nothing_completes_while_the_target_cannot_write(rig: &Rig, length: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, length)?, pair.cluster.buffer(1, length)?);
    let Pair { mut cluster, sender, .. } = pair;
    // The first write fills the TLB, so that only the second's data meet the stall.
    cluster.post_rdma_write(sender, &[source], target)?;
    assert!(cluster.wait_send(sender)?.is_ok());
    cluster.host(1).set_stalled(true);
    cluster.post_rdma_write(sender, &[source], target)?;
    cluster.run(1000)?;
    assert_eq!(cluster.poll_send(sender)?, None);
    cluster.host(1).set_stalled(false);
    assert!(cluster.wait_send(sender)?.is_ok());
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    messages_arrive_whole_between_guard_bytes(design): 12 cases of
        (any_host(design), vec(message(), 1..16));
    page_ends_and_exact_fits_spill_nothing(design): 2 cases of any_host(design);
    every_short_length_arrives_whole: 1 cases of (1..8usize, 1..8usize);
    whole_blocks_take_no_spurious_access: 1 cases of Just(());
    nothing_completes_while_the_target_cannot_write: 2 cases of 1..256usize;
    longest_descriptors_work: 1 cases of (0..2usize, 1..40usize);
    a_mebibyte_arrives_whole: 1 cases of (0..PAGE, 0..PAGE);
}
