//! What the link's blocks hand to each other, and to the transport.

use scivia_hdl::prelude::*;
use scivia_spec::packet;

/// Packets are kept in order for each flow, which this many low bits of a node id tell apart.
/// Ids that share them share their waits too.
pub(super) const FLOW_BITS: usize = 6;

/// What lets a packet go past the link's queues. With the inputs low, every packet is stored whole.
#[derive(LogicInterface, Default)]
#[join = "HasteClient"]
pub struct HastePort {
    /// With a first word on `request_out`: the others follow without a gap.
    pub steady_request: Signal<In, bool>,
    /// Likewise on `response_out`.
    pub steady_response: Signal<In, bool>,
    /// `request_in` would take a packet that began now, without a stall.
    pub eager: Signal<In, bool>,
    /// With a first word on `request_in`: the packet is still arriving, and must not be acted on
    /// before `sound`. If it is sound it has at most four words.
    pub unchecked: Signal<Out, bool>,
    /// The cycle after that packet's last word: it is good, and was accepted.
    pub sound: Signal<Out, bool>,
}

/// The user's end of a [`HastePort`].
#[derive(LogicInterface, Default)]
#[join = "HastePort"]
pub struct HasteClient {
    pub steady_request: Signal<Out, bool>,
    pub steady_response: Signal<Out, bool>,
    pub eager: Signal<Out, bool>,
    pub unchecked: Signal<In, bool>,
    pub sound: Signal<In, bool>,
}

/// What a link has besides, in a node that forwards.
#[derive(LogicInterface, Default)]
pub struct TransitPort {
    /// The target, if the word at the receive pins is a header.
    pub target: Signal<Out, Bits<16>>,
    /// A cycle later: take its packet off the ring.
    pub listed: Signal<In, bool>,
    /// The packet on offer has outlived its time in the input queue. Its user must drop it.
    pub request_stale: Signal<Out, bool>,
    pub response_stale: Signal<Out, bool>,
    pub age_tick: Signal<Out, bool>,
    /// With a first word on `request_out`: this is its first ring, where it may wait longer.
    pub own_request: Signal<In, bool>,
    pub own_response: Signal<In, bool>,
}

record! {
    /// One word of a packet.
    pub struct Beat { data: Bits<64>, last: bool }

    pub(crate) struct Header: Bits<64> = packet::header {
        target: Bits<16>,
        phase: Bits<2>,
        old: bool,
        echo: bool,
        extended: bool,
        command: Bits<7>,
        source: Bits<16>,
        transaction: Bits<6>,
    }

    /// The same word as a packet's two ends see it, without the link's own fields.
    pub(crate) struct EndHeader: Bits<64> = packet::header {
        target: Bits<16>,
        extended: bool,
        command: Bits<7>,
        source: Bits<16>,
        control: Bits<16>,
    }

    pub(super) struct Echo: Bits<64> = packet::echo {
        target: Bits<16>,
        phase: Bits<2>,
        echo: bool,
        busy: bool,
        response: bool,
        transaction: Bits<6>,
        source: Bits<16>,
        crc: Bits<16>,
    }

    pub(crate) struct Idle: Bits<8> = packet::idle { running: bool, lap: bool, go: bool }

    /// A word from the cable, with its place in the stream. If neither `send` nor `echo`, an idle.
    pub(super) struct Framed {
        data: Bits<64>,
        /// Any word of a send or init packet.
        send: bool,
        first: bool,
        last: bool,
        echo: bool,
        /// With `first`: the packet is a response.
        response: bool,
        /// With `first`: the target is no node's id.
        reserved: bool,
        /// With `first`: the header gives the packet at most four words.
        short: bool,
    }

    /// A word on its way through this node.
    pub(super) struct RingWord { data: Bits<64>, flag: Bits<4>, idle: bool, lap: bool }

    /// What an echo says about a send.
    pub(super) struct Answer { busy: bool, phase: Bits<2> }

    /// An echo that has just gone by.
    pub(super) struct Reply { valid: bool, good: bool, answer: Answer }

    /// This node's part in the ring.
    pub(super) struct Role {
        /// The ring is down: the node sends init packets, and passes nothing on.
        announcing: bool,
        /// The whole ring works.
        up: bool,
        scrubber: bool,
    }
}
