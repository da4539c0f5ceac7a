//! Chooses the next memory request.

use scivia_hdl::prelude::*;

use super::records::Span;

const READS_IN_A_ROW: u64 = 4;

#[derive(LogicBlock, Default)]
pub(super) struct TlpArbiter {
    pub clock: Signal<In, Domain>,
    pub enabled: Signal<In, bool>,
    pub reads: Sink<Span>,
    pub writes: Sink<Span>,
    pub interrupts: Sink<Span>,
    pub spans: Source<Span>,
    /// Reads that have passed the waiting write.
    passed: Reg<Bits<3>>,
    interrupts_turn: Reg<bool>,
    chosen: Stage<Span>,
    read: Ghost<Patience>,
    write: Ghost<Patience>,
    interrupt: Ghost<Patience>,
}

/// Reads are short and each hides a round trip, so they go first, but only four pass any write. An
/// interrupt may take every other turn. Starts nothing unless enabled. Adds one cycle.
#[hdl]
impl Logic for TlpArbiter {
    fn update(&mut self) {
        dff_setup!(self, clock, passed, interrupts_turn);
        clock!(self, clock, chosen);
        let enabled = self.enabled.val();
        let open = enabled & self.chosen.push.ready.val();
        let interrupts_turn = self.interrupts_turn.q.val();
        let reads_may_go = self.passed.q.val() < READS_IN_A_ROW;
        let picks_read = self.reads.valid.val() & reads_may_go;
        self.interrupts.ready.next = open & interrupts_turn;
        self.reads.ready.next = open & !interrupts_turn & reads_may_go;
        self.writes.ready.next = open & !interrupts_turn & !picks_read;
        if interrupts_turn {
            self.chosen.push.valid.next = enabled & self.interrupts.valid.val();
            self.chosen.push.data.next = self.interrupts.data.val();
        } else {
            self.chosen.push.valid.next = enabled & (picks_read | self.writes.valid.val());
            self.chosen.push.data.next =
                if picks_read { self.reads.data.val() } else { self.writes.data.val() };
        }
        connect!(self.chosen.pop => self.spans);
        if open {
            self.interrupts_turn.d.next = self.interrupts.valid.val() & !interrupts_turn;
        }
        if open & !interrupts_turn {
            let passes = picks_read & self.writes.valid.val();
            self.passed.d.next = if passes { self.passed.q.val() + 1 } else { 0.into() };
        }
    }

    /// An interrupt may come before each of the others' turns, and so doubles their waits.
    fn prove(&mut self) {
        clock!(self, clock, read, write, interrupt);
        let has_room = self.enabled.val() & (!self.spans.valid.val() | self.spans.ready.val());
        self.read.waits.next = self.reads.valid.val() & !self.reads.ready.val();
        self.read.chance.next = has_room;
        self.read.limit.next = 3.into();
        self.write.waits.next = self.writes.valid.val() & !self.writes.ready.val();
        self.write.chance.next = has_room;
        self.write.limit.next = bits(2 * READS_IN_A_ROW + 1);
        self.interrupt.waits.next = self.interrupts.valid.val() & !self.interrupts.ready.val();
        self.interrupt.chance.next = has_room;
        self.interrupt.limit.next = 1.into();
    }
}
