//! The pipeline that looks pages up and judges claims.

use scivia_hdl::prelude::*;

use super::{
    judge::Judge,
    monitors::EntryCopy,
    ports::{Claim, Verdict},
    records::{CLIENTS, Entry, Lookup, Purpose},
    set_hash::set_hash,
    tag_store::TagStore,
};

#[derive(LogicBlock, Default)]
pub(super) struct EntryCache {
    pub clock: Signal<In, Domain>,
    pub lookup: Sink<Lookup>,
    /// The entry of a fill, in the cycle after it was taken.
    pub entry: Signal<In, Entry>,
    /// The client of the lookup that was taken two cycles ago, and in the same cycle its claim.
    pub claimant: Signal<Out, Bits<CLIENTS>>,
    pub claim: Signal<In, Claim>,
    /// The client that the next cycle's `verdict` is for, if any, and this cycle's.
    pub answering: Signal<Out, Bits<CLIENTS>>,
    pub answered: Signal<Out, Bits<CLIENTS>>,
    pub verdict: Signal<Out, Verdict>,
    /// A first try was found, or was not. Then it shows on `miss`, and has no verdict.
    pub hits: Signal<Out, bool>,
    pub misses: Signal<Out, bool>,
    pub miss: Signal<Out, Lookup>,
    /// Empty the cache.
    pub flush: Signal<In, bool>,
    /// From the next cycle until it is empty, and every earlier lookup has had its verdict.
    pub flushing: Signal<Out, bool>,
    open: Reg<bool>,
    sweeping: Reg<bool>,
    swept_set: Reg<Bits<12>>,
    /// In each of the next two stages, whether a set is being cleared.
    clearing: Reg<Bits<2>>,
    searching: Reg<bool>,
    searched: DataReg<Lookup>,
    set_of: XorMatrix<20, 12>,
    searched_set: Reg<Bits<12>>,
    pub tags: TagStore,
    entries: Ram<Entry, 12>,
    /// A fill is written a cycle after its search, which no read follows at once.
    filling: Reg<bool>,
    filled_slot: DataReg<Bits<12>>,
    filled: DataReg<Entry>,
    /// Whose entry is being read, if anyone's.
    reader: Reg<Bits<CLIENTS>>,
    first_try: Reg<bool>,
    read_page: DataReg<Bits<20>>,
    read_hit: DataReg<bool>,
    judged: Reg<Bits<CLIENTS>>,
    pub claimed: DataReg<Claim>,
    held: DataReg<Entry>,
    judge: Judge,
    /// Where the entry of the tag store's chosen page may be.
    pub copies: Ghost<[Signal<Local, EntryCopy>; 5]>,
    /// The lookup in each stage.
    pub lookups: Ghost<[Signal<Local, Lookup>; 3]>,
    searched_hash: Ghost<XorMatrix<20, 12>>,
    _last_set: u64,
    _slot_mask: u64,
}

