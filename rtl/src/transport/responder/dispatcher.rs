//! Chooses the flow to visit next, and counts the steps of each visit.

use scivia_hdl::prelude::*;

use super::flow::Reason;
use crate::Params;
use crate::transport::format::{FlowId, flow_bits};

states! { enum ReceiveStep { Choose, Fetch, Compare, Apply } }

#[derive(LogicBlock, Default)]
pub(super) struct Dispatcher {
    pub clock: Signal<In, Domain>,
    pub has_arrival: Signal<In, bool>,
    pub arrival_flow: Signal<In, FlowId>,
    pub has_result: Signal<In, bool>,
    pub result_flow: Signal<In, FlowId>,
    /// The result is a read's or a lock's, and so needs the replier.
    pub result_answers: Signal<In, bool>,
    /// The flows that are owed an acknowledgement or a call. There is room for them all.
    pub enlist: Sink<FlowId>,
    pub replier_idle: Signal<In, bool>,
    pub link_ready: Signal<In, bool>,
    pub visits: Signal<Out, bool>,
    pub wanted: Signal<Out, FlowId>,
    pub reason: Signal<Out, Reason>,
    /// The third and fourth cycles of a visit.
    pub compares: Signal<Out, bool>,
    pub applies: Signal<Out, bool>,
    pub has_turns: Signal<Out, bool>,
    turns: BlockFifo<FlowId>,
    step: Reg<ReceiveStep>,
    present: DataReg<Reason>,
    could_send: Reg<bool>,
    /// The replier's last work was an answer, so a turn comes before the next.
    answered_last: Reg<bool>,
    has_answered: Ghost<Reg<bool>>,
    _forwards: bool,
}

impl Dispatcher {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            turns: BlockFifo::new(1 << flow_bits(params)),
            _forwards: params.forwards(),
            ..Self::default()
        }
    }
}

/// Arrivals come first, then results, then turns. A turn starts only when the link can take its
/// acknowledgement at once. So none goes stale in here, and the busier the ring, the more each covers.
#[hdl]
impl Logic for Dispatcher {
    fn update(&mut self) {
        dff_setup!(self, clock, step, present, could_send, answered_last);
        clock!(self, clock, turns);
        connect!(self.enlist => self.turns.push);
        let step = self.step.q.val();
        let has_turns = self.turns.pop.valid.val();
        let idle = self.replier_idle.val();
        // A link stays ready until it is written to. A crossbar is ready only once it has seen a header.
        self.could_send.d.next = idle & (self._forwards | self.link_ready.val());
        let may_turn = has_turns & idle & self.could_send.q.val();
        let may_answer = idle & !(has_turns & self.answered_last.q.val());
        let takes_result = self.has_result.val() & (may_answer | !self.result_answers.val());
        let choosing = step == ReceiveStep::Choose;
        let starts = choosing & (self.has_arrival.val() | takes_result | may_turn);
        self.visits.next = starts;
        self.wanted.next = if self.has_arrival.val() {
            self.arrival_flow.val()
        } else if takes_result {
            self.result_flow.val()
        } else {
            self.turns.pop.data.val()
        };
        if choosing {
            self.present.d.next = if self.has_arrival.val() {
                Reason::Arrival
            } else if takes_result {
                Reason::Result
            } else {
                Reason::Turn
            };
        }
        self.step.d.next = match step {
            ReceiveStep::Choose => {
                if starts {
                    ReceiveStep::Fetch
                } else {
                    ReceiveStep::Choose
                }
            }
            ReceiveStep::Fetch => ReceiveStep::Compare,
            ReceiveStep::Compare => ReceiveStep::Apply,
            ReceiveStep::Apply => ReceiveStep::Choose,
        };

        let reason = self.present.q.val();
        let takes_turn = (step == ReceiveStep::Fetch) & (reason == Reason::Turn);
        self.turns.pop.ready.next = takes_turn;
        if takes_turn {
            self.answered_last.d.next = false;
        } else if !choosing & (reason == Reason::Result) & self.result_answers.val() {
            self.answered_last.d.next = true;
        }
        self.reason.next = reason;
        self.compares.next = step == ReceiveStep::Compare;
        self.applies.next = step == ReceiveStep::Apply;
        self.has_turns.next = has_turns;
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, has_answered);
        let has_answered = self.has_answered.q.val();
        let answers =
            (step != ReceiveStep::Choose) & (reason == Reason::Result) & self.result_answers.val();
        self.has_answered.d.next = !self.turns.pop.ready.val() & (answers | has_answered);
        if past(
            choosing & self.has_result.val() & self.result_answers.val() & !self.has_arrival.val(),
        ) {
            let is_served = past(self.visits.val()) & (self.reason.val() == Reason::Result);
            assert(
                "answers_and_turns_alternate",
                is_served == past(idle & !(has_turns & has_answered)),
            );
            cover("answers", is_served);
        }
        assert("applies_each_visit", self.applies.val() == past(past(past(self.visits.val()))));
    }
}
