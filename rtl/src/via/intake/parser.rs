//! Checks descriptors as they arrive from the host.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use super::fetcher::Fetch;
use super::records::Parsed;
use crate::tlb::DmaWord;
use crate::via::{Bookmark, Slot, SlotWrite};
use crate::via::{FIRST_ORDINAL, Fault, Order, Ordinal, Place, Pointer, PointerWrite, Segment};

/// Words of a descriptor. An RDMA's first data segment is its second segment.
const NEXT_WORD: u64 = descriptor::NEXT / 8;
const CONTROL_WORD: u64 = descriptor::NEXT_HANDLE / 8;
const IMMEDIATE_WORD: u64 = descriptor::IMMEDIATE_DATA / 8;
const FIRST_ADDRESS: u64 = descriptor::CONTROL_BYTES / 8;
const FIRST_EXTENT: u64 = FIRST_ADDRESS + 1;
const SECOND_ADDRESS: u64 = FIRST_ADDRESS + 2;
const SECOND_EXTENT: u64 = FIRST_ADDRESS + 3;
const TOO_LONG: u64 = descriptor::TOO_LONG as u64;

states! { enum Step { Idle, Reading, Checking, Storing } }

record! {
    struct ControlWord: Bits<64> = descriptor::control {
        reserved: Bits<12>,
        fence: bool,
        immediate: bool,
        operation: Bits<2>,
        segments: Bits<16>,
        next_handle: Bits<32>,
    }

    /// The second word of a segment.
    struct Extent: Bits<64> = descriptor::segment { length: Bits<32>, handle: Bits<32> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Parser {
    pub clock: Signal<In, Domain>,
    pub fetches: Sink<Fetch>,
    pub words: Sink<DmaWord>,
    pub parsed: Source<Parsed>,
    step: Reg<Step>,
    fetch: DataReg<Fetch>,
    position: DataReg<Bits<3>>,
    ends: DataReg<bool>,
    following: DataReg<Bits<26>>,
    control: DataReg<ControlWord>,
    immediate_data: DataReg<Bits<32>>,
    remote: DataReg<Place>,
    segment: DataReg<Segment>,
    ordinal: DataReg<Ordinal>,
    last_ordinal: DataReg<Ordinal>,
    /// The descriptor has no data segment.
    is_empty: DataReg<bool>,
    malformed: DataReg<bool>,
    too_long: DataReg<bool>,
}

/// Gives data segments one at a time; a descriptor with none gets an empty one. A fault stays with
/// the segment, to be reported when its turn comes.
#[hdl]
impl Logic for Parser {
    fn update(&mut self) {
        dff_setup!(self, clock, step, fetch, position, ends, following, control, immediate_data);
        dff_setup!(self, clock, remote, segment, ordinal, last_ordinal, is_empty);
        dff_setup!(self, clock, malformed, too_long);
        let step = self.step.q.val();
        let fetch = self.fetch.q.val();
        let receive = fetch.slot.queue.receive;
        let word = self.words.data.val();
        let extent = Extent::from(word.data);
        let position = self.position.q.val();
        let ordinal = self.ordinal.q.val();

        let control = self.control.q.val();
        let is_rdma = control.operation != descriptor::SEND_OR_RECEIVE;
        let may_rdma = !receive & !control.operation.all() & control.segments.any();
        let too_many = control.segments > descriptor::MAX_SEGMENTS;
        self.malformed.d.next =
            !fetch.refill & ((is_rdma & !may_rdma) | too_many | control.reserved.any());
        self.is_empty.d.next = ordinal > self.last_ordinal.q.val();
        if !fetch.refill {
            self.ordinal.d.next = is_rdma.resize::<8>() + FIRST_ORDINAL;
            self.last_ordinal.d.next = control.segments.resize::<8>() + FIRST_ORDINAL - 1;
        }

        match step {
            Step::Idle => {
                let offered = self.fetches.data.val();
                self.fetch.d.next = offered;
                self.position.d.next = if offered.refill { FIRST_ADDRESS.into() } else { 0.into() };
                self.ordinal.d.next = offered.bookmark.following;
                self.last_ordinal.d.next = offered.bookmark.last;
                self.control.d.next.operation = offered.bookmark.operation;
                self.too_long.d.next = false;
                if self.fetches.valid.val() {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Reading => {
                // A register may take junk while it waits for its word.
                if position == NEXT_WORD {
                    self.following.d.next = word.data.get_bits::<26>(6);
                }
                if position == CONTROL_WORD {
                    self.control.d.next = word.data.into();
                }
                if position == IMMEDIATE_WORD {
                    self.immediate_data.d.next = word.data.get_bits::<32>(32);
                    self.too_long.d.next = !receive & (word.data & TOO_LONG).any();
                }
                if position == FIRST_ADDRESS {
                    self.remote.d.next.address = word.data.resize::<32>();
                }
                if position == FIRST_EXTENT {
                    self.remote.d.next.handle = extent.handle;
                }
                if (position == FIRST_ADDRESS) | (is_rdma & (position == SECOND_ADDRESS)) {
                    self.segment.d.next.span.place.address = word.data.resize::<32>();
                }
                if (position == FIRST_EXTENT) | (is_rdma & (position == SECOND_EXTENT)) {
                    self.segment.d.next.span.place.handle = extent.handle;
                    self.segment.d.next.span.length = extent.length;
                }
                self.segment.d.next.fault = if word.refused {
                    Fault::Protection
                } else if word.failed {
                    Fault::Partial
                } else if self.malformed.q.val() {
                    Fault::Format
                } else if self.too_long.q.val() {
                    Fault::Length
                } else {
                    Fault::None
                };
                self.ends.d.next = word.last;
                if self.words.valid.val() {
                    self.position.d.next = position + 1;
                    if word.last | (fetch.refill & (position == FIRST_EXTENT)) {
                        self.step.d.next = Step::Checking;
                    }
                }
            }
            Step::Checking => {
                self.segment.d.next.last = ordinal >= self.last_ordinal.q.val();
                if self.is_empty.q.val() {
                    self.segment.d.next.span.length = 0.into();
                }
                self.position.d.next = FIRST_ADDRESS.into();
                self.step.d.next = Step::Storing;
            }
            Step::Storing => {
                if self.parsed.ready.val() {
                    self.ordinal.d.next = ordinal + 1;
                    self.step.d.next = if self.ends.q.val() { Step::Idle } else { Step::Reading };
                }
            }
        }
        self.fetches.ready.next = (step == Step::Checking) & self.ends.q.val();
        self.words.ready.next = step == Step::Reading;

        let order = Order {
            remote: self.remote.q.val(),
            immediate_data: self.immediate_data.q.val(),
            operation: control.operation,
            immediate: control.immediate,
            fence: control.fence,
            inline: false,
        };
        let segment = self.segment.q.val();
        self.parsed.valid.next = step == Step::Storing;
        self.parsed.data.next = Parsed {
            pointer: PointerWrite {
                enable: fetch.follow,
                slot: Slot { index: fetch.slot.index + 1, ..fetch.slot },
                pointer: Pointer { block: self.following.q.val(), handle: control.next_handle },
            },
            write: SlotWrite {
                enable: true,
                first: !fetch.refill,
                slot: fetch.slot,
                segment,
                order,
                bookmark: Bookmark {
                    following: ordinal + 1,
                    last: self.last_ordinal.q.val(),
                    operation: control.operation,
                },
            },
            ends: self.ends.q.val(),
        };
    }
}
