//! Doorbells are never lost, and one VI's work does not harm another's.

use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, Cluster};
use scivia_spec::descriptor::{MAX_POSTED, RDMA_WRITTEN, RECEIVED, SENT, Side, status};
use scivia_spec::via::{Fault, State};

use super::pair::{Pair, done, received};
use crate::prelude::*;

/// A second doorbell comes in every cycle of the first descriptor's life, and just after it.
fn no_doorbell_is_lost_whenever_it_comes(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 8)?, pair.cluster.buffer(1, 8)?);
    let Pair { mut cluster, sender, receiver, .. } = pair;
    // The send rides with its doorbell, and the RDMA has too many segments to.
    let post = |cluster: &mut Cluster, rdma: bool| match rdma {
        true => cluster.post_rdma_write(sender, &[source.slice(0..4), source.slice(4..8)], target),
        false => cluster.post_send(sender, &[source]),
    };
    for first_is_rdma in [false, true] {
        let mut overlaps = true;
        let mut delay = 0;
        while overlaps {
            cluster.post_receive(receiver, &[target])?;
            post(&mut cluster, first_is_rdma)?;
            cluster.run(delay)?;
            let first = cluster.poll_send(sender)?;
            overlaps = first.is_none();
            post(&mut cluster, !first_is_rdma)?;
            assert!(first.map_or_else(|| cluster.wait_send(sender), Ok)?.is_ok());
            assert!(cluster.wait_send(sender)?.is_ok());
            assert_eq!(cluster.wait_receive(receiver)?, received(8));
            // On a slow host or a long ring, there are too many cycles to try them all.
            delay += 1 + delay / 512;
        }
    }
    Ok(())
}

fn hundreds_posted_at_once_complete_in_order(rig: &Rig, host: Settings) -> Verdict {
    const MESSAGES: usize = 300;
    let mut pair = Pair::new(rig, host)?;
    pair.recreate_with_depth(MESSAGES, |vi| vi)?;
    let source = pair.noise(rig, 0, 32 * MESSAGES)?;
    let target = pair.cluster.buffer(1, 32 * MESSAGES)?;
    let run = |index: usize| 32 * index..32 * index + index % 32;
    let is_send = |index: &usize| !index.is_multiple_of(3);
    for index in (0..MESSAGES).filter(is_send) {
        pair.cluster.post_receive(pair.receiver, &[target.slice(run(index))])?;
    }
    pair.expect(&[])?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    for index in 0..MESSAGES {
        let gather = [source.slice(run(index))];
        match is_send(&index) {
            true => cluster.post_send(sender, &gather)?,
            false => cluster.post_rdma_write(sender, &gather, target.slice(run(index)))?,
        }
    }
    for index in 0..MESSAGES {
        let operation = if is_send(&index) { SENT } else { RDMA_WRITTEN };
        assert_eq!(cluster.wait_send(sender)?.status, done(operation, None));
        assert_eq!(cluster.read(target.slice(run(index))), cluster.read(source.slice(run(index))));
        if is_send(&index) {
            assert_eq!(cluster.wait_receive(receiver)?, received(index % 32));
        }
    }
    Ok(())
}

fn each_page_of_a_descriptor_is_translated(rig: &Rig, host: Settings) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    let (source, target) = (pair.noise(rig, 0, 50)?, pair.cluster.buffer(1, 50)?);
    let mut places = Vec::new();
    for (end, doorbell, buffer) in
        [(pair.receiver, Side::Receive, target), (pair.sender, Side::Send, source)]
    {
        let place = pair.cluster.buffer(end.node, 0x2000)?.slice(0xFC0..0x1040);
        pair.place(place, &[0, 10, 20, 30, 40].map(|start| buffer.slice(start..start + 10)));
        pair.ring(end, doorbell, place)?;
        pair.query(end)?;
        places.push(place);
    }
    assert_eq!(pair.wait_at(places[0])?, received(50));
    assert_eq!(pair.wait_at(places[1])?.status, done(SENT, None));
    assert_eq!(pair.cluster.read(target), pair.cluster.read(source));
    Ok(())
}

fn empty_message_waits_its_turn(rig: &Rig, stall: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, 4096)?, pair.cluster.buffer(1, 4096)?);
    pair.expect(&[&[target], &[]])?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    cluster.host(0).hold_completions(true);
    cluster.post_send(sender, &[source])?;
    cluster.post_send(sender, &[source.slice(0..0)])?;
    cluster.run(stall)?;
    assert_eq!([cluster.poll_send(sender)?, cluster.poll_receive(receiver)?], [None; 2]);
    cluster.host(0).hold_completions(false);
    for length in [4096, 0] {
        assert_eq!(cluster.wait_receive(receiver)?, received(length));
        assert_eq!(cluster.wait_send(sender)?.status, done(SENT, None));
    }
    Ok(())
}

