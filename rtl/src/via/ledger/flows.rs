//! Enters an event in the parts of an account that count packets.

use scivia_hdl::prelude::*;

use super::records::{Action, Event, Inbound, Outbound};
use crate::via::Fault;

#[derive(LogicBlock, Default)]
pub(super) struct Flows {
    pub entry: Signal<In, Event>,
    pub old_outbound: Signal<In, Outbound>,
    pub old_inbound: Signal<In, Inbound>,
    pub outbound: Signal<Out, Outbound>,
    pub inbound: Signal<Out, Inbound>,
    pub connected: Signal<In, bool>,
}

/// Combinational.
#[hdl]
impl Logic for Flows {
    fn update(&mut self) {
        let entry = self.entry.val();
        let outbound = self.old_outbound.val();
        let inbound = self.old_inbound.val();
        self.outbound.next = outbound;
        self.inbound.next = inbound;
        match entry.action {
            Action::Open => {
                self.outbound.next = Outbound::default();
                self.inbound.next = Inbound::default();
            }
            Action::Tick => {
                self.outbound.next.probes = outbound.reading & !outbound.unanswered.any()
            }
            Action::Yield => {
                self.outbound.next.serving = false;
                if !outbound.refusals.all() {
                    self.outbound.next.refusals = outbound.refusals + 1;
                }
            }
            Action::Block => {
                self.outbound.next.serving = false;
                self.outbound.next.blocked = true;
            }
            Action::Skip => {
                self.outbound.next =
                    Outbound { sequence: outbound.sequence, ..Outbound::default() };
            }
            Action::Probe => {
                self.outbound.next.serving = false;
                self.outbound.next.probes = false;
                self.outbound.next.unanswered = outbound.unanswered + 1;
            }
            Action::Serve => {
                self.outbound.next = Outbound {
                    sequence: outbound.sequence + 1,
                    unanswered: outbound.unanswered + 1,
                    midway: !entry.last,
                    partway: !entry.exhausts,
                    spoilt: outbound.spoilt & !entry.last,
                    reading: entry.reads | (entry.queue.receive & !entry.last),
                    ..Outbound::default()
                };
            }
            Action::Answer => {
                self.outbound.next.unanswered = outbound.unanswered - 1;
                self.outbound.next.spoilt =
                    outbound.spoilt | (outbound.midway & (entry.fault == Fault::Transport));
            }
            Action::Claim => self.inbound.next.claimed = inbound.claimed | self.connected.val(),
            Action::Release => self.inbound.next.claimed = false,
            Action::Abandon => {
                self.inbound.next.midway = false;
                self.inbound.next.filling = false;
            }
            Action::Accept => {
                self.inbound.next = Inbound {
                    sequence: entry.sequence,
                    unwritten: inbound.unwritten + 1,
                    claimed: false,
                    midway: !entry.last,
                    filling: !entry.last & entry.fills,
                    asking: !entry.last & entry.reads,
                };
                self.outbound.next.reading = outbound.reading | entry.reads;
            }
            Action::Settle => {
                self.inbound.next.unwritten = inbound.unwritten - 1;
                if entry.descriptor {
                    self.outbound.next.reading = false;
                    self.outbound.next.probes = false;
                }
            }
            _ => {}
        }
    }

    fn prove(&mut self) {
        let action = entry.action;
        let sending = self.outbound.val();
        let taking = self.inbound.val();
        let starts = matches!(action, Action::Probe | Action::Serve);
        let ends_turn = starts | matches!(action, Action::Yield | Action::Block | Action::Skip);
        let is_outbound = ends_turn | matches!(action, Action::Tick | Action::Answer);
        let frees = matches!(action, Action::Release | Action::Accept);
        let is_inbound = frees | matches!(action, Action::Claim | Action::Abandon | Action::Settle);
        if action != Action::Open {
            let claims = (action == Action::Claim) & self.connected.val();
            let unanswered =
                outbound.unanswered + starts - (action == Action::Answer).resize::<6>();
            let unwritten = inbound.unwritten + (action == Action::Accept)
                - (action == Action::Settle).resize::<3>();
            let reading = Outbound { reading: sending.reading, probes: sending.probes, ..outbound };
            assert(
                "holds_a_turn_until_it_ends",
                sending.serving == (outbound.serving & !ends_turn),
            );
            assert(
                "holds_a_claim_until_freed",
                taking.claimed == (claims | (inbound.claimed & !frees)),
            );
            assert("counts_answers", (sending.unanswered == unanswered) | (action == Action::Skip));
            assert("counts_writes", taking.unwritten == unwritten);
            assert(
                "numbers_each_packet",
                sending.sequence == outbound.sequence + (action == Action::Serve),
            );
            assert("leaves_the_inbound_alone", is_inbound | (taking == inbound));
            assert(
                "leaves_the_outbound_alone",
                is_outbound | (sending == if is_inbound { reading } else { outbound }),
            );
            cover("claims", claims);
        }
    }
}
