//! Counts the packets of stores that are on their way, and hears how they ended.

use scivia_hdl::prelude::*;

use super::records::{Note, StoreCookie, Topic};
use crate::transport::Outcome;

#[derive(LogicBlock, Default)]
pub(super) struct Tracker {
    pub clock: Signal<In, Domain>,
    /// The transport takes a request of this `epoch`.
    pub requests: Signal<In, bool>,
    pub epoch: Signal<Out, bool>,
    /// Begins the next epoch; only while `settled`, and no request is waiting.
    pub turns: Signal<In, bool>,
    /// The ledger has heard of every packet of the epoch before.
    pub settled: Signal<Out, bool>,
    pub outcomes: Sink<Outcome>,
    pub notes: Source<Note>,
    pub busy: Signal<Out, bool>,
    present: Reg<bool>,
    /// For each epoch.
    open: [Reg<Bits<6>>; 2],
    /// The epoch of a request that the transport took in the last cycle, one-hot.
    opened: Reg<Bits<2>>,
    has_outcome: Reg<bool>,
    failed: DataReg<bool>,
    cookie: DataReg<StoreCookie>,
    status: DataReg<Bits<4>>,
    unheard: Ghost<Reg<Bits<6>>>,
}

/// Outcomes of different peers come in any order, so packets are counted by epoch: a load turns the
/// epoch, and waits for the old one's count alone. Later stores thus cannot starve it.
#[hdl]
impl Logic for Tracker {
    fn update(&mut self) {
        dff_setup!(self, clock, present, opened, has_outcome, failed, cookie, status);
        let present = self.present.q.val();
        let outcome = self.outcomes.data.val();
        let has_outcome = self.has_outcome.q.val();
        let cookie = self.cookie.q.val();
        let retires = has_outcome & (!self.failed.q.val() | self.notes.ready.val());
        self.epoch.next = present;
        self.present.d.next = present ^ self.turns.val();
        self.opened.d.next =
            concat::<2>((self.requests.val() & present, self.requests.val() & !present));

        self.outcomes.ready.next = !has_outcome;
        if !has_outcome {
            self.has_outcome.d.next = self.outcomes.valid.val();
            self.failed.d.next =
                outcome.status.any() & StoreCookie::from(outcome.cookie).import.any();
            self.cookie.d.next = outcome.cookie.into();
            self.status.d.next = outcome.status;
        } else if retires {
            self.has_outcome.d.next = false;
        }
        self.notes.valid.next = has_outcome & self.failed.q.val();
        self.notes.data.next = Note {
            topic: Topic { import: cookie.import, is_lock: false },
            status: self.status.q.val(),
        };

        for i in 0..2 {
            let rises = self.opened.q.val().get_bit(i);
            let falls = retires & (cookie.epoch == (i == 1));
            let step: Bits<6> = if falls { 63.into() } else { 1.into() };
            self.open[i].clock.next = self.clock.val();
            self.open[i].d.next =
                if rises != falls { self.open[i].q.val() + step } else { self.open[i].q.val() };
        }
        let even = self.open[0].q.val().any();
        let odd = self.open[1].q.val().any();
        self.settled.next = if present { !even } else { !odd };
        self.busy.next = even | odd | self.opened.q.val().any();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, unheard);
        let watched = any_constant::<bool>();
        let unheard = self.unheard.q.val();
        let leaves = self.requests.val() & (self.epoch.val() == watched);
        let is_heard = retires & (cookie.epoch == watched);
        let counted = if watched { self.open[1].q.val() } else { self.open[0].q.val() };
        self.unheard.d.next = unheard + leaves - is_heard.resize::<6>();
        assert("counts_each_packet_of_an_epoch", unheard == counted + past(leaves));
        assert(
            "notes_the_last_request",
            past(leaves) == (self.opened.q.val() >> watched.resize::<1>()).get_bit(0),
        );
        assert("holds_its_note", self.notes.is_steady());
        if (self.epoch.val() != watched) & !past(leaves) {
            assert("is_settled_once_all_are_heard", self.settled.val() != unheard.any());
            cover("waits_for_an_epoch", unheard.any());
        }
    }
}
