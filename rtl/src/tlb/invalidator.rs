//! Decides when a page may be unpinned.

use scivia_hdl::prelude::*;

use super::monitors::Phase;

states! {
    enum Step {
        Idle,
        /// Until the walk in progress, which may have read an old entry, has ended.
        Settling,
        /// Until the cache is empty, and has given its last verdict from an old entry.
        Flushing,
        Marking,
        /// Until the DMA that those verdicts allowed has finished.
        Draining,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Invalidator {
    pub clock: Signal<In, Domain>,
    pub invalidate: Signal<In, bool>,
    /// From the next cycle, until no DMA can use an entry that was read before it.
    pub invalidating: Signal<Out, bool>,
    pub walker_idle: Signal<In, bool>,
    pub flush: Signal<Out, bool>,
    pub flushing: Signal<In, bool>,
    pub mark: Signal<Out, bool>,
    pub draining: Signal<In, bool>,
    step: Reg<Step>,
    wanted: Reg<bool>,
    pub phase: Ghost<Signal<Local, Phase>>,
}

/// Runs an invalidation while traffic goes on. It waits for a walk rather than abandon it, so that
/// no stream of invalidations can starve a miss. A request that comes during one starts another.
#[hdl]
impl Logic for Invalidator {
    fn update(&mut self) {
        dff_setup!(self, clock, step, wanted);
        let step = self.step.q.val();
        self.wanted.d.next = self.invalidate.val() | (self.wanted.q.val() & (step != Step::Idle));
        self.invalidating.next = self.wanted.q.val() | (step != Step::Idle);
        self.flush.next = (step == Step::Settling) & self.walker_idle.val();
        self.mark.next = step == Step::Marking;
        self.step.d.next = match step {
            Step::Idle => {
                if self.wanted.q.val() {
                    Step::Settling
                } else {
                    step
                }
            }
            Step::Settling => {
                if self.walker_idle.val() {
                    Step::Flushing
                } else {
                    step
                }
            }
            Step::Flushing => {
                if self.flushing.val() {
                    step
                } else {
                    Step::Marking
                }
            }
            Step::Marking => Step::Draining,
            Step::Draining => {
                if self.draining.val() {
                    step
                } else {
                    Step::Idle
                }
            }
        };
    }

    fn prove(&mut self) {
        let is_settling = step == Step::Settling;
        let phase = Phase {
            is_early: self.invalidate.val() | self.wanted.q.val() | is_settling,
            is_flushing: step == Step::Flushing,
            is_marking: step == Step::Marking,
            is_draining: step == Step::Draining,
        };
        self.phase.next = phase;
        assert(
            "has_a_step",
            (step == Step::Idle)
                | is_settling
                | phase.is_flushing
                | phase.is_marking
                | phase.is_draining,
        );
        assert("runs_only_when_asked", !is_settling | past(is_settling | self.wanted.q.val()));
        if past(step == Step::Idle) {
            assert("runs_once_for_a_request", self.wanted.q.val() == past(self.invalidate.val()));
        } else if past(self.wanted.q.val()) {
            assert("forgets_no_request", self.wanted.q.val());
        }
    }
}
