//! Finds the jobs that an account calls for.

use scivia_hdl::prelude::*;

use super::records::{Account, FetchJob, Reply, RetireJob, SendJob};
use crate::via::{Fault, Slot, State};

#[derive(LogicBlock, Default)]
pub(super) struct Dispatcher {
    pub entered: Signal<In, Reply>,
    /// The account once the jobs are out.
    pub updated: Signal<Out, Account>,
    pub fetches: Signal<Out, bool>,
    pub fetch: Signal<Out, FetchJob>,
    pub sends: Signal<Out, bool>,
    pub send: Signal<Out, SendJob>,
    pub retires: Signal<Out, bool>,
    pub retire: Signal<Out, RetireJob>,
}

/// Hands out at most one job of each kind for a queue. Combinational.
///
/// A queue that cannot run is flushed, a descriptor at a time, but only once no packet, turn or
/// refill of its own is left: so a Status never overtakes the DMA that it covers.
#[hdl]
impl Logic for Dispatcher {
    fn update(&mut self) {
        let entered = self.entered.val();
        let queue = entered.queue;
        let old = entered.account;
        let outbound = old.outbound;
        self.updated.next = old;
        let connected = old.state == State::Connected;
        let stopped = !connected & !(queue.receive & (old.state == State::Idle));

        // Never after a doorbell that `loads`, which has put `loaded` ahead.
        let may_fetch = !old.refilling & (old.begun.resize::<3>() == old.loaded);
        let refill = old.hungry & !stopped;
        let may_begin = entered.may_begin;
        self.fetches.next = may_fetch & (refill | may_begin);
        self.fetch.next = FetchJob {
            queue,
            number: if refill { old.served.resize::<12>() } else { old.begun },
            refill,
            follow: !refill & (old.waiting >> 1).any(),
        };
        let begins = may_fetch & !refill & may_begin;
        if may_fetch & refill {
            self.updated.next.refilling = true;
        }
        if begins | entered.loads {
            self.updated.next.begun = old.begun + 1;
        }
        if begins {
            self.updated.next.waiting = old.waiting - 1;
        }

        let drained = !outbound.unanswered.any();
        let has_segment = (old.served != old.loaded) & !old.hungry;
        let may_go_on = has_segment & !outbound.reading & (drained | !outbound.blocked);
        let has_packet = if queue.receive { outbound.reading } else { may_go_on | outbound.probes };
        let sends = connected & has_packet & !outbound.serving;
        self.sends.next = sends;
        self.send.next = SendJob {
            queue,
            index: old.served,
            sequence: outbound.sequence,
            midway: outbound.midway,
            partway: outbound.partway | queue.receive,
            spoilt: outbound.spoilt,
            doomed: (old.cause != Fault::None) & (old.served == old.answered),
            probes: outbound.probes,
            drained,
            unreliable: old.unreliable,
            early: old.early,
        };
        self.updated.next.outbound.serving = outbound.serving | sends;

        let is_busy = outbound.serving | old.inbound.claimed | old.inbound.unwritten.any();
        let is_due = (old.retired == old.answered) & !old.alarming;
        let alarms = is_due & old.alarm;
        let is_quiet = drained & !is_busy & !old.refilling & !old.alarm;
        let flushes = is_due & stopped & is_quiet & (old.answered != old.loaded);
        let finishes = entered.finishes;
        self.retires.next = finishes | alarms | flushes;
        self.retire.next = RetireJob {
            slot: Slot { index: old.answered - finishes.resize::<3>(), queue },
            alarm: old.alarm & !finishes,
            flushed: !finishes,
            cause: if finishes {
                entered.outcome
            } else if old.blamed & !old.alarm {
                Fault::None
            } else {
                old.cause
            },
        };
        if alarms {
            self.updated.next.alarm = false;
            self.updated.next.alarming = true;
        }
        if flushes {
            self.updated.next.served = old.answered + 1;
            self.updated.next.answered = old.answered + 1;
            self.updated.next.blamed = old.cause != Fault::None;
        }
    }

    fn prove(&mut self) {
        let new = self.updated.val();
        let send = self.send.val();
        let retire = self.retire.val();
        let has_job = self.fetches.val() | self.sends.val() | self.retires.val();
        assert("changes_nothing_without_a_job", has_job | entered.loads | (new == old));
        if self.sends.val() {
            let is_oldest = send.index == old.answered;
            assert("gives_one_turn_at_a_time", !outbound.serving & new.outbound.serving);
            assert("sends_only_if_connected", new.state == State::Connected);
            assert(
                "dooms_only_the_oldest",
                send.doomed == (is_oldest & (old.cause != Fault::None)),
            );
        }
        if self.fetches.val() {
            assert(
                "fetches_one_at_a_time",
                !old.refilling & (old.begun.resize::<3>() == old.loaded),
            );
        }
        if self.retires.val() & retire.flushed & !retire.alarm {
            let sends_no_more = !outbound.serving & !outbound.unanswered.any();
            let writes_no_more = !old.inbound.claimed & !old.inbound.unwritten.any();
            assert("flushes_behind_all_dma", sends_no_more & writes_no_more & !old.refilling);
            assert("flushes_in_order", (retire.slot.index == old.retired) & !old.alarming);
            cover("flushes", true);
        }
    }
}
