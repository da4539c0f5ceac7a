//! Runs the atomic operations that lie in the coherent range, and passes the others on.

use scivia_hdl::prelude::*;
use scivia_spec::export::status;
use scivia_spec::lock::Lock;

use super::locator::CoherentRange;
use crate::Params;
use crate::axi::registers::{LockAnswer, LockClient, LockPort};
use crate::coherence::{Access, CacheClient, Line, Want, Write};
use crate::export::{LockAlu, LockCommand};

states! { enum Step { Idle, Asking, Computing, Writing, Ending } }

#[derive(LogicBlock, Default)]
pub(super) struct CachedLocker {
    pub clock: Signal<In, Domain>,
    /// A request's address is steady from the cycle before it.
    pub locks: LockPort,
    pub plain: LockClient,
    pub cache: CacheClient,
    range: CoherentRange,
    is_cached: DataReg<bool>,
    place: DataReg<Bits<10>>,
    step: Reg<Step>,
    data: DataReg<Bits<64>>,
    arg: DataReg<Bits<64>>,
    old: DataReg<Bits<64>>,
    ending: DataReg<Bits<4>>,
    alu: LockAlu,
}

impl CachedLocker {
    pub fn new(params: &Params) -> Self {
        Self { range: CoherentRange::new(params), ..Self::default() }
    }
}

/// Gets the line to write, and keeps the cache until the result is in it.
#[hdl]
impl Logic for CachedLocker {
    fn update(&mut self) {
        dff_setup!(self, clock, is_cached, place, step, data, arg, old, ending);
        clock!(self, clock, alu);
        let request = self.locks.request.data.val();
        let operand = self.locks.operands.data.val();
        let is_cached = self.is_cached.q.val();
        let step = self.step.q.val();
        self.range.node.next = request.node;
        self.range.page.next = request.offset.get_bits::<36>(12);
        self.is_cached.d.next = self.range.holds.val();
        self.place.d.next = self.range.place.val();
        self.plain.request.valid.next = self.locks.request.valid.val() & !is_cached;
        self.plain.request.data.next = request;
        self.plain.operands.valid.next = self.locks.operands.valid.val() & !is_cached;
        self.plain.operands.data.next = operand;
        self.locks.request.ready.next = self.plain.request.ready.val() | (step == Step::Ending);
        self.locks.operands.ready.next = self.plain.operands.ready.val() | is_cached;
        let plain = self.plain.answer.val();
        self.locks.answer.next = if is_cached {
            LockAnswer {
                has_old: step == Step::Writing,
                old: self.old.q.val(),
                ends: step == Step::Ending,
                status: self.ending.q.val(),
            }
        } else {
            plain
        };

        let command = LockCommand::from(request.code);
        let is_upper = request.offset.get_bit(2);
        let halves = concat::<2>((command.wide | is_upper, !is_upper));
        self.alu.starts.next = step == Step::Asking;
        self.alu.lock.next = command.lock;
        self.alu.halves.next = halves;
        self.alu.old.next = self.old.q.val();
        self.alu.data.next = self.data.q.val();
        self.alu.arg.next = self.arg.q.val();
        let writes = (step == Step::Writing) & self.alu.writes.val();
        let lower: Bits<4> = if writes & halves.get_bit(0) { 15.into() } else { 0.into() };
        let upper: Bits<4> = if writes & halves.get_bit(1) { 15.into() } else { 0.into() };
        self.cache.asks.next = step == Step::Asking;
        self.cache.access.next = Access {
            tag: Line {
                home: request.node.resize::<12>(),
                line: concat::<16>((self.place.q.val(), request.offset.get_bits::<6>(6))),
            },
            word: request.offset.get_bits::<3>(3),
            want: Want::Store,
            holds: false,
        };
        self.cache.reads.next = false;
        self.cache.write.next =
            Write { strobes: concat::<8>((upper, lower)), data: self.alu.new.val() };
        self.cache.leaves.next = step == Step::Writing;

        match step {
            Step::Idle => {
                let is_known = command.lock.any() & (command.lock <= Lock::WrapAdd.code());
                let is_aligned = !request.offset.resize::<2>().any() & !(command.wide & is_upper);
                let is_supported = is_known & is_aligned;
                self.data.d.next = self.arg.q.val();
                self.arg.d.next = operand.data;
                self.ending.d.next =
                    if is_supported { status::DONE.into() } else { status::UNSUPPORTED.into() };
                if is_cached & self.locks.operands.valid.val() & operand.last {
                    self.step.d.next = if is_supported { Step::Asking } else { Step::Ending };
                }
            }
            Step::Asking => {
                let word = self.cache.word.val();
                let low: Bits<32> =
                    if halves.get_bit(0) { word.get_bits::<32>(0) } else { 0.into() };
                let high: Bits<32> =
                    if halves.get_bit(1) { word.get_bits::<32>(32) } else { 0.into() };
                self.old.d.next = concat::<64>((high, low));
                if self.cache.granted.val() {
                    self.step.d.next = Step::Computing;
                } else if self.cache.fails.val() {
                    self.ending.d.next = self.cache.status.val();
                    self.step.d.next = Step::Ending;
                }
            }
            Step::Computing => {
                if self.alu.done.val() {
                    self.step.d.next = Step::Writing;
                }
            }
            Step::Writing => self.step.d.next = Step::Ending,
            Step::Ending => self.step.d.next = Step::Idle,
        }
    }
}
