//! The home of a node's own lines: who heads each list, and the way to memory.

mod acquaintances;
mod keeper;
mod parcels;
mod rulebook;

use scivia_hdl::prelude::*;

use super::desk::StepDesk;
use super::ledger::LineLedger;
use super::ports::{MemoryClient, PeekPort};
use super::records::{Headship, Id, Sizes};
use crate::transport::ResponderClient;
use acquaintances::Acquaintances;
use keeper::HomeKeeper;
use parcels::Parcels;

#[derive(LogicBlock, Default)]
pub(super) struct Directory {
    pub clock: Signal<In, Domain>,
    pub lane: ResponderClient,
    pub memory: MemoryClient,
    pub is_open: Signal<In, bool>,
    pub was_reset: Signal<In, bool>,
    /// As in `Messenger`.
    pub has_met: Signal<In, bool>,
    pub met: Signal<In, Id>,
    /// A pulse that sends every line home.
    pub forgets: Signal<In, bool>,
    pub is_clearing: Signal<Out, bool>,
    pub peek: PeekPort<Headship>,
    pub busy: Signal<Out, bool>,
    desk: StepDesk,
    parcels: Parcels,
    heads: LineLedger<Headship>,
    keeper: HomeKeeper,
    acquaintances: Acquaintances,
    forgetting: Reg<bool>,
}

impl Directory {
    pub fn new(sizes: Sizes) -> Self {
        Self {
            desk: StepDesk::new(sizes, true),
            parcels: Parcels::new(),
            heads: LineLedger::new(sizes.config.lines()),
            keeper: HomeKeeper::new(sizes),
            acquaintances: Acquaintances::new(sizes.nodes),
            ..Self::default()
        }
    }
}

/// Answers every step by itself, or with one access to memory. It never asks another node anything.
#[hdl]
impl Logic for Directory {
    fn update(&mut self) {
        dff_setup!(self, clock, forgetting);
        clock!(self, clock, desk, parcels, heads, keeper, acquaintances);
        ResponderClient::link(&mut self.lane, &mut self.desk.lane);
        PeekPort::<Headship>::link(&mut self.peek, &mut self.heads.peek);
        self.parcels.has_word.next = self.lane.delivery_data.valid.val();
        self.parcels.word.next = self.lane.delivery_data.data.val();
        self.parcels.drops.next = self.desk.drops_payload.val();
        self.desk.has_payload.next = self.parcels.has_payload.val();
        self.busy.next = self.desk.busy.val();

        let forgetting = self.forgetting.q.val();
        let is_ready = self.acquaintances.is_ready.val() & !forgetting;
        self.forgetting.d.next = self.forgets.val() | (forgetting & !self.keeper.is_idle.val());
        self.heads.clears.next = forgetting & self.keeper.is_idle.val();
        self.is_clearing.next = self.heads.is_clearing.val() | !is_ready;

        let asked = self.desk.asked.val();
        self.keeper.is_open.next = self.is_open.val();
        self.keeper.was_reset.next = self.was_reset.val();
        self.keeper.may_start.next = self.heads.may_read.val() & is_ready;
        self.keeper.asks.next = self.desk.asks.val();
        self.keeper.asked.next = asked;
        self.desk.ends.next = self.keeper.ends.val();
        self.desk.ending.next = self.keeper.ending.val();
        self.heads.reads.next = self.keeper.looks_up.val();
        self.heads.wanted.next = asked.offset.line;
        self.keeper.fetched.next = self.heads.entry.val();
        self.heads.writes.next = self.keeper.stores.val();
        self.heads.written.next = self.keeper.stored.val();

        self.acquaintances.caller.next = asked.sender;
        self.keeper.knows_sender.next = self.acquaintances.is_known.val();
        self.acquaintances.greets.next = self.keeper.greets.val();
        self.acquaintances.has_met.next = self.has_met.val();
        self.acquaintances.met.next = self.met.val();

        self.memory.reads.next = self.keeper.reads.val();
        self.memory.writes.next = self.keeper.writes.val();
        self.memory.line.next = self.heads.index.val();
        self.parcels.opens.next = self.keeper.writes.val();
        connect!(self.parcels.words => self.memory.written);
        self.desk.has_word.next = self.memory.has_word.val();
        self.desk.word.next = self.memory.word.val();
        self.keeper.memory_ends.next = self.memory.ends.val();
        self.keeper.memory_status.next = self.memory.status.val();
    }
}
