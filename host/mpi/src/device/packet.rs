//! The packets between two processes.
//!
//! The header is one word, so a message of 8 bytes still fits in its doorbell.
//!
//! ```text
//! Eager   Part ... Part, Eager ▶
//! R3      Offer ▶   ◀ Accept                Data ... Data ▶
//! Rput    Offer ▶   ◀ Accept, with a place  RDMA writes, Written ▶
//! Rget    Offer, with a place ▶             ◀ RDMA reads, Fetched
//! Cancel  Recall ▶  ◀ Returned, or Kept
//! ```

use scivia_spec::descriptor::Remote;
use scivia_spec::layout;
use scivia_spec::page_table::Handle;

use super::messages::Envelope;
use super::settings::Protocol;

layout! {
    /// The first word of every packet.
    pub mod header {
        /// A message's tag, or its number.
        SUBJECT: 63..=32,
        /// The receiver's name for the communicator.
        CONTEXT: 31..=12,
        /// Receive buffers that the packet's sender has posted since it last said so.
        CREDITS: 11..=4,
        /// Which packet it is.
        KIND: 3..=0,
    }
}

pub const HEADER_BYTES: usize = 8;

/// Each `u32` is a message's number. Both ends count the `Eager` and `Offer` packets of a direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packet {
    /// Carries only credits, and needs none.
    Credit,
    /// Data of the next `Eager`.
    Part,
    Eager(Envelope),
    Offer(Envelope, Offer),
    /// The bytes that the receive has room for, and where to write them if it can take an RDMA.
    Accept(u32, usize, Option<Remote>),
    Data(u32),
    Written(u32),
    Fetched(u32),
    Recall(u32),
    Returned(u32),
    Kept(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    pub length: usize,
    pub protocol: Protocol,
    /// Only for Rget.
    pub place: Remote,
}

impl Packet {
    /// Its bytes, up to any data.
    pub fn encode(self, credits: usize) -> Vec<u8> {
        let about = |Envelope { context, tag }| {
            header::CONTEXT.put(context.into()) | header::SUBJECT.put((tag as u32).into())
        };
        let numbered = |number: u32| header::SUBJECT.put(number.into());
        let extent = |length: usize, Remote { address, handle }| {
            vec![length as u64, address, handle.0.into()]
        };
        let (kind, subject, more) = match self {
            Self::Credit => (0, 0, vec![]),
            Self::Part => (1, 0, vec![]),
            Self::Eager(envelope) => (2, about(envelope), vec![]),
            Self::Offer(envelope, Offer { length, protocol, place }) => match protocol {
                Protocol::R3 => (3, about(envelope), vec![length as u64]),
                Protocol::Rput => (4, about(envelope), vec![length as u64]),
                Protocol::Rget => (5, about(envelope), extent(length, place)),
            },
            Self::Accept(number, length, None) => (6, numbered(number), vec![length as u64]),
            Self::Accept(number, length, Some(to)) => (7, numbered(number), extent(length, to)),
            Self::Data(number) => (8, numbered(number), vec![]),
            Self::Written(number) => (9, numbered(number), vec![]),
            Self::Fetched(number) => (10, numbered(number), vec![]),
            Self::Recall(number) => (11, numbered(number), vec![]),
            Self::Returned(number) => (12, numbered(number), vec![]),
            Self::Kept(number) => (13, numbered(number), vec![]),
        };
        let first = header::KIND.put(kind) | header::CREDITS.put(credits as u64) | subject;
        [first].into_iter().chain(more).flat_map(u64::to_le_bytes).collect()
    }

    /// Gives the packet, its credits and its data.
    pub fn decode(bytes: &[u8]) -> Option<(Self, usize, &[u8])> {
        let word = |index: usize| Some(u64::from_le_bytes(*bytes.get(8 * index..)?.first_chunk()?));
        let (first, length) = (word(0)?, word(1).map(|length| length as usize));
        let place = || Some(Remote { address: word(2)?, handle: Handle(word(3)? as u32) });
        let number = header::SUBJECT.get(first) as u32;
        let envelope = Envelope { context: header::CONTEXT.get(first) as u32, tag: number as i32 };
        let offer = |protocol, place| {
            Some(Self::Offer(envelope, Offer { length: length?, protocol, place }))
        };
        let packet = match header::KIND.get(first) {
            0 => Self::Credit,
            1 => Self::Part,
            2 => Self::Eager(envelope),
            3 => offer(Protocol::R3, Remote::default())?,
            4 => offer(Protocol::Rput, Remote::default())?,
            5 => offer(Protocol::Rget, place()?)?,
            6 => Self::Accept(number, length?, None),
            7 => Self::Accept(number, length?, Some(place()?)),
            8 => Self::Data(number),
            9 => Self::Written(number),
            10 => Self::Fetched(number),
            11 => Self::Recall(number),
            12 => Self::Returned(number),
            13 => Self::Kept(number),
            _ => return None,
        };
        Some((packet, header::CREDITS.get(first) as usize, &bytes[HEADER_BYTES..]))
    }
}
