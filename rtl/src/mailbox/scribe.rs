//! Writes messages and credits to the mailboxes' rings.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::CREDIT;

use super::records::{Credit, Letter, Number, Setting};
use crate::tlb::Access;

/// Writes that may have begun and not yet left the node.
const UNWRITTEN: usize = 4;

states! { enum Step { Idle, Asking, Checking, Writing } }

#[derive(LogicBlock, Default)]
pub(super) struct Scribe {
    pub clock: Signal<In, Domain>,
    pub setting: Signal<In, Setting>,
    /// A letter may come, and its mailbox is known. No credit is begun meanwhile.
    pub expects: Signal<In, bool>,
    pub letters: Sink<Letter>,
    /// With `letters.ready`.
    pub is_refused: Signal<Out, bool>,
    /// The letter's bytes, in the tray.
    pub is_whole: Signal<In, bool>,
    pub index: Signal<Out, Bits<4>>,
    pub word: Signal<In, Bits<64>>,
    /// A letter's write has left the node.
    pub delivered: Signal<Out, bool>,
    pub has_credit: Signal<In, bool>,
    pub creditor: Signal<In, Number>,
    pub credit: Signal<In, Credit>,
    pub takes_credit: Signal<Out, bool>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    is_letter: DataReg<bool>,
    access: DataReg<Access>,
    /// The next word for the host; whether there is one, and whether it is the write's last.
    front: DataReg<Bits<64>>,
    has_front: DataReg<bool>,
    is_last: DataReg<bool>,
    /// Of the tray's next word.
    at: DataReg<Bits<4>>,
    handles: LutRam<Bits<32>, 5>,
    tags: LutRam<Bits<12>, 5>,
    /// For each such write, whether it is a letter's.
    unwritten: Fifo<bool>,
}

impl Scribe {
    pub fn new(mailboxes: usize) -> Self {
        let rows = mailboxes.next_power_of_two();
        Self {
            handles: LutRam::new(rows),
            tags: LutRam::new(rows),
            unwritten: Fifo::new(UNWRITTEN),
            ..Self::default()
        }
    }
}

/// A letter is one write that ends with its heading, so its owner never sees half of one. Every
/// write is checked under the mailbox's tag. A credit that is refused is dropped.
#[hdl]
impl Logic for Scribe {
    fn update(&mut self) {
        dff_setup!(self, clock, step, is_letter, access, front, has_front, is_last, at);
        clock!(self, clock, handles, tags, unwritten);
        let step = self.step.q.val();
        let setting = self.setting.val();
        let letter = self.letters.data.val();
        let expects = self.expects.val();
        let owner = if expects { letter.mailbox } else { self.creditor.val() };
        self.handles.read_address.next = owner;
        self.handles.write_enable.next = setting.ring;
        self.handles.write_address.next = setting.mailbox;
        self.handles.write_data.next = setting.value;
        self.tags.read_address.next = owner;
        self.tags.write_enable.next = setting.tag;
        self.tags.write_address.next = setting.mailbox;
        self.tags.write_data.next = setting.value.resize::<12>();

        let has_front = self.has_front.q.val();
        let is_last = self.is_last.q.val();
        let at = self.at.q.val();
        let moves = (step == Step::Writing) & has_front & self.words.ready.val();
        if moves | !has_front {
            let is_heading = at == letter.words;
            self.front.d.next =
                if is_heading { Bits::<64>::from(letter.heading) } else { self.word.val() };
            self.has_front.d.next = self.is_whole.val();
            self.is_last.d.next = is_heading;
            self.at.d.next = at + self.is_whole.val();
        }

        let may_begin = (step == Step::Idle) & self.unwritten.push.ready.val();
        let takes_credit = may_begin & !expects & self.has_credit.val();
        let is_checked = (step == Step::Checking) & self.checked.valid.val();
        let allowed = self.checked.data.val();
        match step {
            Step::Idle => {
                // `!words` is 15 - words: the message ends just before the cell's last word.
                let place = concat::<19>((letter.cell, !letter.words, bits::<3>(0)));
                let bytes = concat::<7>((letter.words + 1, bits::<3>(0)));
                self.access.d.next = Access {
                    address: if expects { place.resize::<32>() } else { CREDIT.into() },
                    handle: self.handles.read_data.val(),
                    tag: self.tags.read_data.val(),
                    bytes: if expects { bytes.resize::<9>() } else { 4.into() },
                    ..Access::default()
                };
                self.is_letter.d.next = expects;
                self.front.d.next = Bits::<32>::from(self.credit.val()).resize::<64>();
                self.has_front.d.next = !expects;
                self.is_last.d.next = true;
                self.at.d.next = 0.into();
                if takes_credit | (may_begin & self.letters.valid.val()) {
                    self.step.d.next = Step::Asking;
                }
            }
            Step::Asking => {
                if self.writes.ready.val() {
                    self.step.d.next = Step::Checking;
                }
            }
            Step::Checking => {
                if is_checked {
                    self.step.d.next = if allowed { Step::Writing } else { Step::Idle };
                }
            }
            Step::Writing => {
                if moves & is_last {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        let is_letter = self.is_letter.q.val();
        self.letters.ready.next = is_letter & ((is_checked & !allowed) | (moves & is_last));
        self.is_refused.next = step == Step::Checking;
        self.index.next = at;
        self.takes_credit.next = takes_credit;
        self.writes.valid.next = step == Step::Asking;
        self.writes.data.next = self.access.q.val();
        self.checked.ready.next = step == Step::Checking;
        self.words.valid.next = (step == Step::Writing) & has_front;
        self.words.data.next = self.front.q.val();
        self.unwritten.push.valid.next = is_checked & allowed;
        self.unwritten.push.data.next = is_letter;
        self.unwritten.pop.ready.next = self.written.val();
        self.delivered.next = self.written.val() & self.unwritten.pop.data.val();
        self.busy.next = (step != Step::Idle) | self.unwritten.pop.valid.val();
    }
}
