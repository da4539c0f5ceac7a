//! Gives each lane its own ports.

mod fanout;
mod merger;
mod selector;

use scivia_hdl::prelude::*;
use scivia_spec::transport::LANES;

use super::format::{Lane, RequesterLanes};
use super::{Delivery, DeliveryResult, Outcome, Request, Reservation};
use super::{RequesterClient, RequesterPort, ResponderPort};
use crate::link::Beat;
use fanout::Fanout;
use merger::Merger;
use selector::Selector;

#[derive(LogicBlock, Default)]
pub(super) struct Switchboard {
    pub clock: Signal<In, Domain>,
    pub requesters: [RequesterPort; LANES],
    pub responders: [ResponderPort; LANES],
    pub requester: RequesterClient,
    pub requester_lanes: Signal<In, RequesterLanes>,
    pub room: Signal<Out, Bits<LANES>>,
    pub delivery: Sink<Delivery>,
    pub delivery_data: Sink<Beat>,
    pub delivery_data_lane: Signal<In, Lane>,
    pub result: Source<DeliveryResult>,
    pub result_lane: Signal<Out, Lane>,
    pub result_data: Source<Beat>,
    pub result_data_lane: Signal<In, Lane>,
    reservations: Merger<Reservation>,
    requests: Merger<Request>,
    payloads_out: Selector<Beat>,
    outcomes: Fanout<Outcome>,
    answers_in: Fanout<Beat>,
    deliveries: Fanout<Delivery>,
    payloads_in: Fanout<Beat>,
    results: Merger<DeliveryResult>,
    answers_out: Selector<Beat>,
}

/// Shares the two halves of the transport between the lanes, fairly. They say whose turn it is on
/// each stream, so nothing is stored here. A port decides its lane, whatever the `lane` fields say.
#[hdl]
impl Logic for Switchboard {
    fn update(&mut self) {
        clock!(self, clock, reservations, requests, results);
        let lanes = self.requester_lanes.val();
        self.room.next = 0.into();
        for i in 0..LANES {
            connect!(self.requesters[i].reserve => self.reservations.lanes[i]);
            self.requesters[i].granted.next =
                self.requester.granted.val() & (lanes.verdict == i as u64);
            self.requesters[i].refused.next =
                self.requester.refused.val() & (lanes.verdict == i as u64);
            connect!(self.requesters[i].request => self.requests.lanes[i]);
            connect!(self.requesters[i].request_data => self.payloads_out.lanes[i]);
            connect!(self.outcomes.lanes[i] => self.requesters[i].outcome);
            connect!(self.answers_in.lanes[i] => self.requesters[i].outcome_data);

            self.room.next = self.room.val().replace_bit(i, self.responders[i].room.val());
            connect!(self.deliveries.lanes[i] => self.responders[i].delivery);
            connect!(self.payloads_in.lanes[i] => self.responders[i].delivery_data);
            connect!(self.responders[i].result => self.results.lanes[i]);
            connect!(self.responders[i].result_data => self.answers_out.lanes[i]);
        }

        connect!(self.reservations.merged => self.requester.reserve);
        self.requester.reserve.data.next.lane = self.reservations.lane.val();
        connect!(self.requests.merged => self.requester.request);
        self.requester.request.data.next.lane = self.requests.lane.val();
        self.payloads_out.lane.next = lanes.request_data;
        connect!(self.payloads_out.chosen => self.requester.request_data);
        self.outcomes.lane.next = lanes.outcome;
        connect!(self.requester.outcome => self.outcomes.common);
        self.answers_in.lane.next = lanes.outcome_data;
        connect!(self.requester.outcome_data => self.answers_in.common);

        self.deliveries.lane.next = self.delivery.data.val().lane;
        connect!(self.delivery => self.deliveries.common);
        self.payloads_in.lane.next = self.delivery_data_lane.val();
        connect!(self.delivery_data => self.payloads_in.common);
        connect!(self.results.merged => self.result);
        self.result_lane.next = self.results.lane.val();
        self.answers_out.lane.next = self.result_data_lane.val();
        connect!(self.answers_out.chosen => self.result_data);
    }
}
