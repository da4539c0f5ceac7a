//! The first step of a visit: the wide comparisons, which get a cycle of their own.

use scivia_hdl::prelude::*;
use scivia_spec::transport::{SPARE_SLOTS, Timing, WINDOW};

use super::flow::{Facts, SendFlow, Stock, Stored};
use super::quota::COMMON_SLOTS;
use crate::Params;
use crate::transport::format::Sequence;
use crate::transport::threshold::Threshold;
use crate::transport::timekeeper::Stamp;

#[derive(LogicBlock, Default)]
pub(super) struct Gauge {
    pub clock: Signal<In, Domain>,
    pub measures: Signal<In, bool>,
    pub flow: Signal<In, SendFlow>,
    pub now: Signal<In, Stamp>,
    pub stock: Signal<In, Stock>,
    pub is_crowded: Signal<In, bool>,
    pub committed: Signal<In, Stored>,
    /// The packet that follows the last one sent.
    pub follower: Signal<In, Stored>,
    /// The acknowledgement's sequence number.
    pub done: Signal<In, Sequence>,
    pub pinned: Signal<In, bool>,
    pub facts: Signal<Out, Facts>,
    measured: DataReg<Facts>,
    timeout: Threshold,
    rest: Threshold,
    silence: Threshold,
    spare: Threshold,
    slack: Threshold,
    _most_patience: u64,
}

impl Gauge {
    pub(super) fn new(params: &Params) -> Self {
        let Timing { tick, rest, silence, longest_probe_wait, .. } = params.transport_timing();
        Self {
            timeout: Threshold::new(params.timeout.div_ceil(tick) + 1),
            rest: Threshold::new(rest.div_ceil(tick) + 1),
            silence: Threshold::new(silence / tick),
            spare: Threshold::new(SPARE_SLOTS + 2),
            slack: Threshold::new(COMMON_SLOTS - WINDOW),
            _most_patience: longest_probe_wait / tick - 1,
            ..Self::default()
        }
    }
}

/// Measures a flow's record against the clock, the free slots and an acknowledgement. An age in
/// ticks may be off by nearly one either way, so each limit is compared on its safe side.
///
/// A flow's share of the slots shrinks as they run out, and the last half go only to flows that have
/// none. So peers that stall or die leave room for the others. In a crowd the share is
/// smaller still, which keeps each flow's queue short when the fabric is slow.
#[hdl]
impl Logic for Gauge {
    fn update(&mut self) {
        dff_setup!(self, clock, measured);
        let flow = self.flow.val();
        let held = flow.granted.resize::<6>();
        let stock = self.stock.val();
        let has_unsent = flow.queued != flow.in_flight;
        let covered = self.done.val() - flow.oldest;
        let age = self.now.val() - flow.since;
        let quiet = self.now.val().resize::<8>() - flow.quiet_since;
        let patience = flow.patience & self._most_patience;
        self.timeout.value.next = age;
        self.rest.value.next = age;
        self.silence.value.next = age;
        self.spare.value.next = stock.common.resize::<16>();
        self.slack.value.next = stock.common.resize::<16>();
        let is_capped = self.is_crowded.val() & (held >> 1).any() & !self.slack.reached.val();
        if self.measures.val() {
            self.measured.d.next = Facts {
                has_share: if held.any() {
                    (stock.common > held + SPARE_SLOTS) & !is_capped
                } else {
                    stock.common.any() | stock.has_own
                },
                has_spare: self.spare.reached.val(),
                has_unsent,
                upcoming: if !has_unsent {
                    self.committed.val()
                } else if flow.in_flight.any() {
                    self.follower.val()
                } else {
                    flow.head
                },
                current: !covered.get_bits::<10>(4).any() & (covered.resize::<4>() <= flow.sent),
                covered: covered.resize::<4>(),
                probe_due: (quiet & !patience.resize::<8>()).any(),
                expired: self.timeout.reached.val(),
                rested: self.rest.reached.val(),
                fresh: flow.unstarted & !self.silence.reached.val(),
                pinned: self.pinned.val(),
            };
        }
        self.facts.next = self.measured.q.val();
    }

    fn prove(&mut self) {
        let facts = self.facts.val();
        if past(self.measures.val()) {
            assert(
                "knows_a_stale_acknowledgement",
                facts.current == past(covered <= flow.sent.resize::<14>()),
            );
            let free = stock.common.resize::<7>();
            let has_room = (held == 0) & ((free > 0) | stock.has_own);
            let has_surplus = free > held.resize::<7>() + SPARE_SLOTS;
            let is_modest = !self.is_crowded.val() | (held < 2) | (free + WINDOW >= COMMON_SLOTS);
            assert(
                "keeps_spare_slots_for_idle_flows",
                facts.has_share == past(has_room | (has_surplus & is_modest)),
            );
            assert(
                "counts_an_absent_peer_as_one_slot",
                facts.has_spare == past(free > SPARE_SLOTS + 1),
            );
        } else if past(true) {
            assert("keeps_its_facts", facts == past(facts));
        }
        cover("finds_a_current_one", past(self.measures.val()) & facts.current);
    }
}
