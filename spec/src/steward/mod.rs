//! The packets that stewards send to each other: errands, and the neighbour probe.
//!
//! An errand is a small program that carries its own route, out and back. It reads and writes the
//! fabric's registers on the way, and ends in a host's inbox.

mod errand;
mod listing;

pub use errand::{Answer, Errand};
pub(crate) use listing::list;

use crate::{codes, layout};

/// Doublewords of an errand that travels as `ERRAND64`.
pub const SHORT_DWORDS: usize = 16;
/// Doublewords of one that travels as `ERRAND256`.
pub const LONG_DWORDS: usize = 64;
/// Doublewords of errands that may wait for a steward. It drops those that do not fit.
pub const QUEUE_DWORDS: usize = 256;
/// Doublewords of an inbox. An answer takes its heading and its values.
pub const INBOX_DWORDS: usize = 128;

layout! {
    /// An errand's first doubleword. Its values follow, then room for more, then its steps.
    pub mod heading {
        /// The sender's, to tell its answers apart.
        TAG: 31..=16,
        /// The index of the doubleword that holds the next step. Never 0 in an inbox.
        CURSOR: 14..=8,
        /// How many values follow the heading so far.
        VALUES: 5..=0,
    }

    /// One step of an errand.
    pub mod step {
        /// One of the kinds of step.
        KIND: 31..=28,
        /// The link of a hop, or how many times to read or write.
        COUNT: 21..=16,
        /// The node to hop to, or the register's offset.
        PLACE: 15..=0,
    }

    /// The control symbol of a neighbour packet.
    pub mod neighbour {
        /// This repeats what the target has told, to confirm it.
        CONFIRMS: 5,
        /// The teller's link of the last dimension is down.
        DOWN: 4,
        /// Counts the teller's changes.
        NUMBER: 3..=0,
    }
}

codes! {
    /// What a step of an errand does.
    StepKind {
        /// Drops the errand, as any unknown kind does.
        Drop,
        /// Sends the errand on link `COUNT` to node `PLACE`, which is a member of that ring.
        Hop,
        /// Reads the register at `PLACE`, `COUNT` times, and appends what it gives to the values.
        Read,
        /// Writes each of the next `COUNT` doublewords to the register at `PLACE`.
        Write,
        /// Puts the heading and the values in the inbox of this node's host.
        Deliver,
    }
}
