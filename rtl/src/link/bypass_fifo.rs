//! Holds passing packets while this node sends its own.

use scivia_hdl::prelude::*;
use scivia_spec::packet::MAX_WORDS;

use super::monitors::{FramedWords, Framing};
use super::ports::RingWord;

const DEPTH: usize = 64;
/// One longest packet, and the idle after it.
const MOST_WORDS: u64 = MAX_WORDS as u64 + 1;

#[derive(LogicBlock)]
pub(super) struct BypassFifo {
    pub clock: Signal<In, Domain>,
    pub push: Signal<In, bool>,
    pub word: Signal<In, RingWord>,
    pub pop: Source<RingWord>,
    /// No word is anywhere inside.
    pub empty: Signal<Out, bool>,
    words: Ram<RingWord, 16>,
    tail: Cursor,
    head: Cursor,
    fetched: Reg<bool>,
    front: Stage<RingWord>,
    holding: Reg<bool>,
    pub level: Ghost<Reg<Bits<6>>>,
    in_ram: Ghost<Reg<Bits<6>>>,
    pub entering: Ghost<FramedWords>,
    pub leaving: Ghost<FramedWords>,
    at_output: Ghost<Framing>,
    residents: Ghost<Residents>,
    /// For each word of the RAM, its index in its packet.
    indexes: Vec<Ghost<DataReg<Bits<6>>>>,
    rules: Vec<Ghost<Framing>>,
}

impl Default for BypassFifo {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            push: Signal::default(),
            word: Signal::default(),
            pop: Source::default(),
            empty: Signal::default(),
            words: Ram::new(DEPTH),
            tail: Cursor::new(DEPTH),
            head: Cursor::new(DEPTH),
            fetched: Reg::default(),
            front: Stage::default(),
            holding: Reg::default(),
            level: Ghost::default(),
            in_ram: Ghost::default(),
            entering: Ghost::default(),
            leaving: Ghost::default(),
            at_output: Ghost::default(),
            residents: Ghost::new(Residents::new(DEPTH)),
            indexes: (0..DEPTH).map(|_| Ghost::default()).collect(),
            rules: (0..DEPTH).map(|_| Ghost::default()).collect(),
        }
    }
}

/// A FIFO of 63 words that never stalls. The transmitter starts only when it is empty, and then
/// leaves it unread for at most one longest packet and an idle: 37 words, whatever arrives.
///
/// A word can leave three cycles after it came. Words that came without a gap leave without one.
#[hdl]
impl Logic for BypassFifo {
    fn update(&mut self) {
        dff_setup!(self, clock, fetched, holding);
        clock!(self, clock, words, tail, head, front);
        // The free entry may be written at any time, which keeps `push` off the RAM's pins.
        self.words.write_enable.next = true;
        self.words.write_address.next = self.tail.address.val();
        self.words.write_data.next = self.word.val();
        self.tail.steps.next = self.push.val();

        let stored = self.head.address.val() != self.tail.address.val();
        let stalled = !self.front.push.ready.val();
        let advances = !self.fetched.q.val() | !stalled;
        self.words.read_enable.next = advances;
        self.words.read_address.next = self.head.address.val();
        if advances {
            self.fetched.d.next = stored;
        }
        self.head.steps.next = advances & stored;
        self.front.push.valid.next = self.fetched.q.val();
        self.front.push.data.next = self.words.read_data.val();
        connect!(self.front.pop => self.pop);

        self.holding.d.next = self.push.val() | stored | self.fetched.q.val() | stalled;
        self.empty.next = !self.holding.q.val();
    }

    fn check(&mut self) {
        dff_setup!(self, clock, level);
        let level = self.level.q.val();
        self.level.d.next = level + self.push.val() - self.pop.fires().resize::<6>();
        assert("never_overflows", level <= MOST_WORDS);
        cover("gives_a_word", self.pop.fires());
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, in_ram);
        let in_ram = self.in_ram.q.val();
        let fetched = self.fetched.q.val();
        let fetches = advances & stored;
        let offers = self.pop.valid.val();
        let end = self.head.place.q.val().resize::<6>() + in_ram;
        self.in_ram.d.next = in_ram + self.push.val() - fetches.resize::<6>();
        assert("counts_from_head_to_tail", end == self.tail.place.q.val().resize::<6>());
        assert("knows_when_the_ram_is_empty", stored == in_ram.any());
        assert("counts_its_words", (level == in_ram + fetched + offers) & (in_ram <= level));
        assert("knows_when_empty", self.empty.val() != level.any());
        assert("fills_from_the_front", (fetched & offers) | (in_ram <= 1));

        // Each word inside fits behind the one before it, from the last that left to the last that came.
        clock!(self, clock, entering, leaving, residents);
        self.entering.moves.next = self.push.val();
        self.entering.word.next = self.word.val();
        self.leaving.moves.next = self.pop.fires();
        self.leaving.word.next = self.pop.data.val();
        let newest_index = self.entering.index.q.val();
        let fetched_index = if offers { self.leaving.rule.next_index.val() } else { 0.into() };
        self.at_output.index.next = fetched_index;
        self.at_output.word.next = self.words.read_data.val();
        let oldest_index = if fetched { self.at_output.next_index.val() } else { 0.into() };
        assert("offers_what_fits", !offers | self.leaving.rule.fits.val());
        assert(
            "fetches_what_fits",
            if fetched { self.at_output.fits.val() } else { !fetched_index.any() },
        );
        assert("stores_what_goes_on", stored | !(oldest_index | newest_index).any());

        self.residents.pushes.next = self.push.val();
        self.residents.pops.next = fetches;
        self.residents.tail.next = self.tail.address.val();
        self.residents.head.next = self.head.address.val();
        assert("knows_its_residents", self.residents.any.val() == stored);
        assert(
            "head_keeps_its_place",
            self.residents.at_head.val() == bits::<64>(1) << self.head.place.q.val(),
        );
        assert(
            "tail_keeps_its_place",
            self.residents.at_tail.val() == bits::<64>(1) << self.tail.place.q.val(),
        );
        for i in 0..DEPTH {
            let index = self.indexes[i].q.val();
            let is_held = self.residents.held.q.val().get_bit(i);
            let is_oldest = self.residents.oldest.val().get_bit(i);
            let is_newest = self.residents.newest.val().get_bit(i);
            let next_index =
                if is_newest { newest_index } else { self.indexes[(i + 1) % DEPTH].q.val() };
            self.indexes[i].clock.next = self.clock.val();
            self.indexes[i].d.next = if is_held { index } else { newest_index };
            self.rules[i].index.next = index;
            self.rules[i].word.next = self.words.word_at(self.residents.addresses[i].val());
            let is_linked = (self.rules[i].next_index.val() == next_index)
                & (!is_oldest | (index == oldest_index));
            assert("stores_what_fits", !is_held | (self.rules[i].fits.val() & is_linked));
        }
    }
}
