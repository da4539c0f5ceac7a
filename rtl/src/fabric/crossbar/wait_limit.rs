//! Bounds the wait of packets that come from no input queue.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct WaitLimit {
    pub clock: Signal<In, Domain>,
    pub waiting: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    pub stale: Signal<Out, bool>,
    /// A bit for each tick of the wait.
    ticks: Reg<Bits<16>>,
    waited: Ghost<Reg<Bits<5>>>,
    _last: usize,
}

impl WaitLimit {
    pub(super) fn new(ticks: u64) -> Self {
        let ticks = ticks as usize;
        Self { ticks: Reg::default().narrow(ticks), _last: ticks - 1, ..Self::default() }
    }
}

/// Says that a wait has lasted LAST + 1 ticks.
#[hdl]
impl Logic for WaitLimit {
    fn update(&mut self) {
        dff_setup!(self, clock, ticks);
        if !self.waiting.val() {
            self.ticks.d.next = 0.into();
        } else if self.age_tick.val() {
            self.ticks.d.next = (self.ticks.q.val() << 1) | 1;
        }
        self.stale.next = self.ticks.q.val().get_bit(self._last);
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, waited);
        let waited = self.waited.q.val();
        let is_over = waited > self._last as u64;
        self.waited.d.next =
            if self.waiting.val() { waited + (self.age_tick.val() & !is_over) } else { 0.into() };
        assert("is_stale_after_its_ticks", self.stale.val() == is_over);
        assert("has_a_bit_for_each_tick", self.ticks.q.val() == (bits::<16>(1) << waited) - 1);
        cover("goes_stale", self.stale.val());
    }
}
