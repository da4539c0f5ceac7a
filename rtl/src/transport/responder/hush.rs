//! Keeps a flow from opening while its answer "closed" may be on the way.

use scivia_hdl::prelude::*;

use super::flow::place_bits;
use crate::Params;

/// Counts lifetimes. With fewer bits in a flow's `place`, it wraps sooner.
pub(super) type Era = Bits<3>;

#[derive(LogicBlock, Default)]
pub(super) struct Hush {
    pub clock: Signal<In, Domain>,
    pub ticks: Signal<In, bool>,
    /// The visited flow is called closed, and keeps `era` as its stamp.
    pub says_closed: Signal<In, bool>,
    pub era: Signal<Out, Era>,
    pub stamp: Signal<In, Era>,
    /// A flow with that stamp may not open.
    pub hushed: Signal<Out, bool>,
    age: Reg<Bits<16>>,
    now: Reg<Era>,
    /// Some flow was called closed in this era, or in the last.
    is_spoken: Reg<bool>,
    was_spoken: Reg<bool>,
    /// Follows any one answer.
    watches: Ghost<Reg<bool>>,
    watched: Ghost<Reg<Era>>,
    ticks_since: Ghost<Reg<Bits<16>>>,
    _last_tick: u64,
    _era_mask: u64,
}

impl Hush {
    pub(super) fn new(params: &Params) -> Self {
        let timing = params.transport_timing();
        let last_tick = timing.lifetime.div_ceil(timing.tick);
        Self {
            age: Reg::default().narrow(clog2(last_tick as usize + 1)),
            _last_tick: last_tick,
            _era_mask: (1 << place_bits(params).min(3)) - 1,
            ..Self::default()
        }
    }
}

/// Hushes a flow for one to two lifetimes after it was called closed. A sender takes that answer to
/// mean that its young requests have not run, which would be false if the flow had opened meanwhile.
/// Other flows open as usual, or a reset node's many peers would keep each other out.
#[hdl]
impl Logic for Hush {
    fn update(&mut self) {
        dff_setup!(self, clock, age, now, is_spoken, was_spoken);
        let now = self.now.q.val();
        let eras_ago = (now - self.stamp.val()) & self._era_mask;
        self.era.next = now;
        self.hushed.next = (self.is_spoken.q.val() & (eras_ago == 0))
            | (self.was_spoken.q.val() & (eras_ago == 1));

        let is_spoken = self.is_spoken.q.val() | self.says_closed.val();
        let ends = self.ticks.val() & (self.age.q.val() == self._last_tick);
        self.is_spoken.d.next = is_spoken & !ends;
        if ends {
            self.age.d.next = 0.into();
            self.now.d.next = now + 1;
            self.was_spoken.d.next = is_spoken;
        } else if self.ticks.val() {
            self.age.d.next = self.age.q.val() + 1;
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, watches, watched, ticks_since);
        let watches = self.watches.q.val();
        let watched = self.watched.q.val();
        let ticks_since = self.ticks_since.q.val();
        if self.says_closed.val() & (self.stamp.val() == watched) {
            self.watches.d.next = true;
            self.watched.d.next = now;
            self.ticks_since.d.next = 0.into();
        } else if self.ticks.val() & watches {
            self.watches.d.next = ticks_since != self._last_tick;
            self.ticks_since.d.next = ticks_since + 1;
        }
        let is_recent = watches & (self.stamp.val() == watched);
        let age = self.age.q.val();
        assert("lasts_a_lifetime", !is_recent | self.hushed.val());
        assert("spares_older_stamps", (eras_ago < 2) | !self.hushed.val());
        assert("counts_an_era", age <= self._last_tick);
        assert(
            "remembers_each_answer",
            !watches
                | ((watched == now) & self.is_spoken.q.val() & (ticks_since <= age))
                | ((watched + 1 == now)
                    & self.was_spoken.q.val()
                    & (age <= ticks_since)
                    & (ticks_since <= self._last_tick)),
        );
        cover("hushes", self.hushed.val());
    }
}
