//! Keeps the statuses that a flow's acknowledgements repeat.

use scivia_hdl::prelude::*;

use super::flow::{Delivered, History};
use crate::Params;
use crate::transport::flow_ram::FlowRam;
use crate::transport::format::{FlowId, Kind, LanesInUse};

#[derive(LogicBlock, Default)]
pub(super) struct Chronicle {
    pub clock: Signal<In, Domain>,
    /// These five are as in the flow table.
    pub lanes: Signal<In, LanesInUse>,
    pub visits: Signal<In, bool>,
    pub wanted: Signal<In, FlowId>,
    pub flow: Signal<In, FlowId>,
    pub clears: Signal<In, bool>,
    /// From two cycles after `visits`.
    pub history: Signal<Out, History>,
    /// Adds a result, unless it is a repeat's. For the rest of the visit `history` is blank, as the
    /// answer to a read needs it.
    pub notes: Signal<In, bool>,
    pub delivered: Signal<In, Delivered>,
    pub status: Signal<In, Bits<3>>,
    histories: FlowRam<History>,
    /// Blank until the first visit, and so fit to clear the RAM with.
    loaded: Reg<History>,
    fetching: Reg<bool>,
}

impl Chronicle {
    pub(super) fn new(params: &Params) -> Self {
        Self { histories: FlowRam::new(params), ..Self::default() }
    }
}

/// A history changes in only one way, so in a RAM of its own it needs no multiplexer.
#[hdl]
impl Logic for Chronicle {
    fn update(&mut self) {
        dff_setup!(self, clock, loaded, fetching);
        clock!(self, clock, histories);
        let notes = self.notes.val();
        let delivered = self.delivered.val();
        let loaded = self.loaded.q.val();
        let status: Bits<3> = if notes { self.status.val() } else { 0.into() };
        self.histories.lanes.next = self.lanes.val();
        self.histories.visits.next = self.visits.val();
        self.histories.wanted.next = self.wanted.val();
        self.histories.flow.next = self.flow.val();
        self.histories.writes.next = self.clears.val() | (notes & !delivered.repeat);
        self.histories.written.next = History {
            statuses: concat::<36>((loaded.statuses.resize::<33>(), status)),
            locked: notes & (delivered.kind == Kind::Lock),
        };

        self.fetching.d.next = self.visits.val();
        if notes {
            self.loaded.d.next = History::default();
        } else if self.fetching.q.val() {
            self.loaded.d.next = self.histories.word.val();
        }
        self.history.next = loaded;
    }
}
