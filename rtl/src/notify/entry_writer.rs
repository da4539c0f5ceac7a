//! Writes entries to the completion queues' rings.

use scivia_hdl::prelude::*;
use scivia_spec::notify::ENTRY_BYTES;

use super::records::{Event, EventKind, Posting};
use crate::Params;
use crate::tlb::Access;

states! { enum Step { Idle, Asking, Checking, Writing, Leaving, Telling } }

#[derive(LogicBlock, Default)]
pub(super) struct EntryWriter {
    pub clock: Signal<In, Domain>,
    pub postings: Sink<Posting>,
    /// `postings.data.queue` has just been armed.
    pub arms: Signal<In, bool>,
    /// It has just been opened.
    pub opens: Signal<In, bool>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,
    pub events: Source<Event>,
    step: Reg<Step>,
    posting: DataReg<Posting>,
    refused: DataReg<bool>,
    /// The posting is for a ring that its queue no longer has.
    outdated: DataReg<bool>,
    was_told: DataReg<bool>,
    /// For each queue: its present ring's refusal has been told.
    told: LutRam<bool, 12>,
    is_news: Ghost<DataReg<bool>>,
    is_current: Ghost<DataReg<bool>>,
}

impl EntryWriter {
    pub fn new(params: &Params) -> Self {
        Self { told: LutRam::new(params.contexts), ..Self::default() }
    }
}

/// Writes one entry at a time, and wakes an armed queue only once the entry has left the node.
/// Arming a queue counts for its entry that is on the way, which the sleeper cannot have seen.
/// A ring that is refused raises one event, and more only to wake a sleeper.
#[hdl]
impl Logic for EntryWriter {
    fn update(&mut self) {
        dff_setup!(self, clock, step, posting, refused, outdated, was_told);
        clock!(self, clock, told);
        let step = self.step.q.val();
        let posting = self.posting.q.val();
        let refused = self.refused.q.val();
        let opens = self.opens.val();
        let commanded = self.postings.data.val().queue;
        // An opening takes the table's write port for its cycle.
        let ends = (step == Step::Telling) & !opens;
        let tells = ends & (posting.wakes | (refused & !self.was_told.q.val()));
        if self.arms.val() & (commanded == posting.queue) {
            self.posting.d.next.wakes = true;
        }
        if opens & (commanded == posting.queue) {
            self.outdated.d.next = true;
        }
        match step {
            Step::Idle => {
                self.posting.d.next = self.postings.data.val();
                self.outdated.d.next = false;
                if self.postings.valid.val() {
                    self.step.d.next = Step::Asking;
                }
            }
            Step::Asking => {
                self.was_told.d.next = self.told.read_data.val();
                if self.writes.ready.val() {
                    self.step.d.next = Step::Checking;
                }
            }
            Step::Checking => {
                let allowed = self.checked.data.val();
                self.refused.d.next = !allowed;
                if self.checked.valid.val() {
                    self.step.d.next = if allowed { Step::Writing } else { Step::Telling };
                }
            }
            Step::Writing => {
                if self.words.ready.val() {
                    self.step.d.next = Step::Leaving;
                }
            }
            Step::Leaving => {
                if self.written.val() {
                    self.step.d.next = Step::Telling;
                }
            }
            Step::Telling => {
                if ends & (self.events.ready.val() | !tells) {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.told.read_address.next = posting.queue;
        self.told.write_enable.next = opens | (ends & refused & !self.outdated.q.val());
        self.told.write_address.next = if opens { commanded } else { posting.queue };
        self.told.write_data.next = !opens;

        let address = concat::<17>((posting.slot, bits::<2>(0))).resize::<32>();
        let entry = Bits::<32>::from(posting.entry);
        self.postings.ready.next = step == Step::Idle;
        self.writes.valid.next = step == Step::Asking;
        self.writes.data.next = Access {
            address,
            handle: posting.handle,
            tag: posting.tag,
            bytes: ENTRY_BYTES.into(),
            lane: address.resize::<3>(),
            ..Access::default()
        };
        self.checked.ready.next = step == Step::Checking;
        self.words.valid.next = step == Step::Writing;
        self.words.data.next = concat::<64>((entry, entry));
        self.events.valid.next = tells;
        self.events.data.next = Event {
            kind: if refused { EventKind::RingRefused } else { EventKind::Entered },
            detail: 0.into(),
            index: posting.queue,
        };
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, is_news, is_current);
        let is_current = self.is_current.q.val();
        self.is_current.d.next =
            self.postings.ready.val() | (is_current & !(opens & (commanded == posting.queue)));
        if self.writes.fires() {
            self.is_news.d.next = !self.told.word_at(posting.queue);
        }
        if self.postings.ready.val() & past(step == Step::Telling) {
            let must_tell = past(posting.wakes | (refused & self.is_news.q.val()));
            assert("tells_of_a_new_refusal_and_wakes", past(self.events.fires()) == must_tell);
            if past(refused & is_current) {
                assert("remembers_a_refusal", self.told.word_at(past(posting.queue)));
                cover("tells_of_a_refusal", must_tell);
            }
        }
        if past(opens) {
            assert("forgets_an_old_ring", !self.told.word_at(past(commanded)));
        } else if self.told.write_enable.val() & !opens {
            assert("blames_no_new_ring", is_current);
        }
    }
}
