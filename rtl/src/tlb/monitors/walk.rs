//! Which entries the host's words are.

use scivia_hdl::prelude::*;

use crate::pci::ports::{HostRead, ReadWord};

#[derive(LogicBlock, Default)]
pub(in crate::tlb) struct Walk {
    pub clock: Signal<In, Domain>,
    pub requests: Signal<In, bool>,
    pub request: Signal<In, HostRead>,
    /// The page of the table that the request's frame holds.
    pub slot: Signal<In, Bits<11>>,
    pub arrives: Signal<In, bool>,
    pub word: Signal<In, ReadWord>,
    /// The host owes a word, and `word` ends the read if and only if it is the last.
    pub is_expected: Signal<Out, bool>,
    /// The page whose entry comes next, and the one after the last that was asked for.
    pub coming: Reg<Bits<21>>,
    pub end: Reg<Bits<21>>,
}

/// An entry has 8 bytes, and a page of the table 512 entries.
#[hdl]
impl Logic for Walk {
    fn update(&mut self) {
        dff_setup!(self, clock, coming, end);
        let coming = self.coming.q.val();
        let end = self.end.q.val();
        let request = self.request.val();
        let first = concat::<21>((false, self.slot.val(), request.address.get_bits::<9>(3)));
        self.is_expected.next = (coming != end) & (self.word.val().last == (coming + 1 == end));
        if self.requests.val() {
            self.coming.d.next = first;
            self.end.d.next = first + request.bytes.get_bits::<6>(3).resize::<21>();
        } else if self.arrives.val() {
            self.coming.d.next = coming + 1;
        }
    }
}
