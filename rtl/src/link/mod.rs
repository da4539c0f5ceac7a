//! The link controller: one node's place on one ring.
//!
//! ```text
//! rx ─ receiver ───────────────────────────── transmitter ─ tx
//!         │ packets       │ echoes              │     │ bypass_fifo
//!    input queues    output queues ─ arbiter ───┘
//! ```

mod bypass_fifo;
mod crc;
mod election;
mod input;
mod linear;
mod monitors;
mod output;
mod packet_length;
mod ports;
mod receiver;
mod serial_crc;
mod spare_idles;
mod start_up;
mod status;
mod transmitter;

use scivia_hdl::prelude::*;
use scivia_spec::link::COUNTERS;

use crate::prim::{Counters, Ticker};
use crate::{Params, phy};
use election::Election;
use input::InputQueue;
use monitors::SteadyPackets;
use output::{OutputArbiter, OutputQueue};
pub(crate) use packet_length::PacketLength;
use ports::{Answer, Echo, TransitPort};
pub use ports::{Beat, HasteClient, HastePort};
pub(crate) use ports::{EndHeader, Header, Idle};
use receiver::Receiver;
use start_up::StartUp;
use status::{Events, Queues};
use transmitter::Transmitter;

#[derive(LogicBlock, Default)]
pub struct Link {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    pub tx_data: Signal<Out, Bits<64>>,
    pub tx_flag: Signal<Out, Bits<4>>,
    /// The whole ring works. While it does not, outgoing packets are taken and dropped.
    pub up: Signal<Out, bool>,
    /// Packets in wire format, as long as their headers say. The link fills in CRC, phase and old.
    pub request_out: Sink<Beat>,
    pub response_out: Sink<Beat>,
    /// Whole packets with a good CRC, as they were on the wire; but see `haste`.
    pub request_in: Source<Beat>,
    pub response_in: Source<Beat>,
    pub haste: HastePort,
    /// One if the design has several rings.
    pub transit: Vec<TransitPort>,
    pub counter_select: Signal<In, Bits<4>>,
    pub counter: Signal<Out, Bits<32>>,
    pub occupied: Signal<Out, Bits<8>>,
    receiver: Receiver,
    incoming_requests: InputQueue,
    incoming_responses: InputQueue,
    outgoing_requests: OutputQueue,
    outgoing_responses: OutputQueue,
    arbiter: OutputArbiter,
    transmitter: Transmitter,
    election: Election,
    start_up: StartUp,
    ageing: Ticker,
    counters: Counters,
    steady_requests: Ghost<SteadyPackets>,
    steady_responses: Ghost<SteadyPackets>,
    /// Its PHY gives it no go bit while it extends one.
    _is_gated: bool,
}

impl Link {
    pub fn new(params: &Params) -> Self {
        let timing = params.link_timing();
        Self {
            transit: params.forwards().then(TransitPort::default).into_iter().collect(),
            incoming_requests: InputQueue::new(params),
            incoming_responses: InputQueue::new(params),
            outgoing_requests: OutputQueue::new(params),
            outgoing_responses: OutputQueue::new(params),
            transmitter: Transmitter::new(params),
            start_up: StartUp::new(timing.longest_lap),
            ageing: Ticker::new(timing.age_tick),
            counters: Counters::new(COUNTERS.len()),
            _is_gated: phy::slowness(params).is_some(),
            ..Self::default()
        }
    }
}

