//! Completion queues hold each completion once, and a sleeper is always woken.

use scivia_host::{Device, Event, Side};
use scivia_sim::Setup;
use scivia_sim::pcie::Settings;
use scivia_spec::notify::{Entry, QueueCommand};
use scivia_spec::registers::{QUEUE_COMMAND, queue_command};
use scivia_spec::via::Fault;

use super::watched::{Fallible, RECEIVER, RingReader, Watched, take_events};
use crate::prelude::*;

fn plain(rig: &Rig, entries: u64) -> Fallible<Watched> {
    Watched::new(rig, Setup::new(rig.design()).host, entries)
}

fn each_completion_is_entered_once_and_after_its_status(
    rig: &Rig,
    (host, entries, rounds): (Settings, u64, usize),
) -> Verdict {
    let mut watched = Watched::new(rig, host, entries)?;
    for _ in 0..rounds {
        watched.start(entries as usize)?;
        for _ in 0..entries {
            let entry = loop {
                match watched.poll()? {
                    Some(entry) => break entry,
                    None => watched.cluster.tick()?,
                }
                assert!(watched.cluster.cycle() < watched.cluster.patience(), "no entry came");
            };
            assert_eq!(entry, watched.entry());
            assert!(watched.cluster.poll_receive(watched.receiver)?.is_some());
            assert!(watched.cluster.wait_send(watched.sender)?.is_ok());
        }
    }
    watched.settle()?;
    assert_eq!(watched.poll()?, None);
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, []);
    assert!(!watched.cluster.host(RECEIVER).take_interrupt());
    Ok(())
}

fn queue_holds_all_its_entries_and_reports_one_more(rig: &Rig, entries: usize) -> Verdict {
    let mut watched = plain(rig, entries as u64)?;
    let full = vec![watched.entry(); entries];
    assert_eq!([watched.poll()?, watched.poll()?], [None; 2]);
    watched.deliver(entries)?;
    assert_eq!(watched.drain()?, full);
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, []);

    let overflowed = [Event::Overflowed { queue: watched.queue.index() }];
    for (excess, events) in [(1, &overflowed[..]), (3, &[])] {
        watched.deliver(entries + excess)?;
        assert_eq!(watched.drain()?, [&full[..], &[Entry::Overflow]].concat());
        assert_eq!(watched.cluster.host(RECEIVER).take_interrupt(), !events.is_empty());
        assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, events);
    }
    watched.deliver(entries)?;
    assert_eq!(watched.drain()?, full);
    Ok(())
}

/// Each ring is new to the TLB, so that its first entry is slow to leave.
fn queue_that_moves_under_traffic_loses_nothing(rig: &Rig, phase: u64) -> Verdict {
    const MESSAGES: usize = 6;
    let mut watched = plain(rig, MESSAGES as u64)?;
    for delay in (phase..400).step_by(23) {
        let (reader, ring) = RingReader::new(&mut watched.cluster, MESSAGES as u64)?;
        watched.start(MESSAGES)?;
        watched.cluster.run(delay)?;
        let queue = watched.queue;
        watched
            .cluster
            .driver(RECEIVER, |driver, device| driver.move_completion_queue(device, queue, ring))?;
        let mut old = std::mem::replace(&mut watched.ring, reader);
        let mut entries: Vec<_> = std::iter::from_fn(|| old.take(&watched.cluster)).collect();
        watched.finish(MESSAGES)?;
        entries.extend(watched.drain()?);
        assert_eq!(entries, [watched.entry(); MESSAGES], "moved after {delay} cycles");
    }
    Ok(())
}

