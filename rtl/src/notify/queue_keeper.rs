//! Keeps the completion queues, and which work queue feeds which.

use scivia_hdl::prelude::*;

use super::ports::Completed;
use super::records::{Entry, Event, EventKind, Posting, Progress, QueueCommand, QueueVerb, Ring};
use crate::Params;

states! {
    enum Step {
        Clearing,
        Idle,
        ReadingBinding,
        LoadingBinding,
        Binding,
        ReadingQueue,
        LoadingQueue,
        Counting,
        Comparing,
        Updating,
        Saving,
    }

    enum Cause { Command, Doorbell, Completion }
}

record! {
    /// What a work queue's completions do.
    struct Binding { bound: bool, armed: bool, queue: Bits<12> }

    struct Queue {
        ring: Ring,
        /// The slot of the next entry.
        slot: Bits<15>,
        entered: Bits<16>,
        taken: Bits<16>,
        armed: bool,
        has_overflowed: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct QueueKeeper {
    pub clock: Signal<In, Domain>,
    /// Each of these three is taken once it has had its effect.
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
    work: Reg<Bits<13>>,
    index: DataReg<Bits<12>>,
    binding: DataReg<Binding>,
    queue: DataReg<Queue>,
    unpolled: DataReg<Bits<16>>,
    /// There is room for an entry, or failing that for the mark of an overflow.
    has_room: DataReg<bool>,
    has_slot: DataReg<bool>,
    wraps: DataReg<bool>,
    told: Reg<Event>,
    bindings: Ram<Binding, 13>,
    queues: Ram<Queue, 12>,
    _last_work_queue: u64,
}

impl QueueKeeper {
    pub fn new(params: &Params) -> Self {
        Self {
            bindings: Ram::new(2 * params.contexts).sparing_blocks(params.is_short_of_block_ram()),
            queues: Ram::new(params.contexts).sparing_blocks(params.is_short_of_block_ram()),
            _last_work_queue: 2 * params.contexts as u64 - 1,
            ..Self::default()
        }
    }
}

/// Turns a completion into an entry in 10 cycles, or passes it in 4 if its work queue is not bound.
/// Commands and doorbells never wait for the host. A queue that is full gets one more entry, which
/// marks the overflow. After reset it first closes every queue, which takes two cycles each.
#[hdl]
impl Logic for QueueKeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, step, cause, verb, work, index, binding, queue);
        dff_setup!(self, clock, unpolled, has_room, has_slot, wraps, told);
        clock!(self, clock, bindings, queues);
        let step = self.step.q.val();
        let cause = self.cause.q.val();
        let verb = self.verb.q.val();
        let work = self.work.q.val();
        let vi = work.get_bits::<12>(1);
        let index = self.index.q.val();
        let binding = self.binding.q.val();
        let queue = self.queue.q.val();
        let command = self.commands.data.val();
        let completed = self.completed.data.val();
        let completes = cause == Cause::Completion;
        let enters = (step == Step::Updating) & completes & self.has_slot.q.val();
        let overflows = enters & !self.has_room.q.val();
        let ends =
            (step == Step::Saving) | ((step == Step::Binding) & !(completes & binding.bound));

