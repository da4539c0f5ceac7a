//! A time base, so that long waits need only a few bits each.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(crate) struct Ticker {
    pub clock: Signal<In, Domain>,
    pub tick: Signal<Out, bool>,
    count: Reg<Bits<32>>,
    due: Reg<bool>,
    _period: u64,
}

impl Ticker {
    pub(crate) fn new(period: u64) -> Self {
        assert!((2..=1 << 32).contains(&period), "a ticker cannot count {period} cycles");
        Self {
            count: Reg::default().narrow(clog2(period as usize)),
            _period: period,
            ..Self::default()
        }
    }
}

/// Ticks in the last cycle of each period, counted from reset.
#[hdl]
impl Logic for Ticker {
    fn update(&mut self) {
        dff_setup!(self, clock, count, due);
        self.count.d.next = if self.due.q.val() { 0.into() } else { self.count.q.val() + 1 };
        self.due.d.next = self.count.q.val() == self._period - 2;
        self.tick.next = self.due.q.val();
    }

    fn prove(&mut self) {
        let count = self.count.q.val();
        assert("ticks_once_a_period", self.tick.val() == (count == self._period - 1));
        assert("stays_in_the_period", count <= self._period - 1);
        let starts = past(self.tick.val()) | !past(true);
        assert("counts_each_cycle", count == if starts { 0.into() } else { past(count) + 1 });
        cover("counts", count.any());
    }
}
