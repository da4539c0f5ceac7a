//! Runs one lock at a time.

use scivia_hdl::prelude::*;
use scivia_spec::export::status;

use super::lock_alu::LockAlu;
use super::records::{Job, Stored};
use super::snooper::Snooper;
use crate::pci::ports::{HostWrite, ReadWord, WriteClient};

states! {
    enum Step {
        Idle,
        TakingData,
        TakingArg,
        /// The snooper sees every store from here on.
        Marking,
        /// Until the stores that it missed are in memory.
        Settling,
        Reading,
        Pausing,
        Merging,
        Computing,
        Requesting,
        Writing,
        Landing,
        /// It writes nothing, but may not tell of a store that a later load could still miss.
        Confirming,
        Answering,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Locker {
    pub clock: Signal<In, Domain>,
    /// A job that was refused only has its operands dropped.
    pub jobs: Sink<Job>,
    pub operands: Sink<Bits<64>>,
    /// The lock's bytes may be read from the host, and given as `fetched`.
    pub armed: Signal<Out, bool>,
    pub fetched: Sink<ReadWord>,
    pub host: WriteClient,
    /// Once the new value has left the node.
    pub old: Source<ReadWord>,
    /// These five are joined to the store writer's.
    pub stored: Signal<In, Stored>,
    pub mark: Signal<Out, bool>,
    pub draining: Signal<In, bool>,
    pub pause: Signal<Out, bool>,
    pub paused: Signal<In, bool>,
    step: Reg<Step>,
    job: DataReg<Job>,
    data: DataReg<Bits<64>>,
    arg: DataReg<Bits<64>>,
    failed: DataReg<bool>,
    watching: Reg<bool>,
    merging: Reg<bool>,
    snooper: Snooper,
    alu: LockAlu,
}

/// A lock takes effect when its write joins the stores' order. Stores flow while it waits for the
/// host's read, and pause only from when the value has come until the write has been taken. A lock
/// whose read failed writes nothing.
#[hdl]
impl Logic for Locker {
    fn update(&mut self) {
        dff_setup!(self, clock, step, job, data, arg, failed, watching, merging);
        clock!(self, clock, snooper, alu);
        let step = self.step.q.val();
        let job = self.job.q.val();
        let upper = job.command.wide | job.address.get_bit(2);
        let lower = !job.address.get_bit(2);
        self.jobs.ready.next = step == Step::Idle;
        self.operands.ready.next = matches!(step, Step::TakingData | Step::TakingArg);
        self.mark.next = matches!(step, Step::Marking | Step::Merging);
        self.armed.next = step == Step::Reading;
        self.fetched.ready.next = self.merging.q.val();
        self.pause.next =
            matches!(step, Step::Pausing | Step::Merging | Step::Computing | Step::Requesting);

        self.snooper.watching.next = self.watching.q.val();
        self.snooper.word.next = job.address.get_bits::<45>(3);
        self.snooper.enables.next =
            concat::<8>((upper, upper, upper, upper, lower, lower, lower, lower));
        self.snooper.stored.next = self.stored.val();
        self.snooper.merges.next = self.merging.q.val();
        self.snooper.fetched.next = self.fetched.data.val().data;
        self.alu.starts.next = self.merging.q.val();
        self.alu.lock.next = job.command.lock;
        self.alu.halves.next = concat::<2>((upper, lower));
        self.alu.old.next = self.snooper.old.val();
        self.alu.data.next = self.data.q.val();
        self.alu.arg.next = self.arg.q.val();

        self.host.request.valid.next = step == Step::Requesting;
        self.host.request.data.next =
            HostWrite { address: job.address, bytes: job.bytes, lane: job.address.resize::<3>() };
        self.host.data.valid.next = step == Step::Writing;
        self.host.data.data.next = self.alu.new.val();
        self.old.valid.next = step == Step::Answering;
        self.old.data.next =
            ReadWord { data: self.snooper.old.val(), last: true, failed: self.failed.q.val() };

        self.merging.d.next = (step == Step::Pausing) & self.paused.val();
        match step {
            Step::Idle => {
                self.job.d.next = self.jobs.data.val();
                if self.jobs.valid.val() {
                    self.step.d.next = Step::TakingData;
                }
            }
            Step::TakingData => {
                self.data.d.next = self.operands.data.val();
                if self.operands.valid.val() {
                    self.step.d.next = Step::TakingArg;
                }
            }
            Step::TakingArg => {
                self.arg.d.next = self.operands.data.val();
                if self.operands.valid.val() {
                    let allowed = job.status == status::DONE;
                    self.watching.d.next = allowed;
                    self.step.d.next = if allowed { Step::Marking } else { Step::Idle };
                }
            }
            Step::Marking => self.step.d.next = Step::Settling,
            Step::Settling => {
                if !self.draining.val() {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Reading => {
                if self.fetched.valid.val() {
                    self.step.d.next = Step::Pausing;
                }
            }
            Step::Pausing => {
                if self.paused.val() {
                    self.step.d.next = Step::Merging;
                }
            }
            Step::Merging => {
                self.watching.d.next = false;
                self.failed.d.next = self.fetched.data.val().failed;
                self.step.d.next = Step::Computing;
            }
            Step::Computing => {
                if self.alu.done.val() {
                    let writes = self.alu.writes.val() & !self.failed.q.val();
                    self.step.d.next = if writes { Step::Requesting } else { Step::Confirming };
                }
            }
            Step::Requesting => {
                if self.host.request.ready.val() {
                    self.step.d.next = Step::Writing;
                }
            }
            Step::Writing => {
                if self.host.data.ready.val() {
                    self.step.d.next = Step::Landing;
                }
            }
            Step::Landing => {
                if self.host.written.val() {
                    self.step.d.next = Step::Answering;
                }
            }
            Step::Confirming => {
                if !self.draining.val() {
                    self.step.d.next = Step::Answering;
                }
            }
            Step::Answering => {
                if self.old.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }
    }
}
