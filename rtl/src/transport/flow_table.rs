//! A record for each peer and lane.

use scivia_hdl::prelude::*;

use super::flow_ram::{FlowRam, fits_in_luts};
use super::format::{FlowId, LanesInUse, flow_bits};
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct FlowTable<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    /// Starts a visit to `wanted`.
    pub visits: Signal<In, bool>,
    pub wanted: Signal<In, FlowId>,
    /// The flow of the present visit.
    pub flow: Signal<Out, FlowId>,
    /// Its record, from two cycles after `visits` until the next visit's.
    pub record: Signal<Out, T>,
    /// Replaces that record, in a cycle that starts no visit.
    pub stores: Signal<In, bool>,
    pub updated: Signal<In, T>,
    /// `flow` is being cleared, and no visit may start.
    pub clears: Signal<Out, bool>,
    records: FlowRam<T>,
    address: Reg<FlowId>,
    /// Zero until the first visit.
    loaded: Reg<T>,
    fetching: Reg<bool>,
    clearing: Reg<bool>,
    _last: u64,
    _in_luts: bool,
}

impl<T: Pack> FlowTable<T> {
    pub(super) fn new(params: &Params) -> Self {
        let width = flow_bits(params);
        Self {
            records: FlowRam::new(params),
            address: Reg::default().narrow(width),
            clearing: Reg::new(true),
            _last: (1 << width) - 1,
            _in_luts: fits_in_luts(params),
            ..Self::default()
        }
    }
}

/// Keeps one record at a time in a register, which follows each store. After reset it clears a
/// record a cycle, which ends within the node's silence.
#[hdl]
impl<T: Pack> Logic for FlowTable<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, address, loaded, fetching, clearing);
        clock!(self, clock, records);
        let address = self.address.q.val();
        let clearing = self.clearing.q.val();
        self.flow.next = address;
        self.record.next = self.loaded.q.val();
        self.clears.next = clearing;
        self.fetching.d.next = self.visits.val();
        if self.fetching.q.val() {
            self.loaded.d.next = self.records.word.val();
        } else if self.stores.val() {
            self.loaded.d.next = self.updated.val();
        }
        if clearing {
            self.address.d.next = address + 1;
            self.clearing.d.next = address != self._last;
        } else if self.visits.val() {
            self.address.d.next = self.wanted.val();
        }

        self.records.lanes.next = self.lanes.val();
        self.records.visits.next = self.visits.val();
        self.records.wanted.next = self.wanted.val();
        self.records.flow.next = address;
        if self._in_luts {
            // LUT RAM is read a cycle later than a block RAM, so it has time to copy the register.
            // Then a field that stays as it is needs only a clock enable.
            self.records.writes.next = !self.fetching.q.val();
            self.records.written.next = self.loaded.q.val();
        } else {
            self.records.writes.next = self.stores.val() | clearing;
            self.records.written.next = if clearing { T::default() } else { self.updated.val() };
        }
    }

    fn prove(&mut self) {
        let record = self.record.val().resize::<128>();
        if !past(self.fetching.q.val()) {
            let kept = if self.stores.val() { self.updated.val().resize::<128>() } else { record };
            assert("keeps_its_record_between_visits", record == past(kept));
        } else {
            assert(
                "shows_the_visited_record",
                record == past(self.records.word.val().resize::<128>()),
            );
        }
        cover("shows_a_record", record.any());
    }
}
