//! Where in a FIFO's RAM the entry lies that [`InOrder`] follows.

use crate::prelude::*;

record! {
    /// An address of a [`Cursor`], and the steps that lead to it.
    pub struct Spot { address: Bits<16>, place: Bits<16> }
}

#[derive(LogicBlock, Default)]
pub(in crate::prim) struct Bookmark {
    pub clock: Signal<In, Domain>,
    pub head: Signal<In, Spot>,
    pub tail: Signal<In, Spot>,
    pub stays: Signal<In, bool>,
    /// The entry is in the RAM, behind `ahead` others.
    pub is_stored: Signal<In, bool>,
    pub ahead: Signal<In, Bits<16>>,
    pub address: Reg<Bits<16>>,
    place: Reg<Bits<16>>,
    _depth: u64,
}

impl Bookmark {
    pub fn new(depth: usize) -> Self {
        let register = || Reg::default().narrow(clog2(depth));
        Self { address: register(), place: register(), _depth: depth as u64, ..Self::default() }
    }
}

/// Goes with the tail until it is told to stay.
#[hdl]
impl Logic for Bookmark {
    fn update(&mut self) {
        dff_setup!(self, clock, address, place);
        if !self.stays.val() {
            self.address.d.next = self.tail.val().address;
            self.place.d.next = self.tail.val().place;
        }
    }

    fn prove(&mut self) {
        let address = self.address.q.val();
        let place = self.place.q.val();
        let head = self.head.val();
        let tail = self.tail.val();
        lemma("meets_the_head_once", (address == head.address) == (place == head.place));
        lemma("meets_the_tail_once", (address == tail.address) == (place == tail.place));

        let sum = head.place.index() + self.ahead.val().index();
        let is_behind_the_head =
            (sum == place.index()) | (sum == place.index() + self._depth as usize);
        assert("is_in_the_round", (place < self._depth) & (address < self._depth));
        assert("keeps_its_place", !self.is_stored.val() | is_behind_the_head);
    }
}
