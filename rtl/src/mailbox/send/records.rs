//! What passes between the sender and the sequencers.

use scivia_hdl::prelude::*;

record! {
    /// The message that a mailbox would send next. The last three are as in its `Label`.
    pub(super) struct Offer { valid: bool, slot: Bits<2>, leads: bool, waits: bool, group: bool }

    /// The transport's answer to a reservation for a slot.
    pub(super) struct Attempt { departs: bool, rebuffed: bool, mailbox: Bits<5>, slot: Bits<2> }

    /// How a slot's packet has ended.
    pub(super) struct Ending {
        valid: bool,
        mailbox: Bits<5>,
        slot: Bits<2>,
        status: Bits<4>,
        /// It must be sent again.
        deferred: bool,
        /// And only after a wait, in the group that the status names.
        full: bool,
    }
}
