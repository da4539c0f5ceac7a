//! The order in which a [`Cursor`] visits its addresses.

use crate::prelude::*;
use crate::prim::cursor::step;

/// Places in a word of the table.
const STRETCH: usize = 32;

#[derive(LogicBlock, Default)]
pub struct Round {
    /// Steps from address zero.
    pub place: Signal<In, Bits<16>>,
    pub address: Signal<Out, Bits<16>>,
    table: Rom<Bits<48>, 11>,
    _last: u64,
    _shifts: bool,
}

impl Round {
    pub fn new(depth: usize) -> Self {
        let shifts = depth.is_power_of_two();
        // Each address is the one before and one more bit, so those of a stretch can overlap.
        let mut address = 0;
        let words = (0..if shifts { depth.div_ceil(STRETCH) } else { 0 }).map(|column| {
            let mut word = address;
            for _ in 0..STRETCH {
                address = step(address, clog2(depth));
                word = word << 1 | address & 1;
            }
            ([0, column], bits(word >> 1))
        });
        Self { table: Rom::new(words), _last: depth as u64 - 1, _shifts: shifts, ..Self::default() }
    }
}

/// Tells the address at each place of the round. Induction needs this, since it cannot count the
/// steps between two values of a shift register. A wrong table can only make a proof fail.
#[hdl]
impl Logic for Round {
    fn update(&mut self) {
        let place = self.place.val();
        self.table.row.next = 0.into();
        self.table.column.next = place.get_bits::<11>(5);
        self.address.next = if self._shifts {
            (self.table.word.val() >> !place.resize::<5>()).resize::<16>() & self._last
        } else {
            place
        };
    }
}
