//! Holds the packets that have a payload, and reads out the words that count.

use scivia_hdl::prelude::*;

use super::monitors::BurstShape;
use super::records::{Extent, Job, PayloadWord, Transfer};
use crate::link::Beat;

/// Packets. One lane's backlog alone leaves room for the other.
const SLOTS: usize = 16;
/// Packets that may come without having been counted: two on their way, and the one that sees room.
const MARGIN: usize = 3;

record! {
    /// What the reading out must know at once.
    struct Plan {
        is_allowed: bool,
        is_lock: bool,
        is_single: bool,
        /// It has at least so many words.
        has_eight: bool,
        has_thirty_two: bool,
        extent: Extent,
    }

    struct Heading { lock: Bits<3>, transfer: Transfer }

    /// What goes with a word that the RAM has read.
    struct Label { strobes: Bits<8>, opens: bool, last: bool, is_lock: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct AxiWriteQueue {
    pub clock: Signal<In, Domain>,
    pub has_room: Signal<Out, bool>,
    /// Jobs and payloads come in the same order. Either may be ahead.
    pub has_job: Signal<In, bool>,
    pub job: Signal<In, Job>,
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    pub words: Source<PayloadWord>,
    /// Both go through the same round of slots, and give them up together.
    jobs: Occupancy,
    whole_payloads: Occupancy,
    plans: LutRam<Plan, 4>,
    headings: Ram<Heading, 4>,
    payloads: Ram<Bits<64>, 9>,
    room: Reg<bool>,
    /// The places in their slots of the next word to come, and of the next to be read.
    written: Reg<Bits<5>>,
    read: Reg<Bits<5>>,
    has_begun: Reg<bool>,
    at_last: DataReg<bool>,
    fetched: Reg<bool>,
    label: DataReg<Label>,
    residents: Ghost<Residents>,
    shapes: Ghost<[BurstShape; SLOTS]>,
    offered_shape: Ghost<BurstShape>,
    /// The beats that a store lacks after those that have been offered, and that it has yet to read.
    pub unoffered: Ghost<Signal<Local, Bits<6>>>,
}

impl AxiWriteQueue {
    pub fn new() -> Self {
        Self {
            jobs: Occupancy::new(SLOTS),
            whole_payloads: Occupancy::new(SLOTS),
            residents: Ghost::new(Residents::new(SLOTS)),
            ..Self::default()
        }
    }
}

/// Each payload has a slot of 32 words, so that a word which is not wanted, or a whole packet that
/// was refused, is passed over without being read. A first word is offered two cycles after its job
/// came, and a long payload while it is still arriving.
#[hdl]
impl Logic for AxiWriteQueue {
    fn update(&mut self) {
        dff_setup!(self, clock, room, written, read, has_begun, at_last, fetched, label);
        clock!(self, clock, jobs, whole_payloads, plans, headings, payloads);
        let job = self.job.val();
        let length = job.transfer.length;
        let job_slot = self.jobs.write_address.val().resize::<4>();
        self.jobs.pushes.next = self.has_job.val();
        self.plans.write_enable.next = self.has_job.val();
        self.plans.write_address.next = job_slot;
        self.plans.write_data.next = Plan {
            is_allowed: job.is_allowed,
            is_lock: job.is_lock,
            is_single: !job.is_allowed | (!job.is_lock & !length.get_bit(0)),
            has_eight: length.get_bit(2),
            has_thirty_two: length.get_bit(4),
            extent: job.extent,
        };
        self.headings.write_enable.next = self.has_job.val();
        self.headings.write_address.next = job_slot;
        self.headings.write_data.next = Heading { lock: job.lock, transfer: job.transfer };
        self.room.d.next = self.jobs.level.val() <= (SLOTS - MARGIN) as u64;
        self.has_room.next = self.room.q.val();

        let written = self.written.q.val();
        let word = self.word.val();
        self.whole_payloads.pushes.next = self.has_word.val() & word.last;
        self.payloads.write_enable.next = self.has_word.val();
        self.payloads.write_address.next =
            concat::<9>((self.whole_payloads.write_address.val().resize::<4>(), written));
        self.payloads.write_data.next = word.data;
        if self.has_word.val() {
            self.written.d.next = if word.last { 0.into() } else { written + 1 };
        }

        let slot = self.jobs.read_address.val().resize::<4>();
        let read = self.read.q.val();
        let plan = self.plans.read_data.val();
        let is_first = !self.has_begun.q.val();
        let is_last = if is_first { plan.is_single } else { self.at_last.q.val() };
        let has_come = self.whole_payloads.has_data.val() | (!is_last & (read != written));
        let advances = !self.fetched.q.val() | self.words.ready.val();
        let steps = advances & self.jobs.has_data.val() & has_come;
        self.plans.read_address.next = slot;
        self.headings.read_enable.next = advances;
        self.headings.read_address.next = slot;
        self.payloads.read_enable.next = advances;
        self.payloads.read_address.next =
            concat::<9>((slot, read | plan.extent.starts_late.resize::<5>()));
        self.jobs.pops.next = steps & is_last;
        self.whole_payloads.pops.next = steps & is_last;
        if steps {
            let long = plan.has_thirty_two;
            self.read.d.next = if is_last { 0.into() } else { read + 1 };
            self.has_begun.d.next = !is_last;
            self.at_last.d.next =
                read == concat::<5>((long, long, plan.has_eight, plan.has_eight, false));
        }
        if advances {
            let opens = is_first | plan.is_lock;
            let all = !bits::<8>(0);
            let from: Bits<3> = if opens { plan.extent.first } else { 0.into() };
            let short: Bits<3> = if is_last { !plan.extent.last } else { 0.into() };
            self.fetched.d.next = steps & plan.is_allowed;
            self.label.d.next = Label {
                strobes: (all << from) & (all >> short),
                opens,
                last: is_last,
                is_lock: plan.is_lock,
            };
        }

        let label = self.label.q.val();
        let heading = self.headings.read_data.val();
        self.words.valid.next = self.fetched.q.val();
        self.words.data.next = PayloadWord {
            data: self.payloads.read_data.val(),
            strobes: label.strobes,
            opens: label.opens,
            last: label.last,
            is_lock: label.is_lock,
            lock: heading.lock,
            transfer: heading.transfer,
        };
    }

