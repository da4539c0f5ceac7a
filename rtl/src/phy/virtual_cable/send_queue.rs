//! Holds frames until the cable takes them, and no longer than they may live.

use scivia_hdl::prelude::*;

use super::Pace;
use crate::link::Beat;
use crate::prim::Ticker;

const STAMP_BITS: usize = 6;
/// A word is stale at this age, which sets the top bit of the difference of two stamps.
pub(super) const PATIENCE_TICKS: u64 = 1 << (STAMP_BITS - 1);
/// Leaves room in a block RAM's 512 words for a longest packet, and those on their way in.
const CROWDED: u64 = 448;

record! {
    struct Stamped { data: Bits<64>, last: bool, stamp: Bits<STAMP_BITS> }
}

#[derive(LogicBlock, Default)]
pub(super) struct SendQueue {
    pub clock: Signal<In, Domain>,
    pub pushes: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    pub words: Source<Beat>,
    pub is_empty: Signal<Out, bool>,
    pub above_mark: Signal<Out, bool>,
    pub has_room: Signal<Out, bool>,
    waiting: BlockFifo<Stamped>,
    ageing: Ticker,
    now: Reg<Bits<STAMP_BITS>>,
    stale: Reg<bool>,
    /// The head's frame has begun on the cable.
    in_frame: Reg<bool>,
    dropping: Reg<bool>,
    resting: Reg<bool>,
    marked: Reg<bool>,
    roomy: Reg<bool>,
    is_begun: Ghost<Reg<bool>>,
    /// The head belongs to a frame that was dropped or ended early.
    is_cut: Ghost<Reg<bool>>,
    _mark: u64,
}

impl SendQueue {
    pub fn new(pace: Pace) -> Self {
        Self { ageing: Ticker::new(pace.age_tick()), _mark: pace.mark, ..Self::default() }
    }
}

/// Drops a frame that has waited too long. If it has begun, it ends at once, and the far link finds
/// it too short.
///
/// Rests for a cycle after each frame, so that a receiver with a slower clock keeps up.
#[hdl]
impl Logic for SendQueue {
    fn update(&mut self) {
        dff_setup!(self, clock, now, stale, in_frame, dropping, resting, marked, roomy);
        clock!(self, clock, waiting, ageing);
        let now = self.now.q.val();
        let word = self.word.val();
        if self.ageing.tick.val() {
            self.now.d.next = now + 1;
        }
        self.waiting.push.valid.next = self.pushes.val();
        self.waiting.push.data.next = Stamped { data: word.data, last: word.last, stamp: now };

        let head = self.waiting.pop.data.val();
        let has_head = self.waiting.pop.valid.val();
        let stale = self.stale.q.val();
        let drops = self.dropping.q.val() | (stale & !self.in_frame.q.val());
        let offers = has_head & !drops & !self.resting.q.val();
        let sends = offers & self.words.ready.val();
        let last = head.last | stale;
        self.words.valid.next = offers;
        self.words.data.next = Beat { data: head.data, last };
        self.waiting.pop.ready.next = drops | (self.words.ready.val() & !self.resting.q.val());
        self.stale.d.next = has_head & (now - head.stamp).get_bit(STAMP_BITS - 1);
        self.resting.d.next = sends & last;
        if sends | (has_head & drops) {
            self.in_frame.d.next = !drops & !last;
            self.dropping.d.next = !head.last & (drops | stale);
        }

        self.marked.d.next = self.waiting.level.val() > self._mark;
        self.roomy.d.next = self.waiting.level.val() < CROWDED;
        self.is_empty.next = !has_head & !self.waiting.backed_up.val();
        self.above_mark.next = self.marked.q.val();
        self.has_room.next = self.roomy.q.val();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, is_begun, is_cut);
        let is_begun = self.is_begun.q.val();
        let is_taken = self.waiting.pop.fires();
        let sent = self.words.data.val();
        let level = self.waiting.level.val();
        if self.words.fires() {
            self.is_begun.d.next = !sent.last;
        }
        if is_taken {
            self.is_cut.d.next = !head.last & (!self.words.fires() | sent.last);
        }
        assert("ends_each_frame_that_it_begins", !(is_begun & is_taken) | self.words.fires());
        assert("sends_no_rest_of_a_frame", !(self.is_cut.q.val() & self.words.valid.val()));
        assert(
            "drops_only_what_is_stale",
            !is_taken | self.words.fires() | stale | self.is_cut.q.val(),
        );
        assert("begins_no_stale_frame", !(self.words.valid.val() & stale) | (is_begun & sent.last));
        assert(
            "rests_after_a_frame",
            !(past(self.words.fires() & sent.last) & self.words.valid.val()),
        );
        assert(
            "is_not_empty_too_soon",
            !self.is_empty.val() | !(has_head | self.waiting.backed_up.val()),
        );
        assert("shows_its_mark", self.above_mark.val() == past(level > self._mark));
        assert("shows_its_room", self.has_room.val() == past(level < CROWDED));
        cover("cuts_a_frame", self.is_cut.q.val() & past(is_begun));
    }
}
