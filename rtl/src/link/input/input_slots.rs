//! Counts an input queue's packets, and knows which are too old.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct InputSlots {
    pub clock: Signal<In, Domain>,
    pub enters: Signal<In, bool>,
    /// The last word of the oldest packet goes.
    pub leaves: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    pub room: Signal<Out, bool>,
    /// There is room for two.
    pub spare_room: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    /// The oldest packet had already seen two ticks when its turn came.
    pub expired: Signal<Out, bool>,
    /// It has seen them by now.
    pub stale: Signal<Out, bool>,
    /// A bit for each packet, the oldest in bit 0. Unlike a time stamp, these cannot wrap.
    held: Reg<Bits<16>>,
    ticked_once: Reg<Bits<16>>,
    ticked_twice: Reg<Bits<16>>,
    too_old: Reg<bool>,
    _last_slot: usize,
}

impl InputSlots {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            held: Reg::default().narrow(slots),
            ticked_once: Reg::default().narrow(slots),
            ticked_twice: Reg::default().narrow(slots),
            _last_slot: slots - 1,
            ..Self::default()
        }
    }
}

/// Keeps the count and the ages of the packets in a queue. A packet that is being offered never
/// expires, so the queue never takes back an offer. Assumes that none enters without room.
#[hdl]
impl Logic for InputSlots {
    fn update(&mut self) {
        dff_setup!(self, clock, held, ticked_once, ticked_twice, too_old);
        let leaves = self.leaves.val();
        let staying = if leaves { self.held.q.val() >> 1 } else { self.held.q.val() };
        let once = if leaves { self.ticked_once.q.val() >> 1 } else { self.ticked_once.q.val() };
        let twice = if leaves { self.ticked_twice.q.val() >> 1 } else { self.ticked_twice.q.val() };
        self.held.d.next = if self.enters.val() { (staying << 1) | 1 } else { staying };
        self.ticked_once.d.next = if self.age_tick.val() { staying } else { once };
        self.ticked_twice.d.next = if self.age_tick.val() { once } else { twice };
        if leaves {
            self.too_old.d.next = twice.get_bit(0);
        }
        self.room.next = !self.held.q.val().get_bit(self._last_slot);
        self.spare_room.next = !((self.held.q.val() << 1) | 1).get_bit(self._last_slot);
        self.occupied.next = self.held.q.val().get_bit(0);
        self.expired.next = self.too_old.q.val();
        self.stale.next = self.ticked_twice.q.val().get_bit(0);
    }
}
