//! Steps through the beats of a burst.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;

use super::records::Burst;

#[derive(LogicBlock, Default)]
pub(in crate::axi) struct BurstWalker {
    pub clock: Signal<In, Domain>,
    pub bursts: Sink<Burst>,
    /// What is left of the burst, before each step.
    pub steps: Source<Burst>,
    /// Beats that the step takes after the first: 0, or for a wide burst an aligned block less one.
    pub span: Signal<In, Bits<5>>,
    /// The step is the burst's last.
    pub ends: Signal<Out, bool>,
    walking: Reg<bool>,
    burst: DataReg<Burst>,
}

/// Can step in every cycle, and pauses for one between bursts. If a burst runs past the end of its
/// 4 KiB, which AXI4 forbids, the beats beyond are SLVERR.
#[hdl]
impl Logic for BurstWalker {
    fn update(&mut self) {
        dff_setup!(self, clock, walking, burst);
        let walking = self.walking.q.val();
        let burst = self.burst.q.val();
        let span = self.span.val();
        let ends = burst.further_beats == span.resize::<8>();
        self.bursts.ready.next = !walking;
        self.steps.valid.next = walking;
        self.steps.data.next = burst;
        self.ends.next = ends;

        let increments = burst.moving.get_bit(7);
        let moving_blocks: Bits<4> = if increments { Bits::<4>::mask() } else { 0.into() };
        let moving = concat::<12>((moving_blocks, burst.moving));
        let last_byte = burst.address | concat::<8>((span, burst.unit)).resize::<12>();
        let following = last_byte.resize::<13>() + 1;
        if !walking {
            self.walking.d.next = self.bursts.valid.val();
            self.burst.d.next = self.bursts.data.val();
        } else if self.steps.ready.val() {
            self.walking.d.next = !ends;
            self.burst.d.next.address =
                (burst.address & !moving) | (following.resize::<12>() & moving);
            self.burst.d.next.further_beats = burst.further_beats + !span.resize::<8>();
            if increments & following.get_bit(12) {
                self.burst.d.next.is_remote = false;
                self.burst.d.next.is_register = false;
                self.burst.d.next.response = burst.response | response::SLVERR;
            }
        }
    }
}
