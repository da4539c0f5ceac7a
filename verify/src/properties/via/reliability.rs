//! The two lower levels of reliability. `errors` has the highest.

use scivia_host::Event::Broke;
use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, Event};
use scivia_spec::descriptor::status::{
    FLUSHED_ERROR, FORMAT_ERROR, LENGTH_ERROR, PARTIAL_ERROR, PROTECTION_ERROR,
};
use scivia_spec::descriptor::{self, RDMA_FETCHED, RDMA_WRITTEN, RECEIVED, SENT, Side, TOO_LONG};
use scivia_spec::via::{Fault, Reliability, State};

use super::mistakes::{MISTAKES, Mistake};
use super::pair::{Fallible, Pair, done, received};
use crate::prelude::*;

/// Long enough for a packet and its acknowledgement, with misses in the TLB on the slowest host.
const SETTLING: u64 = 3000;

fn a_send_completes_when_its_level_says(rig: &Rig, length: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    let (source, target) = (pair.noise(rig, 0, length)?, pair.cluster.buffer(1, length)?);
    for &level in Reliability::ALL {
        pair.recreate(|vi| vi.with_reliability(level))?;
        pair.assert_works(rig, [pair.sender, pair.receiver])?;
        pair.expect(&[&[target]])?;
        let Pair { cluster, sender, receiver, .. } = &mut pair;
        cluster.host(1).set_stalled(true);
        cluster.post_send(*sender, &[source])?;
        cluster.run(SETTLING)?;
        let early = cluster.poll_send(*sender)?;
        assert_eq!(early.is_some(), level != Reliability::Reception, "{level:?}");
        cluster.host(1).set_stalled(false);
        assert_eq!(early.map_or_else(|| cluster.wait_send(*sender), Ok)?.status, done(SENT, None));
        assert_eq!(cluster.wait_receive(*receiver)?, received(length));
    }
    Ok(())
}

fn a_buffer_may_be_reused_once_its_send_has_left(rig: &Rig, case: (Settings, usize)) -> Verdict {
    let (host, length) = case;
    let mut pair = Pair::new(rig, Settings { completion_jitter: 200, ..host })?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Delivery))?;
    let (source, target) = (pair.noise(rig, 0, length)?, pair.cluster.buffer(1, length)?);
    pair.expect(&[&[target]])?;
    let Pair { mut cluster, sender, receiver, .. } = pair;
    let bytes = cluster.read(source);
    cluster.post_send(sender, &[source])?;
    assert!(cluster.wait_send(sender)?.is_ok());
    cluster.write(source, &vec![0; length]);
    assert_eq!(cluster.wait_receive(receiver)?, received(length));
    assert_eq!(cluster.read(target), bytes);
    Ok(())
}

/// Makes the mistake on a connection of this level, and checks the send's Status. Gives whether a
/// receive was posted.
fn make(pair: &mut Pair, rig: &Rig, level: Reliability, case: (Mistake, usize)) -> Fallible<bool> {
    let (mistake, length) = case;
    let (send_error, _, fault) = mistake.outcome();
    let is_open = !matches!(mistake, Mistake::RdmaToClosedVi);
    pair.recreate(|vi| vi.with_reliability(level).with_rdma_write(is_open))?;
    let (source, target, allowed) = mistake.buffers(pair, rig, length)?;
    let (rdma, has_receive) = (fault == Fault::WriteRefused, fault != Fault::NoReceive);
    if has_receive {
        pair.expect(&[&[target]])?;
    }
    let Pair { cluster, sender, .. } = pair;
    cluster.take_writes();
    match rdma {
        true => cluster.post_rdma_write(*sender, &[source], target)?,
        false => cluster.post_send(*sender, &[source])?,
    }
    // Only the sender's own errors come before its packets have left.
    let error = (fault == Fault::Partial).then_some(send_error);
    let status = done(if rdma { RDMA_WRITTEN } else { SENT }, error);
    assert_eq!(cluster.wait_send(*sender)?.status, status, "{mistake:?}");
    cluster.run(SETTLING)?;
    let writes = cluster.take_writes().filter(|write| write.address.is_some());
    assert_eq!(writes.map(|write| write.length).sum::<usize>(), allowed, "{mistake:?}");
    Ok(has_receive)
}

