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
    /// The oldest packet had already seen its last tick when its turn came.
    pub expired: Signal<Out, bool>,
    /// It has seen it by now.
    pub stale: Signal<Out, bool>,
    /// A bit for each packet, the oldest in bit 0. Unlike a time stamp, these cannot wrap.
    held: Reg<Bits<16>>,
    /// Likewise for those that have seen one tick, two, and so on.
    ticked: Vec<Reg<Bits<16>>>,
    aged: Vec<Signal<Local, Bits<16>>>,
    too_old: Reg<bool>,
    _last_slot: usize,
    _last_tick: usize,
}

impl InputSlots {
    pub(super) fn new(slots: usize, ticks: u64) -> Self {
        Self {
            held: Reg::default().narrow(slots),
            ticked: (0..ticks).map(|_| Reg::default().narrow(slots)).collect(),
            aged: (0..ticks).map(|_| Signal::default()).collect(),
            _last_tick: ticks as usize - 1,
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
        dff_setup!(self, clock, held, too_old);
        let leaves = self.leaves.val();
        let staying = if leaves { self.held.q.val() >> 1 } else { self.held.q.val() };
        self.held.d.next = if self.enters.val() { (staying << 1) | 1 } else { staying };
        for i in 0..self.ticked.len() {
            self.aged[i].next =
                if leaves { self.ticked[i].q.val() >> 1 } else { self.ticked[i].q.val() };
            self.ticked[i].clock.next = self.clock.val();
            self.ticked[i].d.next = self.aged[i].val();
        }
        if self.age_tick.val() {
            self.ticked[0].d.next = staying;
            for i in 1..self.ticked.len() {
                self.ticked[i].d.next = self.aged[i - 1].val();
            }
        }
        if leaves {
            self.too_old.d.next = self.aged[self._last_tick].val().get_bit(0);
        }
        self.room.next = !self.held.q.val().get_bit(self._last_slot);
        self.spare_room.next = !((self.held.q.val() << 1) | 1).get_bit(self._last_slot);
        self.occupied.next = self.held.q.val().get_bit(0);
        self.expired.next = self.too_old.q.val();
        self.stale.next = self.ticked[self._last_tick].q.val().get_bit(0);
    }
}
