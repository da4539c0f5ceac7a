//! Chooses the flow to visit next, and counts the steps of each visit.

use scivia_hdl::prelude::*;

use super::flow::{Cause, Commit, Stored};
use super::rota::Rota;
use crate::Params;
use crate::transport::HostList;
use crate::transport::Reservation;
use crate::transport::format::{FlowId, flow_bits};

record! {
    /// One of these is set. So much depends on them that they should need no decoding.
    pub(super) struct SendStep { choose: bool, fetch: bool, measure: bool, plan: bool, apply: bool }

    pub(super) struct Visit {
        cause: Cause,
        /// The peer is no host, so the record is not its own.
        absent: bool,
        /// Of a commit.
        packet: Stored,
        /// The transmitter can take a job, and this visit may give it one.
        may_send: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Scheduler {
    pub clock: Signal<In, Domain>,
    pub awake: Signal<In, bool>,
    pub up: Signal<In, bool>,
    pub reserve: Sink<Reservation>,
    pub commits: Sink<Commit>,
    pub acknowledged: Signal<In, bool>,
    pub acknowledged_flow: Signal<In, FlowId>,
    pub enlist: Sink<FlowId>,
    pub stirs: Signal<In, bool>,
    /// The flow of the last visit, whose record is at hand.
    pub last_flow: Signal<In, FlowId>,
    pub transmitter_ready: Signal<In, bool>,
    pub sends: Signal<In, bool>,
    pub visits: Signal<Out, bool>,
    pub wanted: Signal<Out, FlowId>,
    pub step: Signal<Out, SendStep>,
    pub visit: Signal<Out, Visit>,
    rota: Rota,
    stepping: Reg<SendStep>,
    present: DataReg<Visit>,
    /// A reservation, or a packet, went ahead of the flows that take turns.
    reserved_last: Reg<bool>,
    sent_out_of_turn: Reg<bool>,
    hosts: HostList,
    client: Ghost<Patience>,
    has_passed: Ghost<Reg<bool>>,
    _flow_mask: u64,
}

impl Scheduler {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            rota: Rota::new(params),
            stepping: Reg::new(SendStep { choose: true, ..SendStep::default() }),
            hosts: HostList::new(params),
            _flow_mask: (1 << flow_bits(params)) - 1,
            ..Self::default()
        }
    }
}

/// Commits and acknowledgements come first, since only packets cause them. Reservations, which a
/// bridge may repeat without end, alternate with turns. A packet may leave out of turn, for
/// latency, but not two in a row, so every flow gets to send.
///
/// The last flow is measured while the next is chosen, so a further visit to it goes straight to
/// its plan.
#[hdl]
impl Logic for Scheduler {
    fn update(&mut self) {
        dff_setup!(self, clock, stepping, present, reserved_last, sent_out_of_turn);
        clock!(self, clock, rota);
        let step = self.stepping.q.val();
        connect!(self.enlist => self.rota.enlist);
        self.rota.stirs.next = self.stirs.val();
        self.rota.between_visits.next = step.choose;
        let choosing = step.choose & self.awake.val();
        let commit = self.commits.data.val();
        let reservation = self.reserve.data.val();
        let reserved_flow = concat::<14>((reservation.peer.resize::<12>(), reservation.lane));
        self.hosts.peer.next = reservation.peer;
        let is_absent = self.hosts.absent.val();
        let urgent = self.commits.valid.val() | self.acknowledged.val();
        let turn_waits = self.rota.has_turn.val() & self.transmitter_ready.val();
        let may_reserve = !urgent & !(turn_waits & self.reserved_last.q.val());
        let reserves = may_reserve & self.reserve.valid.val();
        self.commits.ready.next = choosing;
        self.reserve.ready.next = choosing & may_reserve;

        let can_send = self.up.val() & self.transmitter_ready.val();
        let may_send = can_send & !(self.sent_out_of_turn.q.val() & self.rota.wakeful.val());
        let visit = Visit { cause: Cause::Turn, absent: false, packet: commit.packet, may_send };
        if self.commits.valid.val() {
            self.wanted.next = commit.flow;
        } else if self.acknowledged.val() {
            self.wanted.next = self.acknowledged_flow.val();
        } else if reserves {
            self.wanted.next = reserved_flow;
        } else {
            self.wanted.next = self.rota.next_flow.val();
        }
        if choosing {
            self.present.d.next = if self.commits.valid.val() {
                Visit { cause: Cause::Commit, absent: commit.absent, ..visit }
            } else if self.acknowledged.val() {
                Visit { cause: Cause::Acknowledgement, ..visit }
            } else if reserves {
                Visit { cause: Cause::Reservation, absent: is_absent, may_send: false, ..visit }
            } else {
                Visit { may_send: can_send, ..visit }
            };
        }
        let last_flow = self.last_flow.val();
        // An absent peer may pass for the last one, since its visit makes no use of the record.
        let stays = if self.commits.valid.val() {
            (commit.flow & self._flow_mask) == last_flow
        } else if self.acknowledged.val() {
            self.acknowledged_flow.val() == last_flow
        } else {
            reserves & ((reserved_flow & self._flow_mask) == last_flow)
        };
        let starts = choosing & (urgent | self.reserve.valid.val() | turn_waits);
        self.visits.next = starts;
        self.stepping.d.next = SendStep {
            choose: step.apply | (step.choose & !starts),
            fetch: starts & !stays,
            measure: step.fetch,
            plan: step.measure | (starts & stays),
            apply: step.plan,
        };

        let cause = self.present.q.val().cause;
        self.rota.takes.next = step.fetch & (cause == Cause::Turn);
        if step.apply {
            if cause == Cause::Turn {
                self.reserved_last.d.next = false;
                self.sent_out_of_turn.d.next = false;
            } else if cause == Cause::Reservation {
                self.reserved_last.d.next = true;
            } else if self.sends.val() {
                self.sent_out_of_turn.d.next = true;
            }
        }
        if !self.rota.wakeful.val() {
            self.sent_out_of_turn.d.next = false;
        }
        self.step.next = step;
        self.visit.next = self.present.q.val();
    }

    /// Only reservations and turns are fair to each other. Commits and acknowledgements pass both.
    fn prove(&mut self) {
        clock!(self, clock, client);
        let gives_turn = past(self.visits.val()) & (self.visit.val().cause == Cause::Turn);
        let reserved = past(self.reserve.fires());
        self.client.waits.next = if any_constant::<bool>() {
            past(self.rota.has_turn.val() & self.transmitter_ready.val()) & !gives_turn
        } else {
            past(self.reserve.valid.val()) & !reserved
        };
        self.client.chance.next = gives_turn | reserved;
        self.client.limit.next = 1.into();

        let is_asked =
            self.reserve.valid.val() | (self.rota.has_turn.val() & self.transmitter_ready.val());
        assert("never_idles", !(step.choose & self.awake.val() & is_asked) | self.visits.val());
        assert("has_a_step", step.choose | step.fetch | step.measure | step.plan | step.apply);

        dff_setup!(self, clock, has_passed);
        let is_sent =
            step.apply & self.sends.val() & matches!(cause, Cause::Commit | Cause::Acknowledgement);
        let has_turn = step.apply & (cause == Cause::Turn);
        self.has_passed.d.next =
            self.rota.wakeful.val() & !has_turn & (is_sent | self.has_passed.q.val());
        if past(self.visits.val() & urgent & can_send) {
            let must_wait = past(self.has_passed.q.val() & self.rota.wakeful.val());
            assert("lets_one_packet_pass_the_turns", self.visit.val().may_send != must_wait);
        }
    }
}
