//! The slots of an output queue, and the wires between them.

use scivia_hdl::prelude::*;

use super::seniority::Seniority;
use super::slot::{Job, OutputEvents, OutputSlot, Standings, Surroundings};
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct SlotTable {
    pub clock: Signal<In, Domain>,
    pub around: Signal<In, Surroundings>,
    pub free: Signal<Out, Bits<16>>,
    pub opens: Signal<In, bool>,
    pub opened_slot: Signal<In, Bits<4>>,
    pub reader_free: Signal<In, bool>,
    /// These three are a cycle out of date, which the reader's pace hides.
    pub has_job: Signal<Out, bool>,
    pub job: Signal<Out, Job>,
    pub job_slot: Signal<Out, Bits<4>>,
    pub doomed: Signal<Out, Bits<16>>,
    pub finishes: Signal<In, bool>,
    pub finished_slot: Signal<In, Bits<4>>,
    pub claims: Signal<Out, bool>,
    /// A cycle ago, no packet was waiting, leaving or being retried.
    pub quiet: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    pub events: Signal<Out, OutputEvents>,
    slots: Vec<OutputSlot>,
    seniority: Seniority,
    occupied: Signal<Local, Bits<16>>,
    same_flow: Signal<Local, Bits<16>>,
    blocking: Signal<Local, Bits<16>>,
    in_flight: Signal<Local, Bits<16>>,
    eligible: Signal<Local, Bits<16>>,
    addressed: Signal<Local, Bits<16>>,
    leaving: Signal<Local, Bits<16>>,
    last_index: Signal<Local, Bits<6>>,
    phase: Signal<Local, Bits<2>>,
    sent: Signal<Local, bool>,
    busied: Signal<Local, bool>,
    dropped: Signal<Local, bool>,
    active: Signal<Local, bool>,
    resending: Signal<Local, bool>,
    was_active: Reg<bool>,
    counted: Reg<OutputEvents>,
    pub waiting: Ghost<Signal<Local, Bits<16>>>,
    pub sending: Ghost<Signal<Local, Bits<16>>>,
    pub eligible_set: Ghost<Signal<Local, Bits<16>>>,
    _present: u64,
}

impl SlotTable {
    pub(super) fn new(params: &Params) -> Self {
        let slots = params.output_slots;
        Self {
            slots: (0..slots).map(|_| OutputSlot::new(params)).collect(),
            seniority: Seniority::new(slots),
            _present: (1 << slots) - 1,
            ..Self::default()
        }
    }
}

/// Shows each slot the standing of the others, and gathers what the loader and the reader need.
#[hdl]
impl Logic for SlotTable {
    fn update(&mut self) {
        dff_setup!(self, clock, was_active, counted);
        clock!(self, clock, seniority);
        self.active.next = false;
        self.resending.next = false;
        self.occupied.next = 0.into();
        self.same_flow.next = 0.into();
        self.blocking.next = 0.into();
        self.in_flight.next = 0.into();
        self.eligible.next = 0.into();
        self.addressed.next = 0.into();
        self.leaving.next = 0.into();
        self.doomed.next = 0.into();
        for i in 0..self.slots.len() {
            let standing = self.slots[i].standing.val();
            self.active.next = self.active.val() | standing.active;
            self.resending.next = self.resending.val() | standing.resending;
            self.occupied.next = self.occupied.val().replace_bit(i, standing.occupied);
            self.same_flow.next = self.same_flow.val().replace_bit(i, standing.same_flow);
            self.blocking.next = self.blocking.val().replace_bit(i, standing.blocking);
            self.in_flight.next = self.in_flight.val().replace_bit(i, standing.in_flight);
            self.eligible.next = self.eligible.val().replace_bit(i, standing.eligible);
            self.addressed.next = self.addressed.val().replace_bit(i, standing.addressed);
            self.leaving.next = self.leaving.val().replace_bit(i, standing.leaving);
            self.doomed.next = self.doomed.val().replace_bit(i, self.slots[i].doomed.val());
        }
        let peers = Standings {
            occupied: self.occupied.val(),
            blocking: self.blocking.val(),
            in_flight: self.in_flight.val(),
            eligible: self.eligible.val(),
            addressed: self.addressed.val(),
            leaving: self.leaving.val(),
            resending: self.resending.val(),
        };
        self.seniority.occupied.next = peers.occupied;
        self.seniority.same_flow.next = self.same_flow.val();

        self.job_slot.next = 0.into();
        self.last_index.next = 0.into();
        self.phase.next = 0.into();
        self.claims.next = false;
        self.sent.next = false;
        self.busied.next = false;
        self.dropped.next = false;
        for i in 0..self.slots.len() {
            let number = bits::<4>(i as u64);
            self.slots[i].clock.next = self.clock.val();
            self.slots[i].around.next = self.around.val();
            self.slots[i].peers.next =
                Standings { leaving: peers.leaving & bits::<16>((1 << i) - 1), ..peers };
            self.slots[i].older.next = self.seniority.older[i].val();
            self.slots[i].kin.next = self.seniority.kin[i].val();
            self.slots[i].opens.next = self.opens.val() & (self.opened_slot.val() == number);
            self.slots[i].reader_free.next = self.reader_free.val();
            self.slots[i].read.next = self.finishes.val() & (self.finished_slot.val() == number);

            let is_next = self.slots[i].is_next.val();
            let job = if is_next { self.slots[i].job.val() } else { Job::default() };
            let events = self.slots[i].events.val();
            self.job_slot.next = self.job_slot.val() | if is_next { number } else { 0.into() };
            self.last_index.next = self.last_index.val() | job.last_index;
            self.phase.next = self.phase.val() | job.phase;
            self.claims.next = self.claims.val() | self.slots[i].claims.val();
            self.sent.next = self.sent.val() | events.sent;
            self.busied.next = self.busied.val() | events.busied;
            self.dropped.next = self.dropped.val() | events.dropped;
        }
        self.free.next = !peers.occupied & self._present;
        self.was_active.d.next = self.active.val();
        self.quiet.next = !self.was_active.q.val();
        self.busy.next = peers.occupied.any();
        self.has_job.next = peers.eligible.any();
        self.job.next = Job { last_index: self.last_index.val(), phase: self.phase.val() };
        self.counted.d.next = OutputEvents {
            sent: self.sent.val(),
            busied: self.busied.val(),
            dropped: self.dropped.val(),
        };
        self.events.next = self.counted.q.val();
    }

    fn prove(&mut self) {
        self.eligible_set.next = peers.eligible;
        self.waiting.next = 0.into();
        self.sending.next = 0.into();
        for i in 0..self.slots.len() {
            self.waiting.next = self.waiting.val().replace_bit(i, self.slots[i].is_waiting.val());
            self.sending.next = self.sending.val().replace_bit(i, self.slots[i].is_sending.val());
            if self.slots[i].is_next.val() & (peers.eligible == bits::<16>(1 << i)) {
                assert(
                    "gives_the_slots_own_job",
                    (self.job.val() == self.slots[i].job.val()) & (self.job_slot.val() == i as u64),
                );
            }
        }
    }
}