/// With one context there is no other VI, so only the first half applies.
fn ringing_too_often_breaks_only_that_vi(rig: &Rig, extra: u64) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let other =
        (rig.design().params().contexts > 1).then(|| pair.cluster.connect(0, 1)).transpose()?;
    let (culprit, place) = (pair.receiver, pair.cluster.buffer(1, 64)?);
    pair.place(place, &[]);
    for _ in 0..MAX_POSTED {
        pair.ring(culprit, Side::Receive, place)?;
    }
    assert_eq!(pair.query(culprit)?.state, State::Connected);
    // A few more have a place on chip.
    for _ in 0..8 + extra {
        pair.ring(culprit, Side::Receive, place)?;
    }
    let found = pair.query(culprit)?;
    assert_eq!((found.state, found.receive_fault), (State::Broken, Fault::Overrun));
    assert_eq!(pair.wait_at(place)?.status, done(RECEIVED, Some(status::FLUSHED_ERROR)));
    other.map_or(Ok(()), |ends| pair.assert_works(rig, ends))
}

/// Every VI gets the same share, so equal messages end together, and a short one first.
fn vis_share_the_sender_packet_by_packet(rig: &Rig, long_vis: usize) -> Verdict {
    const LONG: usize = 32 * 1024;
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, LONG)?, pair.cluster.buffer(1, LONG)?);
    let Pair { mut cluster, sender, .. } = pair;
    let long = (0..long_vis).map(|_| Ok(cluster.connect(0, 1)?[0]));
    let long = long.collect::<Result<Vec<_>, scivia_sim::Error>>()?;
    let start = cluster.cycle();
    long.iter().try_for_each(|&end| cluster.post_rdma_write(end, &[source], target))?;
    cluster.post_rdma_write(sender, &[source.slice(0..8)], target)?;
    let mut ends = Vec::new();
    let mut waiting: Vec<_> = long.iter().chain([&sender]).collect();
    while !waiting.is_empty() {
        let mut finished = None;
        cluster.until("an RDMA write", |cluster| {
            finished = waiting
                .iter()
                .enumerate()
                .find_map(|(index, &&end)| Some((index, cluster.poll_send(end).ok()??)));
            finished.is_some()
        })?;
        let (index, completion) = finished.ok_or("no write has finished")?;
        assert_eq!(completion.status, done(RDMA_WRITTEN, None));
        ends.push((waiting.remove(index).vi, cluster.cycle() - start));
    }
    assert_eq!(ends[0].0, sender.vi, "the short message was held up: {ends:?}");
    let whole = ends[ends.len() - 1].1;
    assert!(ends[1..].iter().all(|&(_, end)| 4 * end > 3 * whole), "unequal shares: {ends:?}");
    Ok(())
}

fn a_vi_can_connect_to_itself(rig: &Rig, (): ()) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let own = pair.sender;
    pair.disconnect()?;
    pair.connect_end(own, own, 7)?;
    pair.assert_works(rig, [own, own])
}

/// Opens every context. Those that differ in one bit of their number, and the last, then all send
/// at once in both directions.
fn packets_of_many_vis_interleave(rig: &Rig, (host, cut): (Settings, usize)) -> Verdict {
    const LENGTH: usize = 1500;
    let contexts = rig.design().params().contexts;
    let mut pair = Pair::new(rig, host)?;
    let mut connections = vec![[pair.sender, pair.receiver]];
    for index in 1..contexts {
        if index.is_power_of_two() || index == contexts - 1 {
            connections.push(pair.cluster.connect(0, 1)?);
        } else {
            pair.create(0, 1).and(pair.create(1, 1))?;
        }
    }
    let parts = |buffer: Buffer, cut: usize| [buffer.slice(0..cut), buffer.slice(cut..LENGTH)];
    let mut flows = Vec::new();
    for (from, to) in connections.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
        let source = pair.noise(rig, from.node, LENGTH)?;
        let [sent, written] =
            [pair.cluster.buffer(to.node, LENGTH)?, pair.cluster.buffer(to.node, LENGTH)?];
        pair.cluster.post_receive(to, &parts(sent, LENGTH - cut))?;
        pair.query(to)?;
        flows.push((from, to, source, sent, written));
    }
    let cluster = &mut pair.cluster;
    for &(from, _, source, _, written) in &flows {
        cluster.post_rdma_write(from, &parts(source, cut), written)?;
        cluster.post_send(from, &parts(source, cut))?;
    }
    for (from, to, source, sent, written) in flows {
        assert!(cluster.wait_send(from)?.is_ok() && cluster.wait_send(from)?.is_ok());
        assert_eq!(cluster.wait_receive(to)?, received(LENGTH));
        assert!([sent, written].iter().all(|&copy| cluster.read(copy) == cluster.read(source)));
    }
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    no_doorbell_is_lost_whenever_it_comes: 1 cases of Just(());
    hundreds_posted_at_once_complete_in_order(design): 1 cases of any_host(design);
    each_page_of_a_descriptor_is_translated(design): 1 cases of any_host(design);
    empty_message_waits_its_turn: 1 cases of 500..2000u64;
    packets_of_many_vis_interleave(design): 2 cases of (any_host(design), 0..1500usize);
    a_vi_can_connect_to_itself: 1 cases of Just(());
    ringing_too_often_breaks_only_that_vi: 1 cases of 0..20u64;
    vis_share_the_sender_packet_by_packet(design): 2 cases of {
        let most = (design.params().contexts - 1).min(5);
        most.min(2)..=most
    };
}
