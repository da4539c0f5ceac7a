//! Gives the CPU the answers to its loads.

use scivia_hdl::prelude::*;

use super::records::{Expectation, Note, Status, Verdict};
use crate::link::Beat;
use crate::pci::ports::LoadWord;
use crate::transport::Outcome;

states! { enum Step { Idle, Noting, Passing, Discarding, Telling } }

#[derive(LogicBlock, Default)]
pub(super) struct Answerer {
    pub clock: Signal<In, Domain>,
    pub expects: Signal<In, bool>,
    pub expectation: Signal<In, Expectation>,
    /// The ledger has not heard the end of every errand.
    pub has_errands: Signal<Out, bool>,
    pub outcomes: Sink<Outcome>,
    pub outcome_data: Sink<Beat>,
    pub verdicts: Sink<Verdict>,
    pub notes: Source<Note>,
    pub words: Source<LoadWord>,
    pub fails: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    expectations: LutRam<Expectation, 3>,
    open: Reg<Bits<4>>,
    step: Reg<Step>,
    /// Its `first` and `last` count from the word that is offered.
    current: DataReg<Expectation>,
    status: DataReg<Status>,
    failed: DataReg<bool>,
    has_data: DataReg<bool>,
    /// Keeps the host's `ready` from reaching across the chip to the transport's RAM.
    out: Skid<LoadWord>,
}

/// Answers in the order of the outcomes, and waits only for the host to take them. A failure is in
/// the ledger before the CPU sees its all ones.
#[hdl]
impl Logic for Answerer {
    fn update(&mut self) {
        dff_setup!(self, clock, open, step, current, status, failed, has_data);
        clock!(self, clock, expectations, out);
        let step = self.step.q.val();
        let outcome = self.outcomes.data.val();
        let verdict = self.verdicts.data.val();
        let beat = self.outcome_data.data.val();
        let current = self.current.q.val();
        let failed = self.failed.q.val();
        self.expectations.write_enable.next = self.expects.val();
        self.expectations.write_address.next = self.expectation.val().tag;
        self.expectations.write_data.next = self.expectation.val();
        self.expectations.read_address.next = outcome.cookie.resize::<3>();

        let has_verdict = self.verdicts.valid.val();
        let needs_note = failed | current.topic.is_lock;
        let is_noted = (step == Step::Noting) & (!needs_note | self.notes.ready.val());
        self.verdicts.ready.next = step == Step::Idle;
        self.outcomes.ready.next = (step == Step::Idle) & !has_verdict;
        self.notes.valid.next = (step == Step::Noting) & needs_note;
        self.notes.data.next = Note { topic: current.topic, status: self.status.q.val() };
        if self.expects.val() != is_noted {
            let change: Bits<4> = if is_noted { 15.into() } else { 1.into() };
            self.open.d.next = self.open.q.val() + change;
        }
        self.has_errands.next = self.open.q.val().any();

        let has_room = self.out.push.ready.val();
        let is_passing = step == Step::Passing;
        let is_wanted = !current.first.any();
        let is_last = !current.last.any();
        let is_short = beat.last & !is_last;
        self.outcome_data.ready.next = (is_passing & has_room) | (step == Step::Discarding);
        self.out.push.valid.next = (step == Step::Telling)
            | (is_passing & self.outcome_data.valid.val() & (is_wanted | beat.last));
        self.out.push.data.next = if is_passing {
            LoadWord {
                tag: current.tag,
                data: beat.data,
                last: is_last | beat.last,
                failed: is_short,
            }
        } else {
            LoadWord {
                tag: current.tag,
                data: self.status.q.val().resize::<64>(),
                last: true,
                failed,
            }
        };
        connect!(self.out.pop => self.words);
        self.fails.next = (step == Step::Telling) & has_room & failed;
        self.busy.next = (step != Step::Idle) | self.open.q.val().any() | self.out.pop.valid.val();

        match step {
            Step::Idle => {
                self.current.d.next = self.expectations.read_data.val();
                self.status.d.next = outcome.status;
                self.failed.d.next = !outcome.has_data | outcome.status.any();
                self.has_data.d.next = outcome.has_data & !has_verdict;
                if has_verdict {
                    self.current.d.next.tag = verdict.tag;
                    self.status.d.next = verdict.status;
                    self.failed.d.next = verdict.failed;
                    self.step.d.next = Step::Telling;
                } else if self.outcomes.valid.val() {
                    self.step.d.next = Step::Noting;
                }
            }
            Step::Noting => {
                if is_noted {
                    self.step.d.next = if failed { Step::Telling } else { Step::Passing };
                }
            }
            Step::Passing => {
                if self.outcome_data.fires() {
                    self.current.d.next.last = current.last - 1;
                    if !is_wanted {
                        self.current.d.next.first = current.first - 1;
                    }
                    if beat.last {
                        self.step.d.next = Step::Idle;
                    } else if is_last {
                        self.step.d.next = Step::Discarding;
                    }
                }
            }
            Step::Discarding => {
                if self.outcome_data.valid.val() & beat.last {
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Telling => {
                if has_room {
                    self.step.d.next =
                        if self.has_data.q.val() { Step::Discarding } else { Step::Idle };
                }
            }
        }
    }
}
