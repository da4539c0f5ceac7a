//! A deep FIFO.

use super::monitors::Bookmark;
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
        watch!(self.push => self.order.push);
        watch!(self.pop => self.order.pop);
        let offers = self.pop.valid.val();
        let fetched = self.fetched.q.val();
        let outside = offers.resize::<16>() + fetched;
        let silent = self.order.silent.val();
        assert("counts_its_entries", self.level.val() + outside == self.order.held.val());
        assert("moves_on", !silent.any() | (fetched & (silent == 1)) | offers);

        let ahead = self.order.ahead.val();
        let follows = self.order.follows.val();
        self.mark.head.next = self.occupancy.head.spot.val();
        self.mark.tail.next = self.occupancy.tail.spot.val();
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
        assert("keeps_the_entry", !follows | (stored == self.order.entry.val()));
    }
}
