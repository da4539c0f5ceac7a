//! Queues the errands that arrive.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{ERRAND64, ERRAND256, NEIGHBOUR};
use scivia_spec::steward::{LONG_DWORDS, QUEUE_DWORDS, SHORT_DWORDS};

use super::records::{Deposit, Waiting};
use crate::fabric::below::Below;
use crate::link::{Beat, EndHeader};

/// The queue is counted in parts, each the size of a short errand.
const PARTS: u64 = (QUEUE_DWORDS / SHORT_DWORDS) as u64;
const LONG_PARTS: u64 = (LONG_DWORDS / SHORT_DWORDS) as u64;

#[derive(LogicBlock, Default)]
pub(super) struct Intake {
    pub clock: Signal<In, Domain>,
    pub packets: Sink<Beat>,
    /// The word on `packets` is a header, and is taken in this cycle.
    pub takes_header: Signal<Out, bool>,
    pub arrival: Signal<Out, Deposit>,
    pub oldest: Signal<Out, Waiting>,
    /// The oldest is done with. `oldest` shows the next one two cycles later.
    pub frees: Signal<In, bool>,
    pub dropped: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    /// The word on offer has been there for a cycle.
    second_half: Reg<bool>,
    in_packet: Reg<bool>,
    header: DataReg<Verdict>,
    keeping: Reg<bool>,
    index: DataReg<Bits<6>>,
    head: Reg<Bits<5>>,
    tail: Reg<Bits<5>>,
    used: Reg<Bits<5>>,
    has_room: Below,
    shown: Reg<Waiting>,
    refuses: Reg<bool>,
    /// Whether the errand that begins in each part is long.
    lengths: LutRam<bool, 4>,
}

record! {
    struct Verdict { errand: bool, long: bool, probe: bool }
}

/// Takes a word in every second cycle, whatever else the steward is doing: it drops an errand that
/// does not fit. Assumes that each packet is as long as its command says, as a link ensures.
#[hdl]
impl Logic for Intake {
    fn update(&mut self) {
        dff_setup!(self, clock, second_half, in_packet, header, keeping, index);
        dff_setup!(self, clock, head, tail, used, shown, refuses);
        clock!(self, clock, lengths);
        let word = self.packets.data.val();
        let second_half = self.second_half.q.val();
        let in_packet = self.in_packet.q.val();
        let verdict = self.header.q.val();
        let head = self.head.q.val();
        let tail = self.tail.q.val();
        let index = self.index.q.val();
        self.second_half.d.next = self.packets.valid.val() & !second_half;
        self.packets.ready.next = second_half;
        if !in_packet {
            let header = EndHeader::from(word.data);
            let long = header.command == ERRAND256;
            let errand = !header.extended & (long | (header.command == ERRAND64));
            self.header.d.next = Verdict { errand, long, probe: header.command == NEIGHBOUR };
            self.index.d.next = 0.into();
        }

        self.has_room.value.next = self.used.q.val().resize::<16>();
        self.has_room.limit.next =
            if verdict.long { bits::<16>(PARTS - LONG_PARTS + 1) } else { bits::<16>(PARTS) };
        let fits = self.has_room.holds.val();
        let takes_header = second_half & !in_packet;
        self.takes_header.next = takes_header;
        self.refuses.d.next = takes_header & !verdict.probe & !(verdict.errand & fits);
        if second_half {
            self.in_packet.d.next = !word.last;
            self.keeping.d.next =
                !word.last & if in_packet { self.keeping.q.val() } else { verdict.errand & fits };
        }

        let keeps = self.keeping.q.val() & self.packets.valid.val();
        let part = tail.resize::<4>() + index.get_bits::<2>(4).resize::<4>();
        self.arrival.next = Deposit {
            valid: keeps & !word.last,
            address: concat::<9>((false, part, index.get_bits::<4>(0))),
            value: if second_half {
                word.data.resize::<32>()
            } else {
                word.data.get_bits::<32>(32)
            },
        };
        if keeps {
            self.index.d.next = index + 1;
        }
        if self.keeping.q.val() & second_half & word.last {
            self.tail.d.next =
                tail + if verdict.long { bits::<5>(LONG_PARTS) } else { bits::<5>(1) };
        }
        self.lengths.write_enable.next = self.keeping.q.val();
        self.lengths.write_address.next = tail.resize::<4>();
        self.lengths.write_data.next = verdict.long;
        self.lengths.read_address.next = head.resize::<4>();

        let shown = self.shown.q.val();
        if self.frees.val() {
            self.head.d.next = head + if shown.long { bits::<5>(LONG_PARTS) } else { bits::<5>(1) };
        }
        self.used.d.next = tail - head;
        self.shown.d.next = Waiting {
            valid: (tail != head) & !self.frees.val(),
            long: self.lengths.read_data.val(),
            part: head.resize::<4>(),
        };
        self.oldest.next = shown;
        self.dropped.next = self.refuses.q.val();
        self.busy.next = in_packet | second_half | (tail != head);
    }

    fn check(&mut self) {
        if takes_header {
            cover("packet_neighbour", verdict.probe);
            cover("packet_errand64", verdict.errand & !verdict.long);
            cover("packet_errand256", verdict.errand & verdict.long);
            cover("busy_queue_of_errands", verdict.errand & !fits);
        }
    }
}
