//! Steps through the beats of a cached burst.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;
use scivia_spec::export::status;

use super::fork::CachedBurst;
use crate::axi::initiator::BurstWalker;
use crate::coherence::Line;

record! {
    pub(super) struct CachedBeat {
        id: Bits<16>,
        tag: Line,
        word: Bits<3>,
        further_beats: Bits<8>,
        is_first: bool,
        ends: bool,
        /// It is the last of the burst in its line.
        ends_line: bool,
        /// Otherwise it has no effect, but only a response.
        needs_line: bool,
        response: Bits<2>,
        /// The burst is exclusive, and one line holds it or not.
        is_exclusive: bool,
        is_too_long: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct LineWalker {
    pub clock: Signal<In, Domain>,
    pub bursts: Sink<CachedBurst>,
    pub beats: Source<CachedBeat>,
    /// The rest of the burst in this line has no effect, and gets the response of this status.
    pub skips: Signal<In, bool>,
    pub status: Signal<In, Bits<4>>,
    walker: BurstWalker,
    is_first: DataReg<bool>,
    is_exclusive: DataReg<bool>,
    is_too_long: DataReg<bool>,
    skipping: Reg<bool>,
    failure: Reg<Bits<2>>,
}

/// A line that has failed is not asked for again by each of its beats.
#[hdl]
impl Logic for LineWalker {
    fn update(&mut self) {
        dff_setup!(self, clock, is_first, is_exclusive, is_too_long, skipping, failure);
        clock!(self, clock, walker);
        let coming = self.bursts.data.val();
        self.walker.bursts.valid.next = self.bursts.valid.val();
        self.walker.bursts.data.next = coming.burst;
        self.bursts.ready.next = self.walker.bursts.ready.val();
        self.walker.span.next = 0.into();
        if self.walker.bursts.ready.val() {
            let length = coming.burst.further_beats;
            let unit = coming.burst.unit;
            let beats = length.resize::<7>();
            let span = if unit.get_bit(2) {
                beats << 3
            } else if unit.get_bit(1) {
                beats << 2
            } else if unit.get_bit(0) {
                beats << 1
            } else {
                beats
            };
            // AXI4 aligns an exclusive burst to its size, so its addresses never carry.
            let carries = (span.resize::<6>() & coming.burst.address.resize::<6>()).any();
            let fits = !(length >> 4).any() & !span.get_bit(6) & !carries;
            self.is_first.d.next = true;
            self.is_exclusive.d.next = coming.is_exclusive & fits;
            self.is_too_long.d.next = coming.is_exclusive & !fits;
        } else if self.beats.ready.val() {
            self.is_first.d.next = false;
        }

        let step = self.walker.steps.data.val();
        let ends = !step.further_beats.any();
        let is_at_the_edge = (step.address.resize::<6>() | step.unit.resize::<6>()).all();
        let ends_line = ends | (is_at_the_edge & step.moving.get_bit(6));
        let needs_line = step.is_remote & !self.skipping.q.val();
        let is_exclusive = self.is_exclusive.q.val();
        self.beats.valid.next = self.walker.steps.valid.val();
        self.walker.steps.ready.next = self.beats.ready.val();
        self.beats.data.next = CachedBeat {
            id: step.id,
            tag: Line {
                home: step.page.node.resize::<12>(),
                line: concat::<16>((
                    step.page.number.resize::<10>(),
                    step.address.get_bits::<6>(6),
                )),
            },
            word: step.address.get_bits::<3>(3),
            further_beats: step.further_beats,
            is_first: self.is_first.q.val(),
            ends,
            ends_line,
            needs_line,
            response: if needs_line & is_exclusive {
                response::EXOKAY.into()
            } else {
                step.response | self.failure.q.val()
            },
            is_exclusive,
            is_too_long: self.is_too_long.q.val(),
        };

        if self.skips.val() {
            self.skipping.d.next = true;
            self.failure.d.next = match self.status.val().to_u64() {
                status::DONE => response::OKAY.into(),
                status::NO_SUCH_ADDRESS => response::DECERR.into(),
                _ => response::SLVERR.into(),
            };
        } else if self.beats.fires() & ends_line {
            self.skipping.d.next = false;
            self.failure.d.next = response::OKAY.into();
        }
    }
}
