//! The transport's sense of time.

use scivia_hdl::prelude::*;
use scivia_spec::transport::Timing;

use crate::Params;
use crate::prim::Ticker;

/// Ticks since reset. It wraps.
pub(super) type Stamp = Bits<16>;

#[derive(LogicBlock, Default)]
pub(super) struct Timekeeper {
    pub clock: Signal<In, Domain>,
    pub ticks: Signal<Out, bool>,
    pub now: Signal<Out, Stamp>,
    /// The silence after reset is over.
    pub awake: Signal<Out, bool>,
    ticker: Ticker,
    elapsed: Reg<Stamp>,
    woken: Reg<bool>,
    _silent_ticks: u64,
}

impl Timekeeper {
    pub(super) fn new(params: &Params) -> Self {
        let Timing { tick, silence, .. } = params.transport_timing();
        Self { ticker: Ticker::new(tick), _silent_ticks: silence / tick, ..Self::default() }
    }
}

/// Counts ticks, and ends the silence in which packets from before the reset die out.
#[hdl]
impl Logic for Timekeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, elapsed, woken);
        clock!(self, clock, ticker);
        if self.ticker.tick.val() {
            self.elapsed.d.next = self.elapsed.q.val() + 1;
        }
        if self.elapsed.q.val() == self._silent_ticks {
            self.woken.d.next = true;
        }
        self.ticks.next = self.ticker.tick.val();
        self.now.next = self.elapsed.q.val();
        self.awake.next = self.woken.q.val();
    }

    fn prove(&mut self) {
        let now = self.now.val();
        assert("counts_every_tick", now == past(now) + past(self.ticks.val()));
        assert(
            "wakes_when_the_silence_ends",
            self.awake.val() == past(self.awake.val() | (now == self._silent_ticks)),
        );
        cover("sleeps", !self.awake.val());
    }
}
