//! A word for each peer and lane.

use scivia_hdl::prelude::*;
use scivia_spec::transport::LANES;

use super::format::{FlowId, LanesInUse, flow_bits};
use crate::Params;

/// The depth of one LUT RAM.
const BANK_ROWS: usize = 16;

/// Whether the flows are few enough for LUT RAM.
pub(super) fn fits_in_luts(params: &Params) -> bool {
    let most_banks = if params.is_short_of_block_ram() { 4 } else { 2 };
    params.nodes * LANES <= most_banks * BANK_ROWS
}

#[derive(LogicBlock, Default)]
pub(super) struct FlowRam<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    /// `flow` will be `wanted` from the next cycle.
    pub visits: Signal<In, bool>,
    pub wanted: Signal<In, FlowId>,
    pub flow: Signal<In, FlowId>,
    /// The word of `flow`, until that is written. A peer that is no node gets some other's.
    pub word: Signal<Out, T>,
    /// Replaces it. A block RAM must not be written with `visits`.
    pub writes: Signal<In, bool>,
    pub written: Signal<In, T>,
    /// Either one block RAM, or banks of LUT RAM.
    blocks: Vec<Ram<T, 14>>,
    banks: Vec<LutRam<T, 4>>,
}

impl<T: Pack> FlowRam<T> {
    pub(super) fn new(params: &Params) -> Self {
        if fits_in_luts(params) {
            let banks = (params.nodes * LANES).div_ceil(BANK_ROWS);
            Self { banks: (0..banks).map(|_| LutRam::default()).collect(), ..Self::default() }
        } else {
            Self { blocks: vec![Ram::new(1 << flow_bits(params))], ..Self::default() }
        }
    }
}

/// Holds a word for each flow. In LUT RAM the rows of the lanes in use lie together, so synthesis
/// removes the banks that a constant `lanes` leaves empty.
#[hdl]
impl<T: Pack> Logic for FlowRam<T> {
    fn update(&mut self) {
        let flow = self.flow.val();
        self.word.next = T::default();
        for i in 0..self.blocks.len() {
            self.blocks[i].clock.next = self.clock.val();
            self.blocks[i].read_enable.next = self.visits.val();
            self.blocks[i].read_address.next = self.wanted.val();
            self.blocks[i].write_enable.next = self.writes.val();
            self.blocks[i].write_address.next = flow;
            self.blocks[i].write_data.next = self.written.val();
            self.word.next = self.blocks[i].read_data.val();
        }

        let peer = flow.get_bits::<4>(2);
        let row = match self.lanes.val() {
            LanesInUse::All => flow.resize::<6>(),
            LanesInUse::Two => concat::<6>((false, peer, flow.get_bit(0))),
            LanesInUse::One => peer.resize::<6>(),
        };
        let bank = row.get_bits::<2>(4);
        for i in 0..self.banks.len() {
            self.banks[i].clock.next = self.clock.val();
            self.banks[i].read_address.next = row.resize::<4>();
            self.banks[i].write_enable.next = self.writes.val() & (bank == i as u64);
            self.banks[i].write_address.next = row.resize::<4>();
            self.banks[i].write_data.next = self.written.val();
            if (i == 0) | (bank == i as u64) {
                self.word.next = self.banks[i].read_data.val();
            }
        }
    }
}
