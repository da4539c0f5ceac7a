//! A deep FIFO.

use super::monitors::{Bookmark, Spot};
use super::occupancy::Occupancy;
use crate::prelude::*;

#[derive(LogicBlock)]
pub struct BlockFifo<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub push: Sink<T>,
    pub pop: Source<T>,
    /// How many entries the RAM holds; up to two more are on their way out.
    pub level: Signal<Out, Bits<16>>,
    /// `level` is not zero. Unlike `level`, it costs no counter.
    pub backed_up: Signal<Out, bool>,
    #[doc(hidden)]
    pub occupancy: Occupancy,
    entries: Ram<T, 16>,
    fetched: Reg<bool>,
    front: Stage<T>,
    #[doc(hidden)]
    pub order: Ghost<InOrder<T>>,
    mark: Ghost<Bookmark>,
}

impl<T: Pack> BlockFifo<T> {
    pub fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            push: Sink::default(),
            pop: Source::default(),
            level: Signal::default(),
            backed_up: Signal::default(),
            occupancy: Occupancy::new(depth),
            entries: Ram::new(depth),
            fetched: Reg::default(),
            front: Stage::default(),
            order: Ghost::new(InOrder::new(depth + 2, 2)),
            mark: Ghost::new(Bookmark::new(depth)),
        }
    }
}

/// As deep as one block RAM at its widest.
impl<T: Pack> Default for BlockFifo<T> {
    fn default() -> Self {
        Self::new(512)
    }
}

/// A FIFO in block RAM, with a register behind the RAM's slow output. An entry can leave three
/// cycles after it came. Holds two entries more than its depth. Empty after reset.
#[hdl]
impl<T: Pack> Logic for BlockFifo<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, fetched);
        clock!(self, clock, occupancy, entries, front);
        self.push.ready.next = self.occupancy.has_room.val();
        self.level.next = self.occupancy.level.val();
        self.backed_up.next = self.occupancy.has_data.val();
        self.occupancy.pushes.next = self.push.fires();
        self.entries.write_enable.next = self.push.fires();
        self.entries.write_address.next = self.occupancy.write_address.val();
        self.entries.write_data.next = self.push.data.val();

        let advances = !self.fetched.q.val() | self.front.push.ready.val();
        let fetches = advances & self.occupancy.has_data.val();
        self.occupancy.pops.next = fetches;
        self.entries.read_enable.next = fetches;
        self.entries.read_address.next = self.occupancy.read_address.val();
        if advances {
            self.fetched.d.next = fetches;
        }
        self.front.push.valid.next = self.fetched.q.val();
        self.front.push.data.next = self.entries.read_data.val();
        connect!(self.front.pop => self.pop);
    }

    fn prove(&mut self) {
        clock!(self, clock, order, mark);
        self.order.enters.next = self.push.fires();
        self.order.entering.next = self.push.data.val();
        self.order.offers.next = self.pop.valid.val();
        self.order.offered.next = self.pop.data.val();
        self.order.ready.next = self.pop.ready.val();
        let offers = self.pop.valid.val();
        let fetched = self.fetched.q.val();
        let outside = offers.resize::<16>() + fetched;
        let silent = self.order.silent.q.val();
        assert("counts_its_entries", self.level.val() + outside == self.order.held.q.val());
        assert("moves_on", !silent.any() | (fetched & (silent == 1)) | offers);

        let ahead = self.order.ahead.q.val();
        let follows = self.order.follows.q.val();
        self.mark.head.next = Spot {
            address: self.occupancy.read_address.val(),
            place: self.occupancy.head.place.q.val(),
        };
        self.mark.tail.next = Spot {
            address: self.occupancy.write_address.val(),
            place: self.occupancy.tail.place.q.val(),
        };
        self.mark.stays.next = follows;
        self.mark.is_stored.next = follows & (ahead >= outside);
        self.mark.ahead.next = ahead - outside;
        let stored = if ahead >= outside {
            self.entries.word_at(self.mark.address.q.val())
        } else if offers & !ahead.any() {
            self.pop.data.val()
        } else {
            self.entries.read_data.val()
        };
        assert("keeps_the_entry", !follows | (stored == self.order.entry.q.val()));
    }
}
