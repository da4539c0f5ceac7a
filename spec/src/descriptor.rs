//! Descriptors, and the doorbells that post them.
//!
//! A descriptor is little-endian, aligned to [`ALIGNMENT`], and lies in memory that is registered
//! as writable under its VI's protection tag. It is a control segment and then `SegCount` segments
//! of [`SEGMENT_BYTES`]; in an RDMA the first of them names the peer's memory.
//!
//! # Posting
//!
//! Each queue of a VI is a chain. To post a descriptor:
//!
//! 1. write it, with a Status of 0;
//! 2. unless the one posted before it on that queue has been seen done, write its address and
//!    handle into that one's Next and NextHandle;
//! 3. store its [`Doorbell`] in the VI's page.
//!
//! The node counts doorbells. If it has already begun every earlier descriptor it takes the new
//! one's address from the doorbell; otherwise it may follow Next when it gets there. So it never
//! follows a Next that has not been written, and a doorbell is never refused. More than
//! [`MAX_POSTED`] unfinished descriptors on a queue may break that VI, and no other.
//!
//! # Completion
//!
//! Each queue completes in order. The node writes Status last, with [`status::DONE`], and never
//! touches the descriptor or its buffers again. A receive gets its Length, and any ImmediateData,
//! in the same write; a send's Length is neither read nor written. At the reliable levels an error
//! breaks the VI: the descriptor at fault says why, and all later ones on both queues, whenever
//! they are posted, complete with [`status::FLUSHED_ERROR`]. So does a send on a VI that is not
//! connected. A descriptor that the node may not read or write cannot complete, nor can those
//! chained behind it; the VI breaks, and its context tells why.

mod posting;
mod work;

pub use posting::{
    DOORBELL_PAGE_BYTES, Doorbell, INLINE_SEND_BYTES, INLINE_WRITE_BYTES, RECEIVE_DOORBELL,
    SEND_DOORBELL, doorbell, place, summary,
};
pub use work::{Descriptor, Head, Operation, Remote, Segment};

use crate::{layout, via::Fault};

pub const ALIGNMENT: u64 = 64;
pub const CONTROL_BYTES: u64 = 32;
pub const SEGMENT_BYTES: u64 = 16;
/// The largest SegCount, which includes an RDMA's address segment.
pub const MAX_SEGMENTS: u64 = 252;
/// Descriptors that may be unfinished on one queue.
pub const MAX_POSTED: u64 = 4095;

/// Where Next (8 bytes) lies in a descriptor.
pub const NEXT: u64 = 0;
/// Where NextHandle (4 bytes) lies.
pub const NEXT_HANDLE: u64 = 8;
/// Where Reserved (4 bytes) lies. On the send queue it must be 0 or [`TOO_LONG`].
pub const RESERVED: u64 = 16;
/// Where ImmediateData (4 bytes) lies.
pub const IMMEDIATE_DATA: u64 = 20;
/// Where Length (4 bytes) lies.
pub const LENGTH: u64 = 24;
/// Where Status (4 bytes) lies.
pub const STATUS: u64 = 28;

/// In Reserved: complete in turn with [`status::LENGTH_ERROR`], and send nothing. The node keeps
/// no maximum transfer size for a VI; this is how a library enforces one.
pub const TOO_LONG: u32 = 1;

layout! {
    /// The second word of a descriptor.
    pub mod control {
        /// Must be 0.
        RESERVED: 63..=52,
        /// Do not start until every earlier descriptor has taken effect. Ignored on a receive.
        FENCE: 51,
        /// Carry ImmediateData. Ignored on a receive and on an RDMA read.
        IMMEDIATE: 50,
        /// 0 send or receive, 1 RDMA write, 2 RDMA read. 3 is a format error.
        OPERATION: 49..=48,
        /// Segments that follow.
        SEGMENTS: 47..=32,
        /// The handle of the next descriptor's memory.
        NEXT_HANDLE: 31..=0,
    }

    /// The second word of a segment. The first is its address.
    pub mod segment {
        /// Bytes; unused in an address segment.
        LENGTH: 63..=32,
        /// The handle of the memory.
        HANDLE: 31..=0,
    }

    /// A descriptor's Status.
    pub mod status {
        /// The receive's ImmediateData has been written.
        IMMEDIATE: 19,
        /// 0 send, 1 receive, 2 RDMA write, 3 receive that an RDMA write used, 4 RDMA read.
        OPERATION: 18..=16,
        /// The peer had no receive posted, or one that could not take the message.
        REMOTE_DESCRIPTOR_ERROR: 8,
        /// The peer's VI or memory does not allow this RDMA.
        RDMA_PROTECTION_ERROR: 7,
        /// The peer did not answer, or is not connected to this VI.
        TRANSPORT_ERROR: 6,
        /// The VI was closed, broken or not connected.
        FLUSHED_ERROR: 5,
        /// A host read failed, or the sender gave up on the message.
        PARTIAL_ERROR: 4,
        /// The message is longer than this receive, or than its VI allows.
        LENGTH_ERROR: 3,
        /// A segment lies in memory that this VI may not use.
        PROTECTION_ERROR: 2,
        /// The control segment makes no sense.
        FORMAT_ERROR: 1,
        /// The node has finished with the descriptor.
        DONE: 0,
    }
}

/// Values of [`control::OPERATION`].
pub const SEND_OR_RECEIVE: u64 = 0;
pub const RDMA_WRITE: u64 = 1;
pub const RDMA_READ: u64 = 2;

/// Values of [`status::OPERATION`].
pub const SENT: u64 = 0;
pub const RECEIVED: u64 = 1;
pub const RDMA_WRITTEN: u64 = 2;
pub const REMOTELY_WRITTEN: u64 = 3;
pub const RDMA_FETCHED: u64 = 4;

/// Every error bit of a Status.
pub const ERRORS: u64 = 0x1fe;

/// One of a VI's two work queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Send,
    Receive,
}

/// The Status of a descriptor that has ended with `fault`. One that is no descriptor's own gives
/// [`status::FLUSHED_ERROR`].
pub const fn status_after(operation: u64, fault: Fault) -> u32 {
    let error = match fault {
        Fault::None => 0,
        Fault::Format => status::FORMAT_ERROR.mask(),
        Fault::Protection => status::PROTECTION_ERROR.mask(),
        Fault::Length => status::LENGTH_ERROR.mask(),
        Fault::Partial => status::PARTIAL_ERROR.mask(),
        Fault::Transport => status::TRANSPORT_ERROR.mask(),
        Fault::RemoteProtection => status::RDMA_PROTECTION_ERROR.mask(),
        Fault::RemoteDescriptor => status::REMOTE_DESCRIPTOR_ERROR.mask(),
        _ => status::FLUSHED_ERROR.mask(),
    };
    (status::DONE.mask() | status::OPERATION.put(operation) | error) as u32
}
