//! Writes packets into an output queue's slots.

use scivia_hdl::prelude::*;
use scivia_spec::crc::HEADER_MASK;

use crate::link::crc::Crc;
use crate::link::monitors::LAST_INDEX;
use crate::link::ports::Beat;

#[derive(LogicBlock, Default)]
pub(in crate::link) struct Loader {
    pub clock: Signal<In, Domain>,
    pub packets: Sink<Beat>,
    /// With a header: the other words follow without a gap.
    pub steady: Signal<In, bool>,
    pub free: Signal<In, Bits<16>>,
    /// The slot that takes the present packet, or the next.
    pub slot: Signal<Out, Bits<4>>,
    /// The header is here.
    pub opens: Signal<Out, bool>,
    /// The header has come, and the last word is not sure to come in time for a reader.
    pub loading: Signal<Out, bool>,
    pub write_enable: Signal<Out, bool>,
    pub write_address: Signal<Out, Bits<10>>,
    pub write_data: Signal<Out, Bits<64>>,
    crc: Crc,
    has_slot: Reg<bool>,
    chosen: Reg<Bits<4>>,
    pub in_packet: Reg<bool>,
    unsteady: Reg<bool>,
    index: Reg<Bits<6>>,
    writes: Reg<bool>,
    address: DataReg<Bits<10>>,
    held: DataReg<Beat>,
    lowest_free: Signal<Local, Bits<4>>,
    /// The words of an unfinished steady packet that have come.
    pub steady_index: Ghost<Signal<Local, Bits<6>>>,
    _slots: usize,
}

impl Loader {
    pub(super) fn new(slots: usize) -> Self {
        Self { chosen: Reg::default().narrow(clog2(slots)), _slots: slots, ..Self::default() }
    }
}

/// Takes a word in every cycle while it has a slot, and writes it a cycle later, with the CRC
/// filled in and the header's phase and `old` cleared. Ready comes from a register, and falls only
/// after a last word.
#[hdl]
impl Logic for Loader {
    fn update(&mut self) {
        dff_setup!(
            self, clock, has_slot, chosen, in_packet, unsteady, index, writes, address, held
        );
        clock!(self, clock, crc);
        let word = self.packets.data.val();
        let in_packet = self.in_packet.q.val();
        let fires = self.packets.valid.val() & self.has_slot.q.val();
        self.packets.ready.next = self.has_slot.q.val();
        self.slot.next = self.chosen.q.val();
        self.opens.next = fires & !in_packet;
        self.loading.next = self.unsteady.q.val();

        self.lowest_free.next = 0.into();
        for i in (0..self._slots).rev() {
            if self.free.val().get_bit(i) {
                self.lowest_free.next = bits::<4>(i as u64);
            }
        }
        let chooses = if fires { word.last } else { !in_packet };
        if chooses {
            // A header's own slot still shows as free.
            self.has_slot.d.next = self.free.val().any() & (in_packet | !fires);
            self.chosen.d.next = self.lowest_free.val();
        }
        if fires {
            self.in_packet.d.next = !word.last;
            self.unsteady.d.next =
                !word.last & if in_packet { self.unsteady.q.val() } else { !self.steady.val() };
            self.index.d.next = if word.last { 0.into() } else { self.index.q.val() + 1 };
        }

        self.crc.valid.next = fires;
        self.crc.first.next = !in_packet;
        self.crc.word.next = word.data;
        self.writes.d.next = fires;
        self.address.d.next = concat::<10>((self.chosen.q.val(), self.index.q.val()));
        self.held.d.next =
            Beat { data: if in_packet { word.data } else { word.data & HEADER_MASK }, ..word };

        let held = self.held.q.val();
        let correction = if held.last { self.crc.remainder.val() } else { bits::<16>(0) };
        self.write_enable.next = self.writes.q.val();
        self.write_address.next = self.address.q.val();
        self.write_data.next = held.data ^ correction.resize::<64>();
    }

    fn prove(&mut self) {
        let index = self.index.q.val();
        let unsteady = self.unsteady.q.val();
        self.steady_index.next = if unsteady { 0.into() } else { index };
        if in_packet {
            assert("keeps_its_slot", self.has_slot.q.val());
            assert("counts_steady_words", unsteady | (index.any() & (index <= LAST_INDEX)));
        } else {
            assert("rests_between_packets", !unsteady & !index.any());
        }
    }
}
