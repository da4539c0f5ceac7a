//! Holds the payload of writes until their TLPs take it.

use scivia_hdl::prelude::*;

use super::records::PayloadWord;

/// Three writes of up to 33 words can be under way: being split, chosen and being sent.
const WORDS: usize = 128;

#[derive(LogicBlock, Default)]
pub(super) struct WriteBuffer {
    pub clock: Signal<In, Domain>,
    /// Only an express word ever waits.
    pub push: Sink<PayloadWord>,
    pub pop: Source<Bits<64>>,
    /// Words wait in the RAM.
    pub has_backlog: Signal<Out, bool>,
    /// It holds no word at all.
    pub is_empty: Signal<Out, bool>,
    occupancy: Occupancy,
    words: Ram<Bits<64>, 16>,
    fetched: Reg<bool>,
    front: Stage<Bits<64>>,
    /// A register of its own, as the writers' handshakes wait for it across the chip.
    holds_words: Reg<bool>,
}

impl WriteBuffer {
    pub fn new() -> Self {
        Self { occupancy: Occupancy::new(WORDS), words: Ram::new(WORDS), ..Self::default() }
    }
}

/// A FIFO in block RAM, which a word can leave three cycles after it came. An express word waits
/// until the RAM is empty and goes round it, which takes one cycle.
#[hdl]
impl Logic for WriteBuffer {
    fn update(&mut self) {
        dff_setup!(self, clock, fetched, holds_words);
        clock!(self, clock, occupancy, words, front);
        let word = self.push.data.val();
        let fetched = self.fetched.q.val();
        let has_backlog = self.occupancy.has_data.val();
        let stores = self.push.valid.val() & !word.express;
        self.occupancy.pushes.next = stores;
        self.words.write_enable.next = stores;
        self.words.write_address.next = self.occupancy.write_address.val();
        self.words.write_data.next = word.data;

        let advances = !fetched | self.front.push.ready.val();
        self.occupancy.pops.next = advances & has_backlog;
        self.words.read_enable.next = advances;
        self.words.read_address.next = self.occupancy.read_address.val();
        if advances {
            self.fetched.d.next = has_backlog;
        }

        let is_drained = !has_backlog & !fetched;
        self.push.ready.next = !word.express | (is_drained & self.front.push.ready.val());
        self.front.push.valid.next = fetched | (is_drained & self.push.valid.val() & word.express);
        self.front.push.data.next = if fetched { self.words.read_data.val() } else { word.data };
        connect!(self.front.pop => self.pop);
        self.has_backlog.next = has_backlog;
        self.holds_words.d.next =
            self.push.valid.val() | !is_drained | !self.front.push.ready.val();
        self.is_empty.next = !self.holds_words.q.val();
    }

    fn check(&mut self) {
        let is_empty = is_drained & !self.front.pop.valid.val();
        assert("knows_when_empty", self.is_empty.val() == is_empty);
    }
}
