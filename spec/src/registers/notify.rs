//! The registers of completion queues, events and datagrams.

registers! {
    /// Where a completion queue's ring lies: an operand of the open command.
    QUEUE_RING, queue_ring: 0x400, WriteOnly {
        /// The key of the ring's memory handle.
        KEY: 31..=20,
        /// The node's page at whose start the ring begins.
        PAGE: 19..=0,
    }

    /// Its other operand.
    QUEUE_SHAPE, queue_shape: 0x404, WriteOnly {
        /// How many entries may be left unpolled.
        ENTRIES: 30..=16,
        /// The protection tag of the ring's memory.
        TAG: 11..=0,
    }

    /// Runs a command on a completion queue or a work queue. One that the node lacks is ignored.
    QUEUE_COMMAND, queue_command: 0x408, WriteOnly {
        /// One of the queue commands.
        COMMAND: 30..=28,
        /// The completion queue.
        QUEUE: 27..=16,
        /// The work queue is the VI's receive queue.
        RECEIVE: 12,
        /// The work queue's context.
        VI: 11..=0,
    }

    /// Whether a ring that the last open command replaced is still in use.
    QUEUE_STATUS, queue_status: 0x40c, ReadOnly {
        /// An entry from before that command has yet to leave the node.
        WRITING: 0,
    }

    /// The oldest event. Reading takes it.
    EVENT, event: 0x440, ReadOnly {
        /// Another event waits. Once this and `DATAGRAM` read as 0, the next raises an interrupt.
        MORE: 31,
        /// A datagram waits in `DATAGRAM_IN`.
        DATAGRAM: 30,
        /// One of the kinds of event.
        KIND: 27..=24,
        /// A fault, a status or a set of links.
        DETAIL: 20..=16,
        /// A context, a completion queue, a cookie or a set of links.
        INDEX: 11..=0,
    }

    /// Adds four bytes to the datagram that is to be sent.
    DATAGRAM_OUT, datagram_out: 0x480, WriteOnly {
        /// The first is lowest.
        BYTES: 31..=0,
    }

    /// Where it goes.
    DATAGRAM_TO, datagram_to: 0x484, WriteOnly {
        /// Returns in the event that ends it.
        COOKIE: 27..=16,
        /// Any node, this one included.
        NODE: 15..=0,
    }

    /// Sends it, and starts a new one.
    DATAGRAM_SEND, datagram_send: 0x488, WriteOnly {
        /// 1 to 256. Any other length only discards it.
        BYTES: 8..=0,
    }

    /// The datagrams that have arrived: each one's heading, then its bytes. Reading takes four.
    DATAGRAM_IN, datagram_in: 0x48c, ReadOnly {
        /// 0 if nothing waits.
        BYTES: 31..=0,
    }
}
