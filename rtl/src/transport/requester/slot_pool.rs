//! Follows each slot from its grant to its outcome.

use scivia_hdl::prelude::*;
use scivia_spec::transport::status;

use super::flow::{Retired, Slot, Stock};
use super::quota::Quota;
use super::slot_ring::SlotRing;
use crate::transport::format::Lane;
use crate::transport::{Outcome, Request};

record! {
    struct Owner { cookie: Bits<16>, lane: Bits<2> }
}

#[derive(LogicBlock, Default)]
pub(super) struct SlotPool {
    pub clock: Signal<In, Domain>,
    /// The lane that `stock` and `grants` are for.
    pub lane: Signal<In, Lane>,
    pub stock: Signal<Out, Stock>,
    pub in_use: Signal<Out, bool>,
    pub grants: Signal<In, bool>,
    pub free_slot: Signal<Out, Slot>,
    /// Takes `free_slot` for `request`.
    pub takes: Signal<In, bool>,
    pub request: Signal<In, Request>,
    pub retires: Signal<In, bool>,
    pub retired: Signal<In, Retired>,
    pub outcome: Source<Outcome>,
    pub outcome_lane: Signal<Out, Lane>,
    pub has_outcomes: Signal<Out, bool>,
    /// Among them is one of a flow that failed.
    pub has_failures: Signal<Out, bool>,
    quota: Quota,
    ring: SlotRing,
    owners: LutRam<Owner, 6>,
    offering: Reg<bool>,
    offered: DataReg<Retired>,
    owner: DataReg<Owner>,
    failing: Reg<bool>,
    last_failure: DataReg<Slot>,
    awaited: Ghost<Reg<Slot>>,
}

impl SlotPool {
    pub(super) fn new() -> Self {
        Self { quota: Quota::new(), ring: SlotRing::new(), ..Self::default() }
    }
}

/// A slot is free again when the bridge has taken its outcome. So outcomes always have room, and a
/// bridge that is slow to take them never holds up acknowledgements.
#[hdl]
impl Logic for SlotPool {
    fn update(&mut self) {
        dff_setup!(self, clock, offering, offered, owner, failing, last_failure);
        clock!(self, clock, quota, ring, owners);
        self.free_slot.next = self.ring.free_slot.val();
        self.ring.takes.next = self.takes.val();
        self.owners.write_enable.next = self.takes.val();
        self.owners.write_address.next = self.ring.free_slot.val();
        self.owners.write_data.next =
            Owner { cookie: self.request.val().cookie, lane: self.request.val().lane };

        let retired = self.retired.val();
        let offering = self.offering.q.val();
        let offered = self.offered.q.val();
        let owner = self.owner.q.val();
        self.ring.retires.next = self.retires.val();
        self.ring.retired.next = retired;
        self.ring.ended.ready.next = !offering;
        self.owners.read_address.next = self.ring.ended.data.val().slot;
        if offering {
            self.offering.d.next = !self.outcome.ready.val();
        } else {
            self.offering.d.next = self.ring.ended.valid.val();
            self.offered.d.next = self.ring.ended.data.val();
            self.owner.d.next = self.owners.read_data.val();
        }
        self.outcome.valid.next = offering;
        self.outcome.data.next =
            Outcome { cookie: owner.cookie, status: offered.status, has_data: offered.has_data };
        self.outcome_lane.next = owner.lane;
        self.has_outcomes.next = self.ring.has_ended.val() | offering;

        let frees = offering & self.outcome.ready.val();
        self.quota.lane.next = self.lane.val();
        self.quota.grants.next = self.grants.val();
        self.quota.frees.next = frees;
        self.quota.freed_lane.next = owner.lane;
        self.stock.next = self.quota.stock.val();
        self.in_use.next = self.quota.in_use.val();

        let is_failure = matches!(retired.status.to_u64(), status::TIMEOUT | status::PEER_RESET);
        if self.retires.val() & is_failure {
            self.failing.d.next = true;
            self.last_failure.d.next = retired.slot;
        } else if frees & (offered.slot == self.last_failure.q.val()) {
            self.failing.d.next = false;
        }
        self.has_failures.next = self.failing.q.val();
    }

    /// Outcomes leave in the order of retirement, so the newest failure is the last to go.
    fn prove(&mut self) {
        dff_setup!(self, clock, awaited);
        let awaited = self.awaited.q.val();
        let fails = self.retires.val()
            & ((retired.status == status::TIMEOUT) | (retired.status == status::PEER_RESET));
        let has_failures = self.has_failures.val();
        let gives_it = self.outcome.fires() & (offered.slot == awaited);
        if fails {
            self.awaited.d.next = retired.slot;
        }
        assert(
            "has_failures_until_the_newest_is_taken",
            has_failures == past(fails | (has_failures & !gives_it)),
        );
        assert("knows_the_newest", !has_failures | (self.last_failure.q.val() == awaited));
        cover("has_failures", has_failures);
    }
}
