//! Asks the host for descriptors.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use crate::tlb::Access;
use crate::via::directory::Listing;
use crate::via::{Bookmark, FetchJob, Ordinal, Slot};

const FIRST_SEGMENTS: u64 = descriptor::ALIGNMENT / descriptor::SEGMENT_BYTES;
/// Reads that may be in flight, each for a different queue.
const READS: usize = 4;

states! { enum Step { Idle, Looking, Reading, Adding, Measuring, Asking } }

record! {
    /// A read that is on its way.
    pub(super) struct Fetch { slot: Slot, refill: bool, follow: bool, bookmark: Bookmark }
}

#[derive(LogicBlock, Default)]
pub(super) struct Fetcher {
    pub clock: Signal<In, Domain>,
    /// For the directory.
    pub looks_up: Signal<Out, bool>,
    pub slot: Signal<Out, Slot>,
    pub listing: Signal<In, Listing>,
    pub wanted: Signal<In, Ordinal>,
    pub jobs: Sink<FetchJob>,
    pub reads: Source<Access>,
    pub fetches: Source<Fetch>,
    step: Reg<Step>,
    found: DataReg<Listing>,
    address: DataReg<Bits<32>>,
    /// Segments of the descriptor after the first that is read.
    further: DataReg<Ordinal>,
    /// Those of them that this read brings.
    more: DataReg<Bits<4>>,
    in_flight: Fifo<Fetch>,
}

impl Fetcher {
    pub fn new() -> Self {
        Self { in_flight: Fifo::new(READS), ..Self::default() }
    }
}

/// Reads a descriptor's first 64 bytes, a send's next segment, or a receive's next segments as far
/// as one read reaches. None crosses a page, so each part of a long descriptor is translated on its
/// own.
#[hdl]
impl Logic for Fetcher {
    fn update(&mut self) {
        dff_setup!(self, clock, step, found, address, further, more);
        clock!(self, clock, in_flight);
        let step = self.step.q.val();
        let job = self.jobs.data.val();
        let slot = Slot { index: job.number.resize::<3>(), queue: job.queue };
        self.looks_up.next = step == Step::Looking;
        self.slot.next = slot;
        if step == Step::Reading {
            let listing = self.listing.val();
            let following =
                if job.queue.receive { self.wanted.val() } else { listing.bookmark.following };
            self.found.d.next = listing;
            self.found.d.next.bookmark.following = if job.refill { following } else { 0.into() };
        }

        let found = self.found.q.val();
        let bookmark = found.bookmark;
        let start = concat::<32>((found.pointer.block, bits::<6>(0)));
        self.address.d.next = start + (bookmark.following.resize::<32>() << 4);
        self.further.d.next = bookmark.last - bookmark.following;
        let further = self.further.q.val();
        let in_block = !self.address.q.val().get_bits::<4>(4);
        let is_nearer = !(further >> 4).any() & (further.resize::<4>() < in_block);
        self.more.d.next = if !job.refill {
            (FIRST_SEGMENTS - 1).into()
        } else if !job.queue.receive {
            0.into()
        } else if is_nearer {
            further.resize::<4>()
        } else {
            in_block
        };
        let bytes = concat::<9>((self.more.q.val().resize::<5>() + 1, bits::<4>(0)));
        self.reads.valid.next = step == Step::Asking;
        self.reads.data.next = Access {
            address: self.address.q.val(),
            handle: found.pointer.handle,
            tag: found.tag,
            bytes,
            ..Access::default()
        };

        self.jobs.ready.next = self.reads.fires();
        self.in_flight.push.valid.next = self.reads.fires();
        self.in_flight.push.data.next =
            Fetch { slot, refill: job.refill, follow: job.follow, bookmark };
        connect!(self.in_flight.pop => self.fetches);

        match step {
            Step::Idle => {
                if self.jobs.valid.val() & self.in_flight.push.ready.val() {
                    self.step.d.next = Step::Looking;
                }
            }
            Step::Looking => self.step.d.next = Step::Reading,
            Step::Reading => self.step.d.next = Step::Adding,
            Step::Adding => self.step.d.next = Step::Measuring,
            Step::Measuring => self.step.d.next = Step::Asking,
            Step::Asking => {
                if self.reads.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }
    }
}
