//! Keeps a line from other nodes between an exclusive read and its write.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::HOLD_CYCLES;

use crate::coherence::records::Slot;

#[derive(LogicBlock, Default)]
pub(super) struct LineHold {
    pub clock: Signal<In, Domain>,
    /// Of the present visit.
    pub slot: Signal<In, Slot>,
    pub starts: Signal<In, bool>,
    /// The slot is written, or its entry changes.
    pub disturbs: Signal<In, bool>,
    pub is_held: Signal<Out, bool>,
    holding: Reg<bool>,
    held: DataReg<Slot>,
    age: DataReg<Bits<8>>,
}

/// Holds one slot, until it is disturbed or [`HOLD_CYCLES`] have passed. Only a miss starts a hold,
/// so a node that polls with exclusive reads keeps nobody out.
#[hdl]
impl Logic for LineHold {
    fn update(&mut self) {
        dff_setup!(self, clock, holding, held, age);
        let is_held = self.holding.q.val() & (self.held.q.val() == self.slot.val());
        self.is_held.next = is_held;
        self.age.d.next = self.age.q.val() + 1;
        if self.starts.val() {
            self.holding.d.next = true;
            self.held.d.next = self.slot.val();
            self.age.d.next = 0.into();
        } else if (is_held & self.disturbs.val()) | (self.age.q.val() == HOLD_CYCLES - 1) {
            self.holding.d.next = false;
        }
    }
}
