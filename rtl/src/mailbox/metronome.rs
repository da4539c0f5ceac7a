//! The mailroom's time.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::{LAPSE, SHORTEST_WAIT};

const WAIT_BITS: u64 = SHORTEST_WAIT.ilog2() as u64;
const LAPSE_BITS: usize = LAPSE.ilog2() as usize;

#[derive(LogicBlock, Default)]
pub(super) struct Metronome {
    pub clock: Signal<In, Domain>,
    /// Bit 0 pulses once in each shortest wait, and each further bit half as often.
    pub beats: Signal<Out, Bits<8>>,
    /// Counts lapses.
    pub era: Signal<Out, Bits<3>>,
    /// Counts cycles.
    pub sweep: Signal<Out, Bits<12>>,
    count: Reg<Bits<17>>,
    beating: Reg<Bits<8>>,
    ending: Signal<Local, Bits<8>>,
}

/// One counter, for the senders' waits and the receivers' memory of them.
#[hdl]
impl Logic for Metronome {
    fn update(&mut self) {
        dff_setup!(self, clock, count, beating);
        let count = self.count.q.val();
        self.count.d.next = count + 1;
        self.ending.next = 0.into();
        for i in 0..8 {
            let is_last = !(!count << (17 - WAIT_BITS - i as u64)).any();
            self.ending.next = self.ending.val().replace_bit(i, is_last);
        }
        self.beating.d.next = self.ending.val();
        self.beats.next = self.beating.q.val();
        self.era.next = count.get_bits::<3>(LAPSE_BITS);
        self.sweep.next = count.resize::<12>();
    }

    fn prove(&mut self) {
        if past(true) {
            assert("counts_each_cycle", count == past(count) + 1);
            for i in 0..8 {
                let begins = !(count & ((SHORTEST_WAIT << i) - 1)).any();
                assert("beats_once_a_wait", self.beats.val().get_bit(i) == begins);
            }
        }
        cover("counts", self.sweep.val().any());
    }
}
