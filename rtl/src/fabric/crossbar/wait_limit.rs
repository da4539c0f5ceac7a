//! Bounds the wait of packets that come from no input queue.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(in crate::fabric) struct WaitLimit {
    pub clock: Signal<In, Domain>,
    /// A word is on offer, and does not move.
    pub stalled: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    pub stale: Signal<Out, bool>,
    ticks: Reg<Bits<2>>,
}

/// Says that a word has been stalled for two ticks.
#[hdl]
impl Logic for WaitLimit {
    fn update(&mut self) {
        dff_setup!(self, clock, ticks);
        if !self.stalled.val() {
            self.ticks.d.next = 0.into();
        } else if self.age_tick.val() {
            self.ticks.d.next = (self.ticks.q.val() << 1) | 1;
        }
        self.stale.next = self.ticks.q.val().get_bit(1);
    }
}
