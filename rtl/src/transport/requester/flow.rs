//! What a sender knows of each flow, and what a visit to that record passes between its steps.

use scivia_hdl::prelude::*;

use crate::transport::format::Kind;

pub(super) type Slot = Bits<6>;

/// Low bits set: the wait before a probe is over when the ticks of quiet exceed them.
pub(super) type Patience = Bits<6>;

states! {
    pub(super) enum SendState {
        /// The receiver's sequence number is unknown.
        Closed,
        /// It has been asked for.
        Asking,
        Open,
        /// Nothing was heard for too long, and the receiver has been asked what it has.
        Probing,
        /// The receiver had no room, and will call.
        Parked,
        /// Every granted request fails, in this state and the next.
        TimedOut,
        PeerReset,
        /// The flow's old packets are dying out.
        Resting,
    }

    /// Why a flow is visited.
    pub(super) enum Cause { Turn, Reservation, Commit, Acknowledgement }
}

record! {
    /// A packet in the resend buffer.
    pub(super) struct Stored { slot: Bits<6>, kind: Kind }

    /// A packet that is ready to join its flow's queue.
    pub(super) struct Commit { flow: Bits<14>, absent: bool, packet: Stored }

    /// The queue is a list of slots. Each count is part of the one before.
    pub(super) struct SendFlow {
        state: SendState,
        /// The sequence number of `head`.
        oldest: Bits<14>,
        head: Stored,
        last_sent: Bits<6>,
        tail: Bits<6>,
        granted: Bits<4>,
        queued: Bits<4>,
        /// Sent at least once.
        sent: Bits<4>,
        /// Sent since the flow last went back.
        in_flight: Bits<4>,
        /// When it last made progress, or began to wait.
        since: Bits<16>,
        quiet_since: Bits<8>,
        /// It has gone back for this gap already.
        rewound: bool,
        /// Nothing in the queue was sent before `since`.
        unstarted: bool,
        /// It rests after a timeout, and meanwhile fails every request at once.
        unreachable: bool,
        /// It is in the list of flows that take turns.
        listed: bool,
        /// Last, so that the bits which a design does not use take no RAM.
        patience: Bits<6>,
    }

    /// The slots that are neither in use nor promised.
    pub(super) struct Stock {
        common: Bits<6>,
        /// The lane of this visit still has the one that is kept for it.
        has_own: bool,
    }

    /// The comparisons that a plan rests on.
    pub(super) struct Facts {
        /// The flow may have another slot, if it is open.
        has_share: bool,
        /// So may a request to an id that is no host's, which counts as a flow that holds one.
        has_spare: bool,
        has_unsent: bool,
        /// The next packet to send, if there is one.
        upcoming: Stored,
        /// The acknowledgement is not stale, and covers `covered` packets of the queue.
        current: bool,
        covered: Bits<4>,
        probe_due: bool,
        expired: bool,
        rested: bool,
        /// A receiver that is closed now was silent or closed for all of the queue's life.
        fresh: bool,
        /// The transmitter still needs the slot at the head.
        pinned: bool,
    }

    /// What a visit does.
    pub(super) struct Plan {
        state: SendState,
        grants: bool,
        enqueues: bool,
        retires: bool,
        /// Of the packet that is retired.
        status: Bits<4>,
        answered: bool,
        sends: bool,
        probes: bool,
        parks: bool,
        rewinds: bool,
        adopts: bool,
        /// The record's `unreachable`, from now on.
        unreachable: bool,
        /// `since` starts again with nothing sent.
        restarts: bool,
        /// It needs a further turn.
        enlists: bool,
        /// The acknowledgement has nothing more to give.
        finishes: bool,
    }

    /// A packet for the transmitter.
    pub(super) struct Job {
        flow: Bits<14>,
        number: Bits<14>,
        slot: Bits<6>,
        probes: bool,
        /// Its slot must not be retired meanwhile. A probe that pins is one that opens.
        pins: bool,
    }

    /// A request whose end is known.
    pub(super) struct Retired { slot: Bits<6>, status: Bits<4>, has_data: bool }

    /// A word for the resend buffer.
    pub(super) struct BufferWrite { slot: Bits<6>, index: Bits<6>, word: StoredWord }

    pub(super) struct StoredWord {
        data: Bits<64>,
        /// The next word is the packet's last.
        penultimate: bool,
    }
}
