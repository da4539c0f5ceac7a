//! What busy or stuck VIs can cost the others.

use scivia_sim::{Buffer, Cluster, Endpoint};
use scivia_spec::descriptor::MAX_SEGMENTS;

use super::pair::{Fallible, Pair, received};
use crate::prelude::*;

/// Cycles from posting an RDMA write to its completion.
fn time_write(cluster: &mut Cluster, end: Endpoint, [from, to]: [Buffer; 2]) -> Fallible<u64> {
    let start = cluster.cycle();
    cluster.post_rdma_write(end, &[from], to)?;
    assert!(cluster.wait_send(end)?.is_ok());
    Ok(cluster.cycle() - start)
}

/// The healthy connection is from node 0 to itself, so two nodes are enough. It takes two contexts.
fn many_vis_on_a_stalled_peer_cost_no_more_than_one(rig: &Rig, most: usize) -> Verdict {
    const LENGTH: usize = 64 * 1024;
    /// Enough for one VI's refusals before it is set aside.
    const SETTLING: u64 = 400;
    let params = rig.design().params();
    let Some(more) = params.contexts.checked_sub(3) else { return Ok(()) };
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, LENGTH)?, pair.cluster.buffer(1, LENGTH)?);
    let Pair { mut cluster, sender, .. } = pair;
    let ([healthy, _], copy) = (cluster.connect(0, 0)?, cluster.buffer(0, LENGTH)?);
    let others = (0..more.min(most)).map(|_| Ok(cluster.connect(0, 1)?[0]));
    let others = others.collect::<Fallible<Vec<_>>>()?;
    // Both measurements should find the TLB equally warm.
    time_write(&mut cluster, healthy, [source, copy])?;

    let stalled_at = cluster.cycle();
    cluster.host(1).set_stalled(true);
    cluster.post_rdma_write(sender, &[source.slice(0..8192)], target)?;
    cluster.run(5 * SETTLING)?;
    let beside_one = time_write(&mut cluster, healthy, [source, copy])?;
    for &end in &others {
        cluster.post_rdma_write(end, &[source.slice(0..512)], target)?;
    }
    cluster.run(others.len() as u64 * SETTLING)?;
    let beside_many = time_write(&mut cluster, healthy, [source, copy])?;
    assert!(4 * beside_many <= 5 * beside_one, "{beside_many} cycles against {beside_one}");

    // No VI that was set aside is forgotten.
    let in_time = cluster.cycle() - stalled_at < params.timeout / 2;
    cluster.host(1).set_stalled(false);
    for end in others.into_iter().chain([sender]) {
        assert!(cluster.wait_send(end)?.is_ok() || !in_time);
    }
    Ok(())
}

/// Cycles that a packet spends on each segment of a receive, when each takes one of its bytes.
fn time_segments(pair: &mut Pair, segments: usize) -> Fallible<u64> {
    let (source, target) = (pair.cluster.buffer(0, segments)?, pair.cluster.buffer(1, segments)?);
    pair.cluster.write(source, &vec![1; segments]);
    pair.expect(&[&single_bytes(target)])?;
    let cluster = &mut pair.cluster;
    cluster.post_send(pair.sender, &[source])?;
    cluster.until("the first byte", |cluster| cluster.read(target.slice(0..1)) == [1])?;
    let start = cluster.cycle();
    assert_eq!(cluster.wait_receive(pair.receiver)?, received(segments));
    assert_eq!(cluster.read(target), cluster.read(source));
    Ok((cluster.cycle() - start) / segments as u64)
}

fn single_bytes(buffer: Buffer) -> Vec<Buffer> {
    (0..buffer.length).map(|at| buffer.slice(at..at + 1)).collect()
}

/// The target takes no other packet meanwhile. The bounds leave out misses in a small TLB.
fn a_receive_segment_holds_the_target_for_a_bounded_time(rig: &Rig, most: usize) -> Verdict {
    let params = rig.design().params();
    let mut pair = Pair::plain(rig)?;
    let one_fetch = 2 * pair.cluster.host(1).settings().latency + 160;
    let one_fetch = if params.tlb_ways >= 4 { one_fetch } else { 8 * one_fetch };
    let segments = (params.timeout / (3 * one_fetch)).clamp(1, MAX_SEGMENTS);
    // A fetch brings 16 segments, but for the first and the last. The Status counts as another.
    let bound = (segments / 16 + 3) * one_fetch / segments + 12;
    let segments = segments as usize;
    let quiet = time_segments(&mut pair, segments)?;
    assert!(quiet <= bound, "{quiet} cycles a segment");

    // Each of these keeps a job on the fetch list for longer than the receive takes.
    let length = MAX_SEGMENTS as usize - 1;
    let (source, target) = (pair.noise(rig, 1, length)?, pair.cluster.buffer(0, length)?);
    let others = most.min(params.contexts - 1).min(params.tlb_entries / 3);
    let others = (0..others).map(|_| Ok(pair.cluster.connect(1, 0)?[0]));
    for end in others.collect::<Fallible<Vec<_>>>()? {
        pair.cluster.post_rdma_write(end, &single_bytes(source), target)?;
    }
    let busy = time_segments(&mut pair, segments)?;
    assert!(busy <= 2 * bound, "{busy} cycles a segment, against {quiet} on a quiet node");
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    many_vis_on_a_stalled_peer_cost_no_more_than_one: 1 cases of Just(61);
    a_receive_segment_holds_the_target_for_a_bounded_time: 1 cases of Just(21);
}
