//! The flows that take turns, because they have packets or timers.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::transport::format::{FlowId, flow_bits};

#[derive(LogicBlock, Default)]
pub(super) struct Rota {
    pub clock: Signal<In, Domain>,
    /// There is room for every flow.
    pub enlist: Sink<FlowId>,
    /// Something has changed that a turn may act on.
    pub stirs: Signal<In, bool>,
    /// No visit is under way, so every flow that takes turns is in the list.
    pub between_visits: Signal<In, bool>,
    pub has_turn: Signal<Out, bool>,
    pub next_flow: Signal<Out, FlowId>,
    /// Takes `next_flow` off the list, at least two cycles before the next look at `has_turn`.
    pub takes: Signal<In, bool>,
    /// Turns are owed.
    pub wakeful: Signal<Out, bool>,
    turns: BlockFifo<FlowId>,
    /// These count the flows that have joined the list, and those that have left it.
    joined: Cursor,
    left: Cursor,
    /// The count at which the last turn that is owed has been taken.
    goal: Reg<Bits<16>>,
    stirred: Reg<bool>,
    awake: Reg<bool>,
    /// The flows that were listed at the last stir and have had no turn since.
    owed: Ghost<Reg<Bits<16>>>,
    /// Where `joined` stood then, for a lemma that takes nothing of `goal` for granted.
    goal_address: Ghost<Reg<Bits<16>>>,
    goal_place: Ghost<Reg<Bits<16>>>,
    _places: u64,
}

impl Rota {
    pub(super) fn new(params: &Params) -> Self {
        let width = flow_bits(params);
        Self {
            turns: BlockFifo::new(1 << width),
            joined: Cursor::new(2 << width),
            left: Cursor::new(2 << width),
            goal: Reg::default().narrow(width + 1),
            _places: 2 << width,
            ..Self::default()
        }
    }
}

/// Gives every listed flow a turn after each stir, and then dozes. So flows that only wait for
/// acknowledgements do not get in the way of new packets.
#[hdl]
impl Logic for Rota {
    fn update(&mut self) {
        dff_setup!(self, clock, goal, stirred, awake);
        clock!(self, clock, turns, joined, left);
        connect!(self.enlist => self.turns.push);
        self.turns.pop.ready.next = self.takes.val();
        self.has_turn.next = self.turns.pop.valid.val() & self.awake.q.val();
        self.next_flow.next = self.turns.pop.data.val();
        self.wakeful.next = self.awake.q.val();

        let stirred = self.stirred.q.val();
        let owes = self.left.address.val() != self.goal.q.val();
        self.joined.steps.next = self.enlist.valid.val();
        self.left.steps.next = self.takes.val();
        if stirred & self.between_visits.val() {
            self.goal.d.next = self.joined.address.val();
        }
        self.stirred.d.next = self.stirs.val() | (stirred & !self.between_visits.val());
        self.awake.d.next = self.stirs.val() | stirred | owes;
    }

    fn check(&mut self) {
        assume("has_room_for_every_flow", !self.enlist.valid.val() | self.enlist.ready.val());
        assume("takes_only_a_listed_flow", !self.takes.val() | self.turns.pop.valid.val());
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, owed, goal_address, goal_place);
        let owed = self.owed.q.val();
        let listed = self.turns.order.held.val();
        let left = self.left.place.q.val();
        let goal_place = self.goal_place.q.val();
        if stirred & self.between_visits.val() {
            self.owed.d.next = listed - self.takes.val().resize::<16>();
            self.goal_address.d.next = self.joined.address.val();
            self.goal_place.d.next = self.joined.place.q.val();
        } else if self.takes.val() & owed.any() {
            self.owed.d.next = owed - 1;
        }
        assert("stays_awake_while_it_owes", !owed.any() | self.wakeful.val());
        assert("stays_awake_for_a_stir", !(past(self.stirs.val()) | stirred) | self.wakeful.val());
        cover("owes_two_turns", owed == 2);

        lemma(
            "meets_the_goal_once",
            (self.left.address.val() == self.goal_address.q.val()) == (left == goal_place),
        );
        assert("keeps_its_goal", self.goal.q.val() == self.goal_address.q.val());
        assert(
            "counts_the_list",
            ((left + listed) & (self._places - 1)) == self.joined.place.q.val(),
        );
        assert("owes_only_the_listed", owed <= listed);
        assert(
            "aims_at_the_last_owed",
            !owed.any() | (((left + owed) & (self._places - 1)) == goal_place),
        );
    }
}
