//! Cuts a packet into writes.

use scivia_hdl::prelude::*;

use super::cutter::Cutter;
use super::mover::Piece;
use super::segment_buffer::SegmentBuffer;
use super::tables::{Cursor, ReceiveTables};
use crate::Params;
use crate::tlb::Access;
use crate::via::{FIRST_ORDINAL, Fault, Ordinal, Place, Queue, Segment, SlotIndex};
use crate::via::{SlotWrite, Span, Tag, Transfer};

states! {
    enum Step { Idle, Cutting, Checking, Advancing, Reloading, Saving }

    /// Where the cutter's next span comes from.
    enum Origin { Cursor, Slot, Packet, Buffer }
}

record! {
    /// A packet that may be written. Steady from before the last two `prepare`s until after the
    /// verdict.
    pub(super) struct Job {
        queue: Queue,
        tag: Tag,
        rdma: bool,
        /// It starts a send or an RDMA write. Any other goes on from its queue's cursor.
        opens: bool,
        /// It had filled a segment, and the next has now been fetched.
        resumes: bool,
        /// It must fill what is left of a read's segment.
        ends_answer: bool,
        lane: Bits<3>,
        bytes: Bits<9>,
        remote: Place,
    }

    /// Ends a job, with one cycle of `done` or `hungry`; the rest counts only then. `total` is the
    /// message's bytes.
    pub(super) struct Verdict { done: bool, hungry: bool, fault: Fault, total: Bits<32> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Scatter {
    pub clock: Signal<In, Domain>,
    pub slot_write: Signal<In, SlotWrite>,
    pub landings: Sink<Transfer>,
    pub job: Signal<In, Job>,
    /// The receive's slot, a cycle before the last `prepare`.
    pub index: Signal<In, SlotIndex>,
    /// Gets ready for the job, while it is being judged.
    pub prepare: Signal<In, bool>,
    pub start: Signal<In, bool>,
    pub verdict: Signal<Out, Verdict>,
    /// The segment that it is hungry for.
    pub wanted: Signal<Out, Ordinal>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    /// Ready stays high until a piece is given.
    pub pieces: Source<Piece>,
    step: Reg<Step>,
    origin: DataReg<Origin>,
    last: DataReg<bool>,
    fault: DataReg<Fault>,
    following: DataReg<Ordinal>,
    earlier_total: DataReg<Bits<32>>,
    total: DataReg<Bits<32>>,
    /// The packet's next byte, and how many it has left.
    lane: DataReg<Bits<3>>,
    left: DataReg<Bits<9>>,
    extent: DataReg<Bits<9>>,
    decided: Reg<Verdict>,
    tables: ReceiveTables,
    buffer: SegmentBuffer,
    cutter: Cutter,
}

impl Scatter {
    pub fn new(params: &Params) -> Self {
        Self { tables: ReceiveTables::new(params), ..Self::default() }
    }
}

/// Asks for one write for each page and segment that the packet touches, in order of the packet's
/// bytes, so that the last byte lands last. Stops at the first that is refused. An RDMA write is
/// one endless segment: only the page table bounds it.
#[hdl]
impl Logic for Scatter {
    fn update(&mut self) {
        dff_setup!(self, clock, step, last, fault, following, earlier_total, total);
        dff_setup!(self, clock, origin, lane, left, extent, decided);
        clock!(self, clock, tables, buffer, cutter);
        let step = self.step.q.val();
        let job = self.job.val();
        let left = self.left.q.val();
        let total = self.total.q.val();
        let following = self.following.q.val();
        let rest = self.cutter.rest.val();
        let cut = self.cutter.cut.val();
        self.tables.slot_write.next = self.slot_write.val();
        connect!(self.landings => self.tables.landings);
        self.tables.queue.next = job.queue;
        self.tables.index.next = self.index.val();
        self.tables.save.next = step == Step::Saving;
        self.tables.saved.next = Cursor { span: rest, last: self.last.q.val(), following, total };
        self.buffer.slot_write.next = self.slot_write.val();
        self.buffer.vi.next = job.queue.vi;
        self.buffer.wanted.next = following;
        self.buffer.forget.next = self.start.val() & job.opens & !job.resumes;
        self.buffer.restart.next = self.decided.q.val().hungry;
        self.wanted.next = following;

        let cursor = self.tables.cursor.val();
        let reloads = (step == Step::Reloading) & self.buffer.has_segment.val();
        let endless = Span { place: job.remote, length: !bits::<32>(0) };
        self.origin.d.next = if (step != Step::Idle) | job.resumes {
            Origin::Buffer
        } else if !job.opens {
            Origin::Cursor
        } else if job.rdma {
            Origin::Packet
        } else {
            Origin::Slot
        };
        let segment = match self.origin.q.val() {
            Origin::Cursor => Segment { span: cursor.span, last: cursor.last, fault: Fault::None },
            Origin::Slot => self.tables.segment.val(),
            Origin::Packet => Segment { span: endless, last: true, fault: Fault::None },
            Origin::Buffer => self.buffer.segment.val(),
        };
        self.cutter.load.next = self.prepare.val() | reloads;
        self.cutter.span.next = segment.span;
        self.cutter.wanted.next = left;
        self.cutter.advance.next = step == Step::Advancing;
        if self.prepare.val() | reloads {
            self.last.d.next = segment.last;
            self.fault.d.next = segment.fault;
        }
        if self.prepare.val() {
            self.following.d.next =
                if job.opens { (FIRST_ORDINAL + 1).into() } else { cursor.following };
            self.earlier_total.d.next = if job.opens { 0.into() } else { cursor.total };
            self.lane.d.next = job.lane;
            self.left.d.next = job.bytes;
        }
        self.total.d.next = self.earlier_total.q.val() + job.bytes.resize::<32>();
        self.extent.d.next = cut.bytes + self.lane.q.val().resize::<9>();
        let extent = self.extent.q.val();

        let fault = self.fault.q.val();
        let is_cut = (step == Step::Cutting) & self.cutter.settled.val() & self.pieces.ready.val();
        let has_piece = (fault == Fault::None) & cut.bytes.any();
        let is_checked = (step == Step::Checking) & self.checked.valid.val();
        let allowed = self.checked.data.val();
        let is_short = job.ends_answer & cut.suffices & !cut.exhausts;
        let shortfall = if is_short { Fault::Length } else { Fault::None };
        let done = Verdict { done: true, fault: shortfall, ..Verdict::default() };
        self.decided.d.next = Verdict { done: false, ..done };
        match step {
            Step::Idle => {
                if self.start.val() {
                    self.step.d.next = if job.resumes { Step::Reloading } else { Step::Cutting };
                }
            }
            Step::Cutting => {
                if is_cut & has_piece {
                    self.step.d.next =
                        if self.writes.ready.val() { Step::Checking } else { Step::Cutting };
                } else if is_cut & (fault != Fault::None) {
                    self.decided.d.next = Verdict { fault, ..done };
                    self.step.d.next = Step::Idle;
                } else if is_cut & cut.suffices {
                    self.decided.d.next = done;
                    self.step.d.next = Step::Saving;
                } else if is_cut & self.last.q.val() {
                    self.decided.d.next = Verdict { fault: Fault::Length, ..done };
                    self.step.d.next = Step::Idle;
                } else if is_cut {
                    self.step.d.next = Step::Reloading;
                }
            }
            Step::Checking => {
                let refusal = if job.rdma { Fault::WriteRefused } else { Fault::Protection };
                if is_checked & allowed {
                    self.step.d.next = Step::Advancing;
                } else if is_checked {
                    self.decided.d.next = Verdict { fault: refusal, ..done };
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Advancing => {
                self.lane.d.next = extent.resize::<3>();
                self.left.d.next = left - cut.bytes;
                self.step.d.next = if cut.suffices {
                    Step::Saving
                } else if cut.exhausts & !self.last.q.val() {
                    Step::Reloading
                } else {
                    Step::Cutting
                };
            }
            Step::Reloading => {
                if reloads {
                    self.following.d.next = following + 1;
                    self.step.d.next = Step::Cutting;
                } else {
                    self.decided.d.next.hungry = true;
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Saving => self.step.d.next = Step::Idle,
        }

        let decided = self.decided.q.val();
        let ends = is_checked & allowed & cut.suffices;
        self.verdict.next = Verdict { done: decided.done | ends, total, ..decided };
        self.writes.valid.next = is_cut & has_piece;
        self.writes.data.next = Access {
            address: rest.place.address,
            handle: rest.place.handle,
            tag: job.tag,
            bytes: cut.bytes,
            lane: self.lane.q.val(),
            remote: job.rdma,
        };
        self.checked.ready.next = step == Step::Checking;
        self.pieces.valid.next = step == Step::Advancing;
        self.pieces.data.next = Piece {
            whole_words: extent.get_bits::<6>(3),
            has_part: extent.resize::<3>().any(),
            ends_packet: false,
        };
    }

    fn prove(&mut self) {
        let verdict = self.verdict.val();
        let gives_up = past(matches!(step, Step::Cutting | Step::Checking | Step::Reloading));
        if gives_up & (step == Step::Idle) {
            let has_reason = verdict.done & (verdict.fault != Fault::None);
            assert("says_why_it_stops", has_reason != verdict.hungry);
            cover("stops_at_a_fault", has_reason);
        }
        assert("writes_nothing_after_a_fault", !self.writes.valid.val() | (fault == Fault::None));
    }
}
