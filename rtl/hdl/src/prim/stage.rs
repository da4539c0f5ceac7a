//! A pipeline register for a stream.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub struct Stage<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub push: Sink<T>,
    pub pop: Source<T>,
    full: Reg<bool>,
    held: DataReg<T>,
    order: Ghost<InOrder<T>>,
}

/// Registers a stream's valid and data, at full rate. Ready passes straight through.
#[hdl]
impl<T: Pack> Logic for Stage<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, full, held);
        let advances = !self.full.q.val() | self.pop.ready.val();
        self.push.ready.next = advances;
        self.pop.valid.next = self.full.q.val();
        self.pop.data.next = self.held.q.val();
        if advances {
            self.full.d.next = self.push.valid.val();
            self.held.d.next = self.push.data.val();
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, order);
        watch!(self.push => self.order.push);
        watch!(self.pop => self.order.pop);
        assert("counts_its_entries", self.order.held.val() == self.full.q.val().resize::<16>());
        assert(
            "keeps_the_full_rate",
            self.push.ready.val() | (self.pop.valid.val() & !self.pop.ready.val()),
        );
    }
}
