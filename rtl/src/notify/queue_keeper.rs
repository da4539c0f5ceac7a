//! Keeps the completion queues, and which work queue feeds which.

use scivia_hdl::prelude::*;

use super::ports::Completed;
use super::queue_table::{Binding, Counts, Place, QueueTable, Shape, part};
use super::records::{Entry, Event, EventKind, Posting, Progress, QueueCommand, QueueVerb, Ring};
use crate::Params;

states! {
    enum Step {
        Closing,
        Unbinding,
        Idle,
        ReadingBinding,
        LoadingBinding,
        /// It saves the binding, and reads the counts.
        Binding,
        ReadingCounts,
        LoadingCounts,
        LoadingTaken,
        LoadingShape,
        Comparing,
        /// It saves the counts.
        Updating,
        SavingHandle,
        SavingShape,
        ZeroingCounts,
        SavingTaken,
    }

    enum Cause { Command, Doorbell, Completion }
}

#[derive(LogicBlock, Default)]
pub(super) struct QueueKeeper {
    pub clock: Signal<In, Domain>,
    /// Each of these three is taken as it has its effect.
    pub commands: Sink<QueueCommand>,
    pub doorbells: Sink<Progress>,
    pub completed: Sink<Completed>,
    pub ring: Signal<In, Ring>,
    /// Offered for one cycle, and only if it was ready when the completion came.
    pub postings: Source<Posting>,
    /// `postings.data.queue` has just been armed.
    pub arms: Signal<Out, bool>,
    /// It has just been opened.
    pub opens: Signal<Out, bool>,
    pub event: Signal<Out, Event>,
    step: Reg<Step>,
    cause: DataReg<Cause>,
    verb: DataReg<QueueVerb>,
    /// The work queue: its VI, and whether it receives.
    work: Reg<Bits<13>>,
    queue: DataReg<Bits<12>>,
    binding: DataReg<Binding>,
    counts: DataReg<Counts>,
    taken: DataReg<Bits<16>>,
    shape: DataReg<Shape>,
    unpolled: DataReg<Bits<16>>,
    /// A completion finds room for its entry, or only for the mark of an overflow.
    fits: Reg<bool>,
    overflows: Reg<bool>,
    wraps: Reg<bool>,
    told: Reg<Event>,
    table: QueueTable,
    _last_vi: u64,
}

impl QueueKeeper {
    pub fn new(params: &Params) -> Self {
        Self {
            work: Reg::default().narrow(clog2(params.contexts) + 1),
            queue: DataReg::default().narrow(clog2(params.contexts)),
            table: QueueTable::new(params),
            _last_vi: params.contexts as u64 - 1,
            ..Self::default()
        }
    }
}