/// An SCI link controller. It delivers packets once and in order for each source, target and queue,
/// retrying while the target is busy; or it drops them, if they are damaged, have no taker or grow
/// too old. A word passes an idle node in three cycles.
#[hdl]
impl Logic for Link {
    fn update(&mut self) {
        clock!(self, clock, receiver, incoming_requests, incoming_responses, outgoing_requests);
        clock!(self, clock, outgoing_responses, arbiter, transmitter, election, start_up);
        clock!(self, clock, ageing, counters);
        let role = self.start_up.role.val();
        let word = self.receiver.word.val();
        let good = self.receiver.good.val();
        let new_lap = self.receiver.new_lap.val();
        let age_tick = self.ageing.tick.val();
        let to_request = self.incoming_requests.answer.val();
        let to_response = self.incoming_responses.answer.val();
        self.receiver.node_id.next = self.node_id.val();
        self.receiver.role.next = role;
        self.receiver.has_go.next = self._is_gated & self.transmitter.extends_go.val();
        self.receiver.rx_data.next = self.rx_data.val();
        self.receiver.rx_flag.next = self.rx_flag.val();
        self.receiver.claimed.next =
            self.outgoing_requests.claims.val() | self.outgoing_responses.claims.val();
        self.receiver.answer.next = Answer {
            busy: to_request.busy | to_response.busy,
            phase: to_request.phase | to_response.phase,
        };
        self.receiver.listed.next = false;
        self.outgoing_requests.own.next = false;
        self.outgoing_responses.own.next = false;
        for i in 0..self.transit.len() {
            self.transit[i].target.next = Header::from(self.rx_data.val()).target;
            self.receiver.listed.next = self.transit[i].listed.val();
            self.transit[i].request_stale.next = self.incoming_requests.stale.val();
            self.transit[i].response_stale.next = self.incoming_responses.stale.val();
            self.outgoing_requests.own.next = self.transit[i].own_request.val();
            self.outgoing_responses.own.next = self.transit[i].own_response.val();
            self.transit[i].age_tick.next = age_tick;
        }

        self.incoming_requests.word.next = word;
        self.incoming_requests.good.next = good;
        self.incoming_requests.addressed.next = self.receiver.take.val() & !word.response;
        self.incoming_requests.new_lap.next = new_lap;
        self.incoming_requests.age_tick.next = age_tick;
        self.incoming_requests.eager.next = self.haste.eager.val();
        self.haste.unchecked.next = self.incoming_requests.unchecked.val();
        self.haste.sound.next = self.incoming_requests.sound.val();
        connect!(self.incoming_requests.packets => self.request_in);
        self.incoming_responses.word.next = word;
        self.incoming_responses.good.next = good;
        self.incoming_responses.addressed.next = self.receiver.take.val() & word.response;
        self.incoming_responses.new_lap.next = new_lap;
        self.incoming_responses.age_tick.next = age_tick;
        self.incoming_responses.eager.next = false;
        connect!(self.incoming_responses.packets => self.response_in);

        let echo = Echo::from(self.rx_data.val());
        connect!(self.request_out => self.outgoing_requests.packets);
        self.outgoing_requests.steady.next = self.haste.steady_request.val();
        self.outgoing_requests.echo.next = echo;
        self.outgoing_requests.echo_for_queue.next = !echo.response;
        self.outgoing_requests.reply.next = self.receiver.reply.val();
        self.outgoing_requests.up.next = role.up;
        self.outgoing_requests.new_lap.next = new_lap;
        self.outgoing_requests.age_tick.next = age_tick;
        connect!(self.response_out => self.outgoing_responses.packets);
        self.outgoing_responses.steady.next = self.haste.steady_response.val();
        self.outgoing_responses.echo.next = echo;
        self.outgoing_responses.echo_for_queue.next = echo.response;
        self.outgoing_responses.reply.next = self.receiver.reply.val();
        self.outgoing_responses.up.next = role.up;
        self.outgoing_responses.new_lap.next = new_lap;
        self.outgoing_responses.age_tick.next = age_tick;

        connect!(self.outgoing_requests.words => self.arbiter.requests);
        connect!(self.outgoing_responses.words => self.arbiter.responses);
        self.arbiter.request_coming.next = self.outgoing_requests.coming.val();
        self.arbiter.response_coming.next = self.outgoing_responses.coming.val();
        connect!(self.arbiter.words => self.transmitter.own);
        self.transmitter.role.next = role;
        self.transmitter.passing.next = self.receiver.passing.val();
        self.transmitter.go.next = self.receiver.go.val();
        self.transmitter.running.next = self.receiver.running.val();
        self.transmitter.init_first.next = self.election.init_first.val();
        self.transmitter.init_second.next = self.election.init_second.val();
        self.tx_data.next = self.transmitter.tx_data.val();
        self.tx_flag.next = self.transmitter.tx_flag.val();

        self.election.node_id.next = self.node_id.val();
        self.election.listening.next = self.start_up.listening.val();
        self.election.word.next = word;
        self.election.good.next = good;
        self.receiver.pauses.next = self.start_up.pauses.val();
        self.start_up.lost.next = self.receiver.lost.val();
        self.start_up.idle.next = self.receiver.idle.val();
        self.start_up.new_lap.next = new_lap;
        self.start_up.heard_init.next = self.election.heard.val();
        self.start_up.won.next = self.election.won.val();
        self.up.next = role.up;

        let seen = self.receiver.events.val();
        let requests_in = self.incoming_requests.events.val();
        let responses_in = self.incoming_responses.events.val();
        let requests_out = self.outgoing_requests.events.val();
        let responses_out = self.outgoing_responses.events.val();
        let events = Events {
            crc_errors: seen.crc_error,
            bad_words: seen.bad_word,
            busy_retries: requests_out.busied | responses_out.busied,
            busy_echoes: requests_in.refused | responses_in.refused,
            packets_sent: requests_out.sent | responses_out.sent,
            packets_received: requests_in.received | responses_in.received,
            requests_dropped: requests_out.dropped,
            responses_dropped: responses_out.dropped,
            requests_expired: requests_in.expired,
            responses_expired: responses_in.expired,
            packets_scrubbed: seen.scrubbed,
            go_bits_restored: seen.go_restored,
            ring_downs: self.start_up.goes_down.val(),
        };
        self.counters.events.next = events.resize::<16>();
        self.counters.select.next = self.counter_select.val();
        self.counter.next = self.counters.value.val();
        let queues = Queues {
            request_out: self.outgoing_requests.occupied.val(),
            response_out: self.outgoing_responses.occupied.val(),
            request_in: self.incoming_requests.occupied.val(),
            response_in: self.incoming_responses.occupied.val(),
            bypass_fifo: self.transmitter.bypassing.val(),
        };
        self.occupied.next = queues.resize::<8>();
    }

