//! Writes each descriptor's Status.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use super::herald::News;
use super::status::{Status, StatusMaker};
use crate::tlb::Access;
use crate::via::directory::Listing;
use crate::via::{Arrival, Fault, Queue, RetireJob, Slot};

/// Where a write starts in its descriptor. Each ends where Status does.
const END: u64 = descriptor::CONTROL_BYTES;
const FROM_STATUS: u64 = descriptor::STATUS;
const FROM_LENGTH: u64 = descriptor::LENGTH;
const FROM_IMMEDIATE: u64 = descriptor::IMMEDIATE_DATA;

states! { enum Step { Choosing, Checking, Immediate, Writing } }

#[derive(LogicBlock, Default)]
pub(super) struct Completer {
    pub clock: Signal<In, Domain>,
    /// For the directory, which does not look `slot` up in a cycle in which it `is_passed_over`.
    pub slot: Signal<Out, Slot>,
    pub is_passed_over: Signal<In, bool>,
    pub listing: Signal<In, Listing>,
    pub jobs: Sink<RetireJob>,
    pub arrivals: Sink<Arrival>,
    pub announced: Signal<In, bool>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub news: Source<News>,
    pub errs: Signal<Out, bool>,
    step: Reg<Step>,
    /// It looks at the ledger's jobs, and not at arrivals.
    listed: Reg<bool>,
    /// The directory shows the present slot's listing; `found` holds it.
    is_shown: Reg<bool>,
    is_found: Reg<bool>,
    found: DataReg<Listing>,
    queue: DataReg<Queue>,
    status: DataReg<Status>,
    length: DataReg<Bits<32>>,
    immediate_data: DataReg<Bits<32>>,
    maker: StatusMaker,
    client: Ghost<Patience>,
}

