//! Holds packets that have been delivered and not yet written.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{MESSAGE256, NREAD, WRITESB};
use scivia_spec::via::{BLOCK_BYTES, operation};

use super::BACKLOG;
use crate::Params;
use crate::link::Beat;
use crate::transport::{Delivery, Ticket};
use crate::via::{Offset, Place, Queue, vi_bits};

/// Enough to ride out a TLB miss or the fetch of segments at full rate, and one in the gate.
const PACKETS: usize = 9;
/// Those, and those that the mover or the results have yet to finish.
const UNFINISHED: usize = PACKETS + BACKLOG + 1;
const PACKET_WORDS: usize = BLOCK_BYTES as usize / 8;

states! { enum Part { Header, Remote, Detail, Data } }

record! {
    pub(super) struct Header {
        source: Bits<16>,
        /// Its `vi` is zero: use that of `queue`.
        offset: Offset,
        /// The queue that it is for. A missing context's packet takes the usual steps on context 0,
        /// as a stranger.
        queue: Queue,
        exists: bool,
        /// Its size, coded as in the low bits of a command, if it is a VIA packet.
        size: Bits<2>,
        is_message: bool,
        extended: bool,
        has_data: bool,
    }

    /// An extended header. `detail` is the immediate data, or the bytes to read.
    pub(super) struct Extension { remote: Place, detail: Bits<32> }
}

#[derive(LogicBlock, Default)]
pub(super) struct PacketBuffer {
    pub clock: Signal<In, Domain>,
    pub has_room: Signal<Out, bool>,
    pub delivery: Sink<Delivery>,
    pub delivery_data: Sink<Beat>,
    pub headers: Source<Header>,
    /// One for each packet with an extended header.
    pub extensions: Source<Extension>,
    pub words: Source<Beat>,
    /// One for each packet, kept until its result.
    pub tickets: Source<Ticket>,
    part: Reg<Part>,
    header_queue: Fifo<Header>,
    /// The two words of an extension go straight into their RAMs.
    extension_queue: Occupancy,
    remotes: LutRam<Place, 16>,
    details: LutRam<Bits<32>, 16>,
    word_queue: BlockFifo<Beat>,
    ticket_queue: Fifo<Ticket>,
    _contexts: u64,
    _vi_bits: u64,
}

impl PacketBuffer {
    pub fn new(params: &Params) -> Self {
        Self {
            header_queue: Fifo::new(PACKETS),
            extension_queue: Occupancy::new(PACKETS.next_power_of_two()),
            remotes: LutRam::new(PACKETS.next_power_of_two()),
            details: LutRam::new(PACKETS.next_power_of_two()),
            word_queue: BlockFifo::new((UNFINISHED * PACKET_WORDS).next_power_of_two()),
            ticket_queue: Fifo::new(UNFINISHED.next_power_of_two()),
            _contexts: params.contexts as u64,
            _vi_bits: vi_bits(params),
            ..Self::default()
        }
    }
}

/// Splits each packet into header, extension and data, so that one packet can be checked
/// while the last is still being written. Takes a whole packet without a pause once it has shown
/// room.
#[hdl]
impl Logic for PacketBuffer {
    fn update(&mut self) {
        dff_setup!(self, clock, part);
        clock!(self, clock, header_queue, extension_queue, remotes, details);
        clock!(self, clock, word_queue, ticket_queue);
        let part = self.part.q.val();
        let delivery = self.delivery.data.val();
        let beat = self.delivery_data.data.val();
        let command = delivery.command;
        let offset = Offset::from(delivery.offset);
        let exists = offset.vi.resize::<13>() < self._contexts;
        let size = command.resize::<2>();
        let has_data = if command < NREAD { command >= WRITESB } else { size.any() };

        self.has_room.next = self.header_queue.push.ready.val();
        self.delivery.ready.next = (part == Part::Header) & self.header_queue.push.ready.val();
        self.header_queue.push.valid.next = (part == Part::Header) & self.delivery.valid.val();
        self.header_queue.push.data.next = Header {
            source: delivery.source,
            offset: Offset { vi: 0.into(), ..offset },
            queue: Queue {
                receive: offset.operation < operation::ANSWER,
                vi: if exists { offset.vi & self._vi_bits } else { 0.into() },
            },
            exists,
            size,
            is_message: (command | 3) == MESSAGE256,
            extended: delivery.extended,
            has_data,
        };

        self.ticket_queue.push.valid.next = self.delivery.fires();
        self.ticket_queue.push.data.next = delivery.ticket;

        let has_word = self.delivery_data.valid.val();
        self.delivery_data.ready.next = part != Part::Header;
        self.extension_queue.pushes.next = (part == Part::Detail) & has_word;
        self.remotes.write_enable.next = part == Part::Remote;
        self.remotes.write_address.next = self.extension_queue.write_address.val();
        self.remotes.write_data.next = beat.data.into();
        self.details.write_enable.next = part == Part::Detail;
        self.details.write_address.next = self.extension_queue.write_address.val();
        self.details.write_data.next = beat.data.resize::<32>();
        self.word_queue.push.valid.next = (part == Part::Data) & has_word;
        self.word_queue.push.data.next = beat;

        if self.delivery.fires() & (delivery.extended | has_data) {
            self.part.d.next = if delivery.extended { Part::Remote } else { Part::Data };
        }
        if self.delivery_data.fires() {
            self.part.d.next = if beat.last {
                Part::Header
            } else if part == Part::Remote {
                Part::Detail
            } else {
                Part::Data
            };
        }
        connect!(self.header_queue.pop => self.headers);
        self.remotes.read_address.next = self.extension_queue.read_address.val();
        self.details.read_address.next = self.extension_queue.read_address.val();
        self.extensions.valid.next = self.extension_queue.has_data.val();
        self.extensions.data.next = Extension {
            remote: self.remotes.read_data.val(),
            detail: self.details.read_data.val(),
        };
        self.extension_queue.pops.next = self.extensions.fires();
        connect!(self.word_queue.pop => self.words);
        connect!(self.ticket_queue.pop => self.tickets);
    }
}
