//! Registering and withdrawing memory on a whole cluster, through the driver.

use scivia_host::{Device, Driver, Rights, ViAttributes};
use scivia_sim::pcie::{ReadFault, Settings};
use scivia_sim::{Buffer, Cluster, Event, Setup};
use scivia_spec::descriptor::{RDMA_WRITTEN, SENT, status};
use scivia_spec::page_table::PAGE_BYTES;
use scivia_spec::registers::{TLB_INVALIDATE, tlb_invalidate};

use crate::prelude::*;
use crate::properties::via::pair::{Fallible, Pair, done, received};

const PAGE: usize = PAGE_BYTES as usize;
/// Still far from its end when a withdrawal that began near its start has finished.
const LONG: usize = 16 * PAGE;

/// Starts a long RDMA write, and runs until `delay` cycles after its first bytes have landed.
fn start_writing(pair: &mut Pair, source: Buffer, target: Buffer, delay: u64) -> Verdict {
    let cluster = &mut pair.cluster;
    cluster.post_rdma_write(pair.sender, &[source], target)?;
    cluster.take_writes().for_each(drop);
    cluster
        .until("the first bytes", |cluster| cluster.take_writes().any(|w| w.address.is_some()))?;
    Ok(cluster.run(delay)?)
}

/// Checks that a part of the source has arrived, and that the target stays as it is now.
fn assert_cut_short(pair: &mut Pair, source: Buffer, target: Buffer) -> Fallible<u32> {
    let cluster = &mut pair.cluster;
    cluster.take_writes().for_each(drop);
    let completion = cluster.wait_send(pair.sender)?;
    let late: Vec<_> = cluster.take_writes().filter(|write| write.node == target.node).collect();
    assert!(late.is_empty(), "landed after the call returned: {late:x?}");
    let (sent, got) = (cluster.read(source), cluster.read(target));
    let arrived = sent.iter().zip(&got).take_while(|(sent, got)| sent == got).count();
    assert!(arrived > 0 && arrived < LONG && got[arrived..].iter().all(|&byte| byte == 0));
    Ok(completion.status)
}

fn nothing_lands_after_deregistration(rig: &Rig, (host, delays): (Settings, Vec<u64>)) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    let source = pair.noise(rig, 0, LONG)?;
    for delay in delays {
        let target = pair.cluster.buffer(1, LONG)?;
        start_writing(&mut pair, source, target, delay)?;
        pair.cluster.deregister(target)?;
        let outcome = assert_cut_short(&mut pair, source, target)?;
        assert_eq!(outcome, done(RDMA_WRITTEN, Some(status::RDMA_PROTECTION_ERROR)));
        pair.reconnect()?;
    }
    Ok(())
}

fn nothing_lands_after_its_right_is_taken_away(
    rig: &Rig,
    (host, delay): (Settings, u64),
) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    let (source, target) = (pair.noise(rig, 0, LONG)?, pair.cluster.buffer(1, LONG)?);
    start_writing(&mut pair, source, target, delay)?;
    let (tag, handle) = (pair.cluster.tag(1)?, target.handle);
    pair.cluster
        .driver(1, |driver, device| driver.set_access(device, handle, tag, Rights::LOCAL))?;
    let outcome = assert_cut_short(&mut pair, source, target)?;
    assert_eq!(outcome, done(RDMA_WRITTEN, Some(status::RDMA_PROTECTION_ERROR)));
    Ok(())
}

fn nothing_lands_after_a_process_has_died(rig: &Rig, (host, delay): (Settings, u64)) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    let (source, target) = (pair.noise(rig, 0, LONG)?, pair.cluster.buffer(1, LONG)?);
    // The node would flush this receive into a descriptor page that the driver frees.
    pair.expect(&[&[target]])?;
    start_writing(&mut pair, source, target, delay)?;
    let tag = pair.cluster.tag(1)?;
    pair.cluster.driver(1, |driver, device| driver.reclaim(device, tag))?;
    let outcome = assert_cut_short(&mut pair, source, target)?;
    assert_ne!(outcome, done(RDMA_WRITTEN, None));
    Ok(())
}

fn new_driver_takes_over_from_one_that_died(rig: &Rig, (host, delay): (Settings, u64)) -> Verdict {
    // So the new driver's first tag and VI have the numbers of the old one's.
    let setup = Setup { host, scattered: false, ..rig.setup() };
    let mut pair = Pair::on(Cluster::new(rig.design(), rig.rtl(), setup)?)?;
    let (source, target) = (pair.noise(rig, 0, LONG)?, pair.cluster.buffer(1, LONG)?);
    pair.expect(&[&[target], &[target]])?;
    start_writing(&mut pair, source, target, delay)?;
    pair.receiver.vi = pair.cluster.driver(1, |driver, device| {
        *driver = Driver::open(device)?;
        let tag = driver.create_tag()?;
        driver.create_vi(device, ViAttributes::new(tag, 1).with_rdma_write(true))
    })?;
    let outcome = assert_cut_short(&mut pair, source, target)?;
    assert_ne!(outcome, done(RDMA_WRITTEN, None));
    pair.reconnect()?;
    pair.assert_works(rig, [pair.sender, pair.receiver])
}

