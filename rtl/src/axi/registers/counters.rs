//! The registers that show an AXI4 node's counters.

use scivia_hdl::prelude::*;
use scivia_spec::registers::{COUNTER_GROUP_BYTES, COUNTERS, WINDOW_FAULTS};

use crate::bus::{RegisterAccess, RegisterReply};

const LINK: u64 = COUNTERS / COUNTER_GROUP_BYTES;
const TRANSPORT: u64 = LINK + 1;
const WINDOW_STORES: u64 = COUNTERS + 0x100;
const WINDOW_LOADS: u64 = COUNTERS + 0x10c;
const WINDOW_LOCKS: u64 = COUNTERS + 0x110;
/// The first of four, whose places in their group are 8 to 11, as they are in the transport's bank.
const EXPORT_STORES: u64 = COUNTERS + 0x120;
/// Cycles after which every bank shows the counter selected.
const DELAY: u64 = 24;

#[derive(LogicBlock, Default)]
pub(super) struct AxiCounters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub select: Signal<Out, Bits<4>>,
    pub link_counter: Signal<In, Bits<32>>,
    /// Places 8 to 11 of its bank count for the target, and 12 to 15 for the initiator.
    pub transport_counter: Signal<In, Bits<32>>,
    busy: Reg<bool>,
    waited: DataReg<Bits<5>>,
    selected: Reg<Bits<4>>,
    shows_link: DataReg<bool>,
    value: DataReg<Bits<32>>,
}

/// Selects a counter in both banks, and holds the read until they have come round to it.
#[hdl]
impl Logic for AxiCounters {
    fn update(&mut self) {
        dff_setup!(self, clock, busy, waited, selected, shows_link, value);
        let access = self.access.val();
        let offset = access.offset;
        let group = offset.get_bits::<6>(6);
        let index = offset.get_bits::<4>(2);
        let is_counter = (group == LINK)
            | ((group == TRANSPORT) & !index.get_bit(3))
            | ((offset >> 4) == EXPORT_STORES >> 4)
            | matches!(
                offset.to_u64(),
                WINDOW_STORES | WINDOW_LOADS | WINDOW_LOCKS | WINDOW_FAULTS
            );
        self.selected.d.next = match offset.to_u64() {
            WINDOW_STORES => 12.into(),
            WINDOW_LOADS => 13.into(),
            WINDOW_LOCKS => 14.into(),
            WINDOW_FAULTS => 15.into(),
            _ => index,
        };
        self.select.next = self.selected.q.val();

        let busy = self.busy.q.val();
        self.waited.d.next = if busy { self.waited.q.val() + 1 } else { 0.into() };
        self.busy.d.next = (access.reads & is_counter) | (busy & (self.waited.q.val() != DELAY));
        self.shows_link.d.next = group == LINK;
        let shown = if self.shows_link.q.val() {
            self.link_counter.val()
        } else {
            self.transport_counter.val()
        };
        self.value.d.next = if busy { shown } else { 0.into() };
        self.reply.next = RegisterReply { busy, value: self.value.q.val() };
    }
}

#[test]
fn each_counter_lies_where_the_register_map_has_it() {
    let map = Vec::from_iter(scivia_spec::registers::Bus::Axi4.counters());
    for counter in [
        ("window_stores", WINDOW_STORES),
        ("window_loads", WINDOW_LOADS),
        ("window_locks", WINDOW_LOCKS),
        ("export_stores", EXPORT_STORES),
    ] {
        assert!(map.contains(&counter), "{counter:?}");
    }
}
