//! What the VIA blocks pass to each other.

use scivia_hdl::prelude::*;
use scivia_spec::{descriptor, via};

/// Descriptors of one queue that have a place on chip. One is kept for the next to begin.
pub(crate) const SLOTS: usize = 1 << <SlotIndex as Synth>::BITS;
/// The address width of a table with an entry for each slot.
pub(crate) const SLOT_BITS: usize = <Slot as Synth>::BITS;
/// Likewise for the slots of only the send queues, or only the receive queues.
pub(crate) const SIDE_SLOT_BITS: usize = SLOT_BITS - 1;

pub(crate) type SlotIndex = Bits<3>;
pub(crate) type Vi = Bits<12>;
pub(crate) type Tag = Bits<12>;
/// Where a segment lies in its descriptor, in units of its own size.
pub(crate) type Ordinal = Bits<8>;
pub(crate) const FIRST_ORDINAL: u64 = descriptor::CONTROL_BYTES / descriptor::SEGMENT_BYTES;

states! {
    /// `scivia_spec::via::State`.
    pub enum State { Closed, Idle, Connected, Broken }

    /// `scivia_spec::via::Fault`.
    pub enum Fault {
        None,
        Format,
        Protection,
        Length,
        Partial,
        Transport,
        RemoteProtection,
        RemoteDescriptor,
        NoReceive,
        WriteRefused,
        Overrun,
        StatusRefused,
        ReadRefused,
    }
}

record! {
    /// The send or receive queue of a VI. As bits, it is an address in a table of queues.
    pub struct Queue { receive: bool, vi: Vi }

    /// The place on chip of one descriptor. As bits, it is an address in a table of slots.
    pub struct Slot { index: SlotIndex, queue: Queue }

    /// Where a descriptor lies in its process.
    pub struct Pointer { block: Bits<26>, handle: Bits<32> }

    /// Where bytes lie in a process.
    pub struct Place: Bits<64> = descriptor::place { address: Bits<32>, handle: Bits<32> }

    pub struct Span { place: Place, length: Bits<32> }

    /// The segment of a descriptor that is being sent or filled.
    pub struct Segment {
        span: Span,
        /// The descriptor has no more.
        last: bool,
        /// Why the descriptor cannot be used.
        fault: Fault,
    }

    /// What a send descriptor says besides its segments.
    pub struct Order {
        remote: Place,
        immediate_data: Bits<32>,
        operation: Bits<2>,
        immediate: bool,
        fence: bool,
        /// The segment's place holds the data, and a send's `remote` the rest of them.
        inline: bool,
    }

    /// How far a descriptor has been read, and the operation that its Status will name.
    pub struct Bookmark { following: Ordinal, last: Ordinal, operation: Bits<2> }

    /// Puts a pointer in its slot.
    pub struct PointerWrite { enable: bool, slot: Slot, pointer: Pointer }

    /// Puts a segment in its slot, and with the `first` its descriptor's order. A receive's later
    /// segments go to the target's buffer instead.
    pub struct SlotWrite {
        enable: bool,
        first: bool,
        slot: Slot,
        segment: Segment,
        order: Order,
        bookmark: Bookmark,
    }

    /// One end of an RDMA read: where its bytes are to land, or where they are to come from.
    /// Unless it is the `first`, the latter goes on from where the last one ended.
    pub struct Transfer { vi: Vi, span: Span, first: bool }

    /// A receive that is ready for its Status.
    pub struct Arrival {
        vi: Vi,
        index: SlotIndex,
        length: Bits<32>,
        immediate_data: Bits<32>,
        immediate: bool,
        rdma: bool,
        fault: Fault,
    }

    /// The other end of a connection.
    pub struct Peer { node: Bits<16>, vi: Vi, connection: Bits<12> }

    /// Sets a context. Each block keeps the part that it needs, so none waits for a read port.
    pub struct ContextWrite {
        opens: bool,
        connects: bool,
        permits: bool,
        vi: Vi,
        tag: Tag,
        rdma_write: bool,
        rdma_read: bool,
        peer: Peer,
    }

    /// What a packet's offset says.
    pub struct Offset: Bits<48> = via::offset {
        vi: Vi,
        connection: Bits<12>,
        sequence: Bits<5>,
        abort: bool,
        first: bool,
        last: bool,
        immediate: bool,
        operation: Bits<3>,
        lane: Bits<3>,
        bytes: Bits<9>,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_and_faults_have_the_codes_that_the_driver_reads() {
        for &state in via::State::ALL {
            assert_eq!(format!("{:?}", State::from(bits(state as u64))), format!("{state:?}"));
        }
        for &fault in via::Fault::ALL {
            assert_eq!(format!("{:?}", Fault::from(bits(fault as u64))), format!("{fault:?}"));
        }
    }
}
