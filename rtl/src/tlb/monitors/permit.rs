//! The table of checks in docs/tlb.md.

use scivia_hdl::prelude::*;

use crate::tlb::ports::Claim;
use crate::tlb::records::Entry;

#[derive(LogicBlock, Default)]
pub(in crate::tlb) struct Permit {
    pub entry: Signal<In, Entry>,
    pub claim: Signal<In, Claim>,
    pub frame: Signal<In, Bits<36>>,
    /// Whether the entry is valid is left to the user.
    pub permits: Signal<Out, bool>,
}

/// Says whether an entry lets a claim reach a frame. It shares nothing with the judge.
#[hdl]
impl Logic for Permit {
    fn update(&mut self) {
        let entry = self.entry.val();
        let claim = self.claim.val();
        self.permits.next = (entry.frame == self.frame.val())
            & (entry.tag == claim.tag)
            & (entry.key == claim.key)
            & !(claim.write & !entry.write)
            & !(claim.write & claim.remote & !entry.remote_write)
            & !(claim.read & claim.remote & !entry.remote_read);
    }
}
