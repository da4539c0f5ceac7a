//! The second step of a visit: the sender's rules.

use scivia_hdl::prelude::*;
use scivia_spec::transport::{WINDOW, status};

use super::flow::{Cause, Facts, Plan, SendFlow, SendState};
use super::scheduler::Visit;
use crate::transport::format::{Acknowledgement, Kind};

#[derive(LogicBlock, Default)]
pub(super) struct Planner {
    pub visit: Signal<In, Visit>,
    pub flow: Signal<In, SendFlow>,
    pub facts: Signal<In, Facts>,
    pub heard: Signal<In, Acknowledgement>,
    pub has_failures: Signal<In, bool>,
    pub plan: Signal<Out, Plan>,
    /// What the acknowledgement says of the head, if it covers that.
    head_status: Signal<Local, Bits<3>>,
}

/// Decides what a visit does. It retires at most one packet, so an acknowledgement stays for as
/// many visits as it needs.
#[hdl]
impl Logic for Planner {
    fn update(&mut self) {
        let visit = self.visit.val();
        let flow = self.flow.val();
        let facts = self.facts.val();
        let heard = self.heard.val();
        let is_turn = visit.cause == Cause::Turn;
        let is_commit = visit.cause == Cause::Commit;
        let is_acknowledgement = visit.cause == Cause::Acknowledgement;
        let is_open = flow.state == SendState::Open;
        let is_unopened = matches!(flow.state, SendState::Closed | SendState::Asking);
        let is_waiting = matches!(flow.state, SendState::Probing | SendState::Parked);
        let is_failing = matches!(flow.state, SendState::TimedOut | SendState::PeerReset);
        let is_resting = flow.state == SendState::Resting;
        let has_queue = flow.queued.any();
        let in_flight = flow.in_flight.any();
        let has_grants = flow.granted.any();

        // Those who were refused have no timer of their own, so they share the flow's timeout.
        // That stops with the rest, or a bridge that keeps asking would keep the flow from waking.
        let turns_away = flow.unreachable & !facts.rested;
        // A peer that has never answered gets one slot; one that has stopped gets no more.
        let may_grow = is_open | (is_unopened & !has_grants) | turns_away;
        let has_slot = if visit.absent { facts.has_spare } else { facts.has_share & may_grow };
        let grants = (visit.cause == Cause::Reservation) & has_slot;
        let enqueues = is_commit & !visit.absent;

        let listens = is_acknowledgement & (is_open | is_waiting);
        let closes = listens & heard.closed;
        let follows = listens & !heard.closed & facts.current;
        let is_write = flow.head.kind == Kind::Write;
        let covers_one = facts.covered == 1;
        let covers_head = if is_write { facts.covered.any() } else { covers_one & heard.answer };
        // If the head is pinned, the copy that is leaving will bring another acknowledgement.
        let completes = follows & covers_head & !facts.pinned;
        // An answer leaves before any acknowledgement that covers its request.
        let answer_missed = facts.covered.any();
        let parks = follows & !covers_head & heard.conflict & in_flight;
        let rewinds = follows
            & !covers_head
            & !heard.conflict
            & (heard.resend | answer_missed)
            & (is_waiting | !flow.rewound);
        let adopts =
            is_acknowledgement & (flow.state == SendState::Asking) & heard.resend & !facts.pinned;
        let has_verdict = heard.resend | heard.conflict;

        // Reads and writes wait for each other, so that a repeated read sees no later write.
        // Only one lock's result is saved, so a lock travels alone.
        let may_follow = (facts.upcoming.kind == flow.head.kind)
            & (flow.head.kind != Kind::Lock)
            & (flow.in_flight != WINDOW);
        let has_packet = enqueues | (facts.has_unsent & !visit.absent);
        let is_free = !is_acknowledgement | !(facts.covered.any() | has_verdict | heard.closed);
        let sends = visit.may_send & is_free & is_open & has_packet & (!in_flight | may_follow);
        let is_overdue = facts.probe_due & !facts.pinned;
        let wants_probe = if is_unopened {
            has_queue & (is_overdue | (flow.state == SendState::Closed))
        } else {
            is_overdue & in_flight & (is_waiting | (is_open & !(facts.has_unsent & may_follow)))
        };
        let probes = is_turn & visit.may_send & wants_probe;

        let gives_up = is_turn & has_queue & facts.expired & !is_failing & !is_resting;
        let fails = is_turn & (is_failing | flow.unreachable) & has_queue & !facts.pinned;
        let has_failed_all = is_turn & is_failing & !has_grants;
        let rests = (closes & facts.fresh) | has_failed_all;
        // The bridge must have seen the failures before anything new can follow them.
        let owes_failures = self.has_failures.val() | (flow.unreachable & has_grants);
        let wakes = is_turn & is_resting & facts.rested & !owes_failures;
        let nothing_missing = completes & is_waiting & !flow.in_flight.get_bits::<3>(1).any();

        self.head_status.next = 0.into();
        for i in 0..WINDOW as usize {
            if facts.covered == i as u64 + 1 {
                self.head_status.next = heard.statuses.get_bits::<3>(3 * i);
            }
        }

        self.plan.next = Plan {
            state: if gives_up {
                SendState::TimedOut
            } else if rests {
                SendState::Resting
            } else if closes {
                SendState::PeerReset
            } else if wakes {
                SendState::Closed
            } else if parks {
                SendState::Parked
            } else if adopts | rewinds | nothing_missing {
                SendState::Open
            } else if probes & is_unopened {
                SendState::Asking
            } else if probes & is_open {
                SendState::Probing
            } else {
                flow.state
            },
            grants,
            enqueues,
            retires: completes | fails | (is_commit & visit.absent),
            status: if is_commit {
                status::NO_SUCH_NODE.into()
            } else if is_acknowledgement {
                self.head_status.val().resize::<4>()
            } else if flow.state == SendState::PeerReset {
                status::PEER_RESET.into()
            } else {
                status::TIMEOUT.into()
            },
            answered: completes & !is_write,
            sends,
            probes,
            parks,
            rewinds,
            adopts,
            unreachable: (has_failed_all & (flow.state == SendState::TimedOut))
                | (flow.unreachable & !wakes),
            restarts: (enqueues & !has_queue) | rests | wakes,
            enlists: if is_turn {
                has_queue | is_failing | is_resting
            } else {
                (enqueues | closes) & !flow.listed
            },
            finishes: !completes | !is_write | (covers_one & !has_verdict & !facts.has_unsent),
        };
    }

