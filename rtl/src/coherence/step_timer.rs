//! Times a cache's two long waits.

use scivia_hdl::prelude::*;
use scivia_spec::coherence;

use crate::Params;
use crate::prim::Ticker;

#[derive(LogicBlock, Default)]
pub(super) struct StepTimer {
    pub clock: Signal<In, Domain>,
    pub restarts: Signal<In, bool>,
    /// No packet from before the restart is alive, and no flow still rests for one.
    pub has_rested: Signal<Out, bool>,
    pub has_run_out: Signal<Out, bool>,
    ticker: Ticker,
    ticks: Reg<Bits<17>>,
    rested: Reg<bool>,
    run_out: Reg<bool>,
    elapsed: Ghost<Reg<Bits<18>>>,
    _rest: u64,
    _patience: u64,
}

impl StepTimer {
    pub fn new(params: &Params) -> Self {
        let timing = params.transport_timing();
        // The first tick may come at once.
        let ticks = |cycles: u64| cycles.div_ceil(timing.tick) + 1;
        // The transport counts its rest in ticks of its own.
        let rest = ticks(timing.rest) + 2;
        let patience = ticks(coherence::patience(params.nodes, params.timeout, timing.tick));
        Self {
            ticker: Ticker::new(timing.tick),
            ticks: Reg::default().narrow(clog2(rest.max(patience) as usize + 1)),
            _rest: rest,
            _patience: patience,
            ..Self::default()
        }
    }
}

/// Both flags stay until the next restart.
#[hdl]
impl Logic for StepTimer {
    fn update(&mut self) {
        dff_setup!(self, clock, ticks, rested, run_out);
        clock!(self, clock, ticker);
        let ticks = self.ticks.q.val();
        let goes_on = !self.restarts.val();
        self.ticks.d.next = if goes_on { ticks + self.ticker.tick.val() } else { 0.into() };
        self.rested.d.next = goes_on & (self.rested.q.val() | (ticks == self._rest));
        self.run_out.d.next = goes_on & (self.run_out.q.val() | (ticks == self._patience));
        self.has_rested.next = self.rested.q.val();
        self.has_run_out.next = self.run_out.q.val();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, elapsed);
        let elapsed = self.elapsed.q.val();
        let is_long = (elapsed >= self._rest) & (elapsed >= self._patience);
        self.elapsed.d.next =
            if goes_on { elapsed + (self.ticker.tick.val() & !is_long) } else { 0.into() };
        let flags = concat::<2>((self.has_rested.val(), self.has_run_out.val()));
        let due = concat::<2>((elapsed >= self._rest, elapsed >= self._patience));
        assert(
            "counts_every_tick_since_the_restart",
            flags.all() | (ticks.resize::<18>() == elapsed),
        );
        assert("tells_when_each_wait_is_over", flags == past(if goes_on { due } else { 0.into() }));
        assert("tells_no_sooner", !(flags & !due).any());
        assert(
            "tells_within_a_tick",
            (self.has_rested.val() | (elapsed <= self._rest))
                & (self.has_run_out.val() | (elapsed <= self._patience)),
        );
        cover("counts", ticks.any());
    }
}
