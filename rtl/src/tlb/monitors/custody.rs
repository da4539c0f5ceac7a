//! Why an invalidation misses nothing.

use scivia_hdl::prelude::*;

use super::Permit;
use crate::tlb::ports::Claim;
use crate::tlb::records::Entry;

record! {
    /// How far an invalidation has come. In the first phase, a whole flush is still to follow.
    pub struct Phase { is_early: bool, is_flushing: bool, is_marking: bool, is_draining: bool }

    /// A place that may hold the entry of the wish's page.
    pub struct EntryCopy {
        is_held: bool,
        entry: Entry,
        /// A flush cannot end before this has moved on.
        holds_the_flush: bool,
    }

    /// A place that may hold the wish, granted. It is the `depth`th of its client to finish.
    pub struct Transfer { is_held: bool, depth: Bits<5> }
}

/// The cache's five, and the walker's.
const COPIES: usize = 6;

#[derive(LogicBlock, Default)]
pub(super) struct Custody {
    pub clock: Signal<In, Domain>,
    pub claim: Signal<In, Claim>,
    pub frame: Signal<In, Bits<36>>,
    pub spills: Signal<In, bool>,
    pub fresh: Signal<In, bool>,
    pub stale: Signal<In, bool>,
    pub phase: Signal<In, Phase>,
    pub copies: [Signal<In, EntryCopy>; COPIES],
    /// In the client's translator, and at the host.
    pub transfers: [Signal<In, Transfer>; 2],
    /// The client's transfers that a mark would watch, and those that the last one does.
    pub counted: Signal<In, Bits<5>>,
    pub watched: Signal<In, Bits<5>>,
    permits: [Permit; COPIES],
}

/// Whatever could grant the wish has a fresh licence, or a stale one and an invalidation that has
/// yet to pass it.
#[hdl]
impl Logic for Custody {
    fn update(&mut self) {
        for i in 0..COPIES {
            self.permits[i].entry.next = self.copies[i].val().entry;
            self.permits[i].claim.next = self.claim.val();
            self.permits[i].frame.next = self.frame.val();
        }
    }

    fn prove(&mut self) {
        let phase = self.phase.val();
        for i in 0..COPIES {
            let copy = self.copies[i].val();
            let is_due = phase.is_early | (phase.is_flushing & copy.holds_the_flush);
            if copy.is_held & self.permits[i].permits.val() & !self.spills.val() {
                assert("has_each_copy", self.fresh.val() | (self.stale.val() & is_due));
            }
        }
        for i in 0..2 {
            let transfer = self.transfers[i].val();
            let is_due = phase.is_early
                | phase.is_flushing
                | (phase.is_marking & (transfer.depth <= self.counted.val()))
                | (phase.is_draining & (transfer.depth <= self.watched.val()));
            if transfer.is_held {
                assert("has_each_transfer", self.fresh.val() | (self.stale.val() & is_due));
            }
        }
    }
}
