//! The receiving half: from the link's requests to their acknowledgements.

mod chronicle;
mod dispatcher;
mod flow;
mod hush;
mod inlet;
mod referee;
mod replier;
mod room_gate;
mod waiting_line;
mod waiting_room;

use scivia_hdl::prelude::*;

use super::flow_table::FlowTable;
use super::format::{Kind, Lane, LanesInUse};
use super::{Delivery, DeliveryResult};
use crate::Params;
use crate::link::Beat;
use chronicle::Chronicle;
use dispatcher::Dispatcher;
pub(crate) use flow::Delivered;
use flow::{Reason, ReceiveFlow};
use hush::Hush;
use inlet::Inlet;
use referee::Referee;
use replier::Replier;
use waiting_room::WaitingRoom;

#[derive(LogicBlock, Default)]
pub(super) struct Responder {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub lanes: Signal<In, LanesInUse>,
    /// Those on which a lock can succeed.
    pub lock_lanes: Signal<In, LanesInUse>,
    pub awake: Signal<In, bool>,
    pub ticks: Signal<In, bool>,
    pub request_in: Sink<Beat>,
    pub response_out: Source<Beat>,
    /// These four are as in the link's `HastePort`.
    pub steady: Signal<Out, bool>,
    pub eager: Signal<Out, bool>,
    pub unchecked: Signal<In, bool>,
    pub sound: Signal<In, bool>,
    pub room: Signal<In, Bits<4>>,
    pub delivery: Source<Delivery>,
    pub delivery_data: Source<Beat>,
    pub delivery_data_lane: Signal<Out, Lane>,
    pub result: Sink<DeliveryResult>,
    pub result_lane: Signal<In, Lane>,
    pub result_data: Sink<Beat>,
    /// The lane that `result_data` must come from.
    pub result_data_lane: Signal<Out, Lane>,
    /// Its part of `COUNTERS` and of `QUEUES`.
    pub events: Signal<Out, Bits<5>>,
    pub occupied: Signal<Out, Bits<4>>,
    inlet: Inlet,
    dispatcher: Dispatcher,
    flows: FlowTable<ReceiveFlow>,
    chronicle: Chronicle,
    referee: Referee,
    parked: WaitingRoom,
    hush: Hush,
    replier: Replier,
    has_result: Reg<bool>,
    held: DataReg<DeliveryResult>,
    held_lane: DataReg<Lane>,
    data_lane: Reg<Lane>,
    /// The result is no lock's, or the old value has come.
    result_is_whole: Reg<bool>,
}

impl Responder {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            inlet: Inlet::new(params),
            dispatcher: Dispatcher::new(params),
            flows: FlowTable::new(params),
            chronicle: Chronicle::new(params),
            referee: Referee::new(params),
            parked: WaitingRoom::new(params),
            hush: Hush::new(params),
            replier: Replier::new(params),
            ..Self::default()
        }
    }
}

