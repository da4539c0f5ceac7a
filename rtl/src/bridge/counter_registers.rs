//! The registers that show the counters.

use scivia_hdl::prelude::*;
use scivia_spec::registers::{COUNTER_GROUP_BYTES, COUNTERS};

use crate::bus::{RegisterAccess, RegisterReply};
use crate::prim::Counters;

const LINK: u64 = COUNTERS / COUNTER_GROUP_BYTES;
const TRANSPORT: u64 = LINK + 1;
const TLB: u64 = LINK + 2;
const VIA: u64 = LINK + 3;
const SHARED_MEMORY: u64 = LINK + 4;
/// The TLB's four counters take the last places of shared memory's bank, which has no use for them.
const FIRST_OF_TLB: u64 = 12;
/// Cycles after which every group shows the counter selected.
const DELAY: u64 = 24;

#[derive(LogicBlock, Default)]
pub(super) struct CounterRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// The links and the transport count for themselves.
    pub select: Signal<Out, Bits<4>>,
    pub link_counter: Signal<In, Bits<32>>,
    pub transport_counter: Signal<In, Bits<32>>,
    /// The others give a pulse for each event.
    pub tlb_events: Signal<In, Bits<4>>,
    pub via_events: Signal<In, Bits<12>>,
    /// These take the last places of VIA's bank.
    pub mailbox_events: Signal<In, Bits<4>>,
    pub window_events: Signal<In, Bits<8>>,
    pub export_events: Signal<In, Bits<4>>,
    via_bank: Counters,
    shared_bank: Counters,
    busy: Reg<bool>,
    waited: DataReg<Bits<5>>,
    selected: Reg<Bits<4>>,
    /// A bit for each bank: whether it has the counter.
    shown: Reg<Bits<4>>,
    value: DataReg<Bits<32>>,
}

/// Selects a counter in every bank, and holds the read until its own bank has come round to it.
#[hdl]
impl Logic for CounterRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, busy, waited, selected, shown, value);
        clock!(self, clock, via_bank, shared_bank);
        self.via_bank.events.next =
            concat::<16>((self.mailbox_events.val(), self.via_events.val()));
        self.shared_bank.events.next = concat::<16>((
            self.tlb_events.val(),
            self.export_events.val(),
            self.window_events.val(),
        ));

        let access = self.access.val();
        let group = access.offset.get_bits::<6>(6);
        let index = access.offset.get_bits::<4>(2);
        let is_shared = ((group == TLB) & !(index & FIRST_OF_TLB).any())
            | ((group == SHARED_MEMORY) & (index < FIRST_OF_TLB));
        let banks = concat::<4>((is_shared, group == VIA, group == TRANSPORT, group == LINK));
        self.selected.d.next = if group == TLB { index | FIRST_OF_TLB } else { index };
        self.select.next = self.selected.q.val();
        self.via_bank.select.next = self.selected.q.val();
        self.shared_bank.select.next = self.selected.q.val();

        let busy = self.busy.q.val();
        self.waited.d.next = if busy { self.waited.q.val() + 1 } else { 0.into() };
        self.busy.d.next = (access.reads & banks.any()) | (busy & (self.waited.q.val() != DELAY));

        let shown = self.shown.q.val();
        let none = bits::<32>(0);
        let link = if shown.get_bit(0) { self.link_counter.val() } else { none };
        let transport = if shown.get_bit(1) { self.transport_counter.val() } else { none };
        let via = if shown.get_bit(2) { self.via_bank.value.val() } else { none };
        let shared = if shown.get_bit(3) { self.shared_bank.value.val() } else { none };
        self.shown.d.next = banks;
        self.value.d.next = if busy { link | transport | via | shared } else { none };
        self.reply.next = RegisterReply { busy, value: self.value.q.val() };
    }
}
