//! Lines up the slots that hold no packet.

use scivia_hdl::prelude::*;
use scivia_spec::transport::SLOTS;

use super::flow::{Retired, Slot};

const _: () = assert!(SLOTS < 64, "a full ring would look empty");

#[derive(LogicBlock, Default)]
pub(super) struct SlotRing {
    pub clock: Signal<In, Domain>,
    pub retires: Signal<In, bool>,
    pub retired: Signal<In, Retired>,
    /// Each retired request, from the next cycle at the soonest, and one in two cycles at most.
    pub ended: Source<Retired>,
    pub has_ended: Signal<Out, bool>,
    /// The slot that was retired longest ago. It is there three cycles after that, and two after
    /// `takes`. The quota knows whether its outcome has been taken.
    pub free_slot: Signal<Out, Slot>,
    pub takes: Signal<In, bool>,
    entries: LutRam<Retired, 6>,
    /// After reset every slot is entered once.
    stocking: Reg<bool>,
    tail: Reg<Bits<6>>,
    next_ended: Reg<Bits<6>>,
    next_free: Reg<Bits<6>>,
    has_front: Reg<bool>,
    front: DataReg<Retired>,
    /// The RAM is being read for `free`.
    refilling: Reg<bool>,
    has_free: Reg<bool>,
    free: DataReg<Slot>,
}

impl SlotRing {
    pub(super) fn new() -> Self {
        Self { stocking: Reg::new(true), next_ended: Reg::new(SLOTS.into()), ..Self::default() }
    }
}

/// Slots give their outcomes, and are used again, in the order in which they were retired. So one
/// queue serves for both, and is read twice.
#[hdl]
impl Logic for SlotRing {
    fn update(&mut self) {
        dff_setup!(self, clock, stocking, tail, next_ended, next_free);
        dff_setup!(self, clock, has_front, front, refilling, has_free, free);
        clock!(self, clock, entries);
        let stocking = self.stocking.q.val();
        let tail = self.tail.q.val();
        let retired = self.retired.val();
        let enters = stocking | self.retires.val();
        self.entries.write_enable.next = enters;
        self.entries.write_address.next = tail;
        self.entries.write_data.next =
            Retired { slot: if stocking { tail } else { retired.slot }, ..retired };
        self.stocking.d.next = stocking & (tail != SLOTS - 1);
        if enters {
            self.tail.d.next = tail + 1;
        }

        let refilling = self.refilling.q.val();
        let next_free = self.next_free.q.val();
        let next_ended = self.next_ended.q.val();
        self.entries.read_address.next = if refilling { next_free } else { next_ended };
        let entry = self.entries.read_data.val();
        let keeps_free = self.has_free.q.val() & !self.takes.val();
        self.has_free.d.next = refilling | keeps_free;
        self.refilling.d.next = !refilling & !keeps_free & (next_free != tail);
        if refilling {
            self.free.d.next = entry.slot;
            self.next_free.d.next = next_free + 1;
        }
        self.free_slot.next = self.free.q.val();

        let has_front = self.has_front.q.val();
        let has_backlog = !stocking & (next_ended != tail);
        let loads = !has_front & if has_backlog { !refilling } else { self.retires.val() };
        self.has_front.d.next = loads | (has_front & !self.ended.ready.val());
        if !has_front {
            self.front.d.next = if has_backlog { entry } else { retired };
        }
        if loads {
            self.next_ended.d.next = next_ended + 1;
        }
        self.ended.valid.next = has_front;
        self.ended.data.next = self.front.q.val();
        self.has_ended.next = has_front | has_backlog;
    }
}