/// Turns a completion into an entry in 9 cycles, or passes it in 4 if its work queue is not bound.
/// Commands and doorbells never wait for the host. A queue that is full gets one more entry, which
/// marks the overflow. After reset it first closes every queue, which takes three cycles each.
#[hdl]
impl Logic for QueueKeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, step, cause, verb, work, queue, binding, counts, taken, shape);
        dff_setup!(self, clock, unpolled, fits, overflows, wraps, told);
        clock!(self, clock, table);
        let step = self.step.q.val();
        let cause = self.cause.q.val();
        let verb = self.verb.q.val();
        let work = self.work.q.val();
        let vi = work.get_bits::<12>(1);
        let receive = work.get_bit(0);
        let queue = self.queue.q.val();
        let binding = self.binding.q.val();
        let counts = self.counts.q.val();
        let shape = self.shape.q.val();
        let found = self.table.found.val();
        let command = self.commands.data.val();
        let completed = self.completed.data.val();
        let completes = cause == Cause::Completion;
        let binds = !completes & (verb == QueueVerb::Bind);
        let unbinds = !completes & (verb == QueueVerb::Unbind);
        let overflows = self.overflows.q.val();
        let enters = self.fits.q.val() | overflows;
        let ends = matches!(step, Step::Updating | Step::SavingTaken)
            | ((step == Step::Binding) & !(completes & binding.bound));

        let binding_place = Place { part: receive.resize::<3>() | part::BINDING, index: vi };
        self.table.sought.next = match step {
            Step::ReadingBinding => binding_place,
            Step::LoadingCounts => Place { part: part::TAKEN.into(), index: queue },
            Step::LoadingTaken => Place { part: part::SHAPE.into(), index: queue },
            Step::Comparing => Place { part: part::HANDLE.into(), index: queue },
            _ => Place { part: part::COUNTS.into(), index: queue },
        };
        self.table.saves.next = false;
        self.table.place.next = Place { part: part::COUNTS.into(), index: queue };
        self.table.row.next = 0.into();
        self.fits.d.next = false;
        self.overflows.d.next = false;
        self.wraps.d.next = false;
        self.told.d.next = Event { kind: EventKind::None, detail: 0.into(), index: queue };
        match step {
            Step::Closing => {
                self.table.saves.next = true;
                self.table.place.next = Place { part: part::SHAPE.into(), index: vi };
                self.step.d.next = Step::Unbinding;
            }
            Step::Unbinding => {
                self.table.saves.next = true;
                self.table.place.next = binding_place;
                self.work.d.next = work + 1;
                if receive {
                    self.step.d.next = if vi == self._last_vi { Step::Idle } else { Step::Closing };
                }
            }
            Step::Idle => {
                self.verb.d.next = command.command;
                if self.commands.valid.val() {
                    self.cause.d.next = Cause::Command;
                    self.work.d.next = concat::<13>((command.vi, command.receive));
                    self.queue.d.next = command.queue;
                    self.step.d.next = match command.command {
                        QueueVerb::Open => Step::SavingHandle,
                        QueueVerb::ArmQueue => Step::ReadingCounts,
                        _ => Step::ReadingBinding,
                    };
                } else {
                    let rings = self.doorbells.valid.val();
                    self.cause.d.next = if rings { Cause::Doorbell } else { Cause::Completion };
                    self.work.d.next = concat::<13>((completed.vi, completed.receive));
                    self.queue.d.next = self.doorbells.data.val().queue;
                    if rings {
                        self.step.d.next = Step::SavingTaken;
                    } else if self.completed.valid.val() & self.postings.ready.val() {
                        self.step.d.next = Step::ReadingBinding;
                    }
                }
            }
            Step::ReadingBinding => self.step.d.next = Step::LoadingBinding,
            Step::LoadingBinding => {
                self.binding.d.next = found.into();
                if !binds {
                    self.queue.d.next = Binding::from(found).queue;
                }
                self.step.d.next = Step::Binding;
            }
            Step::Binding => {
                self.table.saves.next = true;
                self.table.place.next = binding_place;
                self.table.row.next = Bits::<33>::from(Binding {
                    queue,
                    armed: !completes & !unbinds & (binding.armed | (verb == QueueVerb::ArmWork)),
                    bound: binds | (binding.bound & !unbinds),
                });
                self.step.d.next = if ends { Step::Idle } else { Step::LoadingCounts };
                if completes & binding.armed {
                    let kind = if receive { EventKind::Received } else { EventKind::Sent };
                    self.told.d.next = Event { kind, detail: 0.into(), index: vi };
                } else if !completes & (verb == QueueVerb::Clear) {
                    self.work.d.next = 0.into();
                    self.step.d.next = Step::Closing;
                }
            }
            Step::ReadingCounts => self.step.d.next = Step::LoadingCounts,
            Step::LoadingCounts => {
                self.counts.d.next = found.into();
                self.step.d.next = if completes { Step::LoadingTaken } else { Step::Updating };
            }
            Step::LoadingTaken => {
                self.taken.d.next = found.resize::<16>();
                self.step.d.next = Step::LoadingShape;
            }
            Step::LoadingShape => {
                self.shape.d.next = found.into();
                self.unpolled.d.next = counts.entered - self.taken.q.val();
                self.step.d.next = Step::Comparing;
            }
            Step::Comparing => {
                let entries = shape.entries.resize::<16>();
                // The counts of a queue that was never opened are unknown.
                if entries.any() {
                    self.fits.d.next = self.unpolled.q.val() < entries;
                    self.overflows.d.next = self.unpolled.q.val() == entries;
                }
                self.wraps.d.next = counts.slot == shape.entries;
                self.step.d.next = Step::Updating;
            }
            Step::Updating => {
                // Arming comes this way too, and counts nothing.
                let next_slot = counts.slot + completes.resize::<15>();
                self.table.saves.next = enters | !completes;
                self.table.row.next = Bits::<33>::from(Counts {
                    has_overflowed: counts.has_overflowed | overflows,
                    armed: !completes,
                    slot: if self.wraps.q.val() { 0.into() } else { next_slot },
                    entered: counts.entered + completes.resize::<16>(),
                });
                if overflows & !counts.has_overflowed {
                    self.told.d.next.kind = EventKind::Overflowed;
                }
                self.step.d.next = Step::Idle;
            }
            Step::SavingHandle => {
                self.table.saves.next = true;
                self.table.place.next.part = part::HANDLE.into();
                self.table.row.next = self.ring.val().handle.resize::<33>();
                self.step.d.next = Step::SavingShape;
            }
            Step::SavingShape => {
                let ring = self.ring.val();
                self.table.saves.next = true;
                self.table.place.next.part = part::SHAPE.into();
                self.table.row.next =
                    Bits::<33>::from(Shape { tag: ring.tag, entries: ring.entries });
                self.step.d.next = Step::ZeroingCounts;
            }
            Step::ZeroingCounts => {
                self.table.saves.next = true;
                self.step.d.next = Step::SavingTaken;
            }
            Step::SavingTaken => {
                self.table.saves.next = true;
                self.table.place.next.part = part::TAKEN.into();
                if cause == Cause::Doorbell {
                    self.table.row.next = self.doorbells.data.val().taken.resize::<33>();
                }
                self.step.d.next = Step::Idle;
            }
        }

        self.commands.ready.next = ends & (cause == Cause::Command);
        self.doorbells.ready.next = (step == Step::SavingTaken) & (cause == Cause::Doorbell);
        self.completed.ready.next = ends & completes;
        self.arms.next = (step == Step::Updating) & !completes;
        self.opens.next = step == Step::ZeroingCounts;
        self.event.next = self.told.q.val();
        self.postings.valid.next = enters;
        self.postings.data.next = Posting {
            queue,
            handle: found.resize::<32>(),
            tag: shape.tag,
            slot: counts.slot,
            entry: Entry { number: counts.entered, valid: true, overflow: overflows, receive, vi },
            wakes: counts.armed,
        };
    }
}
