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
    left: Ghost<Reg<Bits<9>>>,
    owed: Ghost<Reg<Slot>>,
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

    fn prove(&mut self) {
        dff_setup!(self, clock, left, owed);
        let left = self.left.q.val();
        let is_owed = left.any() & (self.owed.q.val() == self.slot.val());
        if self.starts.val() {
            self.left.d.next = HOLD_CYCLES.into();
            self.owed.d.next = self.slot.val();
        } else {
            self.left.d.next = if is_owed & self.disturbs.val() {
                0.into()
            } else {
                left - left.any().resize::<9>()
            };
        }
        assert("holds_until_it_is_disturbed_or_old", self.is_held.val() == is_owed);
        assert("knows_that_it_holds", self.holding.q.val() == left.any());
        if left.any() {
            let is_in_step = self.age.q.val().resize::<10>() + left.resize::<10>() == HOLD_CYCLES;
            assert("counts_the_hold", is_in_step & (self.held.q.val() == self.owed.q.val()));
        }
        cover("holds", is_owed);
    }
}
