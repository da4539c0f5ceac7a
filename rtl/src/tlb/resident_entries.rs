//! The entries that never leave the TLB.

use scivia_hdl::prelude::*;

use super::judge::Judge;
use super::monitors::Permit;
use super::ports::ResidentPort;
use super::records::Entry;

#[derive(LogicBlock, Default)]
pub(super) struct ResidentEntries {
    pub clock: Signal<In, Domain>,
    pub lookups: ResidentPort,
    pub write: Signal<In, bool>,
    pub written_page: Signal<In, Bits<14>>,
    pub written_entry: Signal<In, Entry>,
    entries: Ram<Entry, 14>,
    found: DataReg<Entry>,
    judge: Judge,
    /// What the driver last wrote for a page that the prover chooses.
    latest: Ghost<DataReg<Entry>>,
    is_written: Ghost<Reg<bool>>,
    permit: Ghost<Permit>,
    _pages: u64,
    /// The bits of a page's number that the RAM heeds.
    _mask: u64,
}

impl ResidentEntries {
    pub fn new(pages: usize) -> Self {
        let mask = pages.next_power_of_two() as u64 - 1;
        Self { entries: Ram::new(pages), _pages: pages as u64, _mask: mask, ..Self::default() }
    }
}

/// Holds an entry for each exported page, so that an incoming store never needs a walk. It shares
/// nothing with the cache but the rule that judges. The driver writes the entries.
#[hdl]
impl Logic for ResidentEntries {
    fn update(&mut self) {
        dff_setup!(self, clock, found);
        clock!(self, clock, entries);
        self.entries.write_enable.next = self.write.val();
        self.entries.write_address.next = self.written_page.val();
        self.entries.write_data.next = self.written_entry.val();
        self.lookups.ready.next = !self.write.val();
        self.entries.read_enable.next = !self.write.val();
        self.entries.read_address.next = self.lookups.page.val();
        self.found.d.next = self.entries.read_data.val();
        self.judge.claim.next = self.lookups.claim.val();
        self.judge.entry.next = self.found.q.val();
        self.lookups.verdict.next = self.judge.verdict.val();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, latest, is_written);
        let page = any_constant::<Bits<14>>();
        let latest = self.latest.q.val();
        let is_written = self.is_written.q.val();
        let page_exists = page.resize::<15>() < self._pages;
        if self.write.val() & page_exists & ((self.written_page.val() & self._mask) == page) {
            self.latest.d.next = self.written_entry.val();
            self.is_written.d.next = true;
        }

        let looks_up = is_written & self.lookups.ready.val() & (self.lookups.page.val() == page);
        let verdict = self.lookups.verdict.val();
        let entry = past(past(latest));
        self.permit.entry.next = entry;
        self.permit.claim.next = self.lookups.claim.val();
        self.permit.frame.next = verdict.frame;
        if past(past(looks_up)) {
            assert(
                "allows_just_what_the_entry_permits",
                verdict.allowed == (entry.valid & self.permit.permits.val()),
            );
            cover("allows_a_claim", verdict.allowed);
        }
        assert(
            "keeps_the_entry",
            !is_written | (page_exists & (self.entries.word_at(page) == latest)),
        );
        assert("reads_the_entry", !past(looks_up) | (self.entries.read_data.val() == past(latest)));
    }
}
