//! Tells of each Status once it has left the node, and of each broken VI.

use scivia_hdl::prelude::*;

use crate::notify::ports::{Broke, Completed};
use crate::via::{Action, Event, Fault, Queue, Reply};

states! { enum Step { Idle, Leaving, Completing, Breaking, Waiting, Spreading, Telling, Retiring } }

record! {
    /// A Status is on its way, unless `fault` says why not. Or with `alarm`, it has broken the VI.
    pub(super) struct News { queue: Queue, alarm: bool, fault: Fault }
}

#[derive(LogicBlock, Default)]
pub(super) struct Herald {
    pub clock: Signal<In, Domain>,
    /// Ready stays high until news is given.
    pub news: Sink<News>,
    pub written: Signal<In, bool>,
    pub completed: Source<Completed>,
    pub broke: Source<Broke>,
    pub report: Source<Event>,
    pub reply: Signal<In, Reply>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    held: DataReg<News>,
    /// Statuses that have left, and have not been told of.
    gone: Reg<Bits<5>>,
    tells: DataReg<bool>,
    waiting: Fifo<News>,
    untold: Ghost<Reg<Bits<5>>>,
}

/// Frees a slot only when its notice has been taken, so a context is not reused under one. Carries
/// a fault to the VI's other queue before any Status can tell of it, and gives one notice even if
/// both queues fail.
#[hdl]
impl Logic for Herald {
    fn update(&mut self) {
        dff_setup!(self, clock, step, held, gone, tells);
        clock!(self, clock, waiting);
        connect!(self.news => self.waiting.push);
        let step = self.step.q.val();
        let news = self.held.q.val();
        let gone = self.gone.q.val();
        let reply = self.reply.val();
        let reported = self.report.ready.val();
        let has_left = (step == Step::Leaving) & gone.any();
        self.gone.d.next = gone + self.written.val().resize::<5>() - has_left.resize::<5>();

        match step {
            Step::Idle => {
                let front = self.waiting.pop.data.val();
                self.held.d.next = front;
                if self.waiting.pop.valid.val() {
                    self.step.d.next = if front.alarm {
                        Step::Breaking
                    } else if front.fault == Fault::None {
                        Step::Leaving
                    } else {
                        Step::Retiring
                    };
                }
            }
            Step::Leaving => {
                if has_left {
                    self.step.d.next = Step::Completing;
                }
            }
            Step::Completing => {
                if self.completed.ready.val() {
                    self.step.d.next = Step::Retiring;
                }
            }
            Step::Breaking => {
                if reported {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                self.tells.d.next = reply.tells;
                if reply.valid & (reply.action == Action::Break) {
                    self.step.d.next = Step::Spreading;
                }
            }
            Step::Spreading => {
                if reported {
                    self.step.d.next =
                        if self.tells.q.val() { Step::Telling } else { Step::Retiring };
                }
            }
            Step::Telling => {
                if self.broke.ready.val() {
                    self.step.d.next = Step::Retiring;
                }
            }
            Step::Retiring => {
                if reported {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        let queue = news.queue;
        let retires = step == Step::Retiring;
        self.waiting.pop.ready.next = step == Step::Idle;
        self.busy.next = step != Step::Idle;
        self.completed.valid.next = step == Step::Completing;
        self.completed.data.next = Completed { receive: queue.receive, vi: queue.vi };
        self.broke.valid.next = step == Step::Telling;
        self.broke.data.next = Broke { vi: queue.vi, fault: news.fault.resize::<5>() };
        self.report.valid.next = matches!(step, Step::Breaking | Step::Spreading | Step::Retiring);
        self.report.data.next = Event {
            queue: Queue { receive: queue.receive ^ (step == Step::Spreading), ..queue },
            action: if retires { Action::Retire } else { Action::Break },
            descriptor: !news.alarm,
            fault: if news.alarm { Fault::None } else { news.fault },
            ..Event::default()
        };
    }

    fn check(&mut self) {
        assume("few_statuses_are_on_their_way", gone < 30);
        if self.broke.fires() {
            cover("error_breaks_on_transport", news.fault == Fault::Transport);
            cover("error_breaks_on_no_receive", news.fault == Fault::NoReceive);
            cover("error_breaks_on_write_refused", news.fault == Fault::WriteRefused);
            cover("error_breaks_on_read_refused", news.fault == Fault::ReadRefused);
            cover("error_breaks_on_overrun", news.fault == Fault::Overrun);
            cover("error_breaks_on_status_refused", news.fault == Fault::StatusRefused);
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, untold);
        let untold = self.untold.q.val();
        self.untold.d.next = untold + self.written.val() - self.completed.fires().resize::<5>();
        assert("counts_each_status", untold == gone + self.completed.valid.val());
        assert("tells_only_of_what_has_left", !self.completed.valid.val() | untold.any());
        assert("holds_its_notices", self.completed.is_steady() & self.broke.is_steady());
        assert("holds_its_report", self.report.is_steady());
        cover("tells_of_a_status", self.completed.fires());
    }
}
