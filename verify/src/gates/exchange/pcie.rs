//! Between PCI Express nodes, with one VI, one export and one import of the least size on each.

use scivia_host::{CompletionQueue, Event, Fate, Ring, Side};
use scivia_sim::{Buffer, Endpoint, Error};
use scivia_spec::notify::ring_bytes;
use scivia_spec::pci::PAGE_BYTES;

use super::{Exchange, both_ways, ensure, is_applied};
use crate::Verdict;
use crate::hosts::MOST_EVENTS;

const PAGE: usize = PAGE_BYTES as usize;
const MEMORY: usize = 3 * PAGE;
/// Two packets, and the second ends inside a word.
const LONG: usize = 301;
/// It comes with its doorbell.
const SHORT: usize = 7;
/// A driver reads it four bytes at a time, which takes long.
const DATAGRAM: usize = 21;
const QUEUE_ENTRIES: u64 = 4;

/// One host's end of a connection, and its registered memory.
#[derive(Clone, Copy)]
struct End {
    vi: Endpoint,
    memory: Buffer,
}

impl End {
    /// It crosses a page, as the first of the slots does.
    fn source(self) -> Buffer {
        self.memory.slice(PAGE - 99..PAGE - 99 + LONG)
    }

    fn slot(self, index: usize) -> Buffer {
        let start = 2 * PAGE - 42 + index * LONG;
        self.memory.slice(start..start + LONG)
    }
}

