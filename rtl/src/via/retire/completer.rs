//! Writes each descriptor's Status.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use super::herald::News;
use super::status::{Status, StatusMaker};
use crate::Params;
use crate::tlb::Access;
use crate::via::directory::Directory;
use crate::via::{Arrival, ContextWrite, Fault, PointerWrite, Queue, RetireJob};
use crate::via::{SIDE_SLOT_BITS, SLOTS, Slot, SlotWrite};

/// Where a write starts in its descriptor. Each ends where Status does.
const END: u64 = descriptor::CONTROL_BYTES;
const FROM_STATUS: u64 = descriptor::STATUS;
const FROM_LENGTH: u64 = descriptor::LENGTH;
const FROM_IMMEDIATE: u64 = descriptor::IMMEDIATE_DATA;

states! { enum Step { Choosing, Checking, Immediate, Writing } }

#[derive(LogicBlock, Default)]
pub(super) struct Completer {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub pointer_write: Signal<In, PointerWrite>,
    pub slot_write: Signal<In, SlotWrite>,
    pub jobs: Sink<RetireJob>,
    pub arrivals: Sink<Arrival>,
    pub announced: Signal<In, bool>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub news: Source<News>,
    pub errs: Signal<Out, bool>,
    step: Reg<Step>,
    /// It looks at the ledger's jobs, and not at arrivals.
    listed: Reg<bool>,
    /// A bit for each cycle in which the directory has had the same slot.
    age: Reg<Bits<2>>,
    queue: DataReg<Queue>,
    operation: DataReg<Bits<2>>,
    status: DataReg<Status>,
    length: DataReg<Bits<32>>,
    immediate_data: DataReg<Bits<32>>,
    directory: Directory,
    operations: Ram<Bits<2>, SIDE_SLOT_BITS>,
    maker: StatusMaker,
}

impl Completer {
    pub fn new(params: &Params) -> Self {
        Self {
            directory: Directory::new(params),
            operations: Ram::new(SLOTS * params.contexts)
                .sparing_blocks(params.is_short_of_block_ram()),
            ..Self::default()
        }
    }
}

/// Writes Status, and before it a receive's ImmediateData and Length, which is 0 after an error.
///
/// Takes the target's arrivals and the ledger's jobs in turn, and when idle looks up the next
/// arrival in advance. That Status need not wait for its data to leave: writes reach the host in
/// the order in which they were checked.
#[hdl]
impl Logic for Completer {
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            step,
            listed,
            age,
            queue,
            operation,
            status,
            length,
            immediate_data
        );
        clock!(self, clock, directory, operations);
        let step = self.step.q.val();
        let listed = self.listed.q.val();
        let job = self.jobs.data.val();
        let arrival = self.arrivals.data.val();
        let has_job = self.jobs.valid.val();
        let has_arrival = self.arrivals.valid.val();
        let arrived = Slot { index: arrival.index, queue: Queue { receive: true, vi: arrival.vi } };
        let slot = if listed { job.slot } else { arrived };
        self.directory.context_write.next = self.context_write.val();
        self.directory.pointer_write.next = self.pointer_write.val();
        self.directory.slot.next = slot;

        let loaded = self.slot_write.val();
        self.operations.write_enable.next =
            loaded.enable & loaded.first & !loaded.slot.queue.receive;
        self.operations.write_address.next =
            concat::<SIDE_SLOT_BITS>((loaded.slot.queue.vi, loaded.slot.index));
        self.operations.write_data.next = loaded.order.operation;
        self.operations.read_enable.next = true;
        self.operations.read_address.next =
            concat::<SIDE_SLOT_BITS>((job.slot.queue.vi, job.slot.index));
        self.operation.d.next = self.operations.read_data.val();

        let immediate = !listed & arrival.immediate;
        self.maker.receive.next = slot.queue.receive;
        self.maker.operation.next = self.operation.q.val();
        self.maker.rdma.next = !listed & arrival.rdma;
        self.maker.immediate.next = immediate;
        self.maker.flushed.next = listed & job.flushed;
        self.maker.cause.next = if listed { job.cause } else { arrival.fault };

        let choosing = step == Step::Choosing;
        let is_offered = if listed { has_job } else { has_arrival };
        let is_ripe = choosing & is_offered & self.age.q.val().get_bit(1) & self.news.ready.val();
        let alarms = is_ripe & listed & job.alarm;
        let asks = is_ripe & !alarms;
        let takes = alarms | (asks & self.writes.ready.val());
        self.jobs.ready.next = takes & listed;
        self.arrivals.ready.next = takes & !listed;
        let turns = if listed { takes | !has_job } else { has_job & (takes | !has_arrival) };
        let is_steady = (listed | self.announced.val()) & !takes & !turns;
        self.listed.d.next = listed ^ turns;
        self.age.d.next = if is_steady { (self.age.q.val() << 1) | 1 } else { 0.into() };

        let start = self.directory.start.val();
        let from: Bits<9> = if immediate {
            FROM_IMMEDIATE.into()
        } else if slot.queue.receive {
            FROM_LENGTH.into()
        } else {
            FROM_STATUS.into()
        };
        let bytes: Bits<9> = if immediate {
            (END - FROM_IMMEDIATE).into()
        } else if slot.queue.receive {
            (END - FROM_LENGTH).into()
        } else {
            (END - FROM_STATUS).into()
        };
        self.writes.valid.next = asks;
        self.writes.data.next = Access {
            address: start.address | from.resize::<32>(),
            bytes,
            lane: from.resize::<3>(),
            ..start
        };

        let status = self.status.q.val();
        let is_checked = (step == Step::Checking) & self.checked.valid.val();
        let allowed = self.checked.data.val();
        match step {
            Step::Choosing => {
                let has_length = !listed & (arrival.fault == Fault::None);
                self.queue.d.next = slot.queue;
                self.status.d.next = self.maker.status.val();
                self.length.d.next = if has_length { arrival.length } else { 0.into() };
                self.immediate_data.d.next = arrival.immediate_data;
                if asks & self.writes.ready.val() {
                    self.step.d.next = Step::Checking;
                }
            }
            Step::Checking => {
                if is_checked {
                    self.step.d.next = if !allowed {
                        Step::Choosing
                    } else if status.immediate {
                        Step::Immediate
                    } else {
                        Step::Writing
                    };
                }
            }
            Step::Immediate => {
                if self.words.ready.val() {
                    self.step.d.next = Step::Writing;
                }
            }
            Step::Writing => {
                if self.words.ready.val() {
                    self.step.d.next = Step::Choosing;
                }
            }
        }

        let high: Bits<32> = if step == Step::Immediate {
            self.immediate_data.q.val()
        } else {
            status.resize::<32>()
        };
        self.checked.ready.next = step == Step::Checking;
        self.words.valid.next = matches!(step, Step::Immediate | Step::Writing);
        self.words.data.next = concat::<64>((high, self.length.q.val()));
        self.errs.next =
            is_checked & allowed & (Bits::<32>::from(status) & descriptor::ERRORS).any();
        let refusal = if allowed { Fault::None } else { Fault::StatusRefused };
        self.news.valid.next = alarms | is_checked;
        self.news.data.next = News {
            queue: if choosing { job.slot.queue } else { self.queue.q.val() },
            alarm: choosing,
            fault: if choosing { job.cause } else { refusal },
        };
    }
}
