//! The last step of a visit: the record that its plan leads to.

use scivia_hdl::prelude::*;

use super::flow::{Cause, Facts, Patience, Plan, SendFlow, SendState, Stored};
use super::scheduler::Visit;
use crate::Params;
use crate::transport::format::Sequence;
use crate::transport::timekeeper::Stamp;

#[derive(LogicBlock, Default)]
pub(super) struct Bookkeeper {
    pub clock: Signal<In, Domain>,
    pub applies: Signal<In, bool>,
    pub visit: Signal<In, Visit>,
    pub flow: Signal<In, SendFlow>,
    pub facts: Signal<In, Facts>,
    pub plan: Signal<In, Plan>,
    pub now: Signal<In, Stamp>,
    /// The packet that follows the head.
    pub second: Signal<In, Stored>,
    /// The acknowledgement's sequence number.
    pub done: Signal<In, Sequence>,
    pub updated: Signal<Out, SendFlow>,
    /// How long a flow waits before its first probe.
    first_patience: Reg<Patience>,
    _most_patience: u64,
}

impl Bookkeeper {
    pub(super) fn new(params: &Params) -> Self {
        let timing = params.transport_timing();
        Self {
            first_patience: Reg::new(1.into()),
            _most_patience: timing.longest_probe_wait / timing.tick - 1,
            ..Self::default()
        }
    }
}

/// Carries out a plan on a flow's record, and adapts the wait before a probe. Each unanswered probe
/// doubles its flow's wait. The first wait is common to all flows: it doubles when a probe proves
/// needless and halves when one finds a loss, so it settles just above the round trip.
#[hdl]
impl Logic for Bookkeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, first_patience);
        let flow = self.flow.val();
        let plan = self.plan.val();
        let facts = self.facts.val();
        let packet = self.visit.val().packet;
        let now = self.now.val();
        let first_patience = self.first_patience.q.val();
        self.updated.next = SendFlow { state: plan.state, unreachable: plan.unreachable, ..flow };

        if plan.grants {
            self.updated.next.granted = flow.granted + 1;
        }
        if plan.enqueues {
            self.updated.next.queued = flow.queued + 1;
            self.updated.next.tail = packet.slot;
            if !flow.queued.any() {
                self.updated.next.head = packet;
            }
        }
        if plan.sends {
            self.updated.next.last_sent = facts.upcoming.slot;
            self.updated.next.in_flight = flow.in_flight + 1;
            if flow.in_flight == flow.sent {
                self.updated.next.sent = flow.sent + 1;
            }
        }
        if plan.retires {
            self.updated.next.oldest = flow.oldest + 1;
            self.updated.next.head = self.second.val();
            self.updated.next.granted = flow.granted - 1;
            self.updated.next.queued = flow.queued - 1;
            self.updated.next.sent = flow.sent - 1;
            if flow.in_flight.any() {
                self.updated.next.in_flight = flow.in_flight - 1;
            }
            // If this ends a wait, the answer to the probe is stale when it comes.
            self.updated.next.rewound = plan.state != flow.state;
        }
        if plan.rewinds | plan.adopts {
            self.updated.next.in_flight = 0.into();
        }
        if plan.rewinds {
            self.updated.next.rewound = true;
        }
        // The answer to a repeated `open` is stale. Otherwise the next resend tells of a gap.
        if plan.probes & (plan.state == SendState::Asking) {
            self.updated.next.rewound = flow.state == SendState::Asking;
        }
        if plan.adopts {
            self.updated.next.oldest = self.done.val();
            self.updated.next.sent = 0.into();
        }

        // Requests that fail unsent do not prolong a rest.
        if (plan.retires | plan.restarts) & !flow.unreachable {
            self.updated.next.since = now;
            self.updated.next.unstarted = plan.restarts;
            self.updated.next.patience = first_patience;
        }
        if plan.probes {
            self.updated.next.patience = ((flow.patience << 1) | 1) & self._most_patience;
        }
        if plan.state == SendState::Parked {
            self.updated.next.patience = self._most_patience.into();
        }
        // A later packet does a probe's job, unless the resend that answers it would be ignored.
        let asks = plan.sends & !(flow.rewound & flow.in_flight.any());
        if plan.retires | asks | plan.probes | plan.parks | facts.pinned {
            self.updated.next.quiet_since = now.resize::<8>();
        }
        if plan.enlists | (self.visit.val().cause == Cause::Turn) {
            self.updated.next.listed = plan.enlists;
        }

        if self.applies.val() & (flow.state == SendState::Probing) & (plan.state == SendState::Open)
        {
            self.first_patience.d.next = if plan.rewinds {
                (first_patience >> 1) | 1
            } else {
                ((first_patience << 1) | 1) & self._most_patience
            };
        }
    }

    fn prove(&mut self) {
        let new = self.updated.val();
        let starts_over = plan.rewinds | plan.adopts;
        let counts = plan.grants | plan.enqueues | plan.sends | plan.retires | starts_over;
        let times = plan.restarts
            | plan.probes
            | facts.pinned
            | plan.parks
            | (plan.state == SendState::Parked);
        if !counts & !times {
            let kept = SendFlow {
                state: plan.state,
                unreachable: plan.unreachable,
                listed: new.listed,
                ..flow
            };
            assert("changes_nothing_unplanned", new == kept);
        }
        assert(
            "waits_at_least_a_tick",
            first_patience.any() & (first_patience <= self._most_patience),
        );
        if plan.probes & (plan.state != SendState::Parked) & (flow.patience <= self._most_patience)
        {
            let doubled =
                (flow.patience.index() + flow.patience.index() + 1) & self._most_patience as usize;
            assert(
                "backs_off_after_a_probe",
                (new.patience.index() == doubled) & (new.quiet_since == now.resize::<8>()),
            );
            cover("backs_off", true);
        } else if !plan.probes & !plan.retires & !plan.restarts & (plan.state != SendState::Parked)
        {
            assert(
                "keeps_its_patience",
                (new.patience == flow.patience) & (new.since == flow.since),
            );
        }
    }
}
