//! The registers of the mailboxes.
//!
//! To open one, select it, write its ring, tag and door, store zeros to its slots' data and to its
//! count of messages taken, and set its state.

registers! {
    /// How many mailboxes the node has.
    MAILBOXES, mailboxes: 0x4c0, ReadOnly {
        /// With 0, the registers that follow are absent.
        COUNT: 5..=0,
    }

    /// What the registers that follow are about. Writes about one that does not exist are ignored.
    MAILBOX_SELECT, mailbox_select: 0x4c4, WriteOnly {
        /// For `MAILBOX_PERMITS`: a node.
        NODE: 31..=16,
        /// For the others: a mailbox.
        MAILBOX: 4..=0,
    }

    /// Where its ring lies. A write also makes the ring empty.
    MAILBOX_RING, mailbox_ring: 0x4c8, WriteOnly {
        /// The key of the ring's memory handle.
        KEY: 31..=20,
        /// The node's page at whose start the ring begins.
        PAGE: 19..=0,
    }

    /// What it may write.
    MAILBOX_TAG, mailbox_tag: 0x4cc, WriteOnly {
        /// The protection tag of the ring's memory.
        TAG: 11..=0,
    }

    /// What it takes.
    MAILBOX_DOOR, mailbox_door: 0x4d0, WriteOnly {
        /// The base-2 logarithm of the ring's cells: 2 to 12.
        SIZE: 31..=28,
        /// Every node may send to it, whatever `MAILBOX_PERMITS` says.
        ANYONE: 24,
        /// A message must show this.
        KEY: 23..=0,
    }

    /// Opens or closes it.
    MAILBOX_STATE, mailbox_state: 0x4d4, WriteOnly {
        /// 0 off, 1 open, 2 draining.
        STATE: 1..=0,
    }

    /// Whether it can be given to another owner.
    MAILBOX_STATUS, mailbox_status: 0x4d8, ReadOnly {
        /// The node holds a message from it or for it.
        BUSY: 0,
    }

    /// The mailboxes to which the selected node may send. Write it for every node before
    /// opening a mailbox that is not for `ANYONE`.
    MAILBOX_PERMITS, mailbox_permits: 0x4dc, WriteOnly {
        /// A bit for each.
        MAILBOXES: 31..=0,
    }
}
