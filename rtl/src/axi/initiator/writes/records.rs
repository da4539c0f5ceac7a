//! The forms that a write takes on its way to a packet.

use scivia_hdl::prelude::*;

use crate::axi::initiator::records::Page;

record! {
    /// Adjacent strobed bytes of one burst, in one block of 256.
    pub(super) struct Run {
        id: Bits<16>,
        page: Page,
        block: Bits<4>,
        first: Bits<8>,
        last: Bits<8>,
        /// It stands for a beat that sends nothing, and has this response.
        is_empty: bool,
        response: Bits<2>,
        /// It is the burst's last.
        ends: bool,
    }

    /// A run in one word.
    pub(super) struct Piece {
        run: Run,
        /// The whole word, with zeros where it had no strobe.
        data: Bits<64>,
        /// It has the word's first byte.
        joins: bool,
        /// The next piece carries this run on, if it `joins`.
        may_grow: bool,
    }

    /// A packet or an empty run, as B needs to know it. The id is last, so that the bits which a
    /// design does not use take no RAM.
    pub(in crate::axi) struct Receipt { ends: bool, id: Bits<16> }
}
