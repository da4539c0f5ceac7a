//! A shallow FIFO.

use super::monitors::{Bookmark, Round};
use super::occupancy::Occupancy;
use crate::prelude::*;

#[derive(LogicBlock)]
pub struct Fifo<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub push: Sink<T>,
    pub pop: Source<T>,
    /// How many entries it holds.
    pub level: Signal<Out, Bits<16>>,
    #[doc(hidden)]
    pub occupancy: Occupancy,
    entries: LutRam<T, 16>,
    order: Ghost<InOrder<T>>,
    mark: Ghost<Bookmark>,
    /// For proofs of the blocks above: the entries, oldest first.
    #[doc(hidden)]
    pub contents: Vec<Ghost<Signal<Local, T>>>,
    rounds: Vec<Ghost<Round>>,
}

impl<T: Pack> Fifo<T> {
    pub fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            push: Sink::default(),
            pop: Source::default(),
            level: Signal::default(),
            occupancy: Occupancy::new(depth),
            entries: LutRam::new(depth),
            order: Ghost::new(InOrder::new(depth, 0)),
            mark: Ghost::new(Bookmark::new(depth)),
            contents: Vec::new(),
            rounds: Vec::new(),
        }
    }

    /// Like `new`, with `contents`.
    #[doc(hidden)]
    pub fn shown(depth: usize) -> Self {
        assert!(depth.is_power_of_two() && depth <= 16, "{depth} entries cannot be shown");
        Self {
            contents: (0..depth).map(|_| Ghost::default()).collect(),
            rounds: (0..depth).map(|_| Ghost::new(Round::new(depth))).collect(),
            ..Self::new(depth)
        }
    }
}

/// As deep as one LUT RAM.
impl<T: Pack> Default for Fifo<T> {
    fn default() -> Self {
        Self::new(16)
    }
}

/// A FIFO in LUT RAM. An entry can leave in the cycle after it came; a full one takes nothing,
/// even as it gives. Neither side's handshake depends on the other's. Empty after reset.
#[hdl]
impl<T: Pack> Logic for Fifo<T> {
    fn update(&mut self) {
        clock!(self, clock, occupancy, entries);
        self.push.ready.next = self.occupancy.has_room.val();
        self.pop.valid.next = self.occupancy.has_data.val();
        self.level.next = self.occupancy.level.val();
        self.occupancy.pushes.next = self.push.fires();
        self.occupancy.pops.next = self.pop.fires();

        // The free entry may be written at any time, which keeps `valid` off this path.
        self.entries.write_enable.next = self.occupancy.has_room.val();
        self.entries.write_address.next = self.occupancy.write_address.val();
        self.entries.write_data.next = self.push.data.val();
        self.entries.read_address.next = self.occupancy.read_address.val();
        self.pop.data.next = self.entries.read_data.val();
    }

    fn prove(&mut self) {
        clock!(self, clock, order, mark);
        watch!(self.push => self.order.push);
        watch!(self.pop => self.order.pop);
        assert("counts_its_entries", self.level.val() == self.order.held.val());

        let follows = self.order.follows.val();
        self.mark.head.next = self.occupancy.head.spot.val();
        self.mark.tail.next = self.occupancy.tail.spot.val();
        self.mark.stays.next = follows;
        self.mark.is_stored.next = follows;
        self.mark.ahead.next = self.order.ahead.val();
        let stored = self.entries.word_at(self.mark.address.q.val());
        assert("keeps_the_entry", !follows | (stored == self.order.entry.val()));

        for i in 0..self.contents.len() {
            let place = self.occupancy.head.place.q.val() + i as u64;
            self.rounds[i].place.next = place & (self.contents.len() as u64 - 1);
            self.contents[i].next = self.entries.word_at(self.rounds[i].address.val());
        }
    }
}
