//! Compares a number with a constant.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Threshold {
    pub value: Signal<In, Bits<16>>,
    pub reached: Signal<Out, bool>,
    _least: u64,
}

impl Threshold {
    pub(super) fn new(least: u64) -> Self {
        assert!(least < 1 << 16, "16 bits never reach {least}");
        Self { _least: least, ..Self::default() }
    }
}

/// Says whether the value is at least a constant. It is spelt as gates, which take a third of the
/// LUTs of the carry chain that `>=` would get.
#[hdl]
impl Logic for Threshold {
    fn update(&mut self) {
        self.reached.next = true;
        for i in 0..16 {
            if (self._least >> i) & 1 == 1 {
                self.reached.next = self.reached.val() & self.value.val().get_bit(i);
            } else {
                self.reached.next = self.reached.val() | self.value.val().get_bit(i);
            }
        }
    }

    fn prove(&mut self) {
        assert("equals_the_comparison", self.reached.val() == (self.value.val() >= self._least));
        cover("reached", self.reached.val());
    }
}
