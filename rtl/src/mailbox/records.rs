//! What the mailroom's blocks pass to each other.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox;

/// A mailbox's number.
pub(super) type Number = Bits<5>;
/// A bit for each mailbox.
pub(super) type Each = Bits<32>;

/// The bit of a cookie that tells a message from a datagram.
pub(crate) const MAIL_COOKIE: usize = 15;

states! {
    /// `scivia_spec::mailbox::State`.
    pub(super) enum MailboxState { Off, Open, Draining }
}

record! {
    pub(super) struct Label: Bits<48> = mailbox::offset {
        mail: bool,
        leads: bool,
        waits: bool,
        group: bool,
        bytes: Bits<7>,
        from: Bits<5>,
        to: Bits<5>,
        key: Bits<24>,
    }

    pub(super) struct Heading: Bits<64> = mailbox::heading {
        valid: bool,
        number: Bits<16>,
        mailbox: Bits<5>,
        node: Bits<16>,
        bytes: Bits<7>,
    }

    pub(super) struct Credit: Bits<32> = mailbox::credit { statuses: Bits<16>, ended: Bits<3> }

    /// A word that the CPU has stored to a mailbox's page, and which of three things it is, if any.
    pub(super) struct PageStore {
        fills: bool,
        rings: bool,
        frees: bool,
        mailbox: Bits<5>,
        slot: Bits<2>,
        index: Bits<4>,
        data: Bits<64>,
    }

    /// A driver's write about the selected mailbox, or node. Each flag stands for a register.
    pub(super) struct Setting {
        ring: bool,
        tag: bool,
        door: bool,
        state: bool,
        permits: bool,
        mailbox: Bits<5>,
        node: Bits<12>,
        value: Bits<32>,
    }

    /// A message that has been given a cell.
    pub(super) struct Letter { mailbox: Bits<5>, cell: Bits<12>, words: Bits<4>, heading: Heading }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_have_the_codes_that_the_driver_uses() {
        for &state in mailbox::State::ALL {
            assert_eq!(
                format!("{:?}", MailboxState::from(bits(state as u64))),
                format!("{state:?}")
            );
        }
    }
}
