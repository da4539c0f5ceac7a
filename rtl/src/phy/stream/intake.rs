//! Takes words from a core that cannot wait.

use scivia_hdl::prelude::*;

use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(super) struct Intake {
    /// The core's.
    pub clock: Signal<In, Domain>,
    pub channel_up: Signal<In, bool>,
    pub arrives: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    /// A word that is not taken at once is lost.
    pub words: Source<Beat>,
    arrived: Reg<bool>,
    was_up: Reg<bool>,
    held: DataReg<Beat>,
    /// No word of this frame is missing.
    intact: Reg<bool>,
    is_whole: Ghost<Reg<bool>>,
}

/// Adds one cycle. Gives nothing while the channel is down, and after any loss nothing until a
/// frame has ended, so that the middle of a packet never passes for its start.
#[hdl]
impl Logic for Intake {
    fn update(&mut self) {
        dff_setup!(self, clock, arrived, was_up, held, intact);
        let arrived = self.arrived.q.val();
        let held = self.held.q.val();
        self.arrived.d.next = self.arrives.val() & self.channel_up.val();
        self.was_up.d.next = self.channel_up.val();
        self.held.d.next = self.word.val();
        self.words.valid.next = arrived & self.intact.q.val();
        self.words.data.next = held;
        if arrived & held.last {
            self.intact.d.next = true;
        } else if !self.was_up.q.val() | (arrived & !self.words.ready.val()) {
            self.intact.d.next = false;
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, is_whole);
        let has_come = past(self.arrives.val() & self.channel_up.val());
        let word = past(self.word.val());
        let is_whole = self.is_whole.q.val();
        let is_lost = !past(self.channel_up.val()) | (has_come & !self.words.ready.val());
        self.is_whole.d.next = (has_come & word.last) | (is_whole & !is_lost);
        assert("gives_nothing_behind_a_loss", self.words.valid.val() == (has_come & is_whole));
        assert("gives_words_unchanged", !self.words.valid.val() | (self.words.data.val() == word));
        cover("gives_a_word", self.words.fires());
    }
}
