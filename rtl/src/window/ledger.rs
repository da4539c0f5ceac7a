//! Keeps two words for each import: its fault, and its lock.

use scivia_hdl::prelude::*;
use scivia_spec::window::status::UNMAPPED;

use super::records::{ImportId, LedgerWord, Note, Topic, slots};
use crate::Params;

const WRITERS: usize = 4;

#[derive(LogicBlock, Default)]
pub(super) struct Ledger {
    pub clock: Signal<In, Domain>,
    /// The CPU's stores go first. `claimed` says early that one may set a word.
    pub claimed: Signal<In, bool>,
    pub sets: Signal<In, bool>,
    pub set_topic: Signal<In, Topic>,
    pub set_word: Signal<In, LedgerWord>,
    /// The lowest goes first.
    pub notes: [Sink<Note>; WRITERS],
    pub questions: Sink<Topic>,
    /// Pulses two cycles after a question. `word` shows all that was written before that.
    pub answers: Signal<Out, bool>,
    pub word: Signal<Out, LedgerWord>,
    /// Whether the import that was `watched` in the last cycle has a fault.
    pub watched: Signal<In, ImportId>,
    pub stopped: Signal<Out, bool>,
    /// A fault has been written that `stopped` does not show yet.
    pub unsettled: Signal<Out, bool>,
    words: Ram<LedgerWord, 10>,
    faults: LutRam<bool, 9>,
    writing: Reg<bool>,
    topic: DataReg<Topic>,
    written: DataReg<LedgerWord>,
    fetched: Reg<bool>,
    answering: Reg<bool>,
    answer: DataReg<LedgerWord>,
    has_fault: DataReg<bool>,
    changing: Reg<bool>,
    outranked: Signal<Local, Bits<WRITERS>>,
    asking: Signal<Local, Bits<WRITERS>>,
    chosen: Signal<Local, Note>,
}

impl Ledger {
    pub fn new(params: &Params) -> Self {
        let imports = slots(params);
        Self { words: Ram::new(2 * imports), faults: LutRam::new(imports), ..Self::default() }
    }
}

/// Takes one write a cycle. Reset does not clear it: the driver does, before it maps an import.
#[hdl]
impl Logic for Ledger {
    fn update(&mut self) {
        dff_setup!(self, clock, writing, topic, written, fetched, answering, answer);
        dff_setup!(self, clock, has_fault, changing);
        clock!(self, clock, words, faults);
        let claimed = self.claimed.val();
        self.asking.next = 0.into();
        self.chosen.next = self.notes[WRITERS - 1].data.val();
        for i in (0..WRITERS).rev() {
            if self.notes[i].valid.val() {
                self.asking.next = self.asking.val() | bits::<WRITERS>(1 << i);
                self.chosen.next = self.notes[i].data.val();
            }
        }
        self.outranked.next = 0.into();
        for i in 1..WRITERS {
            self.outranked.next = self.outranked.val() | (self.asking.val() << i as u64);
        }
        for i in 0..WRITERS {
            self.notes[i].ready.next = !claimed & !self.outranked.val().get_bit(i);
        }
        let note = self.chosen.val();
        let set_word = self.set_word.val();
        let writes = if claimed { self.sets.val() } else { self.asking.val().any() };
        self.writing.d.next = writes;
        self.topic.d.next = if claimed { self.set_topic.val() } else { note.topic };
        self.written.d.next = if claimed {
            set_word
        } else {
            LedgerWord { code: 0.into(), offset: note.status.resize::<28>() }
        };

        let writing = self.writing.q.val();
        let topic = self.topic.q.val();
        let question = self.questions.data.val();
        self.words.write_enable.next = writing;
        self.words.write_address.next = concat::<10>((topic.import, topic.is_lock));
        self.words.write_data.next = self.written.q.val();
        self.questions.ready.next = !writing;
        self.words.read_enable.next = true;
        self.words.read_address.next = concat::<10>((question.import, question.is_lock));
        self.fetched.d.next = self.questions.fires();
        self.answering.d.next = self.fetched.q.val();
        self.answer.d.next = self.words.read_data.val();
        self.answers.next = self.answering.q.val();
        self.word.next = self.answer.q.val();

        self.faults.write_enable.next = writing & !topic.is_lock;
        self.faults.write_address.next = topic.import;
        self.faults.write_data.next = self.written.q.val().offset.resize::<4>().any();
        self.faults.read_address.next = self.watched.val();
        self.has_fault.d.next = self.faults.read_data.val();
        self.stopped.next = self.has_fault.q.val();
        self.changing.d.next = writes | writing;
        self.unsettled.next = self.changing.q.val();
    }

    fn check(&mut self) {
        if self.asking.val().any() & !claimed {
            cover("error_store_unmapped", !note.topic.is_lock & (note.status == UNMAPPED));
            cover("error_lock_failed", note.topic.is_lock & note.status.any());
        }
    }

    fn prove(&mut self) {
        for i in 0..WRITERS {
            let given = past(self.notes[i].data.val());
            let is_first = !claimed & !(self.asking.val() & ((1 << i) - 1)).any();
            assert("takes_the_lowest_note", self.notes[i].ready.val() == is_first);
            if past(self.notes[i].fires()) {
                let word = LedgerWord { code: 0.into(), offset: given.status.resize::<28>() };
                let is_written = writing & (topic == given.topic) & (self.written.q.val() == word);
                assert("writes_each_note_that_it_takes", is_written);
            }
        }
        cover("writes_a_note", writing & !past(claimed));
    }
}
