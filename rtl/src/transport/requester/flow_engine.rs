//! Visits the sender's flows, one at a time.

use scivia_hdl::prelude::*;

use super::bookkeeper::Bookkeeper;
use super::crowd::Crowd;
use super::flow::{Cause, Commit, Job, Plan, Retired, SendFlow, SendState, Slot, Stock, Stored};
use super::gauge::Gauge;
use super::planner::Planner;
use super::scheduler::Scheduler;
use crate::Params;
use crate::transport::Reservation;
use crate::transport::flow_table::FlowTable;
use crate::transport::format::{Arrival, Lane, LanesInUse};
use crate::transport::timekeeper::Stamp;

#[derive(LogicBlock, Default)]
pub(super) struct FlowEngine {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    pub awake: Signal<In, bool>,
    pub up: Signal<In, bool>,
    pub now: Signal<In, Stamp>,
    pub ticks: Signal<In, bool>,
    pub reserve: Sink<Reservation>,
    /// Of the flow that is visited.
    pub lane: Signal<Out, Lane>,
    pub stock: Signal<In, Stock>,
    pub granted: Signal<Out, bool>,
    pub refused: Signal<Out, bool>,
    pub commits: Sink<Commit>,
    pub acknowledgements: Sink<Arrival>,
    /// Offered only when it is ready.
    pub jobs: Source<Job>,
    pub head_slot: Signal<Out, Slot>,
    pub head_pinned: Signal<In, bool>,
    pub retires: Signal<Out, bool>,
    pub retired: Signal<Out, Retired>,
    pub has_failures: Signal<In, bool>,
    pub resends: Signal<Out, bool>,
    pub probes: Signal<Out, bool>,
    scheduler: Scheduler,
    flows: FlowTable<SendFlow>,
    /// For each slot, the next packet in its flow's queue.
    followers: LutRam<Stored, 6>,
    crowd: Crowd,
    gauge: Gauge,
    planner: Planner,
    bookkeeper: Bookkeeper,
    plan: DataReg<Plan>,
    second: DataReg<Stored>,
}

impl FlowEngine {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            scheduler: Scheduler::new(params),
            flows: FlowTable::new(params),
            gauge: Gauge::new(params),
            bookkeeper: Bookkeeper::new(params),
            ..Self::default()
        }
    }
}

/// A visit takes five cycles: choose a flow, fetch its record, measure, plan, apply. A further visit to
/// the same flow takes three. Visits never overlap, so each sees the record that the last one left.
#[hdl]
impl Logic for FlowEngine {
    fn update(&mut self) {
        dff_setup!(self, clock, plan, second);
        clock!(self, clock, scheduler, flows, followers, crowd, gauge, bookkeeper);
        let step = self.scheduler.step.val();
        let visit = self.scheduler.visit.val();
        let flow = self.flows.record.val();
        let facts = self.gauge.facts.val();
        let heard = self.acknowledgements.data.val();
        let plan = self.plan.q.val();

        self.scheduler.awake.next = self.awake.val();
        self.scheduler.up.next = self.up.val();
        connect!(self.reserve => self.scheduler.reserve);
        connect!(self.commits => self.scheduler.commits);
        self.scheduler.acknowledged.next = self.acknowledgements.valid.val();
        self.scheduler.acknowledged_flow.next = heard.flow;
        self.scheduler.transmitter_ready.next = self.jobs.ready.val();
        self.scheduler.last_flow.next = self.flows.flow.val();
        self.flows.lanes.next = self.lanes.val();
        self.flows.visits.next = self.scheduler.visits.val();
        self.flows.wanted.next = self.scheduler.wanted.val();

        self.head_slot.next = flow.head.slot;
        self.followers.read_address.next = if step.plan { flow.head.slot } else { flow.last_sent };
        self.second.d.next = self.followers.read_data.val();
        self.gauge.measures.next = !step.plan;
        self.gauge.flow.next = flow;
        self.gauge.now.next = self.now.val();
        self.lane.next = self.flows.flow.val().resize::<2>();
        self.gauge.stock.next = self.stock.val();
        self.gauge.is_crowded.next = self.crowd.is_crowded.val();
        self.gauge.committed.next =
            if step.choose { self.commits.data.val().packet } else { visit.packet };
        self.gauge.follower.next = self.followers.read_data.val();
        self.gauge.done.next = heard.number;
        self.gauge.pinned.next = self.head_pinned.val();

        self.planner.visit.next = visit;
        self.planner.flow.next = flow;
        self.planner.facts.next = facts;
        self.planner.heard.next = heard.offset.into();
        self.planner.has_failures.next = self.has_failures.val();
        let planned = self.planner.plan.val();
        self.plan.d.next = planned;
        self.jobs.valid.next = step.plan & (planned.sends | planned.probes);
        let opens = matches!(flow.state, SendState::Closed | SendState::Asking);
        self.jobs.data.next = Job {
            flow: self.flows.flow.val(),
            number: flow.oldest + flow.in_flight.resize::<14>(),
            slot: if opens { flow.head.slot } else { facts.upcoming.slot },
            probes: !planned.sends,
            pins: planned.sends | opens,
        };

        let applies = step.apply;
        self.bookkeeper.applies.next = applies;
        self.bookkeeper.visit.next = visit;
        self.bookkeeper.flow.next = flow;
        self.bookkeeper.facts.next = facts;
        self.bookkeeper.plan.next = plan;
        self.bookkeeper.now.next = self.now.val();
        self.bookkeeper.second.next = self.second.q.val();
        self.bookkeeper.done.next = heard.number;
        let stores = applies & !visit.absent;
        self.crowd.held.next = flow.granted;
        self.crowd.gains.next = stores & plan.grants;
        self.crowd.loses.next = stores & plan.retires;
        self.flows.stores.next = stores;
        self.flows.updated.next = self.bookkeeper.updated.val();
        self.followers.write_enable.next = applies & plan.enqueues & flow.queued.any();
        self.followers.write_address.next = flow.tail;
        self.followers.write_data.next = visit.packet;
        self.scheduler.enlist.valid.next = applies & plan.enlists;
        self.scheduler.enlist.data.next = self.flows.flow.val();
        self.scheduler.sends.next = plan.sends;
        let leaves_work = match visit.cause {
            Cause::Reservation => false,
            Cause::Turn => plan.sends | plan.retires | (plan.state != flow.state),
            Cause::Commit | Cause::Acknowledgement => {
                (plan.state != SendState::Open)
                    | facts.has_unsent
                    | (plan.enqueues & !plan.sends)
                    | plan.rewinds
                    | plan.adopts
            }
        };
        self.scheduler.stirs.next = self.ticks.val() | (applies & leaves_work);

        self.granted.next = applies & plan.grants;
        self.refused.next = applies & (visit.cause == Cause::Reservation) & !plan.grants;
        self.acknowledgements.ready.next =
            applies & (visit.cause == Cause::Acknowledgement) & plan.finishes;
        self.retires.next = applies & plan.retires;
        self.retired.next = Retired {
            slot: if visit.absent { visit.packet.slot } else { flow.head.slot },
            status: plan.status,
            has_data: plan.answered & heard.has_payload,
        };
        self.resends.next = applies & plan.sends & (flow.in_flight != flow.sent);
        self.probes.next = applies & plan.probes & (flow.state != SendState::Closed);
    }
}
