//! Gives a word of a store its offset and byte enables.

use scivia_hdl::prelude::*;

use super::ports::MmioWrite;
use super::records::{Arrival, Place, Purpose};

#[derive(LogicBlock, Default)]
pub(super) struct StoreWord {
    pub word: Signal<In, Arrival>,
    pub place: Signal<In, Place>,
    /// The word belongs to a store that hits a BAR and is not poisoned.
    pub valid: Signal<Out, bool>,
    pub store: Signal<Out, MmioWrite>,
}

/// Has no state. The last word of a TLP that ends early enables no byte.
#[hdl]
impl Logic for StoreWord {
    fn update(&mut self) {
        let word = self.word.val();
        let place = self.place.val();
        let odd = word.address.get_bit(2);
        let ends_high = odd == word.head.length.get_bit(0);
        let low_enables = if word.first {
            if odd { 0.into() } else { word.head.first_enables }
        } else if word.last & !ends_high {
            word.head.last_enables
        } else {
            0xF.into()
        };
        let high_enables = if word.first & odd {
            word.head.first_enables
        } else if word.last {
            if ends_high { word.head.last_enables } else { 0.into() }
        } else {
            0xF.into()
        };

        self.valid.next =
            word.valid & (word.purpose == Purpose::Store) & place.hit & !word.head.poisoned;
        self.store.next = MmioWrite {
            bar: place.bar,
            offset: concat::<32>((place.offset.get_bits::<20>(12), word.in_page, bits::<3>(0))),
            data: word.data,
            enables: if word.broken { 0.into() } else { concat::<8>((high_enables, low_enables)) },
            last: word.last,
        };
    }
}
