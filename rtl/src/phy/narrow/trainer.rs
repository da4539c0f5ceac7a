//! Finds where slots begin, and notices when that is no longer so.

use scivia_hdl::prelude::*;

use super::slot_length;

/// This many flawed slots end the training, unless eight sound ones in a row come between. Even an
/// idle cable has a word in every fifth slot, and a misplaced word is a flaw.
const MOST_FLAWS: u64 = 3;

states! { enum Step { AwaitingSilence, AwaitingWord, Trained } }

record! {
    /// What the lanes show, before they are deskewed.
    pub(super) struct Levels {
        /// Some lane's newest sample is a one.
        any_high: bool,
        /// Every lane's samples include a one.
        all_begun: bool,
        /// Some lane's oldest is a one.
        any_at_limit: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Trainer {
    pub clock: Signal<In, Domain>,
    pub levels: Signal<In, Levels>,
    /// A cycle after `slot_ends`: that slot had a flaw.
    pub flawed: Signal<In, bool>,
    pub trained: Signal<Out, bool>,
    /// While trained: the last cycle brought a slot's last bits.
    pub slot_ends: Signal<Out, bool>,
    step: Reg<Step>,
    count: Reg<Bits<6>>,
    counted: Reg<bool>,
    flaws: DataReg<Bits<2>>,
    sound_slots: DataReg<Bits<3>>,
    silence: Ghost<Reg<Bits<7>>>,
    place: Ghost<Reg<Bits<7>>>,
    _almost: u64,
}

impl Trainer {
    pub fn new(lanes: usize) -> Self {
        Self { _almost: slot_length(lanes) - 2, ..Self::default() }
    }
}

/// Every word starts with a one on each lane, so no data can make a silence as long as a slot.
/// After such a silence, the next ones are a word's start: they give the slots' place and the skew.
#[hdl]
impl Logic for Trainer {
    fn update(&mut self) {
        dff_setup!(self, clock, step, count, counted, flaws, sound_slots);
        let levels = self.levels.val();
        let step = self.step.q.val();
        let counted = self.counted.q.val();
        let flaws = self.flaws.q.val();
        let trained = step == Step::Trained;
        let gives_up = flaws == MOST_FLAWS;
        let restarts = match step {
            Step::AwaitingSilence => counted | levels.any_high,
            Step::AwaitingWord => true,
            Step::Trained => counted | gives_up,
        };
        self.count.d.next = if restarts { 0.into() } else { self.count.q.val() + 1 };
        self.counted.d.next = !restarts & (self.count.q.val() == self._almost);
        self.trained.next = trained;
        self.slot_ends.next = counted;

        match step {
            Step::AwaitingSilence => {
                if counted & !levels.any_high {
                    self.step.d.next = Step::AwaitingWord;
                }
            }
            Step::AwaitingWord => {
                if levels.all_begun {
                    self.step.d.next = Step::Trained;
                } else if levels.any_at_limit {
                    self.step.d.next = Step::AwaitingSilence;
                }
            }
            Step::Trained => {
                if gives_up {
                    self.step.d.next = Step::AwaitingSilence;
                }
            }
        }

        if !trained {
            self.flaws.d.next = 0.into();
            self.sound_slots.d.next = 0.into();
        } else if self.flawed.val() {
            self.flaws.d.next = flaws + 1;
            self.sound_slots.d.next = 0.into();
        } else if counted {
            self.sound_slots.d.next = self.sound_slots.q.val() + 1;
            if self.sound_slots.q.val().all() {
                self.flaws.d.next = 0.into();
            }
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, silence, place);
        let silence = self.silence.q.val();
        let place = self.place.q.val();
        let slot = self._almost + 2;
        let is_waiting = step == Step::AwaitingWord;
        self.silence.d.next = if levels.any_high { 0.into() } else { silence + (silence < slot) };
        self.place.d.next =
            if self.trained.val() & (place != slot - 1) { place + 1 } else { 0.into() };
        if is_waiting & !past(is_waiting) {
            assert("needs_a_silent_slot", silence == slot);
        }
        if self.trained.val() {
            assert(
                "trains_as_all_lanes_begin",
                past(self.trained.val() | (is_waiting & levels.all_begun)),
            );
            assert("ends_each_slot", self.slot_ends.val() == (place == slot - 1));
            cover("trains", true);
        } else {
            assert("gives_up_only_for_flaws", !past(self.trained.val()) | past(gives_up));
        }
    }
}
