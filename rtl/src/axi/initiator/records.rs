//! What the initiator's parts tell each other.

use scivia_hdl::prelude::*;

record! {
    /// What AW or AR carries.
    pub(in crate::axi) struct Command {
        id: Bits<16>,
        address: Bits<64>,
        length: Bits<8>,
        size: Bits<3>,
        kind: Bits<2>,
    }

    /// A node's page of 4 KiB. A burst stays in one.
    pub(in crate::axi) struct Page { node: Bits<16>, number: Bits<36> }

    /// What is left of a burst.
    pub(in crate::axi) struct Burst {
        id: Bits<16>,
        page: Page,
        /// Of the next beat, in that page.
        address: Bits<12>,
        /// Beats after that one.
        further_beats: Bits<8>,
        /// The bytes of a beat, less one.
        unit: Bits<3>,
        /// The bits of the address that change. The highest stands for all above it too.
        moving: Bits<8>,
        /// The beats are whole words, one after another, so a packet may hold several.
        is_wide: bool,
        /// With neither of these the beats have no effect, and `response` is an error.
        is_remote: bool,
        is_register: bool,
        response: Bits<2>,
    }

    /// How a packet ended, or a beat that needed none.
    pub(in crate::axi) struct Fate { is_known: bool, response: Bits<2> }

    pub(in crate::axi) struct WriteBeat { data: Bits<64>, strobes: Bits<8> }

    pub(in crate::axi) struct WriteResponse { id: Bits<16>, response: Bits<2> }

    pub(in crate::axi) struct ReadBeat { id: Bits<16>, data: Bits<64>, response: Bits<2>, last: bool }
}
