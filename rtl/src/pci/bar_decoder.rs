//! Finds the BAR that an address falls in.

use scivia_hdl::prelude::*;
use scivia_spec::pci::{self, DOORBELL_BAR, REGISTER_BAR, WINDOW_BAR};

use super::records::{BarHits, Bars, Place};
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct BarDecoder {
    pub clock: Signal<In, Domain>,
    pub bars: Signal<In, Bars>,
    /// Behind a hard block, these come with `beat`, and `bars` is not known.
    pub hits: Signal<In, BarHits>,
    /// `beat` is the second of a TLP.
    pub at_address: Signal<In, bool>,
    pub long: Signal<In, bool>,
    pub beat: Signal<In, Bits<64>>,
    /// The low half of the address, from the cycle after its beat.
    pub address: Signal<In, Bits<32>>,
    pub place: Signal<Out, Place>,
    in_registers: DataReg<bool>,
    /// Whether the low and the high half of the address match.
    doorbell_halves: DataReg<Bits<2>>,
    window_halves: DataReg<Bits<2>>,
    _register_offsets: Bits<32>,
    _doorbell_offsets: Bits<32>,
    _window_offsets: Bits<32>,
    _is_told: bool,
}

impl BarDecoder {
    pub fn new(params: &Params) -> Self {
        Self {
            _register_offsets: (pci::REGISTER_BAR_BYTES - 1).into(),
            _doorbell_offsets: (params.doorbell_bar_bytes() - 1).into(),
            _window_offsets: (params.window_bar_bytes() - 1).into(),
            _is_told: params.has_hard_block(),
            ..Self::default()
        }
    }
}

/// Compares a TLP's address with the BARs as it arrives, so that the answer is ready with its
/// first word. The answer holds until the next TLP's address.
#[hdl]
impl Logic for BarDecoder {
    fn update(&mut self) {
        dff_setup!(self, clock, in_registers, doorbell_halves, window_halves);
        let bars = self.bars.val();
        let long = self.long.val();
        let third = self.beat.val().get_bits::<32>(0);
        let low = if long { self.beat.val().get_bits::<32>(32) } else { third };
        let doorbells_high = bars.doorbells.get_bits::<32>(32);
        let windows_high = bars.windows.get_bits::<32>(32);
        let hits = self.hits.val();
        if self._is_told {
            if self.at_address.val() {
                self.in_registers.d.next = hits.registers;
                self.doorbell_halves.d.next = concat::<2>((hits.doorbells, hits.doorbells));
                self.window_halves.d.next = concat::<2>((hits.windows, hits.windows));
            }
        } else if self.at_address.val() {
            self.in_registers.d.next =
                bars.enabled & !long & ((third & !self._register_offsets) == bars.registers);
            self.doorbell_halves.d.next = concat::<2>((
                if long { third == doorbells_high } else { doorbells_high == 0 },
                bars.enabled & ((low & !self._doorbell_offsets) == bars.doorbells.resize::<32>()),
            ));
            self.window_halves.d.next = concat::<2>((
                if long { third == windows_high } else { windows_high == 0 },
                bars.enabled & ((low & !self._window_offsets) == bars.windows.resize::<32>()),
            ));
        }

        let address = self.address.val();
        self.place.next = if self.in_registers.q.val() {
            Place { hit: true, bar: REGISTER_BAR.into(), offset: address & self._register_offsets }
        } else if self.doorbell_halves.q.val() == 3 {
            Place { hit: true, bar: DOORBELL_BAR.into(), offset: address & self._doorbell_offsets }
        } else {
            Place {
                hit: self.window_halves.q.val() == 3,
                bar: WINDOW_BAR.into(),
                offset: address & self._window_offsets,
            }
        };
    }
}
