//! Gives each queue with something to send a turn of one packet.

use scivia_hdl::prelude::*;

use super::composer::{Composer, Turn};
use super::cutter::Cutter;
use super::prefixer::Prefixer;
use super::records::Packet;
use super::tables::SendTables;
use crate::Params;
use crate::link::Beat;
use crate::tlb::Access;
use crate::transport::Reservation;
use crate::via::{Action, ContextWrite, Event, Fault, SendJob, SlotWrite, Transfer};

states! {
    enum Step {
        Idle,
        Reading,
        Checking,
        Reserving,
        Waiting,
        Asking,
        Landing,
        Dithering,
        Reporting,
        Finishing,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Gather {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub slot_write: Signal<In, SlotWrite>,
    pub jobs: Sink<SendJob>,
    pub owed: Sink<Transfer>,
    pub landings: Source<Transfer>,
    pub reserve: Source<Reservation>,
    pub granted: Signal<In, bool>,
    pub refused: Signal<In, bool>,
    pub reads: Source<Access>,
    pub packets: Source<Packet>,
    pub prefixes: Source<Beat>,
    pub report: Source<Event>,
    step: Reg<Step>,
    turn: DataReg<Turn>,
    action: DataReg<Action>,
    fault: DataReg<Fault>,
    issues: DataReg<bool>,
    issued: Reg<bool>,
    saves: Reg<bool>,
    noise: Reg<Bits<15>>,
    tables: SendTables,
    cutter: Cutter,
    composer: Composer,
    prefixer: Prefixer,
}

impl Gather {
    pub fn new(params: &Params) -> Self {
        Self { noise: Reg::new(bits(1)), tables: SendTables::new(params), ..Self::default() }
    }
}

/// Reserves room in the transport, and only then reads the packet's data, so a peer that refuses
/// costs the other VIs no more than the question. Does not wait for the data: reads overlap, within
/// a descriptor and across descriptors. The ledger hears of a packet before the framer does.
#[hdl]
impl Logic for Gather {
    fn update(&mut self) {
        dff_setup!(self, clock, step, turn, action, fault, issues, issued, saves, noise);
        clock!(self, clock, tables, cutter, composer, prefixer);
        let step = self.step.q.val();
        let turn = self.turn.q.val();
        let job = turn.job;
        let span = turn.span;
        let cut = self.cutter.cut.val();
        self.composer.turn.next = turn;
        self.cutter.span.next = span;
        self.composer.cut.next = cut;
        let packet = self.composer.packet.val();
        let reads = self.composer.reads.val();

        self.tables.context_write.next = self.context_write.val();
        self.tables.slot_write.next = self.slot_write.val();
        connect!(self.owed => self.tables.owed);
        self.tables.job.next = self.jobs.data.val();
        self.tables.look_up.next = step == Step::Idle;
        self.tables.save.next = self.saves.q.val();
        self.tables.rest.next = self.cutter.rest.val();

        let noise = self.noise.q.val();
        self.noise.d.next = (noise << 1) | (noise >> 13).xor().resize::<15>();
        let issued = self.issued.q.val();
        let is_done = !issued & !self.prefixer.busy.val();
        let has_room = self.packets.ready.val();
        match step {
            Step::Idle => {
                if self.jobs.valid.val() & has_room {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Reading => {
                let offered = self.jobs.data.val();
                let found = self.tables.segment.val();
                self.turn.d.next = Turn {
                    job: offered,
                    context: self.tables.context.val(),
                    span: self.tables.span.val(),
                    order: self.tables.order.val(),
                    last: found.segment.last,
                    fault: found.segment.fault,
                };
                self.issues.d.next = false;
                self.fault.d.next = Fault::None;
                let is_own = !offered.queue.receive & !offered.probes;
                let needs_care = found.needs_care | offered.doomed;
                self.step.d.next =
                    if is_own & needs_care { Step::Checking } else { Step::Reserving };
            }
            Step::Checking => {
                // The ledger has a doomed descriptor's cause, and puts it before any given here.
                let is_faulty = (turn.fault != Fault::None) | (reads & job.unreliable) | job.doomed;
                let is_fenced = !job.midway & (turn.order.fence | reads);
                let waits = if is_faulty { job.unreliable } else { is_fenced };
                self.step.d.next = Step::Reporting;
                if waits & !job.drained {
                    self.action.d.next = Action::Block;
                } else if is_faulty {
                    self.action.d.next = if job.unreliable { Action::Skip } else { Action::Yield };
                    self.fault.d.next =
                        if turn.fault == Fault::None { Fault::Format } else { turn.fault };
                } else {
                    self.step.d.next = Step::Reserving;
                }
            }
            Step::Reserving => {
                if self.reserve.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                self.action.d.next = if job.probes { Action::Probe } else { Action::Serve };
                self.issues.d.next = self.granted.val();
                if self.granted.val() {
                    self.step.d.next = if self.composer.fetches.val() {
                        Step::Asking
                    } else if reads {
                        Step::Landing
                    } else {
                        Step::Reporting
                    };
                } else if self.refused.val() {
                    self.step.d.next = Step::Dithering;
                }
            }
            Step::Asking => {
                if self.reads.ready.val() {
                    self.step.d.next = Step::Reporting;
                }
            }
            Step::Landing => {
                if self.landings.ready.val() {
                    self.step.d.next = Step::Reporting;
                }
            }
            // If VIs that share a full window fell into step with it, one would always win.
            Step::Dithering => {
                self.action.d.next = Action::Yield;
                if noise.get_bit(0) {
                    self.step.d.next = Step::Reporting;
                }
            }
            Step::Reporting => {
                if self.report.ready.val() {
                    self.step.d.next = Step::Finishing;
                }
            }
            Step::Finishing => {
                if is_done {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.reserve.valid.next = step == Step::Reserving;
        self.reserve.data.next =
            Reservation { peer: turn.context.peer.node, ..Reservation::default() };
        self.reads.valid.next = step == Step::Asking;
        self.reads.data.next = Access {
            address: span.place.address,
            handle: span.place.handle,
            tag: turn.context.tag,
            bytes: cut.bytes,
            remote: job.queue.receive,
            ..Access::default()
        };
        self.landings.valid.next = step == Step::Landing;
        self.landings.data.next = Transfer { vi: job.queue.vi, span, first: true };

        let skips = self.action.q.val() == Action::Skip;
        self.report.valid.next = step == Step::Reporting;
        self.report.data.next = Event {
            queue: job.queue,
            action: self.action.q.val(),
            descriptor: skips | (packet.offset.last & !job.queue.receive),
            last: packet.offset.last,
            exhausts: self.composer.exhausts.val(),
            reads,
            fault: self.fault.q.val(),
            ..Event::default()
        };
        self.issued.d.next = self.issues.q.val() & self.report.fires();
        self.saves.d.next = self.issues.q.val() & self.composer.fetches.val() & self.report.fires();
        self.packets.valid.next = issued;
        self.packets.data.next = packet;
        self.prefixer.order.next = turn.order;
        self.prefixer.span.next = span;
        self.prefixer.reads.next = reads;
        self.prefixer.start.next = issued;
        self.prefixer.extended.next = packet.extended;
        self.prefixer.inline.next = packet.inline;
        connect!(self.prefixer.words => self.prefixes);
        self.jobs.ready.next = (step == Step::Finishing) & is_done;
    }

    fn check(&mut self) {
        assume("jobs_wait", self.jobs.is_steady());
    }

    fn prove(&mut self) {
        let offered = self.jobs.data.val();
        if self.report.valid.val() | self.landings.valid.val() | self.packets.valid.val() {
            assert("works_for_the_job_offered", self.jobs.valid.val() & (job == offered));
            assert("lands_in_its_own_vi", self.landings.data.val().vi == offered.queue.vi);
            assert("sends_for_its_own_queue", self.packets.data.val().queue == offered.queue);
            assert("reports_its_own_queue", self.report.data.val().queue == offered.queue);
        }
        cover("ends_a_turn", self.jobs.fires());
    }
}