    fn prove(&mut self) {
        let plan = self.plan.val();
        let is_alike = (facts.upcoming.kind == flow.head.kind) & (flow.head.kind != Kind::Lock);
        let has_room = !flow.in_flight.any() | (is_alike & (flow.in_flight != WINDOW));
        let is_alive =
            !matches!(flow.state, SendState::TimedOut | SendState::PeerReset | SendState::Resting);
        let is_timed_out =
            (plan.state == SendState::TimedOut) & (flow.state != SendState::TimedOut);
        assert("sends_only_within_the_window", !plan.sends | (is_open & has_room & visit.may_send));
        assert(
            "times_out_just_when_expired",
            is_timed_out == (is_turn & is_alive & has_queue & facts.expired),
        );
        if is_turn & is_open & visit.may_send & flow.in_flight.any() {
            let can_send = facts.has_unsent & has_room;
            assert(
                "probes_only_if_no_packet_can_ask",
                plan.probes == (facts.probe_due & !facts.pinned & !can_send),
            );
            assert("sends_whenever_it_can", visit.absent | (plan.sends == can_send));
        }
        if is_acknowledgement & plan.retires {
            let place = (facts.covered - 1).resize::<6>();
            let told = (heard.statuses >> (place + place + place)).resize::<3>();
            let has_more = (facts.covered != 1) | heard.resend | heard.conflict | facts.has_unsent;
            assert(
                "retires_only_what_is_covered",
                facts.current & facts.covered.any() & !facts.pinned,
            );
            assert("takes_the_heads_own_status", plan.status == told.resize::<4>());
            assert("stays_while_it_has_more_to_tell", plan.finishes != (is_write & has_more));
            cover("retires", true);
        }
    }
}
