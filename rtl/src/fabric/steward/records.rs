//! What the steward's blocks hand to each other.

use scivia_hdl::prelude::*;
use scivia_spec::steward;

record! {
    pub(super) struct Heading: Bits<32> = steward::heading {
        tag: Bits<16>,
        cursor: Bits<7>,
        values: Bits<6>,
    }

    /// Where an errand lies in the shelf.
    pub(super) struct Waiting {
        valid: bool,
        long: bool,
        /// Its first part of 16 doublewords, if it is in the queue.
        part: Bits<4>,
    }

    /// A doubleword to be written to the shelf.
    pub(super) struct Deposit { valid: bool, address: Bits<9>, value: Bits<32> }

    /// What the shelf and the register bus are to do in this cycle.
    pub(super) struct Order {
        /// Reads at `address`, and moves what was read last into `word`.
        shifts: bool,
        /// Writes `word` at `address`, if the write port is free.
        stores: bool,
        address: Bits<9>,
        /// Loads `word` with what a register replies.
        takes_reply: bool,
        /// Begins an access to the register at `offset`, whose value is `word`.
        reads: bool,
        writes: bool,
        offset: Bits<12>,
    }

    /// How far an errand has come.
    pub(super) struct Progress {
        /// The heading has just been read, and is to be brought up to date.
        amends: bool,
        cursor: Bits<7>,
        values: Bits<6>,
    }

    /// What the runner does to the inbox in this cycle.
    pub(super) struct Filing {
        /// A doubleword has been stored at the inbox's free address.
        adds: bool,
        /// Those added so far are a whole answer.
        completes: bool,
        /// Any others are forgotten.
        ends: bool,
    }
}
