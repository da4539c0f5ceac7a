//! What the host's CPU sends: stores, loads and configuration requests, in program order.

use super::requests::Part;
use super::{HOST_ID, Host, NODE_ID, Reply, Ticket};
use scivia_spec::pci::{command, offset};
use scivia_spec::tlp::{Request, Transaction, head, kind, push_payload};
use std::ops::Range;

/// Tags of 8 bits, unless the host opens more loads than that.
const TAGS: usize = 256;

/// A TLP that the CPU has yet to send.
pub(super) struct Unsent {
    tlp: Vec<u32>,
    /// If it needs a completion.
    part: Option<Part>,
    needs_tag: bool,
}

impl Host {
    /// Stores `bytes` at `offset` in a BAR, gathered as the settings say.
    pub fn write(&mut self, bar: u64, offset: u64, bytes: &[u8]) {
        let boundary = self.settings.store_bytes.min(self.limits.max_payload.max(128));
        let transaction = Transaction { requester: HOST_ID, ..Transaction::default() };
        for (address, range) in cut(self.bar(bar).address + offset, bytes.len(), boundary) {
            let request = Request { transaction, ..Request::memory_write(address, range.len()) };
            let tlp = self.encode(&request, &bytes[range]);
            self.send_raw(tlp);
        }
    }

    /// Starts to load `count` bytes at `offset` in a BAR, in requests as long as the settings say.
    pub fn load(&mut self, bar: u64, offset: u64, count: usize) -> Ticket {
        let ticket = self.requests.ticket();
        self.requests.reply_so_far(ticket);
        let address = self.bar(bar).address + offset;
        for (address, range) in cut(address, count, self.settings.load_bytes) {
            self.queue(ticket, Request::memory_read(address, range.len()), &[], true);
        }
        ticket
    }

    /// Starts to load the doubleword at `offset` in a BAR.
    pub fn read(&mut self, bar: u64, offset: u64) -> Ticket {
        self.load(bar, offset, 4)
    }

    pub fn read_config(&mut self, offset: u64) -> Ticket {
        self.ask(Request::config_read(NODE_ID, offset, 4), &[])
    }

    /// Starts to write `bytes`, which lie within one doubleword.
    pub fn write_config(&mut self, offset: u64, bytes: &[u8]) -> Ticket {
        self.ask(Request::config_write(NODE_ID, offset, bytes.len()), bytes)
    }

    /// Writes the command register, with the BARs on. Once the node has answered that bus
    /// mastering is off, a request from it is a violation.
    pub fn set_bus_master(&mut self, on: bool) -> Ticket {
        let value = command::MEMORY.mask() | command::BUS_MASTER.put(on.into());
        let ticket = self.write_config(offset::COMMAND, &(value as u16).to_le_bytes());
        self.limits.bus_master |= on;
        self.requests.stopping = (!on).then_some(ticket);
        ticket
    }

    /// Sends any request, with `bytes` from its first enabled byte on. If it is not posted, its
    /// reply is kept under the ticket.
    pub fn send(&mut self, request: Request, bytes: &[u8]) -> Ticket {
        let ticket = self.requests.ticket();
        self.queue(ticket, request, bytes, false);
        ticket
    }

    /// Sends doublewords as one TLP, well formed or not, and expects no answer.
    ///
    /// # Panics
    /// If there are none.
    pub fn send_raw(&mut self, tlp: Vec<u32>) {
        assert!(!tlp.is_empty(), "a TLP has at least one doubleword");
        self.enqueue(Unsent { tlp, part: None, needs_tag: false });
    }

    /// Hands over a reply, once, when all of it has reached the CPU.
    pub fn reply(&mut self, ticket: Ticket) -> Option<Reply> {
        self.requests.take_reply(ticket)
    }

    /// Drops old replies, such as those whose programs gave up at a reset.
    pub(crate) fn forget_unclaimed(&mut self) {
        self.requests.forget_unclaimed();
    }

    /// Whether an access waits for room in the backlog or for an earlier load. Later ones may still
    /// be given, and wait behind it.
    pub fn cpu_is_stalled(&self) -> bool {
        !self.unsent.is_empty() || self.paused.as_ref().is_some_and(|waiting| !waiting.is_empty())
    }

    /// Makes further accesses wait, or lets them go in their order.
    pub(crate) fn pause_cpus(&mut self, paused: bool) {
        if paused {
            self.paused.get_or_insert_default();
        } else {
            self.unsent.extend(self.paused.take().into_iter().flatten());
        }
    }

    /// Makes the accesses of the one CPU that has paused the others.
    pub(crate) fn despite_pause<T>(&mut self, accesses: impl FnOnce(&mut Self) -> T) -> T {
        let paused = self.paused.take();
        let result = accesses(self);
        self.paused = paused;
        result
    }

    /// Sends what the limits allow. The backlog's leaves out what the wire itself can hold.
    pub(super) fn issue(&mut self) {
        let most_on_the_way = self.settings.backlog + self.settings.latency as usize / 2;
        while let Some(Unsent { mut tlp, part, needs_tag }) = self.unsent.pop_front_if(|next| {
            self.on_the_way < most_on_the_way
                && (next.part.is_none() || self.requests.open_count() < self.settings.open_loads)
        }) {
            if let Some(mut part) = part {
                if needs_tag {
                    let tags = self.settings.open_loads.max(TAGS) as u16;
                    part.request.transaction = self.requests.free_transaction(tags);
                    let mut header = Vec::new();
                    part.request.encode(&mut header);
                    tlp[..header.len()].copy_from_slice(&header);
                }
                self.requests.sent(part);
            }
            self.on_the_way += usize::from(!is_completion(&tlp));
            self.downstream.send(self.now + self.settings.latency, tlp);
        }
    }

    /// The node has taken the last beat of `tlp`.
    pub(super) fn leave_backlog(&mut self, tlp: &[u32]) {
        self.on_the_way -= usize::from(!is_completion(tlp));
    }

    fn ask(&mut self, request: Request, bytes: &[u8]) -> Ticket {
        let ticket = self.requests.ticket();
        self.queue(ticket, request, bytes, true);
        ticket
    }

    fn queue(&mut self, ticket: Ticket, request: Request, bytes: &[u8], needs_tag: bool) {
        let tlp = self.encode(&request, bytes);
        let part = (!request.is_posted()).then(|| self.requests.add_part(ticket, request));
        self.enqueue(Unsent { tlp, part, needs_tag });
    }

    fn enqueue(&mut self, unsent: Unsent) {
        match &mut self.paused {
            Some(waiting) => waiting.push(unsent),
            None => self.unsent.push_back(unsent),
        }
        self.issue();
    }

    fn encode(&mut self, request: &Request, bytes: &[u8]) -> Vec<u32> {
        let mut tlp = self.downstream.buffer();
        request.encode(&mut tlp);
        let length = tlp.len() + if request.has_data { request.dwords } else { 0 };
        push_payload(&mut tlp, request.first_byte(), bytes);
        tlp.resize(length, 0);
        tlp
    }
}

pub(super) fn is_completion(tlp: &[u32]) -> bool {
    head::KIND.get(tlp[0].into()) == kind::COMPLETION
}

/// Cuts `count` bytes at multiples of `boundary`: each piece's address, and its place among them.
fn cut(start: u64, count: usize, boundary: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (address, first) = (start + done as u64, done);
        done = count.min(first + boundary - (address % boundary as u64) as usize);
        (first < count).then_some((address, first..done))
    })
}
