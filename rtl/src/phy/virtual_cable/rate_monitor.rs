//! Tells a dead cable from a slow one.

use scivia_hdl::prelude::*;

use super::Pace;
use crate::prim::Ticker;

#[derive(LogicBlock, Default)]
pub(super) struct RateMonitor {
    pub clock: Signal<In, Domain>,
    pub heard_word: Signal<In, bool>,
    pub heard_idle: Signal<In, bool>,
    pub overflows: Signal<In, bool>,
    pub alive: Signal<Out, bool>,
    ticker: Ticker,
    owed: Reg<Bits<16>>,
    living: Reg<bool>,
    _most_owed: u64,
}

impl RateMonitor {
    pub fn new(pace: Pace) -> Self {
        Self {
            ticker: Ticker::new(pace.due()),
            owed: Reg::default().narrow(clog2(pace.most_owed() as usize + 1)),
            _most_owed: pace.most_owed(),
            ..Self::default()
        }
    }
}

/// Counts the words that the cable owes, and calls it dead when they are too many. That bounds the
/// time of a word that has left the send queue.
///
/// It stays dead for as long again, so that the link is sure to notice, and then until an idle.
#[hdl]
impl Logic for RateMonitor {
    fn update(&mut self) {
        dff_setup!(self, clock, owed, living);
        clock!(self, clock, ticker);
        let owed = self.owed.q.val();
        let living = self.living.q.val();
        let is_due = self.ticker.tick.val();
        let grows = living & is_due & !self.heard_word.val();
        let shrinks = owed.any() & if living { self.heard_word.val() & !is_due } else { is_due };
        if living & (self.overflows.val() | (owed == self._most_owed)) {
            self.living.d.next = false;
            self.owed.d.next = self._most_owed.into();
        } else if grows | shrinks {
            self.owed.d.next = owed + if grows { bits::<16>(1) } else { !bits::<16>(0) };
        }
        if !living & !owed.any() & self.heard_idle.val() {
            self.living.d.next = true;
        }
        self.alive.next = living;
    }

    fn prove(&mut self) {
        let alive = self.alive.val();
        let heard = self.heard_word.val();
        let is_lost = self.overflows.val() | (owed == self._most_owed);
        assert("owes_no_more_than_its_limit", owed <= self._most_owed);
        if past(alive & is_lost) {
            assert("dies_for_as_long_again", !alive & (owed == self._most_owed));
        } else if past(alive) {
            let is_paid = heard & (is_due | owed.any());
            assert(
                "counts_what_is_owed",
                alive & (owed == past(owed + is_due - is_paid.resize::<16>())),
            );
            cover("is_owed_a_word", owed.any());
        } else {
            assert(
                "counts_down_while_dead",
                owed == past(owed - (is_due & owed.any()).resize::<16>()),
            );
            assert("revives_at_an_idle", alive == past(!owed.any() & self.heard_idle.val()));
        }
    }
}
