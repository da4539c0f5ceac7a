//! How a node's own packets reach its transmitter.

use scivia_hdl::prelude::*;

use super::LAST_INDEX;
use crate::link::ports::Beat;

#[derive(LogicBlock, Default)]
pub(in crate::link) struct OwnPackets {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    /// The words of an unfinished packet that have gone.
    pub index: Reg<Bits<6>>,
}

/// The ring cannot wait, so neither side may pause in a packet.
#[hdl]
impl Logic for OwnPackets {
    fn update(&mut self) {
        dff_setup!(self, clock, index);
        let index = self.index.q.val();
        let word = self.word.val();
        let moves = self.valid.val() & self.ready.val();
        if moves {
            self.index.d.next = if word.last { 0.into() } else { index + 1 };
        }
    }

    fn check(&mut self) {
        let fits = if word.last { index.any() & (index <= LAST_INDEX) } else { index < LAST_INDEX };
        assert("have_no_gap", moves | !index.any());
        assert("have_2_to_36_words", fits | !self.valid.val());
        assert("are_zero_unless_taken", moves | !word.data.any());
    }
}
