//! Brings an output queue's next packet to the transmitter.

use scivia_hdl::prelude::*;
use scivia_spec::packet::header;

use super::slot::Job;
use crate::link::monitors::{LAST_INDEX, OwnPackets};
use crate::link::ports::Beat;

const PHASE_SHIFT: u64 = header::PHASE.lsb as u64;

record! {
    /// Goes beside a word.
    struct Label { valid: bool, first: bool, last: bool, slot: Bits<4>, phase: Bits<2> }
}

#[derive(LogicBlock, Default)]
pub(in crate::link) struct Reader {
    pub clock: Signal<In, Domain>,
    /// Takes `job` if there is one. Then low for at least two cycles.
    pub free: Signal<Out, bool>,
    pub has_job: Signal<In, bool>,
    pub(super) job: Signal<In, Job>,
    pub job_slot: Signal<In, Bits<4>>,
    pub loading: Signal<In, bool>,
    pub loading_slot: Signal<In, Bits<4>>,
    /// The loader takes a header now that may be offered at once. There is no other job.
    pub cuts: Signal<In, bool>,
    /// The word that the loader takes is a last one.
    pub loads_last: Signal<In, bool>,
    /// The word that it took in the last cycle.
    pub loaded: Signal<In, Bits<64>>,
    /// The ring did not take that header, so the packet must be read like any other.
    pub misses: Signal<Out, bool>,
    pub doomed: Signal<In, Bits<16>>,
    pub read_enable: Signal<Out, bool>,
    pub read_address: Signal<Out, Bits<10>>,
    pub read_data: Signal<In, Bits<64>>,
    /// Only a first word may be stalled, and it is withdrawn if it is doomed or `misses`.
    /// The data are zero unless they are taken.
    pub words: Source<Beat>,
    /// A packet is on offer, or will be in the next cycle.
    pub coming: Signal<Out, bool>,
    /// The last word of `finished_slot` goes, sent or not.
    pub finishes: Signal<Out, bool>,
    pub finished_slot: Signal<Out, Bits<4>>,
    reading: Reg<bool>,
    current: DataReg<Job>,
    slot: DataReg<Bits<4>>,
    index: DataReg<Bits<6>>,
    at_first: DataReg<bool>,
    fetched: Reg<Label>,
    label: Reg<Label>,
    front: DataReg<Bits<64>>,
    offering: Reg<bool>,
    dropping: Reg<bool>,
    /// The word on offer is `loaded`.
    pub cutting: Reg<bool>,
    pub given: Ghost<OwnPackets>,
    /// A bit for each slot of which it holds a word, and for the one that it has yet to start on.
    pub held: Ghost<Signal<Local, Bits<16>>>,
    pub begun: Ghost<Signal<Local, Bits<16>>>,
}

impl Reader {
    pub(super) fn new(slots: usize) -> Self {
        Self { slot: DataReg::default().narrow(clog2(slots)), ..Self::default() }
    }
}

