//! Counts the flows that hold several slots.

use scivia_hdl::prelude::*;
use scivia_spec::transport::{CROWD, SLOTS};

#[derive(LogicBlock, Default)]
pub(super) struct Crowd {
    pub clock: Signal<In, Domain>,
    /// The slots of the flow that is visited, before it `gains` or `loses` one.
    pub held: Signal<In, Bits<4>>,
    pub gains: Signal<In, bool>,
    pub loses: Signal<In, bool>,
    pub is_crowded: Signal<Out, bool>,
    members: Reg<Bits<5>>,
}

const _: () = assert!(SLOTS / 2 < 1 << 5, "`members` holds every flow that can have two slots");

/// Follows a visit in the next cycle.
#[hdl]
impl Logic for Crowd {
    fn update(&mut self) {
        dff_setup!(self, clock, members);
        let members = self.members.q.val();
        let joins = self.gains.val() & (self.held.val() == 1);
        let leaves = self.loses.val() & (self.held.val() == 2);
        let change: Bits<5> = if self.gains.val() { 1.into() } else { Bits::<5>::mask() };
        if joins | leaves {
            self.members.d.next = members + change;
        }
        self.is_crowded.next = members >= CROWD;
    }

    fn check(&mut self) {
        assume("one_change_a_visit", !(self.gains.val() & self.loses.val()));
    }

    fn prove(&mut self) {
        let after =
            self.held.val().resize::<5>() + self.gains.val() - self.loses.val().resize::<5>();
        let counted = members + ((after > 1) & (after < 31)) - (self.held.val() > 1).resize::<5>();
        assert("counts_the_flows_with_several_slots", members == past(counted));
        cover("is_crowded", self.is_crowded.val());
    }
}
