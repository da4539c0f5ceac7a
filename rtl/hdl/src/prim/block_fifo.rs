//! A deep FIFO.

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
    occupancy: Occupancy,
    entries: Ram<T, 16>,
    fetched: Reg<bool>,
    front: Stage<T>,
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
}