    fn check(&mut self) {
        clock!(self, clock, steady_requests, steady_responses);
        watch!(self.request_out => self.steady_requests.packets);
        watch!(self.response_out => self.steady_responses.packets);
        self.steady_requests.steady.next = self.haste.steady_request.val();
        self.steady_responses.steady.next = self.haste.steady_response.val();
        assume("steady_requests_are_whole", self.steady_requests.are_whole.val());
        assume("steady_responses_are_whole", self.steady_responses.are_whole.val());
    }

    fn prove(&mut self) {
        cover("steady_requests_end_while_up", self.steady_requests.ends.val() & role.up);
        cover("steady_responses_end_while_up", self.steady_responses.ends.val() & role.up);
        assert(
            "loads_requests_in_step",
            (self.steady_requests.in_packet.q.val()
                == self.outgoing_requests.loader.in_packet.q.val())
                & (self.steady_requests.index.q.val()
                    == self.outgoing_requests.loader.steady_index.val()),
        );
        assert(
            "loads_responses_in_step",
            (self.steady_responses.in_packet.q.val()
                == self.outgoing_responses.loader.in_packet.q.val())
                & (self.steady_responses.index.q.val()
                    == self.outgoing_responses.loader.steady_index.val()),
        );
        let requested = self.outgoing_requests.reader.given.index.q.val();
        let responded = self.outgoing_responses.reader.given.index.q.val();
        assert(
            "sends_in_step",
            self.transmitter.own_packets.index.q.val() == (requested | responded),
        );
        assert(
            "receives_in_step",
            self.transmitter.input.rule.next_index.val() == self.receiver.next_index.val(),
        );
    }
}
