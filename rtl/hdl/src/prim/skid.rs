//! A pipeline register for a stream and its ready.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub struct Skid<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub push: Sink<T>,
    pub pop: Source<T>,
    full: Reg<bool>,
    held: DataReg<T>,
    skidded: Reg<bool>,
    #[doc(hidden)]
    pub spare: DataReg<T>,
    order: Ghost<InOrder<T>>,
}

/// Registers a stream in both directions, at full rate. Adds one cycle, and holds two entries:
/// the second is the one that arrives while ready is still falling.
#[hdl]
impl<T: Pack> Logic for Skid<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, full, held, skidded, spare);
        let skidded = self.skidded.q.val();
        let offered = skidded | self.push.valid.val();
        let advances = !self.full.q.val() | self.pop.ready.val();
        self.push.ready.next = !skidded;
        self.pop.valid.next = self.full.q.val();
        self.pop.data.next = self.held.q.val();

        self.skidded.d.next = offered & !advances;
        if !skidded {
            self.spare.d.next = self.push.data.val();
        }
        if advances {
            self.full.d.next = offered;
            self.held.d.next = if skidded { self.spare.q.val() } else { self.push.data.val() };
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, order);
        watch!(self.push => self.order.push);
        watch!(self.pop => self.order.pop);
        let count = self.full.q.val().resize::<16>() + skidded;
        assert("counts_its_entries", self.order.held.val() == count);
        if self.order.follows.val() & self.order.ahead.val().any() {
            assert("keeps_the_entry", self.spare.q.val() == self.order.entry.val());
        }
    }
}
