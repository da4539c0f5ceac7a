//! Keeps a flow from opening while its answer "closed" may be on the way.

use scivia_hdl::prelude::*;

use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct Hush {
    pub clock: Signal<In, Domain>,
    pub ticks: Signal<In, bool>,
    pub says_closed: Signal<In, bool>,
    pub hushed: Signal<Out, bool>,
    left: Reg<Bits<16>>,
    has_said: Ghost<Reg<bool>>,
    ticks_since: Ghost<Reg<Bits<16>>>,
    _ticks: u64,
}

impl Hush {
    pub(super) fn new(params: &Params) -> Self {
        let timing = params.transport_timing();
        let ticks = timing.lifetime.div_ceil(timing.tick) + 1;
        let left = Reg::default().narrow(clog2(ticks as usize + 1));
        Self { left, _ticks: ticks, ..Self::default() }
    }
}

/// Stays hushed for a lifetime after any flow was called closed. A sender takes that answer to mean
/// that its young requests have not run, which would be false if the flow had opened meanwhile.
#[hdl]
impl Logic for Hush {
    fn update(&mut self) {
        dff_setup!(self, clock, left);
        let hushed = self.left.q.val().any();
        self.hushed.next = hushed;
        if self.says_closed.val() {
            self.left.d.next = self._ticks.into();
        } else if self.ticks.val() & hushed {
            self.left.d.next = self.left.q.val() - 1;
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, has_said, ticks_since);
        let ticks_since = self.ticks_since.q.val();
        let is_recent = self.has_said.q.val() & (ticks_since < self._ticks);
        if self.says_closed.val() {
            self.has_said.d.next = true;
            self.ticks_since.d.next = 0.into();
        } else if self.ticks.val() & is_recent {
            self.ticks_since.d.next = ticks_since + 1;
        }
        assert("lasts_a_lifetime", self.hushed.val() == is_recent);
        assert("counts_down", !is_recent | (self.left.q.val() + ticks_since == self._ticks));
        cover("hushes", self.hushed.val());
    }
}