fn writes_held_by_bus_mastering_keep_the_tlb_busy_and_die_in_a_reset(
    rig: &Rig,
    delay: u64,
) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, LONG)?, pair.cluster.buffer(1, LONG)?);
    start_writing(&mut pair, source, target, delay)?;
    let (cluster, long_enough) = (&mut pair.cluster, 10 * rig.design().host_latency() + 1000);
    cluster.host(1).set_bus_master(false);
    cluster.run(long_enough)?;
    cluster.take_writes().for_each(drop);
    cluster.driver(1, |_, device| {
        device.write_register(TLB_INVALIDATE, 0);
        Ok(())
    })?;
    cluster.run(long_enough + rig.design().params().tlb_entries as u64)?;
    let word = cluster.driver(1, |_, device| {
        device.read_register(TLB_INVALIDATE).map_err(scivia_host::Error::Device)
    })?;
    assert!(tlb_invalidate::BUSY.is_set(word.into()));

    cluster.inject(Event::Reset(1))?;
    // The host enumerates the node, which turns bus mastering on, and a new driver opens it.
    cluster.tag(1)?;
    cluster.run(long_enough)?;
    assert!(cluster.take_writes().all(|write| write.node != 1), "a held write landed");
    Ok(())
}

/// The source is withdrawn and reused in the middle of a write, perhaps to a peer that is stuck.
fn nothing_is_read_after_deregistration_and_no_peer_delays_it(
    rig: &Rig,
    (host, delays): (Settings, [u64; 2]),
) -> Verdict {
    const REUSED: u8 = 0xff;
    const STALL: u64 = 3000;
    let mut pair = Pair::new(rig, host)?;
    // Under a short timeout the write fails by itself, and leaves nothing stuck to wait for.
    let outlasts_stall = rig.design().params().timeout > 4 * STALL + 20 * host.latency;
    for (stalls, delay) in [false, outlasts_stall].into_iter().zip(delays) {
        let (source, target) = (pair.cluster.buffer(0, LONG)?, pair.cluster.buffer(1, LONG)?);
        start_writing(&mut pair, source, target, delay)?;
        let cluster = &mut pair.cluster;
        if stalls {
            cluster.inject(Event::Stall(1))?;
            cluster.run(STALL)?;
        }
        cluster.deregister(source)?;
        cluster.write(source, &[REUSED; LONG]);
        if stalls {
            // Had the call waited for the peer, the write would have timed out by now.
            assert_eq!(cluster.poll_send(pair.sender)?, None);
            cluster.inject(Event::Resume(1))?;
        }
        let outcome = cluster.wait_send(pair.sender)?.status;
        assert_eq!(outcome, done(RDMA_WRITTEN, Some(status::PROTECTION_ERROR)));
        assert!(!cluster.read(target).contains(&REUSED));
        pair.reconnect()?;
    }
    Ok(())
}

/// Sends `source` into the middle of a larger buffer, and gives the send's status.
fn send(pair: &mut Pair, rig: &Rig, source: Buffer) -> Fallible<u32> {
    const GUARD: usize = 100;
    let guarded = pair.noise(rig, 1, source.length + 2 * GUARD)?;
    let mut expected = pair.cluster.read(guarded);
    pair.expect(&[&[guarded.slice(GUARD..GUARD + source.length)]])?;
    pair.cluster.post_send(pair.sender, &[source])?;
    let sent = pair.cluster.wait_send(pair.sender)?;
    if sent.is_ok() {
        assert_eq!(pair.cluster.wait_receive(pair.receiver)?, received(source.length));
        expected[GUARD..][..source.length].copy_from_slice(&pair.cluster.read(source));
    } else {
        pair.reconnect()?;
    }
    assert!(pair.cluster.read(guarded) == expected);
    Ok(sent.status)
}

/// The two meet at the end of a page, and then inside one, which both of them pin.
fn freeing_a_region_leaves_its_neighbour_whole(rig: &Rig, inside: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    for border in [PAGE, PAGE + inside] {
        let memory = pair.noise(rig, 0, 3 * PAGE)?;
        pair.cluster.deregister(memory)?;
        let a = pair.cluster.register(memory.slice(0..border), Rights::READ_ONLY)?;
        let b = pair.cluster.register(memory.slice(border..3 * PAGE), Rights::READ_ONLY)?;
        assert_eq!(send(&mut pair, rig, a)?, done(SENT, None));
        pair.cluster.deregister(a)?;
        assert_eq!(send(&mut pair, rig, b)?, done(SENT, None));
    }
    Ok(())
}

