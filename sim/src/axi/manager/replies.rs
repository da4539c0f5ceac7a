//! The answers that a manager is owed, and those that have come.

use std::collections::BTreeMap;

use crate::axi::{Burst, Response};
use crate::bytes::little_endian;

/// Names a read or write, for [`Manager::reply`](super::Manager::reply).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// How a read or write has ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The worst of `responses`.
    pub response: Response,
    /// One for each burst of a write, or for each beat of a read.
    pub responses: Vec<Response>,
    /// What a read has brought: the bytes that each beat addresses, in the order of the beats.
    pub bytes: Vec<u8>,
    /// The cycle in which its first address was first valid at the port.
    pub started: u64,
    /// The cycle in which its last response passed the port.
    pub ended: u64,
}

impl Reply {
    /// Its first 8 bytes or fewer, as a little-endian number.
    pub fn value(&self) -> u64 {
        little_endian(&self.bytes)
    }
}

#[derive(Default)]
pub(super) struct Replies {
    owed: BTreeMap<Ticket, Owed>,
    issued: u64,
    pub open_bursts: usize,
    /// The cycle by which all that have passed the port will have come.
    last_due: u64,
}

#[derive(Default)]
struct Owed {
    reply: Reply,
    has_started: bool,
    must_succeed: bool,
    is_posted: bool,
    bursts: usize,
    /// A last beat may bring more bytes than these.
    length: usize,
    due: u64,
}

impl Replies {
    pub fn open(&mut self, now: u64, length: usize) -> Ticket {
        self.issued += 1;
        let reply = Reply { started: now, ended: now, ..Reply::default() };
        self.owed.insert(Ticket(self.issued), Owed { reply, length, ..Owed::default() });
        Ticket(self.issued)
    }

    pub fn expect_burst(&mut self, ticket: Ticket) {
        self.of(ticket).bursts += 1;
        self.open_bursts += 1;
    }

    pub fn start_burst(&mut self, ticket: Ticket, now: u64) {
        let owed = self.of(ticket);
        if !std::mem::replace(&mut owed.has_started, true) {
            owed.reply.started = now;
        }
    }

    /// Makes an error break a rule. The reply of one that `is_posted` is dropped.
    pub fn insist(&mut self, ticket: Ticket, is_posted: bool) {
        let owed = self.of(ticket);
        (owed.must_succeed, owed.is_posted) = (true, is_posted);
    }

    /// Whether the port has yet to answer it.
    pub fn is_open(&self, ticket: Ticket) -> bool {
        self.owed.get(&ticket).is_some_and(|owed| owed.bursts > 0)
    }

    pub fn add(
        &mut self,
        ticket: Ticket,
        burst: Burst,
        response: Response,
        bytes: impl Iterator<Item = u8>,
    ) -> Result<(), String> {
        let Owed { reply, length, must_succeed, .. } = self.of(ticket);
        if *must_succeed && !response.is_ok() {
            return Err(format!("the registers gave {response} to {burst}"));
        }
        reply.response = reply.response.max(response);
        reply.responses.push(response);
        reply.bytes.extend(bytes.take(*length - reply.bytes.len()));
        Ok(())
    }

    pub fn end_burst(&mut self, ticket: Ticket, now: u64, latency: u64) {
        let owed = self.of(ticket);
        (owed.bursts, owed.reply.ended, owed.due) = (owed.bursts - 1, now, now + latency);
        if owed.is_posted && owed.bursts == 0 {
            self.owed.remove(&ticket);
        }
        self.open_bursts -= 1;
        self.last_due = self.last_due.max(now + latency);
    }

    pub fn take(&mut self, ticket: Ticket, now: u64) -> Option<Reply> {
        self.owed.get(&ticket).filter(|owed| owed.bursts == 0 && owed.due <= now)?;
        self.owed.remove(&ticket).map(|owed| owed.reply)
    }

    pub fn have_all_come(&self, now: u64) -> bool {
        self.open_bursts == 0 && self.last_due <= now
    }

    /// Forgets those that the port has yet to answer.
    pub fn reset(&mut self) {
        self.owed.retain(|_, owed| owed.bursts == 0);
        self.open_bursts = 0;
    }

    fn of(&mut self, ticket: Ticket) -> &mut Owed {
        self.owed.get_mut(&ticket).expect("an open burst has a reply")
    }
}
