//! Runs the driver's commands on contexts.

use scivia_hdl::prelude::*;
use scivia_spec::{registers, via::Reliability};

use crate::Params;
use crate::via::{Action, ContextWrite, Event, Fault, Peer, Queue, Reply, State, Tag, Vi};

const UNRELIABLE: u64 = Reliability::Unreliable as u64;
const RECEPTION: u64 = Reliability::Reception as u64;

states! {
    /// `scivia_spec::via::Command`.
    pub enum Verb { Query, Open, Connect, Close, Break, Permit }

    enum Step { Idle, Asking, Waiting, Noting, Weighing, Deciding }
}

record! {
    pub struct Command {
        verb: Verb,
        vi: Vi,
        tag: Tag,
        reliability: Bits<2>,
        rdma_write: bool,
        rdma_read: bool,
        peer: Peer,
    }

    pub struct ContextStatus: Bits<32> = registers::context_status {
        receive_fault: Fault,
        send_fault: Fault,
        working: bool,
        state: State,
    }

    /// For proofs.
    struct Question { is_open: bool, action: Action, receive: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct Contexts {
    pub clock: Signal<In, Domain>,
    /// Taken once it has run.
    pub commands: Sink<Command>,
    pub status: Signal<Out, ContextStatus>,
    pub context_write: Signal<Out, ContextWrite>,
    pub report: Source<Event>,
    pub reply: Signal<In, Reply>,
    step: Reg<Step>,
    action: Reg<Action>,
    /// What the command calls for next; a `Query` if nothing.
    due: DataReg<Action>,
    receive: Reg<bool>,
    working: DataReg<bool>,
    found: Reg<ContextStatus>,
    opens: Reg<bool>,
    connects: Reg<bool>,
    permits: Reg<bool>,
    finished: Reg<bool>,
    asked: Ghost<Reg<Question>>,
    heard: Ghost<Reg<ContextStatus>>,
    _contexts: u64,
}

impl Contexts {
    pub fn new(params: &Params) -> Self {
        Self { _contexts: params.contexts as u64, ..Self::default() }
    }
}

/// Asks about both queues of a VI and, if their state allows the command, applies it to both.
/// So a context is never rewritten under an engine that is using it, whatever a driver does.
#[hdl]
impl Logic for Contexts {
    fn update(&mut self) {
        dff_setup!(self, clock, step, action, due, receive, working, found);
        dff_setup!(self, clock, opens, connects, permits, finished);
        let command = self.commands.data.val();
        let action = self.action.q.val();
        let receive = self.receive.q.val();
        let found = self.found.q.val();
        let reply = self.reply.val();
        let account = reply.account;
        self.working.d.next = account.waiting.any()
            | (account.begun.resize::<3>() != account.retired)
            | account.outbound.unanswered.any()
            | account.outbound.serving
            | account.inbound.unwritten.any()
            | account.inbound.claimed
            | account.alarm
            | account.alarming;

        let is_new = action == Action::Query;
        let may_open = (found.state == State::Closed) & !found.working;
        self.due.d.next = if is_new & (command.verb == Verb::Open) & may_open {
            Action::Open
        } else if (command.verb == Verb::Connect) & (found.state == State::Idle) {
            Action::Connect
        } else if is_new & (command.verb == Verb::Close) {
            Action::Close
        } else if is_new & (command.verb == Verb::Break) {
            Action::Sever
        } else {
            Action::Query
        };

        self.opens.d.next = false;
        self.connects.d.next = false;
        self.permits.d.next = false;
        self.finished.d.next = false;
        match self.step.q.val() {
            Step::Idle => {
                self.action.d.next = Action::Query;
                if self.commands.valid.val() & !self.finished.q.val() {
                    self.found.d.next = ContextStatus::default();
                    if command.vi.resize::<13>() < self._contexts {
                        self.step.d.next = Step::Asking;
                    } else {
                        self.finished.d.next = true;
                    }
                }
            }
            Step::Asking => {
                if self.report.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                if reply.valid & (reply.action == action) {
                    self.found.d.next.state = account.state;
                    if receive {
                        self.found.d.next.receive_fault = account.cause;
                    } else {
                        self.found.d.next.send_fault = account.cause;
                    }
                    self.step.d.next = Step::Noting;
                }
            }
            Step::Noting => {
                self.found.d.next.working = self.working.q.val() | (receive & found.working);
                self.receive.d.next = !receive;
                self.step.d.next = if receive { Step::Weighing } else { Step::Asking };
            }
            Step::Weighing => self.step.d.next = Step::Deciding,
            Step::Deciding => {
                let due = self.due.q.val();
                self.step.d.next = Step::Asking;
                self.action.d.next = due;
                self.opens.d.next = due == Action::Open;
                self.connects.d.next = due == Action::Connect;
                if due == Action::Query {
                    self.permits.d.next = command.verb == Verb::Permit;
                    self.finished.d.next = true;
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.commands.ready.next = self.finished.q.val();
        self.status.next = found;
        self.report.valid.next = self.step.q.val() == Step::Asking;
        self.report.data.next = Event {
            queue: Queue { receive, vi: command.vi },
            action,
            unreliable: command.reliability == UNRELIABLE,
            early: command.reliability < RECEPTION,
            ..Event::default()
        };
        self.context_write.next = ContextWrite {
            opens: self.opens.q.val(),
            connects: self.connects.q.val(),
            permits: self.connects.q.val() | self.permits.q.val(),
            vi: command.vi,
            tag: command.tag,
            rdma_write: command.rdma_write,
            rdma_read: command.rdma_read,
            peer: command.peer,
        };
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, asked, heard);
        let asked = self.asked.q.val();
        let heard = self.heard.q.val();
        let status = self.status.val();
        if self.report.fires() {
            self.asked.d.next = Question { is_open: true, action, receive };
        } else if asked.is_open & reply.valid & (reply.action == asked.action) {
            self.asked.d.next.is_open = false;
            self.heard.d.next.state = account.state;
            if asked.receive {
                self.heard.d.next.receive_fault = account.cause;
            } else {
                self.heard.d.next.send_fault = account.cause;
            }
        }
        assert("asks_one_thing_at_a_time", !(asked.is_open & self.report.valid.val()));
        if self.commands.ready.val() {
            let is_missing = past(self.step.q.val() == Step::Idle);
            let expected = ContextStatus { working: status.working, ..heard };
            assert(
                "shows_what_it_heard",
                status == if is_missing { ContextStatus::default() } else { expected },
            );
            cover("ends_a_command", !is_missing);
        }
    }
}
