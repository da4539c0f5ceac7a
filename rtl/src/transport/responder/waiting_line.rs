//! Keeps the order of the senders that one lane has refused.

use scivia_hdl::prelude::*;
use scivia_spec::transport::CALL_TICKS;

use super::flow::{Line, place_bits};
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct WaitingLine {
    pub clock: Signal<In, Domain>,
    pub ticks: Signal<In, bool>,
    /// A wait for room has run out, and there has been none since.
    pub stalled: Signal<In, bool>,
    /// A flow takes the place at the back.
    pub joins: Signal<In, bool>,
    /// The flow at the front has been served.
    pub advances: Signal<In, bool>,
    /// One more than each end. The lines share the adders, since only one moves at a time.
    pub next_front: Signal<In, Bits<13>>,
    pub next_back: Signal<In, Bits<13>>,
    pub line: Signal<Out, Line>,
    front: Reg<Bits<13>>,
    back: Reg<Bits<13>>,
    /// Ticks for which the front has had its chance.
    waited: Reg<Bits<4>>,
}

impl WaitingLine {
    pub(super) fn new(params: &Params) -> Self {
        let place = || Reg::default().narrow(place_bits(params));
        Self { front: place(), back: place(), ..Self::default() }
    }
}

/// Hands out numbered places, and counts them off. If the flow at the front does not come when it
/// is called, its sender may be dead, and so may any number behind it: then all are let through.
#[hdl]
impl Logic for WaitingLine {
    fn update(&mut self) {
        dff_setup!(self, clock, front, back, waited);
        let front = self.front.q.val();
        let back = self.back.q.val();
        let gives_up = self.waited.q.val() == CALL_TICKS;
        self.line.next = Line { front, back, stalled: self.stalled.val() };
        if self.joins.val() {
            self.back.d.next = self.next_back.val();
        }
        if gives_up {
            self.front.d.next = back;
        } else if self.advances.val() {
            self.front.d.next = self.next_front.val();
        }
        if self.stalled.val() | self.advances.val() {
            self.waited.d.next = 0.into();
        } else if self.ticks.val() & !gives_up {
            self.waited.d.next = self.waited.q.val() + 1;
        }
    }

    fn prove(&mut self) {
        let line = self.line.val();
        let waited = self.waited.q.val();
        let starts_again = past(self.stalled.val() | self.advances.val());
        let counts = past(self.ticks.val() & (waited != CALL_TICKS));
        assert(
            "counts_the_ticks_of_a_call",
            waited == if starts_again { 0.into() } else { past(waited) + counts },
        );
        if past(waited == CALL_TICKS) {
            assert("lets_all_through_in_the_end", line.front == past(line.back));
        } else if !past(self.advances.val()) {
            assert("keeps_its_front", line.front == past(line.front));
        }
    }
}
