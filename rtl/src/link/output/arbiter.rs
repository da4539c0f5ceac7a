//! Shares the transmitter between requests and responses.

use scivia_hdl::prelude::*;

use crate::link::ports::Beat;

#[derive(LogicBlock, Default)]
pub(in crate::link) struct OutputArbiter {
    pub clock: Signal<In, Domain>,
    pub requests: Sink<Beat>,
    pub request_coming: Signal<In, bool>,
    pub responses: Sink<Beat>,
    pub response_coming: Signal<In, bool>,
    pub words: Source<Beat>,
    responses_turn: Reg<bool>,
    client: Ghost<Patience>,
}

/// Alternates between the queues, a packet at a time, and adds no cycle: it turns to a queue when
/// a packet is about to appear there. Assumes that packets have no gaps, and stall only at their
/// first word. Data are zero unless they are taken, on both sides.
#[hdl]
impl Logic for OutputArbiter {
    fn update(&mut self) {
        dff_setup!(self, clock, responses_turn);
        let responses_turn = self.responses_turn.q.val();
        let valid =
            if responses_turn { self.responses.valid.val() } else { self.requests.valid.val() };
        let requested = self.requests.data.val();
        let responded = self.responses.data.val();
        let last = if responses_turn { responded.last } else { requested.last };
        let other_waits =
            if responses_turn { self.request_coming.val() } else { self.response_coming.val() };
        self.words.valid.next = valid;
        self.words.data.next = Beat { data: requested.data | responded.data, last };
        self.requests.ready.next = self.words.ready.val() & !responses_turn;
        self.responses.ready.next = self.words.ready.val() & responses_turn;
        if other_waits & (!valid | last) {
            self.responses_turn.d.next = !responses_turn;
        }
    }

    /// The first word of a packet waits for one packet of the other queue at most.
    fn prove(&mut self) {
        clock!(self, clock, client);
        let request_waits =
            self.request_coming.val() & self.requests.valid.val() & !self.requests.ready.val();
        let response_waits =
            self.response_coming.val() & self.responses.valid.val() & !self.responses.ready.val();
        self.client.waits.next = if any_constant::<bool>() {
            request_waits & !self.requests.data.val().last
        } else {
            response_waits & !self.responses.data.val().last
        };
        self.client.chance.next = self.words.fires() & self.words.data.val().last;
        self.client.limit.next = 1.into();

        let is_idle = !self.words.valid.val();
        let idled_on_request = past(is_idle & request_waits) & self.requests.valid.val();
        let idled_on_response = past(is_idle & response_waits) & self.responses.valid.val();
        assert("idles_for_one_cycle_at_most", !(is_idle & (idled_on_request | idled_on_response)));
    }
}
