//! Drives the channel AR, and sums up the responses on R.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::records::{Job, Transfer};
use super::results::BACKLOG;

record! {
    struct Read { is_lock: bool, transfer: Transfer }
}

#[derive(LogicBlock, Default)]
pub(super) struct AxiReader {
    pub clock: Signal<In, Domain>,
    pub has_job: Signal<In, bool>,
    pub job: Signal<In, Job>,
    pub addresses: Source<Transfer>,
    pub has_beat: Signal<In, bool>,
    pub is_last: Signal<In, bool>,
    pub beat_response: Signal<In, Bits<2>>,
    /// With a load's last beat: the worst of its responses.
    pub has_response: Signal<Out, bool>,
    pub response: Signal<Out, Bits<2>>,
    pub lock_may_read: Signal<In, bool>,
    /// The beat is a lock's old value.
    pub fetches_old: Signal<Out, bool>,
    pub lock_ends: Signal<In, bool>,
    reads: BlockFifo<Read>,
    has_address: Reg<bool>,
    /// It is reset, and loads only what is offered, so no pin is ever unknown.
    address: Reg<Transfer>,
    unanswered: Occupancy,
    locking: Reg<bool>,
    worst: Reg<Bits<2>>,
}

impl AxiReader {
    pub fn new() -> Self {
        Self {
            reads: BlockFifo::new(BACKLOG),
            unanswered: Occupancy::new(BACKLOG),
            ..Self::default()
        }
    }
}

/// Loads do not wait for each other. A lock's read waits for the earlier ones' data, and holds the
/// later ones back until the lock has ended.
#[hdl]
impl Logic for AxiReader {
    fn update(&mut self) {
        dff_setup!(self, clock, has_address, address, locking, worst);
        clock!(self, clock, reads, unanswered);
        let job = self.job.val();
        self.reads.push.valid.next = self.has_job.val();
        self.reads.push.data.next = Read { is_lock: job.is_lock, transfer: job.transfer };

        let read = self.reads.pop.data.val();
        let has_address = self.has_address.q.val();
        let locking = self.locking.q.val();
        let lock_may_go = self.lock_may_read.val() & !self.unanswered.has_data.val();
        self.reads.pop.ready.next = !has_address & !locking & (!read.is_lock | lock_may_go);
        let issues = self.reads.pop.fires();
        self.has_address.d.next = issues | (has_address & !self.addresses.ready.val());
        if self.reads.pop.valid.val() & !has_address {
            self.address.d.next = read.transfer;
        }
        self.addresses.valid.next = has_address;
        self.addresses.data.next = self.address.q.val();
        self.locking.d.next = (issues & read.is_lock) | (locking & !self.lock_ends.val());

        // DECERR has the bit of SLVERR too, so the worse of two is their union.
        let worst = self.worst.q.val() | self.beat_response.val();
        let ends = self.has_beat.val() & self.is_last.val();
        if self.has_beat.val() {
            self.worst.d.next = if ends { response::OKAY.into() } else { worst };
        }
        self.unanswered.pushes.next = issues;
        self.unanswered.pops.next = ends;
        self.has_response.next = ends & !locking;
        self.response.next = worst;
        self.fetches_old.next = self.has_beat.val() & locking;
    }
}
