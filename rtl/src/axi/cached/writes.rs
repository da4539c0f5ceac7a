//! Writes the beats of W to the cache, and drives B.

use scivia_hdl::prelude::*;
use scivia_spec::export::status;

use super::fork::CachedBurst;
use super::line_walker::LineWalker;
use crate::axi::initiator::{Receipt, WriteBeat, WriteResponder, WriteResponse};
use crate::coherence::{Access, CacheClient, Want, Write};

#[derive(LogicBlock, Default)]
pub(super) struct CachedWrites {
    pub clock: Signal<In, Domain>,
    pub bursts: Sink<CachedBurst>,
    pub beats: Sink<WriteBeat>,
    pub responses: Source<WriteResponse>,
    pub cache: CacheClient,
    /// In the last cycle, this id had a reservation on the line of `cache.access`.
    pub id: Signal<Out, Bits<16>>,
    pub is_reserved: Signal<In, bool>,
    walker: LineWalker,
    /// Holds a whole exclusive burst.
    arrivals: Fifo<WriteBeat>,
    has_all: Reg<bool>,
    /// An exclusive burst has asked for its line, and may no longer go back.
    is_committed: Reg<bool>,
    has_hit: Reg<bool>,
    responder: WriteResponder,
}

/// Writes a beat a cycle, and leaves the cache when W pauses. An exclusive burst waits for all its
/// beats, so that they land together or not at all.
#[hdl]
impl Logic for CachedWrites {
    fn update(&mut self) {
        dff_setup!(self, clock, has_all, is_committed, has_hit);
        clock!(self, clock, walker, arrivals, responder);
        connect!(self.bursts => self.walker.bursts);
        connect!(self.beats => self.arrivals.push);
        let beat = self.walker.beats.data.val();
        let arrival = self.arrivals.pop.data.val();
        let is_walking = self.walker.beats.valid.val();
        let has_beat =
            is_walking & self.arrivals.pop.valid.val() & self.responder.receipts.ready.val();
        let granted = self.cache.granted.val();
        let is_reserved = self.is_reserved.val();
        let is_committed = self.is_committed.q.val();
        let has_all = self.has_all.q.val();
        self.has_all.d.next = is_walking
            & (self.arrivals.level.val().resize::<5>()
                > beat.further_beats.resize::<4>().resize::<5>());
        self.has_hit.d.next = self.cache.hits.val();
        self.id.next = beat.id;

        let may_ask = if beat.is_exclusive { is_committed } else { !beat.is_too_long };
        let is_judged =
            has_beat & beat.needs_line & beat.is_exclusive & has_all & !is_committed & !granted;
        let has_lost = self.has_hit.q.val() & beat.is_exclusive & !is_reserved;
        self.is_committed.d.next =
            (is_judged & is_reserved) | (is_committed & !granted & !self.cache.fails.val());
        self.cache.asks.next = has_beat & beat.needs_line & may_ask;
        self.cache.access.next =
            Access { tag: beat.tag, word: beat.word, want: Want::Store, holds: false };
        self.cache.reads.next = false;
        self.walker.skips.next = self.cache.fails.val()
            | has_lost
            | (is_judged & !is_reserved)
            | (is_walking & beat.needs_line & beat.is_too_long);
        self.walker.status.next =
            if self.cache.fails.val() { self.cache.status.val() } else { status::DONE.into() };

        let writes = self.arrivals.pop.valid.val() & !has_lost;
        self.cache.write.next =
            Write { strobes: if writes { arrival.strobes } else { 0.into() }, data: arrival.data };
        self.cache.leaves.next = beat.ends_line | !writes;
        let steps = (granted & writes) | (has_beat & !beat.needs_line);
        self.walker.beats.ready.next = steps;
        self.arrivals.pop.ready.next = steps;
        self.responder.receipts.valid.next = steps;
        self.responder.receipts.data.next = Receipt { ends: beat.ends, id: beat.id };
        self.responder.response.next = beat.response;
        connect!(self.responder.responses => self.responses);
    }

    fn check(&mut self) {
        cover("host_exclusive_write", granted & writes & beat.is_exclusive);
        cover("host_exclusive_write_unreserved", is_judged & !is_reserved);
        cover("host_exclusive_write_overtaken", has_lost);
    }
}