impl Exchange<'_> {
    /// Their ends come as events, after an interrupt.
    pub(super) fn datagrams(&mut self, pair: [usize; 2]) -> Verdict {
        let letter = self.bytes(DATAGRAM);
        // A node takes no datagram until its driver is open.
        pair.into_iter().try_for_each(|node| self.events(node).map(drop))?;
        for [from, to] in both_ways(pair) {
            self.cluster.driver(from, |driver, device| {
                driver.send_datagram(device, to as u16, 0, &letter)
            })?;
        }
        for way @ [from, to] in both_ways(pair) {
            let arrival = Event::Datagram { source: to as u16, bytes: letter.clone() };
            let end = Event::DatagramEnded { cookie: 0, fate: Fate::Delivered };
            let mut events = Vec::new();
            while !(events.contains(&arrival) && events.contains(&end)) {
                self.cluster.until("a datagram", |cluster| cluster.host(from).take_interrupt())?;
                events.extend(self.events(from)?);
                let fails =
                    |event: &Event| matches!(event, Event::DatagramEnded { .. }) && *event != end;
                ensure(!events.iter().any(fails), way, "a datagram")?;
            }
        }
        Ok(())
    }

    /// Messages both ways at once, the last of which finds its ring full.
    pub(super) fn mail(&mut self, pair @ [a, b]: [usize; 2]) -> Verdict {
        let bytes = self.bytes(DATAGRAM);
        let mut ends = [self.cluster.open_mailbox(a, 4, 1)?, self.cluster.open_mailbox(b, 4, 2)?];
        let addresses = [ends[1].address, ends[0].address];
        for _ in 0..5 {
            for (end, to) in ends.iter_mut().zip(addresses) {
                self.cluster.until("a slot", |cluster| {
                    end.open() < 4 || cluster.take_ending(end).is_some()
                })?;
                self.cluster.post_mail(end, to, &bytes)?;
            }
        }
        self.cluster.run(200)?;
        for (end, way) in ends.iter_mut().zip(both_ways(pair)) {
            let mut taken = Vec::new();
            self.cluster.until("the mail", |cluster| {
                taken.extend(cluster.poll_mail(end).map(|mail| mail.bytes));
                taken.len() == 5
            })?;
            ensure(taken.iter().all(|taken| *taken == bytes), way, "a mailbox's message")?;
        }
        ends.into_iter().try_for_each(|end| Ok(self.cluster.close_mailbox(end)?))
    }

    fn events(&mut self, node: usize) -> Result<Vec<Event>, Error> {
        self.cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))
    }

    /// Two sends, an RDMA write and an RDMA read, both ways at once; then an RDMA that is refused.
    pub(super) fn messages(&mut self, [a, b]: [usize; 2]) -> Verdict {
        let [first, second] = self.cluster.connect(a, b)?;
        let bytes = self.bytes(LONG);
        let ends = [self.prepare(first, &bytes)?, self.prepare(second, &bytes)?];
        let queue = self.arm_queue(ends[0])?;
        for [own, far] in both_ways(ends) {
            let source = own.source();
            self.cluster.post_send(own.vi, &[source.slice(0..50), source.slice(50..LONG)])?;
            self.cluster.post_send(own.vi, &[source.slice(0..SHORT)])?;
            self.cluster.post_rdma_write(own.vi, &[source], far.slot(2))?;
            self.cluster.post_rdma_read(own.vi, &[own.slot(3)], far.source())?;
        }
        for [own, far] in both_ways(ends) {
            let way = [own.vi.node, far.vi.node];
            for (what, holder, slot, length) in [
                ("a long send", far, 0, LONG),
                ("a short send", far, 1, SHORT),
                ("an RDMA write", far, 2, LONG),
                ("an RDMA read", own, 3, LONG),
            ] {
                let is_ok = self.cluster.wait_send(own.vi)?.is_ok()
                    && (slot > 1 || self.cluster.wait_receive(far.vi)?.is_ok());
                let landed = self.cluster.read(holder.slot(slot).slice(0..length));
                ensure(is_ok && bytes.starts_with(&landed), way, what)?;
            }
        }
        self.cluster.until("an interrupt", |cluster| cluster.host(a).take_interrupt())?;
        let entered = Event::Entered { queue: queue.index() };
        ensure(self.events(a)?.contains(&entered), [b, a], "a completion queue's entry")?;

        let [target, writer] = ends;
        let beyond = target.memory.slice(MEMORY..MEMORY + LONG);
        self.cluster.post_rdma_write(writer.vi, &[writer.source()], beyond)?;
        ensure(!self.cluster.wait_send(writer.vi)?.is_ok(), [b, a], "a forbidden RDMA")?;

        self.cluster.driver(a, |driver, device| driver.destroy_completion_queue(device, queue))?;
        for end in ends {
            self.cluster.close(end.vi)?;
            self.cluster.deregister(end.memory)?;
        }
        Ok(())
    }

    fn prepare(&mut self, vi: Endpoint, bytes: &[u8]) -> Result<End, Error> {
        let end = End { vi, memory: self.cluster.buffer(vi.node, MEMORY)? };
        self.cluster.write(end.source(), bytes);
        let long = end.slot(0);
        self.cluster.post_receive(vi, &[long.slice(0..20), long.slice(20..LONG)])?;
        self.cluster.post_receive(vi, &[end.slot(1)])?;
        // The answer follows the doorbells.
        self.cluster.driver(vi.node, |driver, device| driver.query_vi(device, vi.vi))?;
        Ok(end)
    }

    /// A completion queue for the end's receives, which interrupts at the first.
    fn arm_queue(&mut self, End { vi, memory }: End) -> Result<CompletionQueue, Error> {
        let Buffer { address, handle, .. } = memory.slice(0..ring_bytes(QUEUE_ENTRIES) as usize);
        let (ring, tag) =
            (Ring { address, handle, entries: QUEUE_ENTRIES }, self.cluster.tag(vi.node)?);
        self.cluster.driver(vi.node, |driver, device| {
            let queue = driver.create_completion_queue(device, tag, ring)?;
            driver.bind(device, vi.vi, Side::Receive, queue)?;
            driver.arm_completion_queue(device, queue).map(|()| queue)
        })
    }

    /// Stores, a barrier and a load. If it `is_thorough`, also locks, and a load that is refused.
    pub(super) fn windows(&mut self, pair @ [a, b]: [usize; 2], is_thorough: bool) -> Verdict {
        const START: usize = 5;
        let memories = [self.cluster.buffer(a, PAGE)?, self.cluster.buffer(b, PAGE)?];
        let exports =
            [self.cluster.export(memories[0], true)?, self.cluster.export(memories[1], true)?];
        let windows = [self.cluster.import(a, exports[1])?, self.cluster.import(b, exports[0])?];
        let bytes = self.bytes(LONG);
        for window in windows {
            self.cluster.store(window, START as u64, &bytes)?;
        }
        for (side, way) in both_ways(pair).into_iter().enumerate() {
            self.cluster.barrier(windows[side])??;
            let loaded = self.cluster.load(windows[side], START as u64, 70)?;
            let stored = self.cluster.read(memories[1 - side].slice(START..START + LONG));
            ensure(stored == bytes, way, "a store")?;
            ensure(bytes.starts_with(&loaded), way, "a load")?;
        }
        self.has_delivered = true;
        for (side, atomic) in if is_thorough { self.locks(8) } else { Vec::new() } {
            let word = memories[1 - side].slice(8..16);
            let before = self.cluster.read(word);
            let old = self.cluster.atomic(windows[side], atomic)??;
            let after = self.cluster.read(word);
            ensure(is_applied(atomic, old, &before, &after), both_ways(pair)[side], "a lock")?;
        }

        for (side, way) in both_ways(pair).into_iter().enumerate() {
            self.cluster.revoke(exports[1 - side])?;
            if is_thorough {
                self.cluster.load(windows[side], 0, 8)?;
                ensure(self.cluster.barrier(windows[side])?.is_err(), way, "a forbidden load")?;
            }
            self.cluster.unimport(windows[side])?;
            self.cluster.deregister(memories[1 - side])?;
        }
        Ok(())
    }
}
