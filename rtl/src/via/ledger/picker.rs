//! Chooses the event that the ledger enters next.

use scivia_hdl::prelude::*;

use super::records::Event;

/// Blocks that report events.
pub(super) const REPORTERS: usize = 9;
/// They compete in heats of this many, which keeps the choice shallow.
const HEAT: usize = 3;
const HEATS: usize = REPORTERS / HEAT;
const _: () = assert!(HEATS * HEAT == REPORTERS, "a reporter is in no heat");

#[derive(LogicBlock, Default)]
pub(super) struct Picker {
    pub events: [Sink<Event>; REPORTERS],
    pub first: Source<Event>,
    offered: Signal<Local, Bits<REPORTERS>>,
    winners: [Signal<Local, Event>; HEATS],
}

/// Passes on the lowest event that is offered. Combinational.
#[hdl]
impl Logic for Picker {
    fn update(&mut self) {
        self.offered.next = 0.into();
        for i in 0..REPORTERS {
            self.offered.next = self.offered.val().replace_bit(i, self.events[i].valid.val());
        }
        self.first.valid.next = self.offered.val().any();
        for i in 0..REPORTERS {
            let outranked = (self.offered.val() << (REPORTERS - i) as u64).any();
            self.events[i].ready.next = self.first.ready.val() & !outranked;
        }
        for heat in (0..HEATS).rev() {
            self.winners[heat].next = self.events[HEAT * heat + HEAT - 1].data.val();
            for i in (0..HEAT - 1).rev() {
                if self.events[HEAT * heat + i].valid.val() {
                    self.winners[heat].next = self.events[HEAT * heat + i].data.val();
                }
            }
            let is_entered = self.offered.val().get_bits::<HEAT>(HEAT * heat).any();
            if is_entered | (heat == HEATS - 1) {
                self.first.data.next = self.winners[heat].val();
            }
        }
    }

    fn prove(&mut self) {
        for i in 0..REPORTERS {
            let is_lowest =
                self.offered.val().get_bit(i) & !(self.offered.val() & ((1 << i) - 1)).any();
            let passes =
                self.first.valid.val() & (self.first.data.val() == self.events[i].data.val());
            assert("passes_on_the_lowest", !is_lowest | passes);
            assert(
                "takes_no_other",
                self.events[i].fires() == (is_lowest & self.first.ready.val()),
            );
        }
        cover("chooses_among_all", self.offered.val().all());
    }
}