fn with_reliable_delivery_a_mistake_breaks_both_ends(rig: &Rig, length: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    for mistake in MISTAKES {
        let (_, receive_error, fault) = mistake.outcome();
        let has_receive = make(&mut pair, rig, Reliability::Delivery, (mistake, length))?;
        let status = pair.cluster.poll_receive(pair.receiver)?.map(|receive| receive.status);
        assert_eq!(status, has_receive.then(|| done(RECEIVED, Some(receive_error))), "{mistake:?}");
        assert_eq!(pair.events(1)?, [Broke { vi: pair.receiver.vi.index(), fault }]);
        let fault = pair.query(pair.sender)?.send_fault;
        assert_eq!(pair.events(0)?, [Broke { vi: pair.sender.vi.index(), fault }]);
        pair.assert_flushes(pair.sender)?;
        pair.assert_flushes(pair.receiver)?;
    }
    Ok(())
}

fn an_unreliable_vi_loses_only_the_message_at_fault(rig: &Rig, length: usize) -> Verdict {
    let mut pair = Pair::plain(rig)?;
    for mistake in MISTAKES {
        let has_receive = make(&mut pair, rig, Reliability::Unreliable, (mistake, length))?;
        let (sender, receiver) = (pair.sender, pair.receiver);
        let has_begun = matches!(
            mistake,
            Mistake::SourcePastItsRegion | Mistake::ReceiveTooSmall | Mistake::ReadOnlyReceive
        );
        let status = pair.cluster.poll_receive(receiver)?.map(|receive| receive.status);
        let error = Some(mistake.outcome().1);
        assert_eq!(status, has_begun.then(|| done(RECEIVED, error)), "{mistake:?}");
        if has_receive && !has_begun {
            pair.cluster.post_send(sender, &[])?;
            assert_eq!(pair.cluster.wait_send(sender)?.status, done(SENT, None));
            assert_eq!(pair.cluster.wait_receive(receiver)?, received(0));
        }
        pair.assert_works(rig, [sender, receiver])?;
        assert_eq!([pair.events(0)?, pair.events(1)?], [[], []]);
    }
    Ok(())
}

/// The descriptors that fail lie between good ones, and the first message overruns its receive.
fn an_unreliable_queue_completes_in_order_around_its_errors(rig: &Rig, host: Settings) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Unreliable))?;
    let (source, target) = (pair.noise(rig, 0, 2000)?, pair.cluster.buffer(1, 2000)?);
    pair.expect(&[&[target.slice(0..100), target.slice(100..600)], &[target]])?;
    let Pair { cluster, sender, receiver, .. } = &mut pair;
    cluster.post_send(*sender, &[source])?;
    cluster.post_rdma_read(*sender, &[source], target)?;
    cluster.post_send(*sender, &[source.slice(500..2000)])?;
    for status in [done(SENT, None), done(RDMA_FETCHED, Some(FORMAT_ERROR)), done(SENT, None)] {
        assert_eq!(cluster.wait_send(*sender)?.status, status);
    }
    assert_eq!(cluster.wait_receive(*receiver)?.status, done(RECEIVED, Some(LENGTH_ERROR)));
    assert_eq!(cluster.wait_receive(*receiver)?, received(1500));
    assert_eq!(cluster.read(target.slice(0..1500)), cluster.read(source.slice(500..2000)));

    let place = pair.cluster.buffer(0, 64)?;
    pair.place(place, &[source]);
    let reserved = descriptor::RESERVED as usize;
    pair.cluster.write(place.slice(reserved..reserved + 4), &TOO_LONG.to_le_bytes());
    pair.ring(pair.sender, Side::Send, place)?;
    assert_eq!(pair.wait_at(place)?.status, done(SENT, Some(LENGTH_ERROR)));
    pair.assert_works(rig, [pair.sender, pair.receiver])
}

/// The short send fails while the good one behind it is being sent, and must not take that along.
fn an_unreliable_send_stops_at_its_fault(rig: &Rig, host: Settings) -> Verdict {
    /// Those with good data, and those that were started before the fault was known.
    const MOST_PACKETS: u64 = 100;
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Unreliable))?;
    let (source, target) = (pair.noise(rig, 0, 4096)?, pair.cluster.buffer(1, 8192)?);
    let stale = pair.cluster.buffer(0, 100)?;
    pair.cluster.deregister(stale)?;
    pair.expect(&[&[target], &[target]])?;
    let Pair { cluster, sender, receiver, .. } = &mut pair;
    let endless = |buffer| Buffer { length: u32::MAX as usize, ..buffer };
    for gather in [&[endless(stale)][..], &[endless(source), source], &[stale], &[source]] {
        cluster.post_send(*sender, gather)?;
    }
    for error in [Some(PROTECTION_ERROR); 3].into_iter().chain([None]) {
        assert_eq!(cluster.wait_send(*sender)?.status, done(SENT, error));
    }
    assert_eq!(cluster.wait_receive(*receiver)?.status, done(RECEIVED, Some(PARTIAL_ERROR)));
    assert_eq!(cluster.wait_receive(*receiver)?, received(4096));
    assert!(cluster.read(target.slice(0..4096)) == cluster.read(source));
    let [packets] = cluster.counters(["via_packets_sent"])?;
    assert!(packets <= MOST_PACKETS, "{packets} packets");
    Ok(())
}

