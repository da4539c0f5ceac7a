//! What the blocks of `routing` pass to each other.

use scivia_hdl::prelude::*;

record! {
    /// What the tables hold for one destination, with a bit for each link. At most one is an output.
    pub(super) struct Entry { output: Bits<8>, taken: Bits<8> }

    /// A write to the tables, if `valid`.
    pub(super) struct Update { valid: bool, destination: Bits<12>, entry: Entry }

    /// The sweep is at this destination, if `valid`.
    pub(super) struct Visit { valid: bool, destination: Bits<12> }

    /// The dead rings that the presets are to go round.
    pub(super) struct Damage { links: Bits<3>, neighbour: bool }
}
