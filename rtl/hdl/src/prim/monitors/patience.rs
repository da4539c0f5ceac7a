//! What every arbiter promises.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub struct Patience {
    pub clock: Signal<In, Domain>,
    /// The client asks, and is not served in this cycle.
    pub waits: Signal<In, bool>,
    /// A chance to serve somebody goes by.
    pub chance: Signal<In, bool>,
    pub limit: Signal<In, Bits<6>>,
    missed: Reg<Bits<6>>,
}

/// A client that keeps asking misses no more chances than the limit.
#[hdl]
impl Logic for Patience {
    fn update(&mut self) {
        dff_setup!(self, clock, missed);
        let missed = self.missed.q.val();
        self.missed.d.next = if self.waits.val() { missed + self.chance.val() } else { 0.into() };
    }

    fn prove(&mut self) {
        let is_due = missed == self.limit.val();
        assert("never_starves", !(is_due & self.waits.val() & self.chance.val()));
        // So the limit is the least that holds.
        cover("waits_longest", is_due);
    }
}