    fn prove(&mut self) {
        clock!(self, clock, residents);
        let has_jobs = self.jobs.has_data.val();
        self.residents.pushes.next = self.has_job.val();
        self.residents.pops.next = steps & is_last;
        self.residents.tail.next = job_slot.resize::<16>();
        self.residents.head.next = slot.resize::<16>();
        assert(
            "knows_its_residents",
            (self.residents.any.val() == has_jobs)
                & (self.residents.all.val() != self.jobs.has_room.val()),
        );
        let every_lane = !bits::<8>(0);
        for i in 0..SLOTS {
            let address = self.residents.addresses[i].val().resize::<4>();
            let kept = self.plans.word_at(address);
            let transfer = self.headings.word_at(address).transfer;
            let further = transfer.length;
            let is_as_long = (kept.has_eight == further.get_bit(2))
                & (kept.has_thirty_two == further.get_bit(4))
                & (kept.is_single == (!kept.is_lock & !further.any()))
                & !(kept.is_lock & further.any());
            self.shapes[i].transfer.next = transfer;
            self.shapes[i].strobes.next =
                (every_lane << kept.extent.first) & (every_lane >> !kept.extent.last);
            let is_sound = if kept.is_allowed {
                is_as_long & self.shapes[i].is_legal.val()
            } else {
                kept.is_single
            };
            assert("plans_by_the_heading", is_sound | !self.residents.held.q.val().get_bit(i));
        }

        let last_index = self.headings.word_at(slot).transfer.length | plan.is_lock.resize::<5>();
        self.unoffered.next =
            if is_first | plan.is_lock { 0.into() } else { (last_index - read).resize::<6>() + 1 };
        if is_first {
            assert("starts_at_the_first_word", !read.any());
        } else {
            assert(
                "reads_within_its_job",
                has_jobs & plan.is_allowed & read.any() & (read <= last_index),
            );
            assert("knows_the_last_word", is_last == (read == last_index));
        }
        self.offered_shape.transfer.next = heading.transfer;
        self.offered_shape.strobes.next = label.strobes;
        if self.words.valid.val() & label.is_lock {
            assert("offers_a_lock_as_one_beat", label.opens & !heading.transfer.length.any());
        }
        if self.words.valid.val() & label.opens & (label.last | !label.is_lock) {
            assert("opens_a_legal_burst", self.offered_shape.is_legal.val());
        }
    }
}
