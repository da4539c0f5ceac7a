//! Delivers each request exactly once and in order, or reports that it could not.
//!
//! docs/transport.md describes the protocol, and verify/model checks it.

mod booking;
mod command_shape;
mod flow_ram;
mod flow_table;
mod format;
mod host_list;
mod packer;
mod ports;
mod requester;
mod responder;
mod sieve;
mod switchboard;
mod threshold;
mod timekeeper;
mod unpacker;

use scivia_hdl::prelude::*;
use scivia_spec::transport::{COUNTERS, LANES};

use crate::Params;
use crate::link::{Beat, HasteClient};
use crate::prim::Counters;
pub(crate) use booking::Booking;
pub(crate) use command_shape::CommandShape;
use format::LanesInUse;
pub(crate) use host_list::HostList;
pub use ports::*;
use requester::Requester;
pub(crate) use responder::Delivered;
use responder::Responder;
use switchboard::Switchboard;
use timekeeper::Timekeeper;

#[derive(LogicBlock, Default)]
pub struct Transport {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// Requests wait while the link is down, up to the timeout.
    pub up: Signal<In, bool>,
    /// The silence after reset is over. Until then reservations wait.
    pub awake: Signal<Out, bool>,
    pub request_out: Source<Beat>,
    pub response_out: Source<Beat>,
    pub request_in: Sink<Beat>,
    pub response_in: Sink<Beat>,
    pub haste: HasteClient,

    /// A constant: only lanes 1 and 2 are in use. Packets that arrive on the others are dropped.
    pub two_lanes: Signal<In, bool>,
    /// A constant: all lanes but one give every lock an error.
    pub one_lock_lane: Signal<In, bool>,
    pub requesters: [RequesterPort; LANES],
    pub responders: [ResponderPort; LANES],

    /// On an AXI4 node, counters 8 to 15 are the bridge's, which so needs no bank of its own.
    pub bridge_events: Optional<Signal<In, Bits<8>>>,
    pub counter_select: Signal<In, Bits<4>>,
    pub counter: Signal<Out, Bits<32>>,
    pub occupied: Signal<Out, Bits<8>>,
    timekeeper: Timekeeper,
    switchboard: Switchboard,
    requester: Requester,
    responder: Responder,
    counters: Counters,
}

impl Transport {
    pub fn new(params: &Params) -> Self {
        let is_axi = params.axi.is_some();
        Self {
            timekeeper: Timekeeper::new(params),
            requester: Requester::new(params),
            responder: Responder::new(params),
            bridge_events: Optional::when(is_axi, Signal::default),
            counters: if is_axi { Counters::default() } else { Counters::new(COUNTERS.len()) },
            ..Self::default()
        }
    }
}

/// Makes reliable, ordered flows of a link that may lose, duplicate and reorder packets but keeps
/// none beyond its lifetime. The link's output queues must be reset with it.
#[hdl]
impl Logic for Transport {
    fn update(&mut self) {
        clock!(self, clock, timekeeper, switchboard, requester, responder, counters);
        self.awake.next = self.timekeeper.awake.val();
        for i in 0..LANES {
            RequesterPort::link(&mut self.requesters[i], &mut self.switchboard.requesters[i]);
            ResponderPort::link(&mut self.responders[i], &mut self.switchboard.responders[i]);
        }

        let lanes = if self.two_lanes.val() { LanesInUse::Two } else { LanesInUse::All };
        self.requester.lanes_in_use.next = lanes;
        self.requester.node_id.next = self.node_id.val();
        self.requester.up.next = self.up.val();
        self.requester.awake.next = self.timekeeper.awake.val();
        self.requester.ticks.next = self.timekeeper.ticks.val();
        self.requester.now.next = self.timekeeper.now.val();
        RequesterClient::join(&mut self.switchboard.requester, &mut self.requester.bridge);
        self.switchboard.requester_lanes.next = self.requester.lanes.val();
        connect!(self.requester.request_out => self.request_out);
        connect!(self.response_in => self.requester.response_in);

        self.responder.lanes.next = lanes;
        self.responder.lock_lanes.next =
            if self.one_lock_lane.val() { LanesInUse::One } else { lanes };
        self.responder.node_id.next = self.node_id.val();
        self.responder.awake.next = self.timekeeper.awake.val();
        self.responder.ticks.next = self.timekeeper.ticks.val();
        self.responder.room.next = self.switchboard.room.val();
        connect!(self.request_in => self.responder.request_in);
        connect!(self.responder.delivery => self.switchboard.delivery);
        connect!(self.responder.delivery_data => self.switchboard.delivery_data);
        self.switchboard.delivery_data_lane.next = self.responder.delivery_data_lane.val();
        connect!(self.switchboard.result => self.responder.result);
        self.responder.result_lane.next = self.switchboard.result_lane.val();
        connect!(self.switchboard.result_data => self.responder.result_data);
        self.switchboard.result_data_lane.next = self.responder.result_data_lane.val();
        connect!(self.responder.response_out => self.response_out);

        self.haste.steady_request.next = true;
        self.haste.steady_response.next = self.responder.steady.val();
        self.haste.eager.next = self.responder.eager.val();
        self.responder.unchecked.next = self.haste.unchecked.val();
        self.responder.sound.next = self.haste.sound.val();

        let events = concat::<8>((self.responder.events.val(), self.requester.events.val()));
        self.counters.events.next = events.resize::<16>();
        if self.bridge_events.is_present() {
            self.counters.events.next = concat::<16>((self.bridge_events.val(), events));
        }
        self.counters.select.next = self.counter_select.val();
        self.counter.next = self.counters.value.val();
        let occupied = concat::<7>((self.responder.occupied.val(), self.requester.occupied.val()));
        self.occupied.next = occupied.resize::<8>();
    }
}
