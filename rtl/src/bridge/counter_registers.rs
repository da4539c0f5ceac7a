//! The registers that show the counters.

use scivia_hdl::prelude::*;
use scivia_spec::registers::{COUNTER_GROUP_BYTES, COUNTERS};

use crate::bus::{RegisterAccess, RegisterReply};

/// Link, transport, TLB, VIA and shared memory.
const GROUPS: usize = 5;
const FIRST_GROUP: u64 = COUNTERS / COUNTER_GROUP_BYTES;
/// Cycles after which every group shows the counter selected.
const DELAY: u64 = 24;

#[derive(LogicBlock, Default)]
pub(super) struct CounterRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub select: Signal<Out, Bits<4>>,
    pub groups: [Signal<In, Bits<32>>; GROUPS],
    busy: Reg<bool>,
    waited: DataReg<Bits<5>>,
    selected: Reg<Bits<4>>,
    value: DataReg<Bits<32>>,
}

/// Selects a counter in every group, and holds the read until its own group has come round to it.
#[hdl]
impl Logic for CounterRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, busy, waited, selected, value);
        let access = self.access.val();
        let busy = self.busy.q.val();
        self.selected.d.next = access.offset.get_bits::<4>(2);
        self.select.next = self.selected.q.val();
        self.waited.d.next = if busy { self.waited.q.val() + 1 } else { 0.into() };
        self.busy.d.next = busy & (self.waited.q.val() != DELAY);
        self.value.d.next = 0.into();
        for group in 0..GROUPS {
            if access.offset.get_bits::<6>(6) == FIRST_GROUP + group as u64 {
                self.value.d.next = self.groups[group].val();
                if access.reads {
                    self.busy.d.next = true;
                }
            }
        }
        self.reply.next = RegisterReply { busy, value: self.value.q.val() };
    }
}