        self.told.d.next = Event { kind: EventKind::None, detail: 0.into(), index };
        match step {
            Step::Clearing => {
                self.work.d.next = work + 1;
                if work == self._last_work_queue {
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Idle => {
                self.verb.d.next = command.command;
                if self.commands.valid.val() {
                    self.cause.d.next = Cause::Command;
                    self.work.d.next = concat::<13>((command.vi, command.receive));
                    self.index.d.next = command.queue;
                    let is_for_queue =
                        matches!(command.command, QueueVerb::Open | QueueVerb::ArmQueue);
                    self.step.d.next =
                        if is_for_queue { Step::ReadingQueue } else { Step::ReadingBinding };
                } else if self.doorbells.valid.val() {
                    self.cause.d.next = Cause::Doorbell;
                    self.index.d.next = self.doorbells.data.val().queue;
                    self.step.d.next = Step::ReadingQueue;
                } else if self.completed.valid.val() & self.postings.ready.val() {
                    self.cause.d.next = Cause::Completion;
                    self.work.d.next = concat::<13>((completed.vi, completed.receive));
                    self.step.d.next = Step::ReadingBinding;
                }
            }
            Step::ReadingBinding => self.step.d.next = Step::LoadingBinding,
            Step::LoadingBinding => {
                self.binding.d.next = self.bindings.read_data.val();
                self.step.d.next = Step::Binding;
            }
            Step::Binding => {
                self.index.d.next = binding.queue;
                self.step.d.next = if ends { Step::Idle } else { Step::ReadingQueue };
                if completes & binding.armed {
                    let kind = if work.get_bit(0) { EventKind::Received } else { EventKind::Sent };
                    self.told.d.next = Event { kind, detail: 0.into(), index: vi };
                } else if !completes & (verb == QueueVerb::Clear) {
                    self.work.d.next = 0.into();
                    self.step.d.next = Step::Clearing;
                }
            }
            Step::ReadingQueue => self.step.d.next = Step::LoadingQueue,
            Step::LoadingQueue => {
                self.queue.d.next = self.queues.read_data.val();
                self.step.d.next = if completes { Step::Counting } else { Step::Updating };
            }
            Step::Counting => {
                self.unpolled.d.next = queue.entered - queue.taken;
                self.wraps.d.next = queue.slot == queue.ring.entries;
                self.step.d.next = Step::Comparing;
            }
            Step::Comparing => {
                let entries = queue.ring.entries.resize::<16>();
                self.has_room.d.next = self.unpolled.q.val() < entries;
                self.has_slot.d.next = (self.unpolled.q.val() <= entries) & entries.any();
                self.step.d.next = Step::Updating;
            }
            Step::Updating => self.step.d.next = Step::Saving,
            Step::Saving => self.step.d.next = Step::Idle,
        }

        let commands = (step == Step::Updating) & (cause == Cause::Command);
        if commands & (verb == QueueVerb::Open) {
            self.queue.d.next = Queue { ring: self.ring.val(), ..Queue::default() };
        } else if commands {
            self.queue.d.next.armed = true;
        } else if (step == Step::Updating) & (cause == Cause::Doorbell) {
            self.queue.d.next.taken = self.doorbells.data.val().taken;
        } else if enters {
            self.queue.d.next.slot = if self.wraps.q.val() { 0.into() } else { queue.slot + 1 };
            self.queue.d.next.entered = queue.entered + 1;
            self.queue.d.next.armed = false;
            self.queue.d.next.has_overflowed = queue.has_overflowed | overflows;
        } else if step == Step::Clearing {
            self.queue.d.next.ring.entries = 0.into();
        }
        if overflows & !queue.has_overflowed {
            self.told.d.next.kind = EventKind::Overflowed;
        }

        let clears = step == Step::Clearing;
        self.bindings.read_enable.next = step == Step::ReadingBinding;
        self.bindings.read_address.next = work;
        self.bindings.write_enable.next = clears | (step == Step::Binding);
        self.bindings.write_address.next = work;
        self.bindings.write_data.next = if clears | (!completes & (verb == QueueVerb::Unbind)) {
            Binding::default()
        } else if !completes & (verb == QueueVerb::Bind) {
            Binding { bound: true, queue: index, ..binding }
        } else {
            Binding {
                armed: !completes & (binding.armed | (verb == QueueVerb::ArmWork)),
                ..binding
            }
        };
        self.queues.read_enable.next = step == Step::ReadingQueue;
        self.queues.read_address.next = index;
        self.queues.write_enable.next = clears | (step == Step::Saving);
        self.queues.write_address.next = if clears { vi } else { index };
        self.queues.write_data.next = queue;

        self.commands.ready.next = ends & (cause == Cause::Command);
        self.doorbells.ready.next = ends & (cause == Cause::Doorbell);
        self.completed.ready.next = ends & completes;
        self.arms.next = commands & (verb == QueueVerb::ArmQueue);
        self.opens.next = commands & (verb == QueueVerb::Open);
        self.event.next = self.told.q.val();
        self.postings.valid.next = enters;
        self.postings.data.next = Posting {
            queue: index,
            handle: queue.ring.handle,
            tag: queue.ring.tag,
            slot: queue.slot,
            entry: Entry {
                number: queue.entered,
                valid: true,
                overflow: !self.has_room.q.val(),
                receive: work.get_bit(0),
                vi,
            },
            wakes: queue.armed,
        };
    }
}
