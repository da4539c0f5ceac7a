//! Reads from the cache, and drives R.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::fork::CachedBurst;
use super::line_walker::LineWalker;
use crate::axi::initiator::ReadBeat;
use crate::coherence::{Access, CacheClient, Want, Write};

record! {
    /// All of a beat but its data.
    struct Label { id: Bits<16>, response: Bits<2>, last: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct CachedReads {
    pub clock: Signal<In, Domain>,
    pub bursts: Sink<CachedBurst>,
    pub beats: Source<ReadBeat>,
    pub cache: CacheClient,
    /// An exclusive read of this id has its line.
    pub reserves: Signal<Out, bool>,
    pub id: Signal<Out, Bits<16>>,
    walker: LineWalker,
    /// The beat has gone with its hit, and the walker has yet to follow.
    has_hit: Reg<bool>,
    /// A later beat's word is at the cache's output.
    fetched: Reg<bool>,
    label: DataReg<Label>,
    front: Skid<ReadBeat>,
}

/// Gives a line's first beat as it hits, and from two cycles later one a cycle. It asks only when that
/// beat has a place, and leaves the cache when RREADY is low. An exclusive read gets the line to write.
#[hdl]
impl Logic for CachedReads {
    fn update(&mut self) {
        dff_setup!(self, clock, has_hit, fetched, label);
        clock!(self, clock, walker, front);
        connect!(self.bursts => self.walker.bursts);
        let beat = self.walker.beats.data.val();
        let fetched = self.fetched.q.val();
        let has_hit = self.has_hit.q.val();
        let has_place = self.walker.beats.valid.val() & self.front.push.ready.val() & !fetched;
        self.cache.asks.next = has_place & beat.needs_line;
        self.cache.access.next = Access {
            tag: beat.tag,
            word: beat.word,
            want: if beat.is_exclusive { Want::Store } else { Want::Load },
            holds: beat.is_exclusive,
        };
        self.cache.write.next = Write::default();
        self.walker.skips.next = self.cache.fails.val();
        self.walker.status.next = self.cache.status.val();
        self.has_hit.d.next = self.cache.hits.val();
        self.reserves.next = has_hit & beat.is_exclusive & beat.is_first;
        self.id.next = beat.id;

        let will_have_place = has_place | !self.front.pop.valid.val() | self.beats.ready.val();
        let reads = self.cache.granted.val() & !has_hit & will_have_place;
        let fetches = reads | (has_place & !beat.needs_line);
        self.cache.reads.next = reads;
        self.cache.leaves.next = beat.ends_line | !(has_hit | will_have_place);
        self.walker.beats.ready.next = has_hit | fetches;
        self.fetched.d.next = fetches;
        let present = Label { id: beat.id, response: beat.response, last: beat.ends };
        self.label.d.next = present;

        let label = if fetched { self.label.q.val() } else { present };
        let has_failed = fetched & (self.label.q.val().response & response::SLVERR).any();
        self.front.push.valid.next = self.cache.hits.val() | fetched;
        self.front.push.data.next = ReadBeat {
            id: label.id,
            data: if has_failed { 0.into() } else { self.cache.word.val() },
            response: label.response,
            last: label.last,
        };
        connect!(self.front.pop => self.beats);
    }

    fn check(&mut self) {
        assert(
            "has_a_place_for_each_beat",
            self.front.push.ready.val() | !self.front.push.valid.val(),
        );
        cover("host_exclusive_read", self.reserves.val());
    }
}
