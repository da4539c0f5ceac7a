//! What AXI4 asks of the bursts on `m_axi`. Only checks use these blocks.

use scivia_hdl::prelude::*;

use super::records::Transfer;

#[derive(LogicBlock, Default)]
pub(super) struct BurstShape {
    pub transfer: Signal<In, Transfer>,
    /// Of any one of its beats.
    pub strobes: Signal<In, Bits<8>>,
    pub is_legal: Signal<Out, bool>,
}

/// A burst is aligned to its whole size, and so crosses no 4 KiB. It has 1, 2, 8 or 32 beats, a
/// narrow one has one, and its strobes lie in the lanes that its address and size name.
#[hdl]
impl Logic for BurstShape {
    fn update(&mut self) {
        let transfer = self.transfer.val();
        let length = transfer.length;
        let unit = !(!bits::<3>(0) << transfer.size);
        let is_aligned = !(transfer.address.resize::<8>() & concat::<8>((length, unit))).any();
        let has_beats =
            !length.any() | (transfer.size.all() & matches!(length.to_u64(), 1 | 7 | 31));
        let lanes = (!bits::<8>(0) >> !unit) << transfer.address.resize::<3>();
        self.is_legal.next = is_aligned & has_beats & !(self.strobes.val() & !lanes).any();
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct WriteBursts {
    pub clock: Signal<In, Domain>,
    pub awvalid: Signal<In, bool>,
    pub awready: Signal<In, bool>,
    pub aw: Signal<In, Transfer>,
    pub wvalid: Signal<In, bool>,
    pub wready: Signal<In, bool>,
    pub wstrb: Signal<In, Bits<8>>,
    pub wlast: Signal<In, bool>,
    /// BREADY is always high.
    pub bvalid: Signal<In, bool>,
    /// Writes that have had their transfer on AW, or their last on W, but no B.
    pub addressed: Reg<Bits<5>>,
    pub written: Reg<Bits<5>>,
    /// The beats that the latest burst lacks, with the one on offer.
    pub lacking: Signal<Out, Bits<6>>,
    stalled: Reg<bool>,
    left: Reg<Bits<6>>,
    shape: BurstShape,
}

/// AWVALID rises with the first beat of its burst, so W needs no queue of lengths.
#[hdl]
impl Logic for WriteBursts {
    fn update(&mut self) {
        dff_setup!(self, clock, addressed, written, stalled, left);
        let wvalid = self.wvalid.val();
        let opens = self.awvalid.val() & !self.stalled.q.val();
        let lacking =
            if opens { self.aw.val().length.resize::<6>() + 1 } else { self.left.q.val() };
        self.stalled.d.next = self.awvalid.val() & !self.awready.val();
        self.left.d.next = lacking - (wvalid & self.wready.val()).resize::<6>();
        self.lacking.next = lacking;
        self.shape.transfer.next = self.aw.val();
        self.shape.strobes.next = self.wstrb.val();

        let answered = self.bvalid.val().resize::<5>();
        let ends = wvalid & self.wready.val() & self.wlast.val();
        self.addressed.d.next =
            self.addressed.q.val() + (self.awvalid.val() & self.awready.val()) - answered;
        self.written.d.next = self.written.q.val() + ends - answered;
    }

    fn check(&mut self) {
        if opens {
            assert("opens_with_a_beat_after_the_last", wvalid & !self.left.q.val().any());
            assert("is_legal", self.shape.is_legal.val());
        }
        if wvalid {
            assert(
                "ends_where_the_length_says",
                lacking.any() & (self.wlast.val() == (lacking == 1)),
            );
        }
        cover("ends_a_burst", ends & !opens);
    }
}
