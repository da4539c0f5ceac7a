//! Enters an event in an account.

use scivia_hdl::prelude::*;

use super::flows::Flows;
use super::records::{Account, Action, Event, Reply};
use crate::via::{Fault, State};

record! {
    /// What follows from an event alone.
    struct Traits {
        rings: bool,
        has_fault: bool,
        /// Its fault is that of a send, which an unreliable VI survives.
        is_sent: bool,
        is_of_packet: bool,
        is_ordered: bool,
        /// It may end a send: at once, if the VI waits for answers, or if a read has no more parts.
        ends: bool,
        answers: bool,
        lands: bool,
        consumes: bool,
        serves: bool,
        retires: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Bookkeeper {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, bool>,
    /// Steady from the cycle before `valid`.
    pub entry: Signal<In, Event>,
    pub account: Signal<In, Account>,
    pub reply: Signal<Out, Reply>,
    updated: Signal<Local, Account>,
    traits: DataReg<Traits>,
    flows: Flows,
}

/// Gives a queue's account as it is after an event, in the same cycle.
#[hdl]
impl Logic for Bookkeeper {
    fn update(&mut self) {
        dff_setup!(self, clock, traits);
        let entry = self.entry.val();
        let action = entry.action;
        self.traits.d.next = Traits {
            rings: action == Action::Ring,
            has_fault: entry.fault != Fault::None,
            is_sent: matches!(action, Action::Skip | Action::Leave | Action::Answer),
            is_of_packet: matches!(action, Action::Leave | Action::Answer | Action::Accept),
            is_ordered: matches!(action, Action::Sever | Action::Break),
            ends: entry.descriptor & matches!(action, Action::Skip | Action::Leave),
            answers: entry.descriptor & (action == Action::Answer),
            lands: entry.descriptor & (action == Action::Settle),
            consumes: entry.descriptor & matches!(action, Action::Accept | Action::Abandon),
            serves: entry.descriptor & matches!(action, Action::Serve | Action::Skip),
            retires: entry.descriptor & (action == Action::Retire),
        };
        let traits = self.traits.q.val();
        let old = self.account.val();
        let connected = old.state == State::Connected;
        self.flows.entry.next = entry;
        self.flows.old_outbound.next = old.outbound;
        self.flows.old_inbound.next = old.inbound;
        self.flows.connected.next = connected;

        let begun = old.begun.resize::<3>();
        let rings = traits.rings & (old.state != State::Closed);
        let overruns = rings & old.waiting.all();
        let leads = rings & !old.waiting.any();
        let has_slot = begun + 1 != old.retired;
        let loads = leads & entry.descriptor & (begun == old.loaded) & has_slot;
        let waits = rings & !overruns & !loads;

        let fails = traits.has_fault & !(old.unreliable & traits.is_sent);
        let ends =
            traits.ends | (traits.answers & !old.early) | (traits.lands & !old.outbound.midway);
        let finishes = ends & !fails & !old.failed;

        self.updated.next = old;
        if waits {
            self.updated.next.waiting = old.waiting + 1;
        }
        if loads | (action == Action::Load) {
            self.updated.next.loaded = old.loaded + 1;
        }
        if traits.serves | traits.consumes {
            self.updated.next.served = old.served + 1;
        }
        if finishes | traits.consumes {
            self.updated.next.answered = old.answered + 1;
        }
        match action {
            Action::Open => {
                self.updated.next = Account { state: State::Idle, ..Account::default() }
            }
            Action::Connect => {
                if old.state == State::Idle {
                    self.updated.next.state = State::Connected;
                    self.updated.next.unreliable = entry.unreliable;
                    self.updated.next.early = entry.early;
                }
            }
            Action::Close => self.updated.next.state = State::Closed,
            Action::Break => self.updated.next.told = true,
            Action::Refill => {
                self.updated.next.refilling = false;
                self.updated.next.hungry = false;
            }
            Action::Hunger => self.updated.next.hungry = true,
            Action::Serve => {
                self.updated.next.hungry = old.hungry | (entry.exhausts & !entry.last);
            }
            Action::Retire => {
                if entry.descriptor {
                    self.updated.next.retired = old.retired + 1;
                } else {
                    self.updated.next.alarming = false;
                }
            }
            _ => {}
        }
        self.updated.next.outbound = self.flows.outbound.val();
        self.updated.next.inbound = self.flows.inbound.val();

        if (fails | overruns | traits.is_ordered) & (connected | (old.state == State::Idle)) {
            self.updated.next.state = State::Broken;
            self.updated.next.alarm = !traits.is_ordered;
        }
        // The oldest unfinished descriptor gets the cause, and a failed packet is older than any
        // fault found while it was on its way.
        let fails_first = fails & traits.is_of_packet & !old.failed;
        let is_unexplained = old.cause == Fault::None;
        // But the descriptor of a packet that the peer refused may be gone, or never have been.
        let was_early = old.early & !old.outbound.reading & (entry.fault != Fault::Transport);
        let is_nobodys = (action == Action::Answer) & (entry.queue.receive | was_early);
        if fails_first {
            self.updated.next.failed = true;
            self.updated.next.blamed = is_nobodys;
        }
        let spoils = traits.has_fault & (action == Action::Leave);
        if finishes & old.unreliable & connected {
            self.updated.next.cause = Fault::None;
        } else if fails_first | ((fails | spoils) & is_unexplained) {
            self.updated.next.cause = entry.fault;
        } else if overruns & is_unexplained {
            self.updated.next.cause = Fault::Overrun;
        }

        self.reply.next = Reply {
            valid: self.valid.val(),
            action,
            queue: entry.queue,
            account: self.updated.val(),
            number: old.begun + old.waiting,
            waits,
            leads,
            loads,
            may_begin: (old.waiting.any() | rings) & (has_slot | traits.retires),
            tells: !old.told,
            finishes,
            outcome: if old.unreliable & !is_unexplained { old.cause } else { entry.fault },
        };
    }