/// The ring is cut, in the middle of a message, until the transport has given up.
fn an_unreliable_vi_resynchronises_after_an_outage(rig: &Rig, (): ()) -> Verdict {
    const LENGTH: usize = 32 * 1024;
    const LONGEST_TIMEOUT: u64 = 200_000;
    let params = rig.design().params();
    if params.timeout > LONGEST_TIMEOUT {
        rig.note("the timeout is too long to wait for");
        return Ok(());
    }
    let mut pair = Pair::plain(rig)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Unreliable))?;
    let (source, target) = (pair.cluster.buffer(0, LENGTH)?, pair.cluster.buffer(1, LENGTH)?);
    pair.cluster.write(source, &[1]);
    pair.expect(&[&[target], &[target]])?;
    let [cuts, mends] = [Event::Cut, Event::Mend].map(|event| on_rings_of(rig.design(), 1, event));
    let Pair { cluster, sender, receiver, .. } = &mut pair;
    cluster.post_send(*sender, &[source])?;
    cluster.until("the first byte", |cluster| cluster.read(target.slice(0..1)) == [1])?;
    cuts.into_iter().try_for_each(|cut| cluster.inject(cut))?;
    assert_eq!(cluster.wait_send(*sender)?.status, done(SENT, None));
    mends.into_iter().try_for_each(|mend| cluster.inject(mend))?;
    cluster.run(params.transport_timing().rest + SETTLING)?;
    cluster.post_send(*sender, &[source.slice(0..700)])?;
    assert_eq!(cluster.wait_receive(*receiver)?.status, done(RECEIVED, Some(PARTIAL_ERROR)));
    assert_eq!(cluster.wait_receive(*receiver)?, received(700));
    assert_eq!(pair.query(pair.sender)?.state, State::Connected);
    Ok(())
}

/// The sender disconnects as soon as its send has completed, and then the peer's driver hears.
fn what_has_left_arrives_though_both_ends_are_stopped(rig: &Rig, host: Settings) -> Verdict {
    let mut pair = Pair::new(rig, host)?;
    pair.recreate(|vi| vi.with_reliability(Reliability::Delivery))?;
    let (source, target) = (pair.noise(rig, 0, 3000)?, pair.cluster.buffer(1, 3000)?);
    let unused: &[Buffer] = &[];
    pair.expect(&[&[target], unused])?;
    let Pair { cluster, sender, receiver, .. } = &mut pair;
    cluster.post_send(*sender, &[source])?;
    assert!(cluster.wait_send(*sender)?.is_ok());
    cluster.driver(0, |driver, device| driver.disconnect(device, sender.vi))?;
    cluster.driver(1, |driver, device| driver.break_vi(device, receiver.vi))?;
    assert_eq!(cluster.wait_receive(*receiver)?, received(3000));
    assert_eq!(cluster.read(target), cluster.read(source));
    assert_eq!(cluster.wait_receive(*receiver)?.status, done(RECEIVED, Some(FLUSHED_ERROR)));
    pair.assert_flushes(pair.receiver)?;
    assert_eq!(pair.events(1)?, []);
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    needs: has_hosts_0_and_1;
    a_send_completes_when_its_level_says: 1 cases of 0..256usize;
    a_buffer_may_be_reused_once_its_send_has_left(design): 3 cases of (any_host(design), 17..3000usize);
    with_reliable_delivery_a_mistake_breaks_both_ends: 1 cases of 2..256usize;
    an_unreliable_vi_loses_only_the_message_at_fault: 1 cases of 2..2000usize;
    an_unreliable_queue_completes_in_order_around_its_errors(design): 2 cases of any_host(design);
    an_unreliable_send_stops_at_its_fault(design): 2 cases of any_host(design);
    an_unreliable_vi_resynchronises_after_an_outage: 1 cases of Just(());
    what_has_left_arrives_though_both_ends_are_stopped(design): 2 cases of any_host(design);
}