/// Reads a packet once all of it is sure to come, and holds its first word ready for the ring. Its
/// words then follow without a gap, as many as its header says; the next packet is one cycle behind.
///
/// With nothing else to do, it offers such a packet straight from the loader, for one cycle.
#[hdl]
impl Logic for Reader {
    fn update(&mut self) {
        dff_setup!(self, clock, reading, current, slot, index, at_first);
        dff_setup!(self, clock, fetched, label, front, offering, dropping, cutting);
        let reading = self.reading.q.val();
        let slot = self.slot.q.val();
        let index = self.index.q.val();
        let first = self.at_first.q.val();
        let advances = !self.offering.q.val() | self.words.ready.val();
        let whole = !self.loading.val() | (self.loading_slot.val() != slot);
        let last = index == self.current.q.val().last_index;
        let cutting = self.cutting.q.val();
        self.free.next = !reading & !cutting;
        self.read_enable.next = advances;
        self.read_address.next = concat::<10>((slot, index));
        if !reading {
            self.reading.d.next = self.has_job.val() & !cutting;
            self.current.d.next = self.job.val();
            self.slot.d.next = self.job_slot.val();
            self.index.d.next = 0.into();
            self.at_first.d.next = true;
        } else if whole & advances {
            self.reading.d.next = !last;
            self.index.d.next = index + 1;
            self.at_first.d.next = false;
        }

        let fetched = self.fetched.q.val();
        let label = self.label.q.val();
        let doomed = self.doomed.val();
        let stalled_is_doomed = doomed.get_bit(label.slot.index());
        let next_is_doomed = if fetched.first {
            doomed.get_bit(fetched.slot.index())
        } else {
            self.dropping.q.val()
        };
        if advances {
            let phase = if first { self.current.q.val().phase } else { bits::<2>(0) };
            let valid = reading & whole;
            self.fetched.d.next = Label { valid, first, last: reading & last, slot, phase };
            self.label.d.next = fetched;
            self.front.d.next = self.read_data.val();
            self.dropping.d.next = next_is_doomed;
            self.offering.d.next = fetched.valid & !next_is_doomed;
        } else {
            self.dropping.d.next = stalled_is_doomed;
            self.offering.d.next = !stalled_is_doomed;
        }

        let cuts = self.cuts.val();
        let goes_on = cutting & self.words.ready.val() & !label.last;
        self.cutting.d.next = cuts | goes_on;
        self.misses.next = cutting & !self.words.ready.val();
        if cuts | cutting {
            self.offering.d.next = cuts | goes_on;
            self.label.d.next.last = goes_on & self.loads_last.val();
        }
        if cutting {
            self.label.d.next.slot = self.loading_slot.val();
        }

        let stored = self.front.q.val() | (label.phase.resize::<64>() << PHASE_SHIFT);
        let gives_loaded = self.words.ready.val() & cutting;
        let gives_stored = self.words.ready.val() & self.offering.q.val() & !cutting;
        let data = if gives_loaded { self.loaded.val() } else { bits::<64>(0) }
            | if gives_stored { stored } else { bits::<64>(0) };
        self.words.valid.next = self.offering.q.val();
        self.words.data.next = Beat { data, last: label.last };
        self.coming.next = self.offering.q.val() | fetched.valid | cuts;
        self.finishes.next = label.last;
        self.finished_slot.next = label.slot;
    }

    fn prove(&mut self) {
        clock!(self, clock, given);
        self.given.valid.next = self.words.valid.val();
        self.given.ready.next = self.words.ready.val();
        self.given.word.next = self.words.data.val();
        let given = self.given.index.q.val();
        let offering = self.offering.q.val();
        let last_index = self.current.q.val().last_index;

        // A packet's words lie side by side in the three stages: being read, fetched and on offer.
        let reads_on = reading & !first;
        let fetched_follows = fetched.valid & !fetched.first;
        assert("fetches_without_a_gap", reads_on == (fetched.valid & !fetched.last));
        assert("fetches_a_header_first", fetched_follows | !fetched.last);
        if reading {
            assert("reads_2_to_36_words", last_index.any() & (last_index <= LAST_INDEX));
            assert("reads_from_first_to_last", (index <= last_index) & (first != index.any()));
        }
        if reads_on {
            assert(
                "reads_on_in_its_slot",
                whole & (slot == fetched.slot) & (fetched.first == (index == 1)),
            );
        }
        if fetched_follows {
            let is_offered_or_dropped = offering != self.dropping.q.val();
            assert(
                "gives_what_it_fetched",
                is_offered_or_dropped & !label.last & (label.slot == fetched.slot),
            );
        }
        if cutting {
            assert("cuts_alone", offering & !reading & !fetched.valid);
            assert(
                "cuts_from_one_slot",
                label.last | !given.any() | (label.slot == self.loading_slot.val()),
            );
        } else if offering & !label.last {
            assert(
                "gives_two_words_behind",
                fetched_follows & (fetched.last | (index == given + 2)),
            );
        }

        let none = bits::<16>(0);
        let read_slot = if reading { bits::<16>(1) << slot } else { none };
        let fetched_slot = if fetched.valid { bits::<16>(1) << fetched.slot } else { none };
        let ending_slot = if label.last { bits::<16>(1) << label.slot } else { none };
        let cut_slot =
            if cutting & !label.last { bits::<16>(1) << self.loading_slot.val() } else { none };
        self.held.next = read_slot | fetched_slot | ending_slot | cut_slot;
        self.begun.next = if first { read_slot } else { none };
        let overlap =
            (ending_slot & (read_slot | fetched_slot)) | (fetched_slot & self.begun.val());
        assert("holds_each_packet_once", !overlap.any());
    }
}
