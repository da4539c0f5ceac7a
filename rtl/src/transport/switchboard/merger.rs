//! Serves the lanes' streams in turn.

use scivia_hdl::prelude::*;
use scivia_spec::transport::LANES;

use super::selector::Selector;
use crate::transport::format::Lane;

#[derive(LogicBlock, Default)]
pub(super) struct Merger<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub lanes: [Sink<T>; LANES],
    pub merged: Source<T>,
    /// Where the item on `merged` comes from.
    pub lane: Signal<Out, Lane>,
    selector: Selector<T>,
    served: Reg<Lane>,
    fired: Reg<bool>,
    waiting: Signal<Local, Bits<LANES>>,
    client: Ghost<Patience>,
}

/// Stays with a lane until another has an item, so a lane that is alone loses no cycle, and one
/// that follows another loses one. Assumes that `merged` is not ready in the cycle after it fires:
/// that is when the turn passes on.
#[hdl]
impl<T: Pack> Logic for Merger<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, served, fired);
        let served = self.served.q.val();
        self.waiting.next = 0.into();
        for i in 0..LANES {
            connect!(self.lanes[i] => self.selector.lanes[i]);
            self.waiting.next = self.waiting.val().replace_bit(i, self.lanes[i].valid.val());
        }
        self.selector.lane.next = served;
        self.lane.next = served;
        connect!(self.selector.chosen => self.merged);

        let offers = self.selector.chosen.valid.val();
        self.fired.d.next = offers & self.merged.ready.val();
        for step in (1..LANES).rev() {
            let other = served + step as u64;
            if (self.fired.q.val() | !offers) & self.waiting.val().get_bit(other.index()) {
                self.served.d.next = other;
            }
        }
    }

    fn check(&mut self) {
        assume("rests_after_an_item", !(self.merged.fires() & past(self.merged.fires())));
    }

    /// Each other lane can cost its item, and a cycle in which nothing is on offer.
    fn prove(&mut self) {
        clock!(self, clock, client);
        let client = any_constant::<Lane>();
        self.client.waits.next = false;
        for i in 0..LANES {
            if client == i as u64 {
                self.client.waits.next = self.lanes[i].valid.val() & !self.lanes[i].ready.val();
            }
        }
        self.client.chance.next = self.merged.ready.val() | !self.merged.valid.val();
        self.client.limit.next = bits(2 * (LANES as u64 - 1));

        let has_had_its_turn = past(self.merged.fires()) | !self.merged.valid.val();
        let others_wait = self.waiting.val().replace_bit(served.index(), false).any();
        let moves = self.lane.val() != past(served);
        assert(
            "moves_on_just_when_its_lane_is_done",
            moves == past(has_had_its_turn & others_wait),
        );
        assert(
            "moves_to_a_lane_that_waits",
            !moves | past(self.waiting.val()).get_bit(served.index()),
        );
    }
}
