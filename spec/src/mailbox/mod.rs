//! Mailboxes: short messages from any node, with no connection. docs/mailbox.md describes them.
//!
//! A slot of the doorbell page and a cell of the ring have one form: the last word describes the
//! message, and its bytes fill as few whole words as they can just before that.

mod accounts;

use crate::page_table::PAGE_BYTES;
use crate::{codes, layout, transport};
pub use accounts::{Arrival, Posting, Reader, Writer};

pub const MAX_MAILBOXES: usize = 1 << bell::MAILBOX.width;
pub const MAX_BYTES: usize = 96;
/// Messages that a mailbox can have on their way.
pub const SLOTS: u8 = 4;
/// The size of a slot and of a cell.
pub const CELL_BYTES: u64 = 128;
/// Where in a slot its bell lies, and in a cell its heading.
pub const LAST_WORD: u64 = CELL_BYTES - 8;
/// Where in the doorbell page its owner stores [`Reader::report`], as 32 bits.
pub const TAKEN: u64 = SLOTS as u64 * CELL_BYTES;
/// Where in the ring the node keeps the 32-bit [`credit`]. No message reaches so far back.
pub const CREDIT: u64 = 0;
/// A ring has a power of two of cells.
pub const MIN_CELLS: u64 = 4;
pub const MAX_CELLS: u64 = 4096;

/// A sender's first wait after a full ring lasts at most so many cycles. Every second one doubles it.
pub const SHORTEST_WAIT: u64 = 64;
pub const LONGEST_WAIT: u64 = SHORTEST_WAIT << 7;
/// A mailbox forgets its waiting senders if none with the turn has asked for one to two of these.
pub const LAPSE: u64 = 2 * LONGEST_WAIT;

/// The counters, in the order of their registers.
pub const COUNTERS: &[&str] =
    &["mailbox_sent", "mailbox_failed", "mailbox_received", "mailbox_deferred"];
/// The bits of `occupied`.
pub const QUEUES: &[&str] = &["slots", "credits", "porter", "scribe", "receipts"];

/// The first mailbox's page in the doorbell BAR. They fill its upper half.
pub const fn first_page(contexts: usize, mailboxes: usize) -> u64 {
    let (below, own) = (2 * contexts.next_power_of_two(), mailboxes.next_power_of_two());
    (if below > own { below } else { own }) as u64
}

/// Where in the doorbell BAR a mailbox's page lies.
pub const fn doorbell_page(contexts: usize, mailboxes: usize, number: u8) -> u64 {
    (first_page(contexts, mailboxes) + number as u64) * PAGE_BYTES
}

/// Where in its slot or cell a message of so many bytes begins.
pub const fn start(bytes: usize) -> u64 {
    LAST_WORD - bytes.next_multiple_of(8) as u64
}

layout! {
    /// The last word of a slot. Storing it sends the message.
    pub mod bell {
        /// The key of the mailbox that it goes to.
        KEY: 63..=40,
        /// That mailbox's number on its node.
        MAILBOX: 36..=32,
        /// Any node, this one included.
        NODE: 31..=16,
        /// 0 to 96.
        BYTES: 6..=0,
    }

    /// The last word of a cell. It is written last.
    pub mod heading {
        /// Set in every heading, so that a ring of zeros is empty.
        VALID: 63,
        /// How many messages came before this one, modulo 2^16.
        NUMBER: 55..=40,
        /// The sender's mailbox.
        MAILBOX: 36..=32,
        /// The sender's node.
        NODE: 31..=16,
        /// The message's length.
        BYTES: 6..=0,
    }

    /// What has become of a mailbox's messages.
    pub mod credit {
        /// Four bits for each slot, slot 0 lowest: how its message ended, if it has.
        STATUSES: 31..=16,
        /// How many have ended, modulo 8. They end in order, and free their slots.
        ENDED: 2..=0,
    }

    /// The 48-bit offset of a message's packet, which shares the datagrams' lane.
    pub mod offset {
        /// Tells it from a datagram.
        MAIL: 47,
        /// No earlier message of its mailbox is still to be delivered.
        LEADS: 46,
        /// It has been refused for lack of room, and given `GROUP`.
        WAITS: 45,
        /// A or B.
        GROUP: 44,
        /// The message's length.
        BYTES: 40..=34,
        /// The sender's mailbox.
        FROM: 33..=29,
        /// The receiver's.
        TO: 28..=24,
        /// The receiver's key.
        KEY: 23..=0,
    }
}

codes! {
    /// The state of a mailbox.
    State {
        /// It takes nothing, and drops what it has not sent. Every mailbox is off after reset.
        Off,
        /// It sends and receives. Enter this only from `Off`, once the mailbox is not `BUSY`.
        Open,
        /// It takes nothing more and writes no credit, but delivers what it was given.
        Draining,
    }
}

/// What a node answers to a message, besides [`transport::status`].
pub mod status {
    pub const DELIVERED: u64 = 0;
    /// Send it again once it leads.
    pub const AGAIN: u64 = 1;
    /// Send it again after a wait, in group A. The next code stands for group B.
    pub const FULL: u64 = 2;
    /// The mailbox is not open, has another key, or takes nothing from this node.
    pub const REFUSED: u64 = 4;
    /// The node may not write the mailbox's ring.
    pub const RING_REFUSED: u64 = 5;
    /// The message is too long, or its packet has the wrong size.
    pub const UNSUPPORTED: u64 = 6;
}

/// Names a mailbox to those who send to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub node: u16,
    /// Below [`MAX_MAILBOXES`].
    pub mailbox: u8,
    /// 24 bits.
    pub key: u32,
}

/// Why a message was not delivered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// The mailbox is not open, has another key, or takes nothing from this node.
    Refused,
    /// Its ring is not registered for writing under its tag.
    RingRefused,
    NoSuchNode,
    /// The node did not answer, or was reset. The message has arrived once or never.
    Unreachable,
}

impl Failure {
    fn of(status: u64) -> Option<Self> {
        match status {
            status::DELIVERED => None,
            status::RING_REFUSED => Some(Self::RingRefused),
            transport::status::NO_SUCH_NODE => Some(Self::NoSuchNode),
            transport::status::TIMEOUT.. => Some(Self::Unreachable),
            _ => Some(Self::Refused),
        }
    }
}
