//! Holds a line on its way to the transport.

use scivia_hdl::prelude::*;

use super::records::WORDS;
use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(super) struct LineBuffer {
    pub clock: Signal<In, Domain>,
    pub empties: Signal<In, bool>,
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Bits<64>>,
    pub words: Source<Beat>,
    kept: LutRam<Bits<64>, 3>,
    filled: Reg<Bits<4>>,
    given: Reg<Bits<4>>,
}

/// Offers each word from the cycle after it came. A line that is not wanted need not be taken.
#[hdl]
impl Logic for LineBuffer {
    fn update(&mut self) {
        dff_setup!(self, clock, filled, given);
        clock!(self, clock, kept);
        let filled = self.filled.q.val();
        let given = self.given.q.val();
        self.kept.write_enable.next = self.has_word.val();
        self.kept.write_address.next = filled.resize::<3>();
        self.kept.write_data.next = self.word.val();
        self.kept.read_address.next = given.resize::<3>();
        self.words.valid.next = given != filled;
        self.words.data.next =
            Beat { data: self.kept.read_data.val(), last: given == WORDS as u64 - 1 };
        if self.empties.val() {
            self.filled.d.next = 0.into();
            self.given.d.next = 0.into();
        } else {
            self.filled.d.next = filled + self.has_word.val();
            self.given.d.next = given + self.words.fires();
        }
    }
}
