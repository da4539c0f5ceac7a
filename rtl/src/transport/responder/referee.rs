//! The receiver's rules.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command;

use super::flow::{Delivered, History, Line, Reason, ReceiveFlow, ReceiveState, Reply, place_bits};
use super::hush::Era;
use crate::Params;
use crate::transport::format::{Acknowledgement, Arrival, FlowId, Kind, Sequence};

record! {
    /// The comparisons that a ruling rests on.
    struct Findings {
        /// An arrival that is no probe, on a flow that is open.
        is_request: bool,
        may_open: bool,
        is_open: bool,
        is_expected: bool,
        is_behind: bool,
        /// It is an earlier read.
        rereads: bool,
        /// The sender should hear of this visit, unless it delivers.
        tells: bool,
        /// Every delivery has its result, this visit's included.
        settled: bool,
        has_room: bool,
        /// The flow has a place in its lane's line, which has not moved past it.
        waits: bool,
        is_first: bool,
        /// The sequence number of the reply.
        done: Bits<14>,
    }

    pub(super) struct Ruling {
        delivers: bool,
        repeat: bool,
        /// The flow needs a further turn.
        enlists: bool,
        /// A turn has an acknowledgement to send.
        acknowledges: bool,
        duplicate: bool,
        after_gap: bool,
        conflict: bool,
        /// The flow takes a place in the line, or leaves its front.
        joins: bool,
        advances: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Referee {
    pub clock: Signal<In, Domain>,
    pub reason: Signal<In, Reason>,
    pub id: Signal<In, FlowId>,
    pub flow: Signal<In, ReceiveFlow>,
    /// Blank by the time of a result's reply.
    pub history: Signal<In, History>,
    pub arrival: Signal<In, Arrival>,
    /// One more than its number.
    pub successor: Signal<In, Sequence>,
    pub kind: Signal<In, Kind>,
    pub delivered: Signal<In, Delivered>,
    pub status: Signal<In, Bits<3>>,
    pub room: Signal<In, Bits<4>>,
    pub line: Signal<In, Line>,
    pub hushed: Signal<In, bool>,
    pub era: Signal<In, Era>,
    pub ruling: Signal<Out, Ruling>,
    pub updated: Signal<Out, ReceiveFlow>,
    /// A turn's acknowledgement, or the answer to a read.
    pub reply: Signal<Out, Reply>,
    findings: DataReg<Findings>,
    _place_sign: usize,
    _place_mask: u64,
}

impl Referee {
    pub(super) fn new(params: &Params) -> Self {
        let width = place_bits(params);
        Self { _place_sign: width - 1, _place_mask: (1 << width) - 1, ..Self::default() }
    }
}

/// Judges one arrival, result or turn of a flow. The outputs hold from the second cycle of steady
/// inputs.
#[hdl]
impl Logic for Referee {
    fn update(&mut self) {
        dff_setup!(self, clock, findings);
        let flow = self.flow.val();
        let arrival = self.arrival.val();
        let delivered = self.delivered.val();
        let line = self.line.val();
        let is_turn = self.reason.val() == Reason::Turn;
        let is_arrival = self.reason.val() == Reason::Arrival;
        let is_result = self.reason.val() == Reason::Result;
        let advances = is_result & !delivered.repeat;
        let is_open = arrival.command == command::OPEN;
        let is_probe = is_open | (arrival.command == command::PROBE);
        let is_closed = flow.state == ReceiveState::Closed;
        let is_ignored = is_closed & is_open & self.hushed.val();
        // A sender is never more than a window away, so low bits do for all but the one test that
        // lets a request run.
        let is_behind = (arrival.number.resize::<6>() - flow.expected.resize::<6>()).get_bit(5);
        let settled = flow.pending == advances.resize::<4>();
        // While more results are coming, every second one is acknowledged. A read has its answer.
        let is_worth_telling = (flow.state != ReceiveState::Flowing)
            | ((delivered.kind != Kind::Read) & (settled | !delivered.done.get_bit(0)));
        self.findings.d.next = Findings {
            is_request: is_arrival & !is_closed & !is_probe,
            is_open,
            may_open: !self.hushed.val(),
            is_expected: arrival.number == flow.expected,
            is_behind,
            rereads: is_behind & (self.kind.val() == Kind::Read),
            tells: (is_arrival & !is_ignored) | (is_result & is_worth_telling),
            settled,
            has_room: self.room.val().get_bit(self.id.val().resize::<2>().index()),
            waits: flow.in_line & !(flow.place - line.front).get_bit(self._place_sign),
            is_first: flow.in_line & ((flow.place & self._place_mask) == line.front),
            done: if is_turn {
                flow.expected - flow.pending.resize::<14>()
            } else {
                delivered.done
            },
        };

        let found = self.findings.q.val();
        let is_refused = flow.state == ReceiveState::Refused;
        let needs_room = found.is_request & (found.is_expected | found.rereads);
        let delivers = needs_room & found.has_room;
        let conflict = needs_room & !found.has_room;
        let is_ahead = !found.is_expected & !found.is_behind;
        // A probe bears the number of the sender's next request, so it too can show a gap.
        let asks =
            if is_closed { found.is_open & found.may_open } else { found.is_open | is_ahead };
        let is_due = !line.stalled & (found.is_first | !found.waits);
        let recalls = is_turn & is_refused & found.settled & is_due;
        let owes = found.tells & !delivers;
        let enlists = if is_turn { is_refused & !recalls } else { owes & !flow.listed };
        self.ruling.next = Ruling {
            delivers,
            repeat: found.is_behind,
            enlists,
            acknowledges: is_turn & (flow.owed | recalls),
            duplicate: found.is_request & found.is_behind,
            after_gap: found.is_request & is_ahead,
            conflict,
            joins: conflict & !found.waits,
            advances: delivers & found.is_first,
        };

        self.updated.next = ReceiveFlow {
            state: if delivers {
                ReceiveState::Flowing
            } else if conflict {
                ReceiveState::Refused
            } else if recalls | (is_arrival & asks & !is_refused) {
                ReceiveState::Gap
            } else {
                flow.state
            },
            in_line: conflict | (found.waits & !delivers),
            place: if is_closed & is_turn {
                self.era.val().resize::<13>()
            } else if is_closed | found.waits {
                flow.place
            } else {
                line.back
            },
            owed: owes | (flow.owed & !is_turn),
            listed: enlists | (flow.listed & !is_turn),
            ..flow
        };
        if delivers & found.is_expected {
            self.updated.next.expected = self.successor.val();
            self.updated.next.pending = flow.pending + 1;
        }
        if advances {
            self.updated.next.pending = flow.pending - 1;
        }

        let history = self.history.val();
        let has_saved = history.locked & !history.statuses.resize::<3>().any();
        self.reply.next = if is_turn {
            Reply {
                flow: self.id.val(),
                done: found.done,
                acknowledgement: Acknowledgement {
                    conflict: is_refused & !recalls,
                    answer: history.locked,
                    closed: is_closed,
                    resend: recalls | ((flow.state == ReceiveState::Gap) & found.settled),
                    statuses: history.statuses,
                },
                size: has_saved.resize::<2>(),
                saved: true,
            }
        } else {
            Reply {
                flow: self.id.val(),
                done: found.done,
                acknowledgement: Acknowledgement {
                    answer: true,
                    statuses: concat::<36>((history.statuses.get_bits::<33>(3), self.status.val())),
                    ..Acknowledgement::default()
                },
                size: if self.status.val().any() { 0.into() } else { delivered.size },
                saved: false,
            }
        };
    }

