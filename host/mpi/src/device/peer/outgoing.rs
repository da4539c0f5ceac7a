//! What goes to a peer: a queue of jobs, in order, one descriptor at a time.

use std::ops::Range;
use std::rc::Rc;

use scivia_spec::descriptor::{Operation, Remote, Segment};

use super::{Common, Party, Peer, Rider};
use crate::device::connection::PAYLOAD;
use crate::device::messages::{Ending, Send};
use crate::device::packet::{Offer, Packet};
use crate::device::port::Refused;
use crate::device::registrations::Pin;
use crate::device::settings::Protocol;

/// A range is the bytes that are still to go.
pub(super) enum Job {
    /// Chooses the protocol.
    Begin(Rc<Send>),
    /// Packets that each say the first thing, but for the last.
    Copy(Rc<Send>, Range<usize>, [Packet; 2]),
    Rdma(fn(Remote) -> Operation, Pin, Remote, Range<usize>),
    Tell(Packet, Option<Party>),
}

impl Job {
    pub fn into_party(self) -> Option<Party> {
        match self {
            Self::Begin(send) | Self::Copy(send, ..) => Some(Party::Sender(send)),
            Self::Rdma(..) => None,
            Self::Tell(_, party) => party,
        }
    }
}

/// Takes up to `most` bytes off the front.
fn bite(bytes: &mut Range<usize>, most: usize) -> Range<usize> {
    let start = bytes.start;
    bytes.start += bytes.len().min(most);
    start..bytes.start
}

impl Peer {
    pub fn send(&mut self, send: Rc<Send>) {
        self.jobs.push_back(Job::Begin(send));
    }

    /// A send that has begun can only be recalled: even an eager one may still be unmatched.
    pub fn cancel(&mut self, send: &Rc<Send>) {
        match (send.number.get(), send.outcome.get()) {
            (_, Some(Ending::Cancelled | Ending::Failed(_))) => {}
            (None, _) => {
                self.jobs.retain(|job| !matches!(job, Job::Begin(it) if Rc::ptr_eq(it, send)));
                send.outcome.set(Ending::Cancelled);
            }
            (Some(number), _) => {
                if !send.is_recalled.replace(true) {
                    self.recalled.insert(number, send.clone());
                    self.tell(Packet::Recall(number));
                }
            }
        }
    }

    pub(super) fn transmit(&mut self, common: &mut Common) -> Refused {
        while let Some(job) = self.jobs.front() {
            if let Some(connection) = self.wire.connection() {
                let is_stalled = !connection.has_credit() && !matches!(job, Job::Rdma(..));
                let was_stalled = std::mem::replace(&mut self.is_stalled, is_stalled);
                // The wait for a connection's first credits is no stall.
                let is_new = is_stalled && !was_stalled && self.to_send > 0;
                common.statistics.credit_stalls += u64::from(is_new);
                if is_stalled || !connection.has_slot() {
                    break;
                }
            }
            let job = self.jobs.pop_front().expect("it was just seen");
            if let Some(rest) = self.work(job, common)? {
                self.jobs.push_front(rest);
            }
        }
        match self.wire.connection() {
            Some(connection) if connection.owes_credits() && connection.has_slot() => {
                common.statistics.credit_packets += 1;
                connection.send(Packet::Credit, None, None)
            }
            _ => Ok(()),
        }
    }

    /// Posts at most one descriptor, and gives what is left to do.
    fn work(&mut self, job: Job, common: &mut Common) -> Refused<Option<Job>> {
        match job {
            Job::Begin(send) => Ok(Some(self.begin(send, common))),
            Job::Copy(send, mut bytes, packets) => {
                let part = bite(&mut bytes, PAYLOAD);
                let packet = packets[usize::from(bytes.is_empty())];
                self.wire.send(packet, Some((&send.data, part)), None)?;
                if bytes.is_empty() {
                    send.outcome.set(Ending::Sent);
                }
                Ok((!bytes.is_empty()).then_some(Job::Copy(send, bytes, packets)))
            }
            Job::Rdma(operation, pin, theirs, mut bytes) => {
                let connection = self.wire.connection().expect("only a VI is offered an RDMA");
                let part =
                    bite(&mut bytes, connection.vi.attributes().service.max_transfer as usize);
                let on =
                    |place: Remote| Remote { address: place.address + part.start as u64, ..place };
                let Remote { address, handle } = on(pin.place);
                let local = Segment { address, handle, length: part.len() as u32 };
                // SAFETY: the program has lent the buffer until the packet behind this is done.
                unsafe {
                    connection.transfer(operation(on(theirs)), local, Rider::Pin(pin.clone()))
                }?;
                Ok((!bytes.is_empty()).then_some(Job::Rdma(operation, pin, theirs, bytes)))
            }
            Job::Tell(packet, party) => {
                self.wire.send(packet, None, party.map(Rider::Ends)).map(|()| None)
            }
        }
    }

    fn begin(&mut self, send: Rc<Send>, common: &mut Common) -> Job {
        let (number, length, envelope) = (self.to_send, send.len(), send.envelope);
        self.to_send = number.wrapping_add(1);
        send.number.set(Some(number));
        if length <= common.settings.eager_limit && !send.is_synchronous {
            common.statistics.eager += 1;
            return Job::Copy(send, 0..length, [Packet::Part, Packet::Eager(envelope)]);
        }
        let suits_rdma = length >= common.settings.rdma_threshold
            && send.data.dense_start().is_some()
            && self.wire.connection().is_some();
        let (protocol, pin) = match common.settings.protocol {
            Protocol::Rput if suits_rdma => (Protocol::Rput, None),
            Protocol::Rget if suits_rdma => match common.pin(&send.data, length, false) {
                Some(pin) => (Protocol::Rget, Some(pin)),
                None => (Protocol::R3, None),
            },
            _ => (Protocol::R3, None),
        };
        let place = pin.as_ref().map(|pin| pin.place).unwrap_or_default();
        self.offered.insert(number, (send, pin));
        Job::Tell(Packet::Offer(envelope, Offer { length, protocol, place }), None)
    }

    /// Sends the data of an offer that has been accepted.
    pub(super) fn deliver(
        &mut self,
        number: u32,
        length: usize,
        to: Option<Remote>,
        common: &mut Common,
    ) {
        let (send, _) = self.offered.remove(&number).expect("it was offered");
        match to.and_then(|to| Some((common.pin(&send.data, length, false)?, to))) {
            Some((pin, to)) => {
                common.statistics.rput += 1;
                self.jobs.push_back(Job::Rdma(Operation::RdmaWrite, pin, to, 0..length));
                self.jobs.push_back(Job::Tell(Packet::Written(number), Some(Party::Sender(send))));
            }
            None => {
                common.statistics.r3 += 1;
                self.jobs.push_back(Job::Copy(send, 0..length, [Packet::Data(number); 2]));
            }
        }
    }
}