    fn prove(&mut self) {
        let new = self.reply.val().account;
        if past(true) & (past(entry) == entry) & (action != Action::Open) {
            let has_fault = entry.fault != Fault::None;
            let is_of_a_send = matches!(action, Action::Skip | Action::Leave | Action::Answer);
            let is_told = matches!(action, Action::Sever | Action::Break);
            let is_own = (has_fault & !(old.unreliable & is_of_a_send))
                | ((action == Action::Ring) & old.waiting.all());
            let breaks = matches!(old.state, State::Idle | State::Connected) & (is_own | is_told);
            let stays_broken = (old.state == State::Broken) & (action != Action::Close);
            let connects = (action == Action::Connect) & (old.state == State::Idle);
            let level = concat::<2>((new.unreliable, new.early));
            let ends_alarm = (action == Action::Retire) & !entry.descriptor;
            assert(
                "breaks_only_for_a_cause",
                (new.state == State::Broken) == (breaks | stays_broken),
            );
            assert("raises_its_own_alarm", new.alarm == if breaks { !is_told } else { old.alarm });
            assert("alarms_until_retired", new.alarming == (old.alarming & !ends_alarm));
            assert("tells_once", new.told == (old.told | (action == Action::Break)));
            assert(
                "keeps_its_level",
                connects | (level == concat::<2>((old.unreliable, old.early))),
            );
            assert("keeps_a_failure", !old.failed | (new.failed & (new.blamed == old.blamed)));
            assert("a_query_changes_nothing", (action != Action::Query) | has_fault | (new == old));
            if action == Action::Claim {
                let may_claim = old.inbound.claimed | (old.state == State::Connected);
                assert("lends_only_a_connected_queue", new.inbound.claimed == may_claim);
            }
            cover("breaks", breaks);
        }
    }
}
