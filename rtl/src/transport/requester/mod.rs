//! The sending half: from the bridge's requests to their outcomes.

mod bookkeeper;
mod crowd;
mod flow;
mod flow_engine;
mod gauge;
mod intake;
mod pacer;
mod planner;
mod quota;
mod resend_buffer;
mod rota;
mod scheduler;
mod slot_pool;
mod slot_ring;

use scivia_hdl::prelude::*;
use scivia_spec::export;
use scivia_spec::transport::{UNPACED_SPACING, status};

use super::RequesterPort;
use super::format::{LanesInUse, RequesterLanes};
use super::sieve::Sieve;
use super::timekeeper::Stamp;
use super::unpacker::Unpacker;
use crate::Params;
use crate::link::Beat;
use flow_engine::FlowEngine;
use intake::Intake;
use pacer::Pacer;
use resend_buffer::ResendBuffer;
use slot_pool::SlotPool;

#[derive(LogicBlock, Default)]
pub(super) struct Requester {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub lanes_in_use: Signal<In, LanesInUse>,
    pub up: Signal<In, bool>,
    pub awake: Signal<In, bool>,
    pub now: Signal<In, Stamp>,
    pub ticks: Signal<In, bool>,
    pub bridge: RequesterPort,
    pub lanes: Signal<Out, RequesterLanes>,
    pub request_out: Source<Beat>,
    pub response_in: Sink<Beat>,
    /// Its part of `COUNTERS` and of `QUEUES`.
    pub events: Signal<Out, Bits<3>>,
    pub occupied: Signal<Out, Bits<3>>,
    pool: SlotPool,
    intake: Intake,
    buffer: ResendBuffer,
    engine: FlowEngine,
    /// One, if the engine alone is too quick for the lifetime.
    pacers: Vec<Pacer>,
    responses: Unpacker,
    answers: Sieve,
}

impl Requester {
    pub(super) fn new(params: &Params) -> Self {
        let spacing = params.transport_timing().spacing;
        Self {
            pool: SlotPool::new(),
            intake: Intake::new(params),
            engine: FlowEngine::new(params),
            pacers: Vec::from_iter((spacing > UNPACED_SPACING).then(|| Pacer::new(spacing))),
            responses: Unpacker::new(params),
            ..Self::default()
        }
    }
}

/// Keeps each request until it is acknowledged or fails. It never makes a response wait for the
/// bridge: one that it has no room for counts as lost.
#[hdl]
impl Logic for Requester {
    fn update(&mut self) {
        clock!(self, clock, pool, intake, buffer, engine, responses, answers);
        self.engine.lanes.next = self.lanes_in_use.val();
        self.engine.awake.next = self.awake.val();
        self.engine.up.next = self.up.val();
        self.engine.ticks.next = self.ticks.val();
        self.engine.now.next = self.now.val();
        connect!(self.bridge.reserve => self.engine.reserve);
        for i in 0..self.pacers.len() {
            self.pacers[i].clock.next = self.clock.val();
            self.pacers[i].granted.next = self.engine.granted.val();
            if !self.pacers[i].open.val() {
                self.engine.reserve.valid.next = false;
                self.bridge.reserve.ready.next = false;
            }
        }
        self.pool.lane.next = self.engine.lane.val();
        self.engine.stock.next = self.pool.stock.val();
        self.pool.grants.next = self.engine.granted.val();
        self.bridge.granted.next = self.engine.granted.val();
        self.bridge.refused.next = self.engine.refused.val();

        connect!(self.bridge.request => self.intake.request);
        connect!(self.bridge.request_data => self.intake.request_data);
        self.intake.free_slot.next = self.pool.free_slot.val();
        self.pool.takes.next = self.bridge.request.fires();
        self.pool.request.next = self.bridge.request.data.val();
        connect!(self.intake.commits => self.engine.commits);

        self.buffer.node_id.next = self.node_id.val();
        self.buffer.writes.next = self.intake.writes.val();
        self.buffer.write.next = self.intake.write.val();
        connect!(self.engine.jobs => self.buffer.jobs);
        self.buffer.slot.next = self.engine.head_slot.val();
        self.engine.head_pinned.next = self.buffer.pinned.val();
        connect!(self.buffer.words => self.request_out);

        let retired = self.engine.retired.val();
        let overflows = !self.answers.keeps.ready.val() & !self.response_in.data.val().last;
        connect!(self.response_in => self.responses.words);
        self.responses.lanes.next = self.lanes_in_use.val();
        self.responses.drops.next = !self.awake.val() | overflows;
        connect!(self.responses.arrival => self.engine.acknowledgements);
        connect!(self.responses.payload => self.answers.payloads);
        self.answers.lane.next = self.responses.arrival.data.val().flow.resize::<2>();
        self.answers.keeps.valid.next = self.engine.acknowledgements.ready.val()
            & self.responses.arrival.data.val().has_payload;
        self.answers.keeps.data.next = retired.has_data;
        connect!(self.answers.kept => self.bridge.outcome_data);

        self.pool.retires.next = self.engine.retires.val();
        self.pool.retired.next = retired;
        self.engine.has_failures.next = self.pool.has_failures.val();
        connect!(self.pool.outcome => self.bridge.outcome);
        self.lanes.next = RequesterLanes {
            verdict: self.engine.lane.val(),
            request_data: self.intake.lane.val(),
            outcome: self.pool.outcome_lane.val(),
            outcome_data: self.answers.kept_lane.val(),
        };

        let fails = self.engine.retires.val() & (retired.status & status::TIMEOUT).any();
        self.events.next =
            concat::<3>((fails, self.engine.probes.val(), self.engine.resends.val()));
        self.occupied.next = concat::<3>((
            self.pool.has_outcomes.val(),
            self.buffer.busy.val(),
            self.pool.in_use.val(),
        ));
    }

    fn check(&mut self) {
        let outcome = self.bridge.outcome.data.val();
        if self.bridge.outcome.fires() {
            cover("error_forbidden", outcome.status == export::status::FORBIDDEN);
            cover("error_data_error", outcome.status == export::status::DATA_ERROR);
            cover("error_unsupported", outcome.status == export::status::UNSUPPORTED);
            cover("error_no_such_address", outcome.status == export::status::NO_SUCH_ADDRESS);
            cover("error_timeout", outcome.status == status::TIMEOUT);
            cover("error_no_such_node", outcome.status == status::NO_SUCH_NODE);
            cover("error_peer_reset", outcome.status == status::PEER_RESET);
        }
        cover("reservation_refused", self.engine.refused.val());
        cover("request_resent", self.engine.resends.val());
    }
}
