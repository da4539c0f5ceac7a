//! Turns the CPU's stores and loads into register accesses.

use scivia_hdl::prelude::*;
use scivia_spec::pci;

use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::{MmioRead, MmioWrite};

const REGISTER_BYTES: u64 = 4;

states! { enum Step { Idle, Starting, Settling, Waiting, Advancing, Answering } }

#[derive(LogicBlock, Default)]
pub(crate) struct RegisterBus {
    pub clock: Signal<In, Domain>,
    /// Ready only once the last store has had its whole effect.
    pub stores: Sink<MmioWrite>,
    pub reads: Sink<MmioRead>,
    pub values: Source<Bits<32>>,
    pub access: Signal<Out, RegisterAccess>,
    pub replies: Vec<Signal<In, RegisterReply>>,
    merged: Signal<Local, RegisterReply>,
    step: Reg<Step>,
    writes: Reg<bool>,
    asks: Reg<bool>,
    reading: DataReg<bool>,
    offset: Reg<Bits<12>>,
    value: DataReg<Bits<32>>,
    upper_value: DataReg<Bits<32>>,
    has_upper: DataReg<bool>,
    reply: DataReg<RegisterReply>,
}

impl RegisterBus {
    pub fn new(blocks: usize) -> Self {
        Self { replies: (0..blocks).map(|_| Signal::default()).collect(), ..Self::default() }
    }
}

/// Writes each whole doubleword of a store to the registers, the lower first, and ignores all other
/// stores. Answers every read after the earlier stores, with 0 where there is no register.
#[hdl]
impl Logic for RegisterBus {
    fn update(&mut self) {
        dff_setup!(self, clock, step, writes, asks, reading, offset, value);
        dff_setup!(self, clock, upper_value, has_upper, reply);
        let step = self.step.q.val();
        let store = self.stores.data.val();
        let read = self.reads.data.val();
        let has_lower = store.enables.get_bits::<4>(0).all();
        let stores_register = (store.bar == pci::REGISTER_BAR) & !(store.offset >> 12).any();
        let reads_register = (read.bar == pci::REGISTER_BAR) & !(read.offset >> 12).any();
        self.merged.next = RegisterReply::default();
        for i in 0..self.replies.len() {
            self.merged.next = RegisterReply {
                busy: self.merged.val().busy | self.replies[i].val().busy,
                value: self.merged.val().value | self.replies[i].val().value,
            };
        }
        // The last reply stays, as the answer to a read.
        if step == Step::Idle {
            self.reply.d.next = RegisterReply::default();
        } else if (step == Step::Settling) | self.reply.q.val().busy {
            self.reply.d.next = self.merged.val();
        }

        self.writes.d.next = false;
        self.asks.d.next = false;
        match step {
            Step::Idle => {
                self.reading.d.next = self.reads.valid.val();
                self.upper_value.d.next = store.data.get_bits::<32>(32);
                self.has_upper.d.next = store.enables.get_bits::<4>(4).all();
                if self.reads.valid.val() {
                    self.offset.d.next = read.offset.resize::<12>();
                    self.value.d.next = 0.into();
                    self.asks.d.next = reads_register;
                    self.step.d.next =
                        if reads_register { Step::Starting } else { Step::Answering };
                } else if self.stores.valid.val() & stores_register {
                    self.offset.d.next = store.offset.resize::<12>();
                    self.value.d.next = store.data.get_bits::<32>(0);
                    self.writes.d.next = has_lower;
                    self.step.d.next = if has_lower { Step::Starting } else { Step::Advancing };
                }
            }
            Step::Starting => self.step.d.next = Step::Settling,
            Step::Settling => self.step.d.next = Step::Waiting,
            Step::Waiting => {
                if !self.reply.q.val().busy {
                    self.step.d.next =
                        if self.reading.q.val() { Step::Answering } else { Step::Advancing };
                }
            }
            Step::Advancing => {
                let has_upper = self.has_upper.q.val();
                self.offset.d.next = self.offset.q.val() | REGISTER_BYTES;
                self.value.d.next = self.upper_value.q.val();
                self.has_upper.d.next = false;
                self.writes.d.next = has_upper;
                self.step.d.next = if has_upper { Step::Starting } else { Step::Idle };
            }
            Step::Answering => {
                if self.values.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.reads.ready.next = step == Step::Idle;
        self.stores.ready.next = (step == Step::Idle) & !self.reads.valid.val();
        self.values.valid.next = step == Step::Answering;
        self.values.data.next = self.reply.q.val().value;
        self.access.next = RegisterAccess {
            writes: self.writes.q.val(),
            reads: self.asks.q.val(),
            offset: self.offset.q.val(),
            value: self.value.q.val(),
        };
    }
}
