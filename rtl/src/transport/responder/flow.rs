//! What a receiver knows of each flow.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::transport::format::{Acknowledgement, Kind};

/// Bits of a place in a waiting line: twice as many places as senders, so that they can be compared.
pub(super) fn place_bits(params: &Params) -> usize {
    clog2(params.nodes) + 1
}

states! {
    pub(super) enum ReceiveState {
        /// Not opened since reset.
        Closed,
        Flowing,
        /// A packet is missing, or the flow has just been opened.
        Gap,
        /// The bridge had no room, and the sender waits to be called.
        Refused,
    }

    /// Why a flow is visited.
    pub(super) enum Reason { Turn, Arrival, Result }
}

scivia_spec::layout! {
    mod ticket {
        /// On top, so that the bits which a design does not use take no RAM in the bridge.
        PEER: 30..=19,
        /// A read that was delivered before.
        REPEAT: 18,
        /// The size of the answer, as in the low bits of a response's command.
        SIZE: 17..=16,
        KIND: 15..=14,
        /// One more than the request's number.
        DONE: 13..=0,
    }
}

record! {
    pub(super) struct ReceiveFlow {
        state: ReceiveState,
        /// The number of the next request to deliver.
        expected: Bits<14>,
        /// Deliveries without a result, not counting repeats. There are at most a window of them.
        pending: Bits<4>,
        owed: bool,
        /// It is in the list of flows that take turns.
        listed: bool,
        /// It was refused, took `place` in its lane's line, and has had no delivery since.
        in_line: bool,
        /// While it is closed, the era in which it was last told so. Last, so that the bits which a
        /// design does not use take no RAM.
        place: Bits<13>,
    }

    /// A flow's latest results.
    pub(super) struct History {
        /// The newest lowest.
        statuses: Bits<36>,
        /// The newest was a lock, whose result is saved.
        locked: bool,
    }

    /// A lane's waiting line.
    pub(super) struct Line { front: Bits<13>, back: Bits<13>, stalled: bool }

    /// What a `Ticket` holds. A coherent step's answer sets its own `size`.
    pub(crate) struct Delivered: Bits<31> = ticket {
        peer: Bits<12>,
        done: Bits<14>,
        kind: Kind,
        size: Bits<2>,
        repeat: bool,
    }

    /// A response to send.
    pub(super) struct Reply {
        flow: Bits<14>,
        done: Bits<14>,
        acknowledgement: Acknowledgement,
        size: Bits<2>,
        /// Its data are the flow's saved result, not the bridge's.
        saved: bool,
    }
}
