//! Accounts for every open burst, on its way from a command to its responses.

use scivia_hdl::prelude::*;

use super::leg::{Leg, LegInTurn, Turn};
use super::order::Debt;

#[derive(LogicBlock, Default)]
struct Stages {
    clock: Signal<In, Domain>,
    debt: Signal<In, Debt>,
    turn: Signal<In, Turn>,
    /// Oldest first.
    legs: Vec<Signal<In, Leg>>,
    next_turn: Signal<Out, Turn>,
    in_turn: Vec<LegInTurn>,
}

impl Stages {
    fn new(count: usize, counts_beats: bool) -> Self {
        Self {
            legs: (0..count).map(|_| Signal::default()).collect(),
            in_turn: (0..count).map(|_| LegInTurn::new(counts_beats)).collect(),
            ..Self::default()
        }
    }
}

/// Each leg has its turn after the one before.
#[hdl]
impl Logic for Stages {
    fn update(&mut self) {
        for i in 0..self.legs.len() {
            self.in_turn[i].clock.next = self.clock.val();
            self.in_turn[i].debt.next = self.debt.val();
            self.in_turn[i].leg.next = self.legs[i].val();
            if i == 0 {
                self.in_turn[i].turn.next = self.turn.val();
            } else {
                self.in_turn[i].turn.next = self.in_turn[i - 1].next_turn.val();
            }
            self.next_turn.next = self.in_turn[i].next_turn.val();
        }
    }
}

#[derive(LogicBlock, Default)]
pub(in crate::axi::initiator) struct BurstTrail {
    pub clock: Signal<In, Domain>,
    pub debt: Signal<In, Debt>,
    /// The stages between the port and the ring, and those before the ring; each oldest first.
    pub front: Vec<Signal<In, Leg>>,
    pub back: Vec<Signal<In, Leg>>,
    /// The ring's entries, by their places in its round, and a bit for each.
    pub ring: Vec<Signal<In, Leg>>,
    pub oldest: Signal<In, Bits<64>>,
    pub newest: Signal<In, Bits<64>>,
    pub entering: Signal<In, Leg>,
    pub leaving: Signal<In, Leg>,
    /// Beats of the oldest entry that have moved to the front.
    pub spent: Signal<In, Bits<5>>,
    front_stages: Stages,
    back_stages: Stages,
    entries: Vec<LegInTurn>,
    turns: Vec<DataReg<Turn>>,
    /// The turns of the next entry to leave and of the next to come, and what moves them on.
    head: Reg<Turn>,
    tail: Reg<Turn>,
    at_head: LegInTurn,
    at_tail: LegInTurn,
    _counts_beats: bool,
}

impl BurstTrail {
    /// B has one beat for each burst, so there is no need to count them.
    pub fn new(front: usize, ring: usize, back: usize, counts_beats: bool) -> Self {
        let legs = |count| (0..count).map(|_| Signal::default()).collect();
        Self {
            front: legs(front),
            back: legs(back),
            ring: legs(ring),
            front_stages: Stages::new(front, counts_beats),
            back_stages: Stages::new(back, counts_beats),
            entries: (0..ring).map(|_| LegInTurn::new(counts_beats)).collect(),
            turns: (0..ring).map(|_| DataReg::default()).collect(),
            at_head: LegInTurn::new(counts_beats),
            at_tail: LegInTurn::new(counts_beats),
            _counts_beats: counts_beats,
            ..Self::default()
        }
    }
}

/// The legs follow each other with no gap, and together are just what the port owes.
#[hdl]
impl Logic for BurstTrail {
    fn update(&mut self) {
        dff_setup!(self, clock, head, tail);
        clock!(self, clock, front_stages, back_stages, at_head, at_tail);
        let debt = self.debt.val();
        let head = self.head.q.val();
        let tail = self.tail.q.val();
        self.front_stages.debt.next = debt;
        self.front_stages.turn.next = Turn { ahead: 0.into(), beat: debt.paid };
        for i in 0..self.front.len() {
            self.front_stages.legs[i].next = self.front[i].val();
        }
        self.back_stages.debt.next = debt;
        self.back_stages.turn.next = tail;
        for i in 0..self.back.len() {
            self.back_stages.legs[i].next = self.back[i].val();
        }

        // Every turn comes nearer as a burst ends at the port.
        let settled = debt.settles.resize::<6>();
        self.at_head.debt.next = debt;
        self.at_head.turn.next = head;
        self.at_head.leg.next = self.leaving.val();
        self.at_tail.debt.next = debt;
        self.at_tail.turn.next = tail;
        self.at_tail.leg.next = self.entering.val();
        let next_head = self.at_head.next_turn.val();
        let next_tail = self.at_tail.next_turn.val();
        self.head.d.next = Turn { ahead: next_head.ahead - settled, ..next_head };
        self.tail.d.next = Turn { ahead: next_tail.ahead - settled, ..next_tail };
        for i in 0..self.ring.len() {
            let turn = if self.ring[i].val().is_held { self.turns[i].q.val() } else { tail };
            self.turns[i].clock.next = self.clock.val();
            self.turns[i].d.next = Turn { ahead: turn.ahead - settled, ..turn };
            self.entries[i].clock.next = self.clock.val();
            self.entries[i].debt.next = debt;
            self.entries[i].turn.next = self.turns[i].q.val();
            self.entries[i].leg.next = self.ring[i].val();
        }
    }

    fn prove(&mut self) {
        let reached = Turn { beat: head.beat + self.spent.val().resize::<9>(), ..head };
        assert("front_has_no_gap", self.front_stages.next_turn.val() == reached);
        for i in 0..self.ring.len() {
            let turn = self.turns[i].q.val();
            let is_newest = self.newest.val().get_bit(i);
            let following =
                if is_newest { tail } else { self.turns[(i + 1) % self.ring.len()].q.val() };
            let is_linked = (self.entries[i].next_turn.val() == following)
                & (!self.oldest.val().get_bit(i) | (turn == head));
            if self.ring[i].val().is_held {
                assert("ring_has_no_gap", is_linked);
                assert("ring_waits_for_the_front", turn.ahead.any() | !head.ahead.any());
            }
        }
        assert("empty_ring_has_no_gap", self.oldest.val().any() | (head == tail));
        let owed = Turn { ahead: debt.bursts, beat: 0.into() };
        assert("holds_all_that_is_owed", self.back_stages.next_turn.val() == owed);
        if !self._counts_beats {
            let followed = debt.followed;
            assert("owes_one_beat", !debt.paid.any() & (!followed.is_open | (followed.beats == 1)));
        }
    }
}
