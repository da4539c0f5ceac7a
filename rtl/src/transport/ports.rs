//! What passes between the transport and the bridge.
//!
//! Payloads are streams of `Beat`s beside these. They are in host order, with byte 0 in bits 7:0,
//! and an extended header is their first two words.

use scivia_hdl::prelude::*;

use crate::link::Beat;

/// Names a delivery. The bridge hands it back unchanged, on the lane that it came by.
pub type Ticket = Bits<31>;

record! {
    /// Asks for room for one packet. Each grant must be followed by one request to the same peer
    /// and lane, however late.
    pub struct Reservation { peer: Bits<16>, lane: Bits<2> }

    /// A packet to send. Its payload has as many words as the command says; if `last` comes
    /// sooner, the rest is zeros.
    pub struct Request {
        peer: Bits<16>,
        lane: Bits<2>,
        command: Bits<7>,
        offset: Bits<48>,
        extended: bool,
        cookie: Bits<16>,
    }

    /// How a request ended. Outcomes keep the order of their requests for each peer and lane.
    pub struct Outcome {
        cookie: Bits<16>,
        /// See `scivia_spec::transport::status`.
        status: Bits<4>,
        /// The answer to a read or a lock is the next packet on `outcome_data`.
        has_data: bool,
    }

    /// A packet that arrived, once and in order. Only a read may be delivered again.
    pub struct Delivery {
        source: Bits<16>,
        lane: Bits<2>,
        command: Bits<7>,
        offset: Bits<48>,
        extended: bool,
        ticket: Ticket,
    }

    /// Says that a delivery has taken effect, or why not. Results keep the order of their
    /// deliveries in each lane. With status 0, a read's data follow on `result_data`, as does a
    /// lock's old value, in one word.
    pub struct DeliveryResult { ticket: Ticket, status: Bits<3> }
}

/// One lane's way out to other nodes.
#[derive(LogicInterface, Default)]
#[join = "RequesterClient"]
pub struct RequesterPort {
    pub reserve: Sink<Reservation>,
    /// One of these two pulses two or four cycles after each reservation.
    pub granted: Signal<Out, bool>,
    pub refused: Signal<Out, bool>,
    pub request: Sink<Request>,
    pub request_data: Sink<Beat>,
    pub outcome: Source<Outcome>,
    pub outcome_data: Source<Beat>,
}

/// The user's end of a [`RequesterPort`].
#[derive(LogicInterface, Default)]
#[join = "RequesterPort"]
pub struct RequesterClient {
    pub reserve: Source<Reservation>,
    pub granted: Signal<In, bool>,
    pub refused: Signal<In, bool>,
    pub request: Source<Request>,
    pub request_data: Source<Beat>,
    pub outcome: Sink<Outcome>,
    pub outcome_data: Sink<Beat>,
}

/// What other nodes ask on one lane.
#[derive(LogicInterface, Default)]
#[join = "ResponderClient"]
pub struct ResponderPort {
    /// The bridge will promptly take one longest packet. It counts a delivery by the cycle after it
    /// fires.
    pub room: Signal<In, bool>,
    pub delivery: Source<Delivery>,
    pub delivery_data: Source<Beat>,
    pub result: Sink<DeliveryResult>,
    pub result_data: Sink<Beat>,
}

/// The user's end of a [`ResponderPort`].
#[derive(LogicInterface, Default)]
#[join = "ResponderPort"]
pub struct ResponderClient {
    pub room: Signal<Out, bool>,
    pub delivery: Sink<Delivery>,
    pub delivery_data: Sink<Beat>,
    pub result: Source<DeliveryResult>,
    pub result_data: Source<Beat>,
}