/// A sleeper arms, looks once more, and then waits for the interrupt alone.
fn arm_at_every_cycle(rig: &Rig, by_entry: bool) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let (queue, receiver) = (watched.queue, watched.receiver);
    let wake_up = match by_entry {
        true => Event::Entered { queue: queue.index() },
        false => Event::Completed { vi: receiver.vi.index(), side: Side::Receive },
    };
    let mut sleeps = 0;
    for delay in 0.. {
        // A deregistration empties the TLB, which parts the entry from its Status by a walk.
        let spare = watched.cluster.buffer(RECEIVER, 1)?.handle;
        watched.cluster.driver(RECEIVER, |driver, device| driver.deregister(device, spare))?;
        watched.start(1)?;
        watched.cluster.run(3 * delay)?;
        watched.cluster.driver(RECEIVER, |driver, device| match by_entry {
            true => driver.arm_completion_queue(device, queue),
            false => driver.arm(device, receiver.vi, Side::Receive),
        })?;
        let look = |watched: &mut Watched| -> Fallible<bool> {
            Ok(match by_entry {
                true => watched.poll()?.is_some(),
                false => watched.cluster.poll_receive(receiver)?.is_some(),
            })
        };
        if look(&mut watched)? {
            break;
        }
        sleeps += 1;
        watched.cluster.until("an interrupt", |cluster| cluster.host(RECEIVER).take_interrupt())?;
        assert!(look(&mut watched)?, "the interrupt came first, armed after {delay} steps");
        assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, std::slice::from_ref(&wake_up));
        watched.cluster.wait_send(watched.sender)?;
        watched.settle()?;
        watched.drain()?;
        watched.cluster.poll_receive(receiver)?;
    }
    assert!(sleeps > 0);
    Ok(())
}

fn arming_at_any_cycle_misses_no_entry(rig: &Rig, (): ()) -> Verdict {
    arm_at_every_cycle(rig, true)
}

fn arming_at_any_cycle_misses_no_status(rig: &Rig, (): ()) -> Verdict {
    arm_at_every_cycle(rig, false)
}

fn arming_wakes_once(rig: &Rig, (): ()) -> Verdict {
    let mut watched = plain(rig, 8)?;
    let (queue, vi) = (watched.queue, watched.sender.vi);
    watched
        .cluster
        .driver(RECEIVER, |driver, device| driver.arm_completion_queue(device, queue))?;
    watched.cluster.driver(0, |driver, device| driver.arm(device, vi, Side::Send))?;
    watched.deliver(3)?;
    let sent = Event::Completed { vi: vi.index(), side: Side::Send };
    assert_eq!(take_events(&mut watched.cluster, 0)?, [sent]);
    let entered = Event::Entered { queue: queue.index() };
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, [entered]);
    assert_eq!([0, RECEIVER].map(|node| watched.cluster.host(node).interrupts()), [1, 1]);
    Ok(())
}

fn take_the_ring_away(rig: &Rig, destroys: bool) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let (queue, handle) = (watched.queue, watched.ring.buffer.handle);
    watched.cluster.driver(RECEIVER, |driver, device| match destroys {
        true => driver.destroy_completion_queue(device, queue),
        false => driver.deregister(device, handle),
    })?;
    watched.deliver(3)?;
    assert_eq!(watched.ring.take(&watched.cluster), None);
    let refusal = (!destroys).then_some(Event::RingRefused { queue: queue.index() });
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, refusal.as_slice());
    Ok(())
}

fn ring_that_is_withdrawn_is_not_written(rig: &Rig, (): ()) -> Verdict {
    take_the_ring_away(rig, false)
}

fn ring_of_a_destroyed_queue_is_not_written(rig: &Rig, (): ()) -> Verdict {
    take_the_ring_away(rig, true)
}

fn each_ring_of_a_queue_tells_its_own_refusal(rig: &Rig, (): ()) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let queue = watched.queue;
    for _ in 0..2 {
        let (_, ring) = RingReader::new(&mut watched.cluster, 4)?;
        watched.cluster.driver(RECEIVER, |driver, device| {
            driver.move_completion_queue(device, queue, ring)?;
            driver.deregister(device, ring.handle)
        })?;
        watched.deliver(2)?;
        let refusal = Event::RingRefused { queue: queue.index() };
        assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, [refusal]);
    }
    Ok(())
}

