//! Sees each packet through.

use scivia_hdl::prelude::*;
use scivia_spec::via::result;

use super::inspector::Inspector;
use super::judge::{Judge, Ruling};
use super::packet_buffer::{Extension, Header};
use super::results::Receipt;
use super::scatter::{Job, Verdict};
use crate::Params;
use crate::via::{Action, Arrival, ContextWrite, Event, Fault, Reply, Span, Transfer};

states! {
    enum Step { Idle, Claiming, Waiting, Weighing, Judging, Owing, Scattering, Completing, Reporting, Closing }
}

#[derive(LogicBlock, Default)]
pub(super) struct Gate {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub headers: Sink<Header>,
    pub extensions: Sink<Extension>,
    pub report: Source<Event>,
    pub reply: Signal<In, Reply>,
    pub prepare: Signal<Out, bool>,
    pub start: Signal<Out, bool>,
    pub job: Signal<Out, Job>,
    pub verdict: Signal<In, Verdict>,
    pub owed: Source<Transfer>,
    pub arrivals: Source<Arrival>,
    pub announced: Signal<Out, bool>,
    pub receipts: Source<Receipt>,
    step: Reg<Step>,
    header: DataReg<Header>,
    action: DataReg<Action>,
    fault: DataReg<Fault>,
    resumes: DataReg<bool>,
    /// The packet has ended a receive.
    consumes: DataReg<bool>,
    ignores: DataReg<bool>,
    inspector: Inspector,
    judge: Judge,
}

impl Gate {
    pub fn new(params: &Params) -> Self {
        Self { inspector: Inspector::new(params), ..Self::default() }
    }
}

