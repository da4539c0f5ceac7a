//! A queue's account, the events that change it, and the jobs that it hands out.

use scivia_hdl::prelude::*;

use crate::via::{Fault, Queue, Slot, SlotIndex, State};

/// Counts a queue's descriptors. Its low bits are a descriptor's slot.
pub(crate) type Number = Bits<12>;
pub(crate) type Sequence = Bits<5>;

states! {
    /// What has happened to a queue.
    pub enum Action {
        Query,
        Open,
        Connect,
        Close,
        /// The driver breaks the VI.
        Sever,
        /// One of the VI's queues has had a fault.
        Break,
        /// The sweeper has come by.
        Tick,
        /// A doorbell; with `descriptor`, it brought all that the node needs of it.
        Ring,
        /// A descriptor's first segment is in its slot.
        Load,
        /// A further segment is.
        Refill,
        /// The completer has finished a job; with `descriptor`, it was a Status.
        Retire,

        /// A turn has ended without a packet.
        Yield,
        /// Likewise, and the next must wait until all that was sent has been answered.
        Block,
        /// Likewise, and the descriptor of an unreliable VI has failed.
        Skip,
        /// A turn has started a probe.
        Probe,
        /// A turn has started a packet; with `descriptor`, the last of one.
        Serve,
        /// A packet has left, and that is all that its VI waits for.
        Leave,
        /// A packet has taken effect or failed; with `descriptor`, it was the last of one.
        Answer,

        /// The target has a packet for this queue, and holds it until `Release` or `Accept`.
        Claim,
        /// It goes on holding it, and needs the receive's next segment.
        Hunger,
        /// The packet has changed nothing.
        Release,
        /// A receive has ended because its message will not. The target goes on holding the queue.
        Abandon,
        /// The packet's writes are under way; with `descriptor`, so is a receive's Status.
        Accept,
        /// They have left the node; with `descriptor`, they end the answer to a read.
        Settle,
    }
}

record! {
    pub struct Event {
        queue: Queue,
        action: Action,
        descriptor: bool,
        /// The packet ends a message.
        last: bool,
        /// The packet served ends its segment.
        exhausts: bool,
        /// The packet is a request to read.
        reads: bool,
        /// The packet accepted is part of a send.
        fills: bool,
        sequence: Sequence,
        /// For `Connect`, as in the account.
        unreliable: bool,
        early: bool,
        /// Any but `None` breaks a reliable VI.
        fault: Fault,
    }

    /// The packets that a queue sends: a send queue's messages, or a receive queue's answers to
    /// the peer's reads.
    pub struct Outbound {
        sequence: Sequence,
        unanswered: Bits<6>,
        /// Turns in a row without a packet. A window that is merely full opens before this
        /// saturates, so its VIs stay on the main list.
        refusals: Bits<4>,
        /// A job is out. There is one at most, so the list cannot overflow.
        serving: bool,
        /// A message has been started and not ended.
        midway: bool,
        /// So has a segment.
        partway: bool,
        /// A packet was lost during this message, so the peer must not take the rest.
        spoilt: bool,
        blocked: bool,
        /// The send queue waits for the answer to a read, or the receive queue owes one.
        reading: bool,
        probes: bool,
    }

    /// The packets that a queue takes: a receive queue's messages, or a send queue's answers.
    pub struct Inbound {
        sequence: Sequence,
        unwritten: Bits<3>,
        claimed: bool,
        midway: bool,
        /// The message that is midway has a receive.
        filling: bool,
        /// It asks to read. One that does neither is an RDMA write, or an answer.
        asking: bool,
    }

    /// All that changes about a queue. Its descriptors pass the five marks in this order, and
    /// each mark is the next one to pass it.
    pub struct Account {
        begun: Number,
        loaded: SlotIndex,
        served: SlotIndex,
        answered: SlotIndex,
        retired: SlotIndex,
        /// Doorbells whose descriptors are not yet begun.
        waiting: Bits<12>,
        /// The descriptor being served needs its next segment.
        hungry: bool,
        refilling: bool,
        outbound: Outbound,
        inbound: Inbound,
        state: State,
        unreliable: bool,
        /// A send completes when it has left.
        early: bool,
        /// Why this queue broke the VI, or why an unreliable one's present send will fail.
        cause: Fault,
        /// A packet has failed, so later ones finish nothing.
        failed: bool,
        /// No further descriptor is given the cause; the rest are only flushed.
        blamed: bool,
        /// The VI's other queue has yet to hear of the fault.
        alarm: bool,
        alarming: bool,
        /// An alarm has been raised for this VI.
        told: bool,
    }

    /// What came of an event. Its sender knows it by the action.
    pub struct Reply {
        valid: bool,
        action: Action,
        queue: Queue,
        account: Account,
        /// The doorbell's descriptor has this number, and is one of those `waiting`.
        number: Number,
        waits: bool,
        /// It is the next to begin, so its pointer belongs in its slot.
        leads: bool,
        /// Its copy does too. The account has yet to count it as `begun`.
        loads: bool,
        /// A descriptor is not yet `begun`, and a slot is free for it.
        may_begin: bool,
        /// This is the first `Break`.
        tells: bool,
        /// A send has ended, with this outcome.
        finishes: bool,
        outcome: Fault,
    }

    /// Get a descriptor, or its next segment.
    pub struct FetchJob {
        queue: Queue,
        number: Number,
        refill: bool,
        /// Another descriptor was posted behind it, so its Next is good, and needed.
        follow: bool,
    }

    /// Send one packet.
    pub struct SendJob {
        queue: Queue,
        index: SlotIndex,
        sequence: Sequence,
        midway: bool,
        partway: bool,
        spoilt: bool,
        /// A packet of this descriptor could not be read, so the rest is not worth sending.
        doomed: bool,
        probes: bool,
        /// All that the queue has sent has been answered.
        drained: bool,
        unreliable: bool,
        early: bool,
    }

    /// Write a Status, or with `alarm` break the VI's other queue. The VI comes last, so that
    /// its spare bits do not take a block RAM of their own.
    pub struct RetireJob { alarm: bool, flushed: bool, cause: Fault, slot: Slot }
}
