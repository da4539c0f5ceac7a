//! Tells a cut cable from bit errors.

use scivia_hdl::prelude::*;
use scivia_spec::link::BAD_RUN;

#[derive(LogicBlock, Default)]
pub(super) struct SignalMonitor {
    pub clock: Signal<In, Domain>,
    /// A good idle, or the end of a good packet.
    pub sound: Signal<In, bool>,
    /// A bad idle, odd flags, or the end of a packet. `sound` overrides it.
    pub flawed: Signal<In, bool>,
    pub lost: Signal<Out, bool>,
    was_sound: Reg<bool>,
    was_flawed: Reg<bool>,
    run: Reg<Bits<5>>,
}

/// Reports the input lost from the 16th flaw in a row until something sound arrives. A packet is
/// one flaw however long it is, so a lone bit error comes nowhere near.
#[hdl]
impl Logic for SignalMonitor {
    fn update(&mut self) {
        dff_setup!(self, clock, was_sound, was_flawed, run);
        let full = self.run.q.val() == BAD_RUN;
        self.was_sound.d.next = self.sound.val();
        self.was_flawed.d.next = self.flawed.val();
        if self.was_sound.q.val() {
            self.run.d.next = 0.into();
        } else if self.was_flawed.q.val() & !full {
            self.run.d.next = self.run.q.val() + 1;
        }
        self.lost.next = full;
    }

    fn prove(&mut self) {
        let run = self.run.q.val();
        let lengthens = self.was_flawed.q.val() & (run < BAD_RUN);
        let counted = if self.was_sound.q.val() { 0.into() } else { run + lengthens };
        assert("counts_flaws_in_a_row", (run == past(counted)) & (run <= BAD_RUN));
        assert("is_lost_after_a_bad_run", self.lost.val() == (run >= BAD_RUN));
    }
}
