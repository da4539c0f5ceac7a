//! Holds the lines of waiting write-backs.

use scivia_hdl::prelude::*;

use crate::coherence::desk::BACKLOG;
use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(super) struct Parcels {
    pub clock: Signal<In, Domain>,
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    /// The oldest payload has come whole.
    pub has_payload: Signal<Out, bool>,
    /// Reads it out.
    pub opens: Signal<In, bool>,
    pub words: Source<Beat>,
    pub drops: Signal<In, bool>,
    places: Occupancy,
    kept: Ram<Bits<64>, 7>,
    written: Reg<Bits<3>>,
    reading: Reg<bool>,
    read: Reg<Bits<3>>,
    fetched: Reg<bool>,
    front: Stage<Beat>,
}

impl Parcels {
    pub fn new() -> Self {
        Self { places: Occupancy::new(BACKLOG), ..Self::default() }
    }
}

/// Each payload has a place of eight words, whatever its length, so one that is not wanted is
/// dropped without being read.
#[hdl]
impl Logic for Parcels {
    fn update(&mut self) {
        dff_setup!(self, clock, written, reading, read, fetched);
        clock!(self, clock, places, kept, front);
        let word = self.word.val();
        self.places.pushes.next = self.has_word.val() & word.last;
        self.places.pops.next = self.drops.val();
        self.has_payload.next = self.places.has_data.val();
        self.kept.write_enable.next = self.has_word.val();
        self.kept.write_address.next =
            concat::<7>((self.places.write_address.val().resize::<4>(), self.written.q.val()));
        self.kept.write_data.next = word.data;
        if self.has_word.val() {
            self.written.d.next = if word.last { 0.into() } else { self.written.q.val() + 1 };
        }

        let read = self.read.q.val();
        let advances = !self.fetched.q.val() | self.front.push.ready.val();
        let fetches = advances & self.reading.q.val();
        self.reading.d.next = self.opens.val() | (self.reading.q.val() & !(fetches & read.all()));
        self.read.d.next = read + fetches;
        self.kept.read_enable.next = fetches;
        self.kept.read_address.next =
            concat::<7>((self.places.read_address.val().resize::<4>(), read));
        if advances {
            self.fetched.d.next = fetches;
        }
        self.front.push.valid.next = self.fetched.q.val();
        self.front.push.data.next = Beat { data: self.kept.read_data.val(), last: !read.any() };
        connect!(self.front.pop => self.words);
    }
}