/// Such a queue's counts are whatever the RAM held at power-on.
fn queue_that_was_never_opened_takes_no_entry(rig: &Rig, (): ()) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let last_queue = rig.design().params().contexts as u64 - 1;
    if last_queue == u64::from(watched.queue.index()) {
        return Ok(());
    }
    let bind = queue_command::COMMAND.put(QueueCommand::Bind as u64)
        | queue_command::QUEUE.put(last_queue)
        | queue_command::RECEIVE.put(1)
        | queue_command::VI.put(watched.receiver.vi.index().into());
    watched.cluster.driver(RECEIVER, |_, device| {
        device.write_register(QUEUE_COMMAND, bind as u32);
        Ok(())
    })?;
    watched.deliver(2)?;
    assert_eq!(watched.poll()?, None);
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, []);
    Ok(())
}

/// Whichever queues the command names.
fn clearing_unbinds_every_work_queue(rig: &Rig, [queue, vi]: [u64; 2]) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let command = queue_command::COMMAND.put(QueueCommand::Clear as u64)
        | queue_command::QUEUE.put(queue)
        | queue_command::VI.put(vi);
    watched.cluster.driver(RECEIVER, |_, device| {
        device.write_register(QUEUE_COMMAND, command as u32);
        Ok(())
    })?;
    watched.deliver(2)?;
    assert_eq!(watched.poll()?, None);
    Ok(())
}

fn next_vi_in_a_context_is_not_bound(rig: &Rig, (): ()) -> Verdict {
    let mut watched = plain(rig, 4)?;
    let context = watched.receiver.vi.index();
    watched.cluster.close(watched.sender)?;
    watched.cluster.close(watched.receiver)?;
    [watched.sender, watched.receiver] = watched.cluster.connect(0, RECEIVER)?;
    assert_eq!(watched.receiver.vi.index(), context);
    watched.deliver(1)?;
    assert_eq!(watched.poll()?, None);
    Ok(())
}

fn broken_vi_raises_one_error_and_an_interrupt(rig: &Rig, (): ()) -> Verdict {
    let mut watched = plain(rig, 4)?;
    for _ in 0..3 {
        watched.cluster.post_send(watched.sender, &[])?;
    }
    watched.cluster.until("an interrupt", |cluster| cluster.host(RECEIVER).take_interrupt())?;
    (0..3).try_for_each(|_| watched.cluster.wait_send(watched.sender).map(drop))?;
    let broke = Event::Broke { vi: watched.receiver.vi.index(), fault: Fault::NoReceive };
    assert_eq!(take_events(&mut watched.cluster, RECEIVER)?, [broke]);
    Ok(())
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_hosts_0_and_1;
    each_completion_is_entered_once_and_after_its_status(design):
        4 cases of (any_host(design), 1..12u64, 2..5usize);
    queue_holds_all_its_entries_and_reports_one_more: 3 cases of 1..6usize;
    queue_that_moves_under_traffic_loses_nothing: 1 cases of 0..23u64;
    arming_at_any_cycle_misses_no_entry: 1 cases of Just(());
    arming_at_any_cycle_misses_no_status: 1 cases of Just(());
    arming_wakes_once: 1 cases of Just(());
    ring_that_is_withdrawn_is_not_written: 1 cases of Just(());
    ring_of_a_destroyed_queue_is_not_written: 1 cases of Just(());
    each_ring_of_a_queue_tells_its_own_refusal: 1 cases of Just(());
    queue_that_was_never_opened_takes_no_entry: 2 cases of Just(());
    clearing_unbinds_every_work_queue(design):
        4 cases of prop::array::uniform2(0..design.params().contexts as u64);
    next_vi_in_a_context_is_not_bound: 1 cases of Just(());
    broken_vi_raises_one_error_and_an_interrupt: 1 cases of Just(());
}
