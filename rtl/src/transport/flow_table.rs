//! A record for each peer and lane.

use scivia_hdl::prelude::*;

use super::format::{FlowId, flow_bits};
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct FlowTable<T: Pack> {
    pub clock: Signal<In, Domain>,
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
    records: Ram<T, 14>,
    address: Reg<FlowId>,
    loaded: DataReg<T>,
    fetching: Reg<bool>,
    clearing: Reg<bool>,
    _last: u64,
    _keeps: bool,
}

impl<T: Pack> FlowTable<T> {
    pub(super) fn new(params: &Params) -> Self {
        let width = flow_bits(params);
        Self {
            records: Ram::new(1 << width).sparing_blocks(params.is_short_of_block_ram()),
            address: Reg::default().narrow(width),
            clearing: Reg::new(true),
            _last: (1 << width) - 1,
            ..Self::default()
        }
    }

    /// One whose `record` also follows each store, so that a further visit need not wait for it.
    pub(super) fn keeping(params: &Params) -> Self {
        Self { _keeps: true, ..Self::new(params) }
    }
}

/// Reads, and later rewrites, one record at a time. After reset it clears a record a cycle, which
/// ends within the node's silence.
#[hdl]
impl<T: Pack> Logic for FlowTable<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, address, loaded, fetching, clearing);
        clock!(self, clock, records);
        let address = self.address.q.val();
        let clearing = self.clearing.q.val();
        self.records.read_enable.next = self.visits.val();
        self.records.read_address.next = self.wanted.val();
        self.fetching.d.next = self.visits.val();
        self.flow.next = address;
        self.record.next = self.loaded.q.val();

        let writes = self.stores.val() | clearing;
        let written = if clearing { T::default() } else { self.updated.val() };
        self.records.write_enable.next = writes;
        self.records.write_address.next = address;
        self.records.write_data.next = written;
        if self.fetching.q.val() | !self._keeps {
            self.loaded.d.next = self.records.read_data.val();
        } else if writes {
            self.loaded.d.next = written;
        }
        if clearing {
            self.address.d.next = address + 1;
            self.clearing.d.next = address != self._last;
        } else if self.visits.val() {
            self.address.d.next = self.wanted.val();
        }
    }
}
