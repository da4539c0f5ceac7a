//! Gives the mailboxes turns.

use scivia_hdl::prelude::*;

use super::records::{Each, Number};

#[derive(LogicBlock, Default)]
pub(super) struct Carousel {
    pub clock: Signal<In, Domain>,
    pub wanting: Signal<In, Each>,
    /// The mailbox that it is at wanted a turn a cycle ago.
    pub found: Signal<Out, bool>,
    pub mailbox: Signal<Out, Number>,
    pub served: Signal<In, bool>,
    wanted: Reg<Each>,
    at: Reg<Number>,
    _last: u64,
}

impl Carousel {
    pub fn new(mailboxes: usize) -> Self {
        Self {
            wanted: Reg::default().narrow(mailboxes),
            at: Reg::default().narrow(clog2(mailboxes)),
            _last: mailboxes as u64 - 1,
            ..Self::default()
        }
    }
}

/// Steps round the mailboxes, one a cycle, and waits at each that wants a turn. That takes a few
/// LUTs where an arbiter would take many, and mostly happens while the last turn lasts.
#[hdl]
impl Logic for Carousel {
    fn update(&mut self) {
        dff_setup!(self, clock, wanted, at);
        let at = self.at.q.val();
        let wanted = self.wanted.q.val();
        let found = wanted.get_bit(at.index());
        self.wanted.d.next = self.wanting.val();
        if (found & self.served.val()) | (!found & wanted.any()) {
            self.at.d.next = if at == self._last { 0.into() } else { at + 1 };
        }
        self.found.next = found;
        self.mailbox.next = at;
    }

    fn prove(&mut self) {
        let mailbox = self.mailbox.val();
        assert("stays_among_the_mailboxes", mailbox <= self._last);
        if past(self.found.val() & !self.served.val()) {
            assert("passes_nobody_over", mailbox == past(mailbox));
        } else if past(wanted.any()) {
            let successor = if mailbox == self._last { 0.into() } else { mailbox + 1 };
            assert("moves_to_the_next", mailbox == past(successor));
        }
        assert("finds_who_wants", self.found.val() == past(self.wanting.val()).get_bit(at.index()));
        cover("finds", self.found.val());
    }
}
