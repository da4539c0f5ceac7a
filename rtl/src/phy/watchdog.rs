//! Tells a PHY when to start its receiver again.

use scivia_hdl::prelude::*;

use crate::prim::Ticker;

#[derive(LogicBlock, Default)]
pub(super) struct Watchdog {
    pub clock: Signal<In, Domain>,
    pub works: Signal<In, bool>,
    pub overdue: Signal<Out, bool>,
    period: Ticker,
    worked: Reg<bool>,
}

impl Watchdog {
    pub fn new(period: u64) -> Self {
        Self { period: Ticker::new(period), ..Self::default() }
    }
}

/// Pulses after each period in which `works` was never high.
#[hdl]
impl Logic for Watchdog {
    fn update(&mut self) {
        dff_setup!(self, clock, worked);
        clock!(self, clock, period);
        let tick = self.period.tick.val();
        self.worked.d.next = self.works.val() | (self.worked.q.val() & !tick);
        self.overdue.next = tick & !self.worked.q.val();
    }

    fn prove(&mut self) {
        let was_silent = !past(self.works.val() | (self.worked.q.val() & !tick));
        assert("waits_for_a_silent_period", self.overdue.val() == (tick & was_silent));
        cover("is_overdue", self.overdue.val());
    }
}
