//! Holds each request while it is judged, and hands the accepted ones to the bridge.

use scivia_hdl::prelude::*;
use scivia_spec::export::LONG_READ;
use scivia_spec::packet::command;

use super::flow::Delivered;
use super::room_gate::RoomGate;
use crate::Params;
use crate::link::{Beat, EndHeader};
use crate::transport::CommandShape;
use crate::transport::Delivery;
use crate::transport::format::{Arrival, Control, Kind, Lane, LanesInUse, Sequence};
use crate::transport::sieve::Sieve;
use crate::transport::unpacker::Unpacker;

#[derive(LogicBlock, Default)]
pub(super) struct Inlet {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    pub awake: Signal<In, bool>,
    pub words: Sink<Beat>,
    /// These three are as in the link's `HastePort`.
    pub eager: Signal<Out, bool>,
    pub unchecked: Signal<In, bool>,
    pub sound: Signal<In, bool>,
    pub room: Signal<In, Bits<4>>,
    /// The lanes in which a wait for room ran out, and that have had none since.
    pub stalled_lanes: Signal<Out, Bits<4>>,
    /// `arrival` is ready to be judged.
    pub has_arrival: Signal<Out, bool>,
    pub arrival: Signal<Out, Arrival>,
    pub kind: Signal<Out, Kind>,
    /// With `judged`: one more than the arrival's number.
    pub successor: Signal<Out, Sequence>,
    /// With `judged`: the packet was good. If not, it must have no effect.
    pub trusted: Signal<Out, bool>,
    pub judged: Signal<In, bool>,
    pub delivers: Signal<In, bool>,
    pub repeat: Signal<In, bool>,
    pub delivery: Source<Delivery>,
    pub delivery_data: Source<Beat>,
    pub delivery_data_lane: Signal<Out, Lane>,
    pub occupied: Signal<Out, bool>,
    requests: Unpacker,
    payloads: Sieve,
    shape: CommandShape,
    gate: RoomGate,
    delivering: Reg<bool>,
    ticket: DataReg<Delivered>,
    /// The link has not vouched for the packet.
    doubtful: Reg<bool>,
    /// The packet's second word is here, and its visit may start.
    hurrying: Reg<bool>,
}

impl Inlet {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            shape: CommandShape::new(params),
            requests: Unpacker::new(params),
            gate: RoomGate::new(params),
            ..Self::default()
        }
    }
}

/// A payload flows into the sieve while its header is judged, so long packets pass at the link's
/// full rate. The next header waits until the bridge has taken the delivery and counted it.
///
/// A short packet is judged while it is still arriving: its visit ends as the link gives its verdict.
#[hdl]
impl Logic for Inlet {
    fn update(&mut self) {
        dff_setup!(self, clock, delivering, ticket, doubtful, hurrying);
        clock!(self, clock, requests, payloads, gate);
        connect!(self.words => self.requests.words);
        self.requests.lanes.next = self.lanes.val();
        self.requests.drops.next = !self.awake.val();
        connect!(self.requests.payload => self.payloads.payloads);
        connect!(self.payloads.kept => self.delivery_data);

        let arrival = self.requests.arrival.data.val();
        let lane = arrival.flow.resize::<2>();
        self.payloads.lane.next = lane;
        self.delivery_data_lane.next = self.payloads.kept_lane.val();
        let delivering = self.delivering.q.val();
        let unjudged = self.requests.arrival.valid.val() & !delivering;
        self.shape.command.next = arrival.command;
        self.shape.extended.next = arrival.extended;
        self.gate.room.next = self.room.val();
        self.gate.waiting.next = unjudged;
        self.gate.lane.next = lane;
        self.stalled_lanes.next = self.gate.stalled_lanes.val();
        let has_space = self.payloads.keeps.ready.val();
        self.has_arrival.next =
            self.hurrying.q.val() | (unjudged & self.gate.passes.val() & has_space);
        self.arrival.next = arrival;
        self.kind.next = self.shape.kind.val();
        self.occupied.next = self.requests.arrival.valid.val();

        let idle = self.requests.idle.val();
        let header = EndHeader::from(self.words.data.val().data);
        let has_room = self.room.val().get_bit(Control::from(header.control).lane.index());
        let begins_early = idle & self.words.valid.val() & self.unchecked.val();
        let trusted = !self.doubtful.q.val() | self.sound.val();
        self.eager.next = idle & has_space & self.awake.val();
        self.hurrying.d.next = begins_early & has_room & self.requests.has_flow.val();
        self.doubtful.d.next = if idle { self.unchecked.val() } else { !trusted };
        self.trusted.next = trusted;

        let judged = self.judged.val();
        let delivers = self.delivers.val() & trusted;
        self.payloads.keeps.valid.next = judged & arrival.has_payload;
        self.payloads.keeps.data.next = delivers;
        self.requests.arrival.ready.next =
            (judged & !delivers) | (delivering & self.delivery.ready.val());
        if delivering {
            self.delivering.d.next = !self.delivery.ready.val();
        } else {
            self.delivering.d.next = judged & delivers;
            self.ticket.d.next = Delivered {
                peer: arrival.flow.get_bits::<12>(2),
                done: arrival.number + 1,
                kind: self.shape.kind.val(),
                size: if arrival.command == command::NREAD {
                    concat::<2>((true, arrival.offset.get_bit(LONG_READ)))
                } else {
                    1.into()
                },
                repeat: self.repeat.val(),
            };
        }
        self.successor.next = self.ticket.q.val().done;
        self.delivery.valid.next = delivering;
        self.delivery.data.next = Delivery {
            source: arrival.flow.get_bits::<12>(2).resize::<16>(),
            lane,
            command: arrival.command,
            offset: arrival.offset,
            extended: arrival.extended,
            ticket: self.ticket.q.val().into(),
        };
    }
}
