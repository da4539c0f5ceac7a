//! Runs one lock at a time, while nothing else of this node's is on the bus.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::records::PayloadWord;
use crate::export::LockAlu;

states! { enum Step { Idle, Reading, Computing, Landing } }

#[derive(LogicBlock, Default)]
pub(super) struct AxiLocker {
    pub clock: Signal<In, Domain>,
    /// `data` for a cycle, and then `arg` until the lock leaves.
    pub has_operand: Signal<In, bool>,
    pub operand: Signal<In, PayloadWord>,
    /// Every earlier write has had its response.
    pub is_quiet: Signal<In, bool>,
    pub awaits_read: Signal<Out, bool>,
    pub fetches: Signal<In, bool>,
    pub fetched: Signal<In, Bits<64>>,
    pub read_response: Signal<In, Bits<2>>,
    /// A pulse that lets the stores go on, and with it whether `new` is to be written first.
    pub leaves: Signal<Out, bool>,
    pub writes: Signal<Out, bool>,
    pub new: Signal<Out, Bits<64>>,
    /// The next write response is the lock's.
    pub awaits_write: Signal<Out, bool>,
    pub answered: Signal<In, bool>,
    pub write_response: Signal<In, Bits<2>>,
    /// A pulse, with the response of the lock's last transaction.
    pub ends: Signal<Out, bool>,
    pub response: Signal<Out, Bits<2>>,
    pub occupied: Signal<Out, bool>,
    step: Reg<Step>,
    lock: DataReg<Bits<3>>,
    halves: DataReg<Bits<2>>,
    data: DataReg<Bits<64>>,
    arg: DataReg<Bits<64>>,
    old: DataReg<Bits<64>>,
    reply: DataReg<Bits<2>>,
    leaving: Reg<bool>,
    writing: Reg<bool>,
    ending: Reg<bool>,
    alu: LockAlu,
}

/// Reads, computes and writes. A lock whose read failed writes nothing, nor does one whose
/// condition is not met.
#[hdl]
impl Logic for AxiLocker {
    fn update(&mut self) {
        dff_setup!(self, clock, step, lock, halves, data, arg, old, reply);
        dff_setup!(self, clock, leaving, writing, ending);
        clock!(self, clock, alu);
        let step = self.step.q.val();
        let operand = self.operand.val();
        self.alu.starts.next = step == Step::Reading;
        self.alu.lock.next = self.lock.q.val();
        self.alu.halves.next = self.halves.q.val();
        self.alu.old.next = self.old.q.val();
        self.alu.data.next = self.data.q.val();
        self.alu.arg.next = self.arg.q.val();
        self.new.next = self.alu.new.val();
        self.awaits_read.next = step == Step::Reading;
        self.leaves.next = self.leaving.q.val();
        self.writes.next = self.writing.q.val();
        self.awaits_write.next = step == Step::Landing;
        self.ends.next = self.ending.q.val();
        self.response.next = self.reply.q.val();
        self.occupied.next = step != Step::Idle;

        // The next lock's `data` may pass while this one is landing.
        if !operand.last {
            self.data.d.next = operand.data;
        }
        self.arg.d.next = operand.data;
        self.lock.d.next = operand.lock;
        self.halves.d.next = concat::<2>((operand.strobes.get_bit(4), operand.strobes.get_bit(0)));
        self.leaving.d.next = false;
        self.writing.d.next = false;
        self.ending.d.next = false;
        match step {
            Step::Idle => {
                let is_next = self.has_operand.val() & operand.last & !self.leaving.q.val();
                if is_next & self.is_quiet.val() {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Reading => {
                // AXI4 leaves the other half undefined, and all of a beat that fails. An X there
                // would keep the ALU's carries from ever settling in a simulation.
                let fetched = self.fetched.val();
                let is_good = !(self.read_response.val() & response::SLVERR).any();
                let has_lower = is_good & self.halves.q.val().get_bit(0);
                let has_upper = is_good & self.halves.q.val().get_bit(1);
                let lower: Bits<32> = if has_lower { fetched.get_bits::<32>(0) } else { 0.into() };
                let upper: Bits<32> = if has_upper { fetched.get_bits::<32>(32) } else { 0.into() };
                self.old.d.next = concat::<64>((upper, lower));
                self.reply.d.next = self.read_response.val();
                if self.fetches.val() {
                    self.step.d.next = Step::Computing;
                }
            }
            Step::Computing => {
                let has_failed = (self.reply.q.val() & response::SLVERR).any();
                let writes = self.alu.writes.val() & !has_failed;
                if self.alu.done.val() {
                    self.leaving.d.next = true;
                    self.writing.d.next = writes;
                    self.ending.d.next = !writes;
                    self.step.d.next = if writes { Step::Landing } else { Step::Idle };
                }
            }
            Step::Landing => {
                self.reply.d.next = self.write_response.val();
                if self.answered.val() {
                    self.ending.d.next = true;
                    self.step.d.next = Step::Idle;
                }
            }
        }
    }

    fn prove(&mut self) {
        let leaving = self.leaving.q.val();
        if leaving | matches!(step, Step::Reading | Step::Computing) {
            assert(
                "has_the_bus_to_itself",
                self.has_operand.val() & operand.last & self.is_quiet.val(),
            );
        }
        assert(
            "writes_as_it_leaves",
            if leaving {
                matches!(step, Step::Idle | Step::Landing)
            } else {
                !self.writing.q.val()
            },
        );
    }
}
