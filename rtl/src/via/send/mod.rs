//! Sends packets: this node's messages, and its answers to other nodes' reads.
//!
//! ```text
//! tables ─ gather ─┬─ headers, prefixes ─┬─ framer ─ transport ─ outcomes
//!                  └─ tlb ───── data ────┘
//! ```

mod composer;
mod cutter;
mod framer;
mod gather;
mod outcomes;
mod prefixer;
mod records;
mod tables;

use scivia_hdl::prelude::*;

use self::{framer::Framer, gather::Gather, outcomes::Outcomes};
use super::{ContextWrite, Event, SendJob, SlotWrite, Transfer};
use crate::Params;
use crate::tlb::{Access, DmaWord};
use crate::transport::RequesterClient;

#[derive(LogicBlock, Default)]
pub(super) struct Sender {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub slot_write: Signal<In, SlotWrite>,
    pub jobs: Sink<SendJob>,
    /// What a peer has asked to read.
    pub owed: Sink<Transfer>,
    /// Where the answer to a read is to land.
    pub landings: Source<Transfer>,
    pub reads: Source<Access>,
    pub words: Sink<DmaWord>,
    pub lane: RequesterClient,
    pub turns: Source<Event>,
    pub departures: Source<Event>,
    pub answers: Source<Event>,
    /// A packet has been sent; it was one whose data came with its doorbell.
    pub sent: Signal<Out, bool>,
    pub sent_inline: Signal<Out, bool>,
    pub framing: Signal<Out, bool>,
    gather: Gather,
    framer: Framer,
    outcomes: Outcomes,
}

impl Sender {
    pub fn new(params: &Params) -> Self {
        Self { gather: Gather::new(params), ..Self::default() }
    }
}

/// Nothing here waits for a peer, so one VI cannot hold up another. Outcomes wait only for the
/// ledger.
#[hdl]
impl Logic for Sender {
    fn update(&mut self) {
        clock!(self, clock, gather, framer, outcomes);
        self.gather.context_write.next = self.context_write.val();
        self.gather.slot_write.next = self.slot_write.val();
        connect!(self.jobs => self.gather.jobs);
        connect!(self.owed => self.gather.owed);
        connect!(self.gather.landings => self.landings);
        connect!(self.gather.reserve => self.lane.reserve);
        self.gather.granted.next = self.lane.granted.val();
        self.gather.refused.next = self.lane.refused.val();
        connect!(self.gather.reads => self.reads);
        connect!(self.gather.report => self.turns);

        connect!(self.gather.packets => self.framer.packets);
        connect!(self.gather.prefixes => self.framer.prefixes);
        connect!(self.words => self.framer.words);
        connect!(self.framer.request => self.lane.request);
        connect!(self.framer.request_data => self.lane.request_data);
        connect!(self.framer.report => self.departures);

        connect!(self.lane.outcome => self.outcomes.outcome);
        self.lane.outcome_data.ready.next = true;
        connect!(self.outcomes.report => self.answers);

        self.sent.next = self.framer.request.valid.val() & self.lane.request.ready.val();
        self.sent_inline.next = self.framer.sent_inline.val();
        self.framing.next = self.framer.busy.val();
    }
}
