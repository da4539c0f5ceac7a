//! VIA traffic on the wire, and the states and faults of a VI.
//!
//! A message travels as packets of commands 40 to 43. The sender cuts each segment at multiples of
//! [`BLOCK_BYTES`] of its own address and sends the words as it read them, so a packet's bytes
//! start in any lane of its first word.
//!
//! An RDMA read is a message of one request for each of the reader's segments. The peer answers
//! each with a message of its own. So every packet is a write to the transport, and runs once.
//!
//! The first packet of an RDMA write, each request to read, and a packet with immediate data have
//! an extended header. Read as little-endian, its first word is the target's
//! [`place`](crate::descriptor::place), which counts only in an RDMA's first packet. The low half
//! of its second is the immediate data, or the bytes to read.

use crate::{codes, layout};

/// No packet holds bytes from two aligned blocks of this size.
pub const BLOCK_BYTES: u64 = 256;
/// The most contexts that a packet can tell apart.
pub const MAX_CONTEXTS: u64 = offset::VI.max() + 1;

/// The longest message that is tested. Lengths have 32 bits.
pub const MAX_TRANSFER_BYTES: u64 = 1 << 20;

/// The counters of the VIA engines, in the order of their registers.
pub const COUNTERS: &[&str] = &[
    "doorbells",
    "descriptor_fetches",
    "completions",
    "error_completions",
    "via_packets_sent",
    "via_packets_taken",
    "via_packets_refused",
    "cached_descriptors",
    "inline_packets",
];
/// The queues of the sending side and of descriptors, in the order of their `occupied` bits.
pub const QUEUES: &[&str] =
    &["doorbell", "descriptor_fetch", "gather", "framer", "outcomes", "completion"];
/// The queues of the receiving side, likewise.
pub(crate) const TARGET_QUEUES: &[&str] = &["packet_buffer", "scatter", "mover", "results"];

layout! {
    /// The 48-bit offset of a VIA packet.
    pub mod offset {
        /// The target's context.
        VI: 47..=36,
        /// Must equal the number that the target's context was connected with.
        CONNECTION: 35..=24,
        /// Counts from 0, so that a gap left by a failure is seen. Answers to reads have a count of
        /// their own, and probes none.
        SEQUENCE: 23..=19,
        /// The sender could not read these bytes, and gives up on the message.
        ABORT: 18,
        /// The first packet of a message.
        FIRST: 17,
        /// The last packet of a message.
        LAST: 16,
        /// This last packet carries immediate data.
        IMMEDIATE: 15,
        /// See [`operation`](super::operation).
        OPERATION: 14..=12,
        /// The byte of the first word at which the data start.
        LANE: 11..=9,
        /// Bytes of data, 0 to 256.
        BYTES: 8..=0,
    }
}

/// What a packet is for. The first three are coded as in a descriptor.
pub mod operation {
    pub const SEND: u64 = 0;
    pub const WRITE: u64 = 1;
    /// Asks for bytes from the place given, or from where the last request ended.
    pub const READ: u64 = 2;
    /// Asks whether the peer that owes an answer is still connected.
    pub const PROBE: u64 = 3;
    pub const ANSWER: u64 = 4;
    /// Takes the place of an answer's packet, if the memory does not allow the read.
    pub const REFUSAL: u64 = 5;
}

/// What a target answers to a packet.
pub mod result {
    pub const TAKEN: u64 = 0;
    /// The context is not connected to this sender, or the packet is out of sequence.
    pub const NOT_CONNECTED: u64 = 1;
    /// No receive was posted, or it could not take the message.
    pub const NO_RECEIVE: u64 = 2;
    /// The VI or the memory does not allow the RDMA.
    pub const RDMA_REFUSED: u64 = 3;
    /// The packet is not one that this target knows.
    pub const UNSUPPORTED: u64 = 6;
}

codes! {
    /// The state of a context.
    State {
        /// Doorbells are ignored and packets refused. Every context is closed after reset.
        Closed,
        /// Receives wait; sends are flushed.
        Idle,
        /// Messages flow.
        Connected,
        /// Both queues are flushed and packets refused, until the context is closed.
        Broken,
    }
}

codes! {
    /// What a driver can do to a context.
    Command {
        /// Nothing.
        Query,
        /// From `Closed` and not `WORKING`, to `Idle` with empty queues. Takes the tag from
        /// `CONTEXT_ACCESS`.
        Open,
        /// From `Idle` to `Connected`. Takes all of `CONTEXT_ACCESS` (with the same tag) and
        /// `CONTEXT_PEER`. Neither end may send until both are connected.
        Connect,
        /// From any state to `Closed`. What was posted is flushed.
        Close,
        /// From `Idle` or `Connected` to `Broken`, with no fault and no event: the peer has gone.
        Break,
        /// Takes the rights to RDMA from `CONTEXT_ACCESS`, for packets that come later.
        Permit,
    }
}

codes! {
    /// What a VI promises. Both ends of a connection must have the same level.
    Reliability {
        /// A send completes when it has left. An error costs one message, and the VI goes on.
        Unreliable,
        /// A send completes when it has left. An error breaks the connection.
        Delivery,
        /// A send completes when it is in the peer's memory. An error breaks the connection.
        Reception,
    }
}

codes! {
    /// Why a queue broke its VI.
    Fault {
        /// This queue has not broken it.
        None,
        /// A control segment makes no sense.
        Format,
        /// A descriptor or a segment lies in memory that the VI may not use.
        Protection,
        /// A message is longer than its receive.
        Length,
        /// A host read failed, here or at the sender.
        Partial,
        /// The peer did not answer or is not connected, or a packet is missing.
        Transport,
        /// The peer refused an RDMA.
        RemoteProtection,
        /// The peer had no receive that could take a message.
        RemoteDescriptor,
        /// A message came and no receive was posted.
        NoReceive,
        /// The peer tried an RDMA write that the VI or the memory does not allow.
        WriteRefused,
        /// Too many descriptors were posted.
        Overrun,
        /// A Status could not be written.
        StatusRefused,
        /// The peer tried an RDMA read that the VI or the memory does not allow.
        ReadRefused,
    }
}
