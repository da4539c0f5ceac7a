//! Descriptors on their way to a slot.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use crate::via::{Place, PointerWrite, Slot, SlotWrite};

record! {
    pub(super) struct Bell: Bits<64> = descriptor::doorbell {
        handle: Bits<32>,
        block: Bits<26>,
        with_copy: bool,
    }

    pub(super) struct Summary: Bits<64> = descriptor::summary {
        immediate_data: Bits<32>,
        length: Bits<24>,
        inline: bool,
        fence: bool,
        immediate: bool,
        operation: Bits<2>,
    }

    /// The words of a doorbell's write, in order.
    pub(super) struct Posting { far: Place, near: Place, summary: Summary, bell: Bell }

    /// Puts the tray's copy in `slot`; with `points`, its bell in the slot `pointed`.
    pub(super) struct Copied { points: bool, slot: Slot, pointed: Bits<3> }

    /// A segment from the host. With `ends`, its fetch has no more.
    pub(super) struct Parsed { pointer: PointerWrite, write: SlotWrite, ends: bool }
}
