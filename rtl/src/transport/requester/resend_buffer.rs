//! Keeps packets until they are acknowledged, and reads them out to the link.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command;
use scivia_spec::transport::SLOTS;

use super::flow::{BufferWrite, Job, Slot, StoredWord};
use crate::link::{Beat, EndHeader};
use crate::transport::format::Control;

/// A slot has 32 words in a row, and its last four in this eighth of the RAM, which follows the rows.
const OVERHANG: u64 = 7;
const _: () = assert!(SLOTS <= 8 * OVERHANG);

states! { enum Place { Nowhere, Waiting, Reading, Leaving } }

#[derive(LogicBlock, Default)]
pub(super) struct ResendBuffer {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub writes: Signal<In, bool>,
    pub write: Signal<In, BufferWrite>,
    /// Stays ready until it gets one.
    pub jobs: Sink<Job>,
    pub words: Source<Beat>,
    pub slot: Signal<In, Slot>,
    /// A job for `slot` has not wholly left.
    pub pinned: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    packets: Ram<StoredWord, 11>,
    /// `next_job` is kept until its header is made, and waits until its first word is read.
    has_next: Reg<bool>,
    waiting: Reg<bool>,
    next_job: DataReg<Job>,
    /// The job has words left to read.
    reading: Reg<bool>,
    job: DataReg<Job>,
    index: DataReg<Bits<6>>,
    /// The RAM's output holds a word of the job: its last, unless it is still `reading`.
    fetched: Reg<bool>,
    fetched_first: DataReg<bool>,
    offering: Reg<bool>,
    front: DataReg<Beat>,
    front_job: DataReg<Job>,
    place: Ghost<Reg<Place>>,
}

/// Sends one job after another with no gap, and fills in each packet's ids and number. A job's
/// first word is offered two cycles after the job came.
#[hdl]
impl Logic for ResendBuffer {
    fn update(&mut self) {
        dff_setup!(self, clock, has_next, waiting, next_job, reading, job, index);
        dff_setup!(self, clock, fetched, fetched_first, offering, front, front_job);
        clock!(self, clock, packets);
        let write = self.write.val();
        self.packets.write_enable.next = self.writes.val();
        self.packets.write_address.next = if write.index.get_bit(5) {
            concat::<11>((bits::<3>(OVERHANG), write.slot, write.index.resize::<2>()))
        } else {
            concat::<11>((write.slot, write.index.resize::<5>()))
        };
        self.packets.write_data.next = write.word;

        let job = self.job.q.val();
        let has_next = self.has_next.q.val();
        let waiting = self.waiting.q.val();
        let kept_job = self.next_job.q.val();
        let next_job = if has_next { kept_job } else { self.jobs.data.val() };
        let has_job = waiting | self.jobs.valid.val();
        let reading = self.reading.q.val();
        let advances = !self.offering.q.val() | self.words.ready.val();
        self.jobs.ready.next = !has_next;
        self.packets.read_enable.next = advances;
        let index = self.index.q.val();
        self.packets.read_address.next = if !reading {
            concat::<11>((next_job.slot, bits::<5>(0)))
        } else if index.get_bit(5) {
            concat::<11>((bits::<3>(OVERHANG), job.slot, index.resize::<2>()))
        } else {
            concat::<11>((job.slot, index.resize::<5>()))
        };

        let probe_code: Bits<7> =
            if job.pins { command::OPEN.into() } else { command::PROBE.into() };
        let header = EndHeader {
            target: kept_job.flow.get_bits::<12>(2).resize::<16>(),
            command: if job.probes { probe_code } else { 0.into() },
            source: self.node_id.val(),
            control: Control { lane: kept_job.flow.resize::<2>(), sequence: kept_job.number }
                .into(),
            extended: false,
        };
        let filled_in: Bits<64> = if self.fetched_first.q.val() { header.into() } else { 0.into() };
        let word = self.packets.read_data.val();
        let stored: Bits<64> = if job.probes { 0.into() } else { word.data };
        let makes_header = advances & self.fetched.q.val() & self.fetched_first.q.val();
        self.has_next.d.next = self.jobs.valid.val() | (has_next & !makes_header);
        self.waiting.d.next = has_job;
        if !has_next {
            self.next_job.d.next = self.jobs.data.val();
        }
        if advances {
            self.offering.d.next = self.fetched.q.val();
            self.front.d.next = Beat { data: stored | filled_in, last: !reading };
            self.front_job.d.next = job;
            self.fetched.d.next = reading | has_job;
            self.fetched_first.d.next = !reading;
            if reading {
                self.reading.d.next = !word.penultimate & !job.probes;
                self.index.d.next = index + 1;
            } else {
                self.waiting.d.next = false;
                self.reading.d.next = has_job;
                self.job.d.next = next_job;
                self.index.d.next = 1.into();
            }
        }
        self.words.valid.next = self.offering.q.val();
        self.words.data.next = self.front.q.val();

        let slot = self.slot.val();
        let front_job = self.front_job.q.val();
        self.pinned.next = (has_next & kept_job.pins & (kept_job.slot == slot))
            | (self.fetched.q.val() & job.pins & (job.slot == slot))
            | (self.offering.q.val() & front_job.pins & (front_job.slot == slot));
        self.busy.next = has_next | self.fetched.q.val() | self.offering.q.val();
    }

    fn check(&mut self) {
        assume("jobs_come_only_when_ready", !self.jobs.valid.val() | self.jobs.ready.val());
    }

    /// Follows any one job for `slot` from the cycle after it is taken until its last word has left.
    fn prove(&mut self) {
        dff_setup!(self, clock, place);
        let pinned_slot = any_constant::<Slot>();
        let place = self.place.q.val();
        let offered = self.jobs.data.val();
        let fetched = self.fetched.q.val();
        let is_followed =
            self.jobs.fires() & offered.pins & (offered.slot == pinned_slot) & any_value::<bool>();
        if (place == Place::Waiting) | ((place == Place::Nowhere) & is_followed) {
            self.place.d.next = if advances & !reading { Place::Reading } else { Place::Waiting };
        } else if (place == Place::Reading) & advances & !reading {
            self.place.d.next = Place::Leaving;
        } else if (place == Place::Leaving) & self.words.fires() {
            self.place.d.next = Place::Nowhere;
        }
        if (place != Place::Nowhere) & (slot == pinned_slot) {
            assert("pins_a_slot_until_its_packet_has_left", self.pinned.val());
        }
        assert("pins_nothing_while_idle", self.busy.val() | !self.pinned.val());
        cover("sends_a_pinned_packet", place == Place::Leaving);

        let holder = match place {
            Place::Nowhere | Place::Waiting => kept_job,
            Place::Reading => job,
            Place::Leaving => front_job,
        };
        let is_there = match place {
            Place::Nowhere | Place::Waiting => waiting,
            Place::Reading => fetched,
            Place::Leaving => self.words.valid.val() & self.words.data.val().last,
        };
        assert(
            "holds_the_job",
            (place == Place::Nowhere) | (is_there & holder.pins & (holder.slot == pinned_slot)),
        );
        let heads = fetched & self.fetched_first.q.val();
        assert("keeps_a_job_for_its_header", (has_next == (waiting | heads)) & !(waiting & heads));
        assert("reads_on_from_a_header", (!heads | reading) & (fetched | !reading));
    }
}
