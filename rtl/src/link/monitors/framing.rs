//! The shapes that words may make on a ring.

use scivia_hdl::prelude::*;
use scivia_spec::packet::flags;

use super::LAST_INDEX;
use crate::link::ports::RingWord;

#[derive(LogicBlock, Default)]
pub(in crate::link) struct Framing {
    /// The words of an unfinished packet that came before `word`.
    pub index: Signal<In, Bits<6>>,
    pub word: Signal<In, RingWord>,
    pub fits: Signal<Out, bool>,
    pub next_index: Signal<Out, Bits<6>>,
}

/// A packet is 1 to 35 words with the flags 1111, and then one with 0000. Between packets lie only
/// echoes and idles.
#[hdl]
impl Logic for Framing {
    fn update(&mut self) {
        let index = self.index.val();
        let word = self.word.val();
        let goes_on = word.flag == flags::SEND;
        self.fits.next = if word.idle {
            !index.any() & (word.flag == flags::NONE)
        } else if goes_on {
            index < LAST_INDEX
        } else if index.any() {
            (word.flag == flags::NONE) & (index <= LAST_INDEX)
        } else {
            word.flag == flags::ECHO
        };
        self.next_index.next = if goes_on { index + 1 } else { 0.into() };
    }
}

#[derive(LogicBlock, Default)]
pub(in crate::link) struct FramedWords {
    pub clock: Signal<In, Domain>,
    pub moves: Signal<In, bool>,
    pub word: Signal<In, RingWord>,
    pub index: Reg<Bits<6>>,
    pub rule: Framing,
}

/// Holds a stream to the rule of [`Framing`].
#[hdl]
impl Logic for FramedWords {
    fn update(&mut self) {
        dff_setup!(self, clock, index);
        self.rule.index.next = self.index.q.val();
        self.rule.word.next = self.word.val();
        if self.moves.val() {
            self.index.d.next = self.rule.next_index.val();
        }
    }

    fn check(&mut self) {
        let moves = self.moves.val();
        assert(
            "is_well_framed",
            if moves { self.rule.fits.val() } else { !self.index.q.val().any() },
        );
    }
}