/// Claims the packet's queue, does what the judge says, and gives a receipt whatever that was.
/// A stranger's packet changes nothing. A fault in the peer's breaks a reliable VI, and costs an
/// unreliable one the rest of the message. Waits only for this node's own host.
#[hdl]
impl Logic for Gate {
    fn update(&mut self) {
        dff_setup!(self, clock, step, header, action, fault, resumes, consumes, ignores);
        clock!(self, clock, inspector, judge);
        let step = self.step.q.val();
        let header = self.header.q.val();
        let offset = header.offset;
        let action = self.action.q.val();
        let fault = self.fault.q.val();
        let extension = self.extensions.data.val();
        let reply = self.reply.val();
        let verdict = self.verdict.val();
        self.inspector.context_write.next = self.context_write.val();
        self.inspector.header.next = header;
        let findings = self.inspector.findings.val();
        self.judge.header.next = header;
        self.judge.findings.next = findings;
        self.judge.listens.next = step == Step::Waiting;
        self.judge.account.next = reply.account;
        self.judge.is_whole.next = self.extensions.valid.val() | !header.extended;
        let ruling = self.judge.ruling.val();
        let unreliable = self.judge.unreliable.val();

        match step {
            Step::Idle => {
                self.header.d.next = self.headers.data.val();
                self.resumes.d.next = false;
                if self.headers.valid.val() & self.report.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Claiming => {
                if self.report.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                if reply.valid & matches!(reply.action, Action::Claim | Action::Hunger) {
                    self.step.d.next = Step::Weighing;
                }
            }
            Step::Weighing => self.step.d.next = Step::Judging,
            Step::Judging => {
                self.ignores.d.next = ruling == Ruling::Ignore;
                self.consumes.d.next = ruling == Ruling::Abandon;
                self.action.d.next = match ruling {
                    Ruling::Wait => Action::Claim,
                    Ruling::Ignore | Ruling::Confirm => Action::Release,
                    Ruling::Abandon => Action::Abandon,
                    _ => Action::Accept,
                };
                self.fault.d.next = match ruling {
                    Ruling::Reject => self.judge.fault.val(),
                    Ruling::Abandon => Fault::Partial,
                    _ => Fault::None,
                };
                self.step.d.next = match ruling {
                    Ruling::Wait => Step::Claiming,
                    Ruling::Abandon => Step::Completing,
                    Ruling::Owe => Step::Owing,
                    Ruling::Scatter => Step::Scattering,
                    _ => Step::Reporting,
                };
            }
            Step::Owing => {
                if self.owed.ready.val() {
                    self.step.d.next = Step::Reporting;
                }
            }
            Step::Scattering => {
                let consumes = if verdict.fault == Fault::None {
                    findings.needs_receive & offset.last
                } else {
                    findings.sends & unreliable
                };
                self.fault.d.next = verdict.fault;
                self.consumes.d.next = consumes;
                if verdict.hungry {
                    self.resumes.d.next = true;
                    self.action.d.next = Action::Hunger;
                    self.step.d.next = Step::Claiming;
                } else if verdict.done {
                    self.step.d.next = if consumes { Step::Completing } else { Step::Reporting };
                }
            }
            Step::Completing => {
                if self.arrivals.ready.val() {
                    self.step.d.next = Step::Reporting;
                }
            }
            Step::Reporting => {
                if self.report.ready.val() & (action == Action::Abandon) {
                    self.action.d.next = Action::Claim;
                    self.step.d.next = Step::Claiming;
                } else if self.report.ready.val() {
                    self.step.d.next = Step::Closing;
                }
            }
            Step::Closing => {
                if self.receipts.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        let is_idle = step == Step::Idle;
        let reports = step == Step::Reporting;
        let is_sound = fault == Fault::None;
        let closes = (step == Step::Closing) & self.receipts.ready.val();
        self.headers.ready.next = closes;
        self.extensions.ready.next = closes & header.extended;
        self.report.valid.next =
            (is_idle & self.headers.valid.val()) | (step == Step::Claiming) | reports;
        self.report.data.next = Event {
            queue: self.headers.data.val().queue,
            action: if is_idle { Action::Claim } else { action },
            descriptor: self.consumes.q.val(),
            last: offset.last | !is_sound,
            reads: findings.reads & is_sound,
            fills: findings.sends,
            sequence: offset.sequence + 1,
            fault: if reports & !unreliable { fault } else { Fault::None },
            ..Event::default()
        };

        let ends_answer = !header.queue.receive & offset.last;
        self.prepare.next = (step == Step::Waiting) & !self.resumes.q.val();
        self.start.next = (step == Step::Judging) & (ruling == Ruling::Scatter);
        self.job.next = Job {
            queue: header.queue,
            tag: findings.tag,
            rdma: findings.writes,
            opens: offset.first & header.queue.receive,
            resumes: self.resumes.q.val(),
            ends_answer,
            lane: offset.lane,
            bytes: offset.bytes,
            remote: extension.remote,
        };
        self.owed.valid.next = step == Step::Owing;
        self.owed.data.next = Transfer {
            vi: header.queue.vi,
            span: Span { place: extension.remote, length: extension.detail },
            first: offset.first,
        };
        self.announced.next = matches!(step, Step::Scattering | Step::Completing);
        self.arrivals.valid.next = step == Step::Completing;
        self.arrivals.data.next = Arrival {
            vi: header.queue.vi,
            index: self.judge.index.val(),
            length: verdict.total,
            immediate_data: extension.detail,
            immediate: offset.immediate & is_sound,
            rdma: findings.writes & is_sound,
            fault,
        };

        let status: Bits<3> = if !findings.well_formed {
            result::UNSUPPORTED.into()
        } else if self.ignores.q.val() {
            result::NOT_CONNECTED.into()
        } else {
            match fault {
                Fault::None => result::TAKEN.into(),
                Fault::Transport => result::NOT_CONNECTED.into(),
                Fault::WriteRefused | Fault::ReadRefused => result::RDMA_REFUSED.into(),
                _ => result::NO_RECEIVE.into(),
            }
        };
        self.receipts.valid.next = step == Step::Closing;
        self.receipts.data.next = Receipt {
            status,
            queue: header.queue,
            accepted: action == Action::Accept,
            ends_answer: ends_answer & is_sound,
            has_data: header.has_data,
        };
    }
}