fn invalid_entry_faults_both_times(rig: &Rig, length: usize) -> Verdict {
    let refused = done(SENT, Some(status::PROTECTION_ERROR));
    let mut pair = Pair::plain(rig)?;
    let old = pair.noise(rig, 0, length)?;
    assert_eq!(send(&mut pair, rig, old)?, done(SENT, None));
    pair.cluster.deregister(old)?;
    assert_eq!([send(&mut pair, rig, old)?, send(&mut pair, rig, old)?], [refused; 2]);

    let new = pair.cluster.register(old, Rights::ALL)?;
    assert_eq!(new.handle.page(new.address), old.handle.page(old.address));
    assert_eq!(
        [send(&mut pair, rig, new)?, send(&mut pair, rig, old)?],
        [done(SENT, None), refused]
    );
    Ok(())
}

/// The read that fails is a walk, or the fetch of a descriptor, whose chain is then lost.
fn disconnecting_completes_what_a_failed_read_left_behind(rig: &Rig, fault: ReadFault) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let Pair { sender, receiver, .. } = pair;
    let (source, target) = (pair.noise(rig, 0, 8)?, pair.cluster.buffer(1, 16)?);
    for _walk_then_fetch in 0..2 {
        pair.expect(&[&[target][..]; 3])?;
        pair.cluster.host(0).fail_read(fault);
        (0..3).try_for_each(|_| pair.cluster.post_send(sender, &[source; 2]))?;
        pair.cluster.run(10 * rig.design().host_latency() + 200)?;
        pair.cluster.driver(0, |driver, device| driver.disconnect(device, sender.vi))?;
        for _ in 0..3 {
            assert!(pair.cluster.poll_send(sender)?.is_some_and(|sent| !sent.is_ok()));
        }
        pair.reconnect()?;
        pair.assert_works(rig, [sender, receiver])?;
    }
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    nothing_lands_after_deregistration(design): 2 cases of (any_host(design), vec(0..600u64, 6));
    nothing_lands_after_its_right_is_taken_away(design): 1 cases of (any_host(design), 0..600u64);
    nothing_lands_after_a_process_has_died(design): 2 cases of (any_host(design), 0..600u64);
    new_driver_takes_over_from_one_that_died(design): 1 cases of (any_host(design), 0..600u64);
    writes_held_by_bus_mastering_keep_the_tlb_busy_and_die_in_a_reset: 1 cases of 0..600u64;
    nothing_is_read_after_deregistration_and_no_peer_delays_it(design):
        2 cases of (any_host(design), [0..600u64, 0..600u64]);
    freeing_a_region_leaves_its_neighbour_whole: 1 cases of 1..PAGE;
    invalid_entry_faults_both_times: 1 cases of 1..2 * PAGE;
    disconnecting_completes_what_a_failed_read_left_behind:
        1 cases of prop_oneof![Just(ReadFault::Abort), Just(ReadFault::Poisoned)];
}

#[cfg(test)]
mod tests {
    use scivia_host::Peer;
    use scivia_sim::{Cluster, Rtl, Setup};

    use super::*;

    fn two_nodes() -> Fallible<Cluster> {
        let design = Design::parse("topology: {ring: 2}")?;
        Ok(Cluster::new(&design, &Rtl::generate(&design)?, Setup::new(&design))?)
    }

    #[test]
    fn stale_vi_cannot_send_to_the_next_owner_of_its_peers_context() -> Verdict {
        for stale_node in 0..2 {
            let mut cluster = two_nodes()?;
            let ends = cluster.connect(0, 1)?;
            let (stale, gone) = (ends[stale_node], ends[1 - stale_node]);
            // It holds the number that the cluster would give out next.
            let peer = Peer::new(gone.node as u16, gone.vi.index(), 2);
            cluster.driver(stale.node, |driver, device| {
                driver.disconnect(device, stale.vi)?;
                driver.connect(device, stale.vi, peer)
            })?;
            cluster.close(gone)?;
            let ends = cluster.connect(0, 1)?;
            let (sender, heir) = (ends[stale.node], ends[gone.node]);
            assert_eq!(heir.vi.index(), gone.vi.index());
            cluster.post_receive(heir, &[])?;
            cluster.driver(heir.node, |driver, device| driver.query_vi(device, heir.vi))?;
            cluster.post_send(stale, &[])?;
            assert_eq!(cluster.wait_send(stale)?.status, done(SENT, Some(status::TRANSPORT_ERROR)));
            cluster.post_send(sender, &[])?;
            assert_eq!(cluster.wait_receive(heir)?, received(0));
        }
        Ok(())
    }
}
