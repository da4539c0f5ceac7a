//! The cache's data.

use scivia_hdl::prelude::*;

use crate::coherence::messenger::Fill;
use crate::coherence::records::{Slot, WORDS, Write};

#[derive(LogicBlock, Default)]
pub(super) struct LineStore {
    pub clock: Signal<In, Domain>,
    /// Of the node's own access, which a fill is for too.
    pub slot: Signal<In, Slot>,
    pub index: Signal<In, Bits<3>>,
    pub reads: Signal<In, bool>,
    pub write: Signal<In, Write>,
    pub fill: Signal<In, Fill>,
    /// Reads a whole line out, from the second cycle after. Its slot is steady while that `is_copying`.
    pub copies: Signal<In, bool>,
    pub copied_slot: Signal<In, Slot>,
    pub is_copying: Signal<Out, bool>,
    pub has_copy: Signal<Out, bool>,
    pub word: Signal<Out, Bits<64>>,
    /// One for each byte of a word.
    lanes: Vec<Ram<Bits<8>, 15>>,
    copying: Reg<bool>,
    next_copied: Reg<Bits<3>>,
    copied: Reg<bool>,
}

impl LineStore {
    pub fn new(lines: usize) -> Self {
        Self { lanes: (0..8).map(|_| Ram::new(lines * WORDS)).collect(), ..Self::default() }
    }
}

/// Reads one word and writes one in each cycle.
#[hdl]
impl Logic for LineStore {
    fn update(&mut self) {
        dff_setup!(self, clock, copying, next_copied, copied);
        let copying = self.copying.q.val();
        let next_copied = self.next_copied.q.val();
        self.copying.d.next = self.copies.val() | (copying & !next_copied.all());
        self.next_copied.d.next = next_copied + copying;
        self.copied.d.next = copying;
        self.is_copying.next = copying;
        self.has_copy.next = self.copied.q.val();

        let fill = self.fill.val();
        let read_cell = if copying {
            concat::<15>((self.copied_slot.val(), next_copied))
        } else {
            concat::<15>((self.slot.val(), self.index.val()))
        };
        let written_cell =
            concat::<15>((self.slot.val(), if fill.writes { fill.word } else { self.index.val() }));
        let data = if fill.writes { fill.data } else { self.write.val().data };
        self.word.next = 0.into();
        for i in (0..8).rev() {
            self.lanes[i].clock.next = self.clock.val();
            self.lanes[i].read_enable.next = copying | self.reads.val();
            self.lanes[i].read_address.next = read_cell;
            self.lanes[i].write_enable.next = fill.writes | self.write.val().strobes.get_bit(i);
            self.lanes[i].write_address.next = written_cell;
            self.lanes[i].write_data.next = data.get_bits::<8>(8 * i);
            self.word.next =
                concat::<64>((self.word.val().resize::<56>(), self.lanes[i].read_data.val()));
        }
    }
}
