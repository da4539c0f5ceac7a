//! A comparison without a carry chain.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Below {
    pub value: Signal<In, Bits<16>>,
    pub limit: Signal<In, Bits<16>>,
    pub holds: Signal<Out, bool>,
}

/// `value < limit`, spelt as gates. Synthesis spends a LUT on each bit of a carry chain, even where
/// the limit is a constant.
#[hdl]
impl Logic for Below {
    fn update(&mut self) {
        let differing = self.value.val() ^ self.limit.val();
        self.holds.next = false;
        for bit in 0..16 {
            if differing.get_bit(bit) {
                self.holds.next = self.limit.val().get_bit(bit);
            }
        }
    }

    fn prove(&mut self) {
        assert("equals_the_comparison", self.holds.val() == (self.value.val() < self.limit.val()));
        cover("holds", self.holds.val());
    }
}