impl EntryCache {
    pub fn new(entries: usize, ways: usize) -> Self {
        let sets = entries / ways;
        Self {
            sweeping: Reg::new(true),
            swept_set: Reg::default().narrow(clog2(sets)),
            set_of: set_hash(sets),
            searched_set: Reg::default().narrow(clog2(sets)),
            searched_hash: Ghost::new(set_hash(sets)),
            tags: TagStore::new(sets, ways),
            entries: Ram::new(entries),
            _last_set: sets as u64 - 1,
            _slot_mask: entries.next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

/// A set-associative cache of the page table. It takes a lookup every cycle, and gives the verdict
/// three cycles later: search the tags, read the entry, judge the claim.
///
/// It takes nothing in the cycle after a fill, nor after reset or a flush while it clears one set a
/// cycle.
#[hdl]
impl Logic for EntryCache {
    fn update(&mut self) {
        dff_setup!(self, clock, open, sweeping, swept_set, clearing, searching, searched);
        dff_setup!(self, clock, searched_set, reader, first_try, read_page, read_hit);
        dff_setup!(self, clock, judged, claimed, held, filling, filled_slot, filled);
        clock!(self, clock, tags, entries);
        let sweeping = self.sweeping.q.val();
        let clears = self.clearing.q.val().get_bit(0);
        self.lookup.ready.next = self.open.q.val();
        let takes_fill = self.lookup.fires() & (self.lookup.data.val().purpose == Purpose::Fill);
        self.open.d.next = !(self.flush.val() | sweeping | takes_fill);
        self.flushing.next = sweeping | self.clearing.q.val().any();
        self.sweeping.d.next =
            self.flush.val() | (sweeping & (self.swept_set.q.val() != self._last_set));
        self.swept_set.d.next =
            if self.flush.val() | !sweeping { 0.into() } else { self.swept_set.q.val() + 1 };
        self.clearing.d.next = concat::<2>((clears, sweeping));
        self.searching.d.next = self.lookup.fires();
        self.searched.d.next = self.lookup.data.val();
        self.set_of.bits_in.next = self.lookup.data.val().page;
        let next_set = self.set_of.bits_out.val();
        self.searched_set.d.next = if sweeping { self.swept_set.q.val() } else { next_set };

        let searched = self.searched.q.val();
        let fills = self.searching.q.val() & (searched.purpose == Purpose::Fill);
        let checks = self.searching.q.val() & (searched.purpose != Purpose::Fill);
        self.tags.next_set.next = next_set;
        self.tags.set.next = self.searched_set.q.val();
        self.tags.page.next = searched.page;
        self.tags.fill.next = fills;
        self.tags.clear.next = clears;
        self.filling.d.next = fills & !self.tags.hit.val();
        self.filled_slot.d.next = self.tags.victim_slot.val();
        self.filled.d.next = self.entry.val();
        self.entries.write_enable.next = self.filling.q.val();
        self.entries.write_address.next = self.filled_slot.q.val();
        self.entries.write_data.next = self.filled.q.val();
        self.entries.read_enable.next = checks;
        self.entries.read_address.next = self.tags.slot.val();
        self.reader.d.next = if checks { searched.client } else { 0.into() };
        self.first_try.d.next = checks & (searched.purpose == Purpose::Check);
        self.read_page.d.next = searched.page;
        self.read_hit.d.next = self.tags.hit.val();

        let client = self.reader.q.val();
        let first_try = self.first_try.q.val();
        self.hits.next = first_try & self.read_hit.q.val();
        self.misses.next = first_try & !self.read_hit.q.val();
        self.miss.next = Lookup { purpose: Purpose::Check, page: self.read_page.q.val(), client };
        self.answering.next = if self.misses.val() { 0.into() } else { client };
        self.judged.d.next = self.answering.val();
        self.claimant.next = client;
        self.claimed.d.next = self.claim.val();
        self.held.d.next = Entry { valid: self.read_hit.q.val(), ..self.entries.read_data.val() };

        self.judge.claim.next = self.claimed.q.val();
        self.judge.entry.next = self.held.q.val();
        self.answered.next = self.judged.q.val();
        self.verdict.next = self.judge.verdict.val();
    }

    fn prove(&mut self) {
        let chosen = self.tags.chosen.val();
        let its_set = self.tags.set_of.bits_out.val();
        let set = self.searched_set.q.val();
        let finding = self.tags.finding.val();
        let holding = self.tags.holding.val();
        let filling = self.filling.q.val();
        let awaits_clear =
            (sweeping & (self.swept_set.q.val() <= its_set)) | (clears & (set == its_set));
        let is_searched = self.searching.q.val() & (searched.page == chosen);
        self.searched_hash.bits_in.next = searched.page;
        assert("is_sound_once_cleared", awaits_clear | self.tags.is_sound.val());
        assert("closes_while_it_writes", !self.open.q.val() | !(sweeping | clears | fills));
        assert("fills_no_set_that_it_sweeps", !(fills & sweeping));
        if self.searching.q.val() {
            assert(
                "searches_alone",
                !clears & !filling & (set == self.searched_hash.bits_out.val()),
            );
        }
        if is_searched {
            assert(
                "finds_a_page_once",
                !(finding & (finding - 1)).any() & (checks | (finding == holding)),
            );
        }

        let slot = self.tags.holding_slot.val();
        let is_being_filled = filling & ((self.filled_slot.q.val() & self._slot_mask) == slot);
        let judged_page = past(self.read_page.q.val());
        self.copies[0].next = EntryCopy {
            is_held: is_searched & fills,
            entry: self.entry.val(),
            holds_the_flush: false,
        };
        self.copies[1].next = EntryCopy {
            is_held: holding.any() & !awaits_clear,
            entry: if is_being_filled { self.filled.q.val() } else { self.entries.word_at(slot) },
            holds_the_flush: false,
        };
        self.copies[2].next = EntryCopy {
            is_held: is_searched & checks & finding.any(),
            entry: self.entries.word_at(self.tags.slot.val()),
            holds_the_flush: sweeping,
        };
        self.copies[3].next = EntryCopy {
            is_held: client.any() & (self.read_page.q.val() == chosen) & self.read_hit.q.val(),
            entry: self.entries.read_data.val(),
            holds_the_flush: sweeping | clears,
        };
        self.copies[4].next = EntryCopy {
            is_held: self.answered.val().any() & (judged_page == chosen) & self.held.q.val().valid,
            entry: self.held.q.val(),
            holds_the_flush: self.flushing.val(),
        };
        self.lookups[0].next =
            Lookup { client: if checks { searched.client } else { 0.into() }, ..searched };
        self.lookups[1].next = self.miss.val();
        self.lookups[2].next =
            Lookup { page: judged_page, client: self.answered.val(), ..Lookup::default() };
    }
}
