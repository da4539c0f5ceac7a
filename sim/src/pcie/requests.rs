//! The CPU's requests that need a completion, from their start until their reply is fetched.

use super::rules::check_answer;
use super::{HOST_ID, Violation};
use scivia_spec::tlp::{Completion, Request, Transaction, status};
use std::collections::BTreeMap;

/// A reply is unclaimed once so many later requests have been made.
const TICKETS_KEPT: u64 = 1 << 14;

/// Names a request whose reply is still to be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// The end of a read, or of a configuration write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// One of [`status`].
    pub status: u64,
    /// The first doubleword, little-endian; all ones if none came.
    pub value: u32,
    /// The bytes from the first that was asked for to the last; all ones where none came.
    pub bytes: Vec<u8>,
    pub completer: u16,
}

/// One TLP's share of a ticket.
pub(super) struct Part {
    pub ticket: Ticket,
    pub request: Request,
    /// Where its bytes start in the reply.
    pub start: usize,
}

#[derive(Default)]
pub(super) struct Requests {
    tickets: u64,
    next_tag: u16,
    /// Those sent, and how many bytes each has had.
    open: Vec<(Part, usize)>,
    /// Each reply so far, and how many of its parts have not ended.
    replies: BTreeMap<Ticket, (Reply, usize)>,
    /// The write that turns bus mastering off, until its completion is at the port.
    pub stopping: Option<Ticket>,
}

impl Requests {
    pub fn ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    /// Makes room in the ticket's reply for `request`, which is yet to be sent.
    pub fn add_part(&mut self, ticket: Ticket, request: Request) -> Part {
        let (reply, parts) = self.reply_so_far(ticket);
        let start = reply.bytes.len();
        if !request.has_data {
            let count = request.completion(HOST_ID, status::SUCCESS).byte_count;
            reply.bytes.resize(start + count, u8::MAX);
        }
        *parts += 1;
        Part { ticket, request, start }
    }

    pub fn reply_so_far(&mut self, ticket: Ticket) -> &mut (Reply, usize) {
        let (status, value, completer) = (status::SUCCESS, u32::MAX, HOST_ID);
        let blank = Reply { status, value, bytes: Vec::new(), completer };
        self.replies.entry(ticket).or_insert((blank, 0))
    }

    pub fn open_count(&self) -> usize {
        self.open.len()
    }

    /// The next of `tags` that no open request has. Assumes that there is one.
    pub fn free_transaction(&mut self, tags: u16) -> Transaction {
        loop {
            self.next_tag = (self.next_tag + 1) % tags;
            let transaction =
                Transaction { requester: HOST_ID, tag: self.next_tag, ..Transaction::default() };
            if self.place_of(transaction).is_none() {
                return transaction;
            }
        }
    }

    pub fn sent(&mut self, part: Part) {
        self.open.push((part, 0));
    }

    pub fn take_reply(&mut self, ticket: Ticket) -> Option<Reply> {
        self.replies.get(&ticket).filter(|&&(_, parts)| parts == 0)?;
        self.replies.remove(&ticket).map(|(reply, _)| reply)
    }

    pub fn forget_unclaimed(&mut self) {
        let oldest = self.tickets.saturating_sub(TICKETS_KEPT);
        self.replies.retain(|ticket, (_, parts)| *parts > 0 || ticket.0 >= oldest);
    }

    pub fn ends_bus_mastering(&mut self, answer: &Completion) -> bool {
        let ticket = self.place_of(answer.transaction).map(|place| self.open[place].0.ticket);
        self.stopping.take_if(|write| Some(*write) == ticket).is_some()
    }

    pub fn answer(
        &mut self,
        answer: &Completion,
        payload: &[u32],
        max_payload: usize,
    ) -> Result<(), Violation> {
        let place = self.place_of(answer.transaction);
        let place = place.ok_or(Violation::Completion("answers no request", *answer))?;
        let (part, received) = &mut self.open[place];
        check_answer(&part.request, *received, answer, max_payload)?;

        let (reply, parts) = self.replies.get_mut(&part.ticket).expect("it has an open part");
        let at = part.start + *received;
        reply.completer = answer.completer;
        if !answer.is_success() {
            reply.status = answer.status;
        }
        if let (0, Some(dword)) = (at, payload.first()) {
            reply.value = dword.swap_bytes();
        }
        let bytes = payload.iter().flat_map(|dword| dword.to_be_bytes());
        let bytes = bytes.skip(usize::from(answer.lower_address % 4)).take(answer.byte_count);
        let count = reply.bytes[at..].iter_mut().zip(bytes).map(|(old, new)| *old = new).count();
        *received += count;
        if count == 0 || count == answer.byte_count {
            *parts -= 1;
            self.open.remove(place);
        }
        Ok(())
    }

    pub fn fail_all(&mut self) {
        for (reply, parts) in self.replies.values_mut().filter(|(_, parts)| *parts > 0) {
            (reply.status, reply.value, *parts) = (status::UNSUPPORTED, u32::MAX, 0);
            reply.bytes.fill(u8::MAX);
        }
        self.open.clear();
        self.stopping = None;
    }

    fn place_of(&self, transaction: Transaction) -> Option<usize> {
        self.open.iter().position(|(part, _)| part.request.transaction == transaction)
    }
}