/// Delivers each flow's requests once and in order, and acknowledges their results. Every arrival,
/// result and acknowledgement is a visit of four cycles to its flow's record.
#[hdl]
impl Logic for Responder {
    fn update(&mut self) {
        dff_setup!(self, clock, has_result, held, held_lane, data_lane, result_is_whole);
        clock!(self, clock, inlet, dispatcher, flows, chronicle, referee, parked, hush, replier);
        let reason = self.dispatcher.reason.val();
        let applies = self.dispatcher.applies.val();
        let counts = applies & (self.inlet.trusted.val() | (reason != Reason::Arrival));
        let ruling = self.referee.ruling.val();
        self.inlet.lanes.next = self.lanes.val();
        self.inlet.awake.next = self.awake.val();
        self.inlet.room.next = self.room.val();
        connect!(self.request_in => self.inlet.words);
        self.eager.next = self.inlet.eager.val();
        self.inlet.unchecked.next = self.unchecked.val();
        self.inlet.sound.next = self.sound.val();
        self.inlet.judged.next = applies & (reason == Reason::Arrival);
        self.inlet.delivers.next = ruling.delivers;
        self.inlet.repeat.next = ruling.repeat;
        connect!(self.inlet.delivery => self.delivery);
        connect!(self.inlet.delivery_data => self.delivery_data);
        self.delivery_data_lane.next = self.inlet.delivery_data_lane.val();

        let has_result = self.has_result.q.val();
        let delivered = Delivered::from(self.held.q.val().ticket);
        let status = self.held.q.val().status;
        let answers = delivered.kind != Kind::Write;
        let takes_result = applies & (reason == Reason::Result);
        let lane = self.held_lane.q.val();
        let data_lane = self.data_lane.q.val();
        let saves = (delivered.kind == Kind::Lock) & !status.any();
        let has_data = self.replier.idle.val() & (data_lane == lane) & self.result_data.valid.val();
        self.result_data_lane.next = data_lane;
        if has_result & self.replier.idle.val() {
            self.data_lane.d.next = lane;
        }
        self.result.ready.next = !has_result;
        self.has_result.d.next = if has_result { !takes_result } else { self.result.valid.val() };
        self.result_is_whole.d.next = has_result & !takes_result & (!saves | has_data);
        if !has_result {
            self.held.d.next = self.result.data.val();
            self.held_lane.d.next = self.result_lane.val();
        }

        self.dispatcher.has_arrival.next = self.inlet.has_arrival.val();
        self.dispatcher.arrival_flow.next = self.inlet.arrival.val().flow;
        self.dispatcher.has_result.next = self.result_is_whole.q.val();
        self.dispatcher.result_flow.next = concat::<14>((delivered.peer, lane));
        self.dispatcher.result_answers.next = answers;
        self.dispatcher.enlist.valid.next = counts & ruling.enlists;
        self.dispatcher.enlist.data.next = self.flows.flow.val();
        self.dispatcher.replier_idle.next = self.replier.idle.val();
        self.dispatcher.link_ready.next = self.response_out.ready.val();
        self.flows.lanes.next = self.lanes.val();
        self.flows.visits.next = self.dispatcher.visits.val();
        self.flows.wanted.next = self.dispatcher.wanted.val();
        self.flows.stores.next = counts;
        self.flows.updated.next = self.referee.updated.val();

        self.chronicle.lanes.next = self.lanes.val();
        self.chronicle.visits.next = self.dispatcher.visits.val();
        self.chronicle.wanted.next = self.dispatcher.wanted.val();
        self.chronicle.flow.next = self.flows.flow.val();
        self.chronicle.clears.next = self.flows.clears.val();
        self.chronicle.notes.next = self.dispatcher.compares.val() & (reason == Reason::Result);
        self.chronicle.delivered.next = delivered;
        self.chronicle.status.next = status;

        self.referee.reason.next = reason;
        self.referee.id.next = self.flows.flow.val();
        self.referee.flow.next = self.flows.record.val();
        self.referee.history.next = self.chronicle.history.val();
        self.referee.arrival.next = self.inlet.arrival.val();
        self.referee.successor.next = self.inlet.successor.val();
        self.referee.kind.next = self.inlet.kind.val();
        self.referee.delivered.next = delivered;
        self.referee.status.next = status;
        self.referee.room.next = self.room.val();
        self.referee.hushed.next = self.hush.hushed.val();
        self.referee.era.next = self.hush.era.val();
        self.referee.line.next = self.parked.line.val();
        self.parked.lanes.next = self.lanes.val();
        self.parked.ticks.next = self.ticks.val();
        self.parked.stalled_lanes.next = self.inlet.stalled_lanes.val();
        self.parked.lane.next = self.flows.flow.val().resize::<2>();
        self.parked.joins.next = counts & ruling.joins;
        self.parked.advances.next = counts & ruling.advances;

        let reply = self.referee.reply.val();
        let acknowledges = applies & ruling.acknowledges;
        self.hush.ticks.next = self.ticks.val();
        self.hush.stamp.next = self.flows.record.val().place.resize::<3>();
        self.hush.says_closed.next = acknowledges & reply.acknowledgement.closed;
        self.replier.node_id.next = self.node_id.val();
        self.replier.lock_lanes.next = self.lock_lanes.val();
        self.replier.visits.next = self.dispatcher.visits.val();
        self.replier.wanted.next = self.dispatcher.wanted.val();
        self.replier.reply.next = reply;
        self.replier.replies.next = acknowledges | (takes_result & (delivered.kind == Kind::Read));
        self.replier.saves.next = takes_result & saves;
        connect!(self.result_data => self.replier.result_data);
        self.steady.next = self.replier.steady.val();
        connect!(self.replier.words => self.response_out);

        self.events.next = concat::<5>((
            acknowledges,
            counts & ruling.conflict,
            counts & ruling.after_gap,
            counts & ruling.duplicate,
            counts & ruling.delivers,
        ));
        self.occupied.next = concat::<4>((
            !self.replier.idle.val(),
            self.dispatcher.has_turns.val(),
            has_result,
            self.inlet.occupied.val(),
        ));
    }
}
