//! Holds passing packets while this node sends its own.

use scivia_hdl::prelude::*;

use super::ports::RingWord;

const DEPTH: usize = 64;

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
}
