//! One stage's part of an open burst.

use scivia_hdl::prelude::*;

use super::order::Debt;

record! {
    /// What a stage holds of a burst: so many beats of its response, and perhaps its end.
    pub struct Leg { is_held: bool, id: Bits<16>, further_beats: Bits<8>, ends: bool }

    /// What must pass the port before a leg: whole bursts, and then beats of its own.
    pub struct Turn { ahead: Bits<6>, beat: Bits<9> }
}

#[derive(LogicBlock, Default)]
pub(super) struct LegInTurn {
    pub clock: Signal<In, Domain>,
    pub debt: Signal<In, Debt>,
    pub turn: Signal<In, Turn>,
    pub leg: Signal<In, Leg>,
    pub next_turn: Signal<Out, Turn>,
    _counts_beats: bool,
}

impl LegInTurn {
    pub fn new(counts_beats: bool) -> Self {
        Self { _counts_beats: counts_beats, ..Self::default() }
    }
}

/// A leg belongs to an open burst. If its turn is that of the followed one, it agrees with it.
#[hdl]
impl Logic for LegInTurn {
    fn update(&mut self) {
        let turn = self.turn.val();
        let leg = self.leg.val();
        let beats = leg.further_beats.resize::<9>() + 1;
        let reach: Bits<9> = if self._counts_beats { turn.beat + beats } else { 0.into() };
        self.next_turn.next = if !leg.is_held {
            turn
        } else if leg.ends {
            Turn { ahead: turn.ahead + 1, beat: 0.into() }
        } else {
            Turn { beat: reach, ..turn }
        };
    }

    fn prove(&mut self) {
        let followed = self.debt.val().followed;
        let is_followed = leg.is_held & followed.is_open & (turn.ahead == followed.ahead);
        let fits = if leg.ends { reach == followed.beats } else { reach < followed.beats };
        let has_its_beats = !self._counts_beats | (fits & !turn.beat.get_bit(8));
        assert("is_owed", !leg.is_held | (turn.ahead < self.debt.val().bursts));
        assert("agrees", !is_followed | ((leg.id == followed.id) & has_its_beats));
    }
}