/// Writes Status, and before it a receive's ImmediateData and Length, which is 0 after an error.
///
/// Takes the target's arrivals and the ledger's jobs in turn, and when idle looks up the next
/// arrival in advance. That Status need not wait for its data to leave: writes reach the host in
/// the order in which they were checked.
#[hdl]
impl Logic for Completer {
    fn update(&mut self) {
        dff_setup!(self, clock, step, listed, is_shown, is_found, found, queue, status, length);
        dff_setup!(self, clock, immediate_data);
        let step = self.step.q.val();
        let listed = self.listed.q.val();
        let job = self.jobs.data.val();
        let arrival = self.arrivals.data.val();
        let has_job = self.jobs.valid.val();
        let has_arrival = self.arrivals.valid.val();
        let arrived = Slot { index: arrival.index, queue: Queue { receive: true, vi: arrival.vi } };
        let slot = if listed { job.slot } else { arrived };
        let found = self.found.q.val();
        self.slot.next = slot;
        if self.is_shown.q.val() {
            self.found.d.next = self.listing.val();
        }

        let immediate = !listed & arrival.immediate;
        self.maker.receive.next = slot.queue.receive;
        self.maker.operation.next = found.bookmark.operation;
        self.maker.rdma.next = !listed & arrival.rdma;
        self.maker.immediate.next = immediate;
        self.maker.flushed.next = listed & job.flushed;
        self.maker.cause.next = if listed { job.cause } else { arrival.fault };

        let choosing = step == Step::Choosing;
        let is_offered = if listed { has_job } else { has_arrival };
        let is_ready = choosing & self.is_found.q.val() & self.news.ready.val();
        let is_ripe = is_ready & is_offered;
        let alarms = is_ripe & listed & job.alarm;
        let asks = is_ripe & !alarms;
        let takes_job = is_ready & (job.alarm | self.writes.ready.val());
        let takes_arrival = is_ready & self.writes.ready.val();
        self.jobs.ready.next = listed & takes_job;
        self.arrivals.ready.next = !listed & takes_arrival;
        let keeps_job = has_job & !takes_job;
        let keeps_arrival = if has_arrival { !takes_arrival } else { !has_job };
        let is_steady = if listed { keeps_job } else { self.announced.val() & keeps_arrival };
        self.listed.d.next = if listed { keeps_job } else { has_job & !keeps_arrival };
        self.is_shown.d.next = is_steady & !self.is_passed_over.val();
        self.is_found.d.next = is_steady & (self.is_found.q.val() | self.is_shown.q.val());

        let from: Bits<9> = if immediate {
            FROM_IMMEDIATE.into()
        } else if slot.queue.receive {
            FROM_LENGTH.into()
        } else {
            FROM_STATUS.into()
        };
        let bytes: Bits<9> = if immediate {
            (END - FROM_IMMEDIATE).into()
        } else if slot.queue.receive {
            (END - FROM_LENGTH).into()
        } else {
            (END - FROM_STATUS).into()
        };
        self.writes.valid.next = asks;
        self.writes.data.next = Access {
            address: concat::<32>((found.pointer.block, from.resize::<6>())),
            handle: found.pointer.handle,
            tag: found.tag,
            bytes,
            lane: from.resize::<3>(),
            remote: false,
        };

        let status = self.status.q.val();
        let is_checked = (step == Step::Checking) & self.checked.valid.val();
        let allowed = self.checked.data.val();
        match step {
            Step::Choosing => {
                let has_length = !listed & (arrival.fault == Fault::None);
                self.queue.d.next = slot.queue;
                self.status.d.next = self.maker.status.val();
                self.length.d.next = if has_length { arrival.length } else { 0.into() };
                self.immediate_data.d.next = arrival.immediate_data;
                if asks & self.writes.ready.val() {
                    self.step.d.next = Step::Checking;
                }
            }
            Step::Checking => {
                if is_checked {
                    self.step.d.next = if !allowed {
                        Step::Choosing
                    } else if status.immediate {
                        Step::Immediate
                    } else {
                        Step::Writing
                    };
                }
            }
            Step::Immediate => {
                if self.words.ready.val() {
                    self.step.d.next = Step::Writing;
                }
            }
            Step::Writing => {
                if self.words.ready.val() {
                    self.step.d.next = Step::Choosing;
                }
            }
        }

        let high: Bits<32> = if step == Step::Immediate {
            self.immediate_data.q.val()
        } else {
            status.resize::<32>()
        };
        self.checked.ready.next = step == Step::Checking;
        self.words.valid.next = matches!(step, Step::Immediate | Step::Writing);
        self.words.data.next = concat::<64>((high, self.length.q.val()));
        self.errs.next =
            is_checked & allowed & (Bits::<32>::from(status) & descriptor::ERRORS).any();
        let refusal = if allowed { Fault::None } else { Fault::StatusRefused };
        self.news.valid.next = alarms | is_checked;
        self.news.data.next = News {
            queue: if choosing { job.slot.queue } else { self.queue.q.val() },
            alarm: choosing,
            fault: if choosing { job.cause } else { refusal },
        };
    }

    fn check(&mut self) {
        let takes = self.arrivals.fires() | (self.jobs.fires() & !job.alarm);
        assert("writes_a_status_for_each", takes == self.writes.fires());
        if (step == Step::Writing) & self.words.ready.val() {
            cover("error_format", status.format_error);
            cover("error_protection", status.protection_error);
            cover("error_length", status.length_error);
            cover("error_partial", status.partial_error);
            cover("error_flushed", status.flushed_error);
            cover("error_transport", status.transport_error);
            cover("error_rdma_protection", status.rdma_protection_error);
            cover("error_remote_descriptor", status.remote_descriptor_error);
            cover("host_descriptor_sent", status.operation == descriptor::SENT);
            cover("host_descriptor_received", status.operation == descriptor::RECEIVED);
            cover("host_descriptor_rdma_written", status.operation == descriptor::RDMA_WRITTEN);
            cover(
                "host_descriptor_remotely_written",
                status.operation == descriptor::REMOTELY_WRITTEN,
            );
            cover("host_descriptor_rdma_fetched", status.operation == descriptor::RDMA_FETCHED);
            cover("host_descriptor_immediate", status.immediate);
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, client);
        self.client.waits.next = if any_constant::<bool>() {
            self.jobs.valid.val() & !self.jobs.ready.val()
        } else {
            self.arrivals.valid.val() & !self.arrivals.ready.val()
        };
        self.client.chance.next = self.jobs.fires() | self.arrivals.fires();
        self.client.limit.next = 1.into();
        assert("leaves_an_empty_ledger", !past(listed & !has_job) | !listed);
        assert("turns_to_a_lone_job", !past(!listed & has_job & !has_arrival) | listed);
    }
}
