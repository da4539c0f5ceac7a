//! Which part of the shelf's inbox holds answers.

use scivia_hdl::prelude::*;
use scivia_spec::steward::INBOX_DWORDS;

use super::records::Filing;
use super::shelf::INBOX;

const CAPACITY: u64 = INBOX_DWORDS as u64;

#[derive(LogicBlock, Default)]
pub(super) struct Inbox {
    pub clock: Signal<In, Domain>,
    pub filing: Signal<In, Filing>,
    pub free_address: Signal<Out, Bits<9>>,
    pub full: Signal<Out, bool>,
    /// The host takes the oldest doubleword.
    pub takes: Signal<In, bool>,
    pub arms: Signal<In, bool>,
    pub clears: Signal<In, bool>,
    pub oldest_address: Signal<Out, Bits<9>>,
    pub waits: Signal<Out, bool>,
    pub arrived: Signal<Out, bool>,
    head: Reg<Bits<8>>,
    tail: Reg<Bits<8>>,
    /// The end of the answer that is being filed.
    draft: Reg<Bits<8>>,
    is_full: Reg<bool>,
    has_answer: Reg<bool>,
    armed: Reg<bool>,
    tells: Reg<bool>,
}

/// Shows only whole answers. Once armed, tells once that one waits. `full` and `waits` follow two
/// cycles after their cause.
#[hdl]
impl Logic for Inbox {
    fn update(&mut self) {
        dff_setup!(self, clock, head, tail, draft, is_full, has_answer, armed, tells);
        let filing = self.filing.val();
        let head = self.head.q.val();
        let tail = self.tail.q.val();
        let draft = self.draft.q.val();
        let waits = self.has_answer.q.val();
        if filing.completes {
            self.tail.d.next = draft;
        } else if filing.ends {
            self.draft.d.next = tail;
        } else if filing.adds {
            self.draft.d.next = draft + 1;
        }
        if self.clears.val() {
            self.head.d.next = tail;
        } else if self.takes.val() {
            self.head.d.next = head + 1;
        }
        self.is_full.d.next = (head ^ draft) == CAPACITY;
        self.has_answer.d.next = (head != tail) & !self.clears.val();
        self.tells.d.next = self.armed.q.val() & waits;
        self.armed.d.next = self.arms.val() | (self.armed.q.val() & !waits & !self.clears.val());

        self.free_address.next = draft.resize::<7>().resize::<9>() | INBOX;
        self.oldest_address.next = head.resize::<7>().resize::<9>() | INBOX;
        self.full.next = self.is_full.q.val();
        self.waits.next = waits;
        self.arrived.next = self.tells.q.val();
    }
}
