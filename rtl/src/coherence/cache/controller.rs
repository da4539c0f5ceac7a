//! Chooses the cache's next visit, and carries out what it leads to.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{Step, Verdict};
use scivia_spec::transport::status;

use super::clerk::Cause;
use crate::coherence::records::{Errand, Want};

states! { enum Phase { Idle, Fetching, Ruling, Storing, Granting } }

record! {
    /// What the clerk has made of a visit.
    pub(super) struct Finding {
        has_given_up: bool,
        is_own_line: bool,
        has_step: bool,
        errand: Errand,
        verdict: Bits<3>,
    }

    /// A pulse for each of `scivia_spec::coherence::COUNTERS`.
    pub(in crate::coherence) struct Events {
        cache_misses: bool,
        cache_steps: bool,
        cache_refusals: bool,
        cache_write_backs: bool,
        cache_faults: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct CacheController {
    pub clock: Signal<In, Domain>,
    /// The roll call is over, or nobody answers it.
    pub is_open: Signal<In, bool>,
    pub is_alone: Signal<In, bool>,
    pub may_visit: Signal<In, bool>,
    pub is_filling: Signal<In, bool>,
    pub has_access: Signal<In, bool>,
    pub want: Signal<In, Want>,
    pub leaves: Signal<In, bool>,
    pub has_heard: Signal<In, bool>,
    pub heard_status: Signal<In, Bits<4>>,
    pub is_asked: Signal<In, bool>,
    /// A visit starts, to the slot of another node's step or else of the access.
    pub visits: Signal<Out, bool>,
    pub serves_others: Signal<Out, bool>,
    pub reads_ahead: Signal<Out, bool>,
    pub cause: Signal<Out, Cause>,
    pub fetches: Signal<Out, bool>,
    pub serves: Signal<In, bool>,
    pub rules: Signal<Out, bool>,
    pub stores: Signal<Out, bool>,
    pub finding: Signal<In, Finding>,
    /// These three are those of `CachePort`.
    pub hits: Signal<Out, bool>,
    pub granted: Signal<Out, bool>,
    pub fails: Signal<Out, bool>,
    pub status: Signal<Out, Bits<4>>,
    /// The access has taken steps, and this is the first cycle of its grant.
    pub ends_miss: Signal<Out, bool>,
    pub sends: Signal<Out, bool>,
    pub copies: Signal<Out, bool>,
    pub events: Signal<Out, Events>,
    phase: Reg<Phase>,
    present: Reg<Cause>,
    /// A step of the access is open.
    awaiting: Reg<bool>,
    /// The access goes next, so that nobody takes away what it has just gained.
    resuming: Reg<bool>,
    has_missed: Reg<bool>,
    failing: Reg<bool>,
    failure: DataReg<Bits<4>>,
}

/// Visits one slot at a time: in two cycles if it hits, and otherwise in four. It works on one access
/// until that ends, and serves other nodes' steps while its own are away. So no step waits for another.
#[hdl]
impl Logic for CacheController {
    fn update(&mut self) {
        dff_setup!(self, clock, phase, present, awaiting, resuming, has_missed, failing, failure);
        let phase = self.phase.q.val();
        let cause = self.present.q.val();
        let awaiting = self.awaiting.q.val();
        let has_missed = self.has_missed.q.val();
        let is_free = (phase == Phase::Idle) & self.may_visit.val();
        let hears = self.has_heard.val() & awaiting;
        let serves_others = self.is_asked.val() & !hears & !self.resuming.q.val();
        let is_waiting = self.has_access.val() & !awaiting & !self.failing.q.val();
        let accesses = is_waiting & self.is_open.val() & !serves_others;
        let visits = is_free & (hears | (!self.is_filling.val() & (serves_others | accesses)));
        self.visits.next = visits;
        self.serves_others.next = serves_others;
        self.reads_ahead.next = is_free & !awaiting & !self.is_filling.val();

        let finding = self.finding.val();
        let stores = phase == Phase::Storing;
        let is_own = cause != Cause::Asked;
        let hits = (phase == Phase::Fetching) & (cause == Cause::Access) & self.serves.val();
        let sends = stores & is_own & finding.has_step;
        let writes_back = sends & (finding.errand.offset.step == Step::WriteBack as u64);
        let fails =
            stores & finding.has_given_up & finding.is_own_line & (self.want.val() != Want::Evict);
        self.failing.d.next = fails | (is_waiting & self.is_alone.val());
        self.failure.d.next = if fails { self.heard_status.val() } else { status::TIMEOUT.into() };
        match phase {
            Phase::Idle => {
                self.present.d.next = if hears {
                    Cause::Heard
                } else if serves_others {
                    Cause::Asked
                } else {
                    Cause::Access
                };
                if visits {
                    self.phase.d.next = Phase::Fetching;
                    self.resuming.d.next = false;
                }
            }
            Phase::Fetching => {
                self.phase.d.next = if hits { Phase::Granting } else { Phase::Ruling }
            }
            Phase::Ruling => self.phase.d.next = Phase::Storing,
            Phase::Storing => {
                // Only an eviction that has nothing left to do comes here with no step.
                let is_evicted = (cause == Cause::Access) & !finding.has_step;
                self.phase.d.next = if is_evicted { Phase::Granting } else { Phase::Idle };
                if is_own {
                    self.awaiting.d.next = sends;
                    self.has_missed.d.next = (has_missed | sends) & !fails;
                    self.resuming.d.next = (cause == Cause::Heard) & !sends & !fails;
                }
            }
            Phase::Granting => {
                self.has_missed.d.next = false;
                if self.leaves.val() {
                    self.phase.d.next = Phase::Idle;
                }
            }
        }

        self.cause.next = cause;
        self.fetches.next = phase == Phase::Fetching;
        self.rules.next = phase == Phase::Ruling;
        self.stores.next = stores;
        self.hits.next = hits;
        self.granted.next = phase == Phase::Granting;
        self.fails.next = self.failing.q.val();
        self.status.next = self.failure.q.val();
        self.ends_miss.next = (phase == Phase::Granting) & has_missed;
        self.sends.next = sends;
        self.copies.next =
            writes_back | (stores & !is_own & (finding.verdict == Verdict::Line as u64));
        self.events.next = Events {
            cache_misses: sends & !has_missed & (self.want.val() != Want::Evict),
            cache_steps: sends,
            cache_refusals: sends & finding.errand.is_retry,
            cache_write_backs: writes_back & !finding.errand.is_retry,
            cache_faults: stores & finding.has_given_up,
        };
    }
}
