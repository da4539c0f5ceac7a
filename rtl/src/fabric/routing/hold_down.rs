//! Keeps a link that flaps out of use.

use scivia_hdl::prelude::*;
use scivia_spec::routing::{CALM_BITS, HOLD_LEVELS, HOLD_TICK_BITS, HOLD_TICKS};

const _: () = assert!(HOLD_TICKS == 1 << 2 && HOLD_LEVELS == 1 << 3);

/// A count of cycles, of which each bit falls twice as seldom as the last.
pub(super) type Time = Bits<CALM_BITS>;

#[derive(LogicBlock, Default)]
pub(super) struct HoldDown {
    pub clock: Signal<In, Domain>,
    pub time: Signal<In, Time>,
    pub up: Signal<In, bool>,
    pub usable: Signal<Out, bool>,
    in_use: Reg<bool>,
    has_been_up: Reg<bool>,
    level: Reg<Bits<3>>,
    /// The bit of the time that times a hold-down, or the calm after it: now, and a cycle ago.
    phase: Reg<Bits<2>>,
    ticks: Reg<Bits<2>>,
}

/// A link that goes down is unusable from the next cycle. It is usable again once it has stayed up
/// for the hold-down, which then doubles, so that a link that keeps failing is soon left alone. A
/// long calm halves it again. The first rise after reset counts at once.
#[hdl]
impl Logic for HoldDown {
    fn update(&mut self) {
        dff_setup!(self, clock, in_use, has_been_up, level, phase, ticks);
        let time = self.time.val();
        let in_use = self.in_use.q.val();
        let level = self.level.q.val();
        let ticks = self.ticks.q.val();
        let phase = self.phase.q.val();
        let hold_phases = time.get_bits::<HOLD_LEVELS>(HOLD_TICK_BITS - 1);
        let now =
            if in_use { time.get_bit(CALM_BITS - 1) } else { (hold_phases >> level).get_bit(0) };
        let tick = phase.get_bit(1) & !phase.get_bit(0);
        self.phase.d.next = concat::<2>((phase.get_bit(0), now));

        if !self.up.val() {
            self.in_use.d.next = false;
            self.phase.d.next = 0.into();
            self.ticks.d.next = 0.into();
        } else if !self.has_been_up.q.val() {
            self.has_been_up.d.next = true;
            self.in_use.d.next = true;
        } else if tick & in_use {
            // The first tick ends only part of a period.
            self.ticks.d.next = 1.into();
            if ticks.any() & level.any() {
                self.level.d.next = level - 1;
            }
        } else if tick {
            self.ticks.d.next = ticks + 1;
            self.in_use.d.next = ticks.all();
            if ticks.all() & !level.all() {
                self.level.d.next = level + 1;
            }
        }
        self.usable.next = in_use;
    }

    fn check(&mut self) {
        cover("reroute_link_fails", in_use & !self.up.val());
        cover("reroute_link_flaps", !in_use & ticks.any() & !self.up.val());
        cover("reroute_link_returns", self.up.val() & tick & !in_use & ticks.all());
        cover(
            "reroute_link_returns_again",
            self.up.val() & tick & !in_use & ticks.all() & level.any(),
        );
    }

    fn prove(&mut self) {
        let up = self.up.val();
        let timing_bit = if in_use {
            bits::<5>(CALM_BITS as u64 - 1)
        } else {
            level.resize::<5>() + (HOLD_TICK_BITS as u64 - 1)
        };
        assert(
            "follows_the_bit_of_its_level",
            phase.get_bit(0) == past(up & (time >> timing_bit).get_bit(0)),
        );
        let returns = up & !in_use & tick & (ticks == HOLD_TICKS - 1);
        let may_be_used = up & (in_use | returns | !self.has_been_up.q.val());
        assert("is_usable_only_after_its_hold_down", self.usable.val() == past(may_be_used));
        let calms = up & in_use & tick & ticks.any() & (level > 0);
        let doubles = returns & (level < HOLD_LEVELS as u64 - 1);
        assert("doubles_and_halves", level == past(level + doubles - calms.resize::<3>()));
        if past(!in_use) {
            let waited = if up { ticks + (tick & self.has_been_up.q.val()) } else { 0.into() };
            assert("counts_the_ticks_that_it_is_up", ticks == past(waited));
        }
        assert("starts_afresh", self.has_been_up.q.val() | !(in_use | phase.any()));
        cover("is_used", self.usable.val());
    }
}