    fn prove(&mut self) {
        let ruling = self.ruling.val();
        let new = self.updated.val();
        let is_steady = past(true)
            & (past(flow) == flow)
            & (past(arrival) == arrival)
            & (past(self.reason.val()) == self.reason.val());
        if is_steady & (past(line) == line) {
            let is_next = arrival.number == flow.expected;
            let is_at_the_front = flow.in_line & ((flow.place & self._place_mask) == line.front);
            let is_listed = flow.listed & !is_turn;
            let runs = ruling.delivers & is_next;
            assert(
                "runs_only_the_next_or_an_old_read",
                !ruling.delivers | (is_arrival & (is_next | past(self.kind.val() == Kind::Read))),
            );
            assert(
                "advances_only_by_a_request",
                new.expected == if runs { self.successor.val() } else { flow.expected },
            );
            assert("never_enlists_twice", !(ruling.enlists & is_listed));
            assert("stays_listed_until_its_turn", new.listed == (ruling.enlists | is_listed));
            assert(
                "lists_a_flow_that_it_owes",
                !new.owed | new.listed | (flow.owed & !flow.listed),
            );
            assert(
                "moves_the_line_from_its_front",
                ruling.advances == (ruling.delivers & is_at_the_front),
            );
            if is_turn {
                assert(
                    "keeps_calling_a_refused_flow",
                    ruling.enlists == (new.state == ReceiveState::Refused),
                );
            }
            cover("runs_a_request", runs);
        }
    }
}
