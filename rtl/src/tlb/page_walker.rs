//! Fetches entries of the page table.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::{DIRECTORY_SLOTS, ENTRIES_PER_PAGE};

use super::monitors::{EntryCopy, Walk};
use super::records::{CLIENTS, Entry, Lookup, Purpose};
use crate::pci::ports::{HostRead, ReadClient, ReadWord};

/// Bits of a page that choose its entry in a page of the table.
const INDEX_BITS: usize = ENTRIES_PER_PAGE.ilog2() as usize;
/// A stream misses once in this many pages, which costs it about 2% at the default host latency.
const LONGEST_LINE: usize = 8;
/// A line is fetched only after two to this power of hits. With more streams than the cache has
/// lines, each line would push out the others' pages before they were used.
const EARNING_BITS: usize = 5;
/// Room for a miss of each client.
pub(super) const WAITING: usize = CLIENTS.next_power_of_two();

states! {
    enum Step {
        Idle,
        /// The directory gives the frame of the table's page.
        Locating,
        Requesting,
        /// Caching the entry that was missed.
        Filling,
        Rechecking,
        /// Caching the entries after it.
        Prefetching,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct PageWalker {
    pub clock: Signal<In, Domain>,
    /// There is always room, since each client has one lookup at a time.
    pub misses: Signal<In, bool>,
    pub miss: Signal<In, Lookup>,
    pub hits: Signal<In, bool>,
    pub lookup: Source<Lookup>,
    /// The entry of a fill, until the cycle after it was taken.
    pub entry: Signal<Out, Entry>,
    pub host: ReadClient,
    pub table_write: Signal<In, bool>,
    pub table_slot: Signal<In, Bits<11>>,
    pub table_frame: Signal<In, Bits<36>>,
    pub table_pages: Signal<In, Bits<12>>,
    /// It holds nothing that it has read. True for at least a cycle between walks.
    pub idle: Signal<Out, bool>,
    /// The host has failed a read.
    pub fails: Signal<Out, bool>,
    step: Reg<Step>,
    waiting: Fifo<Lookup>,
    directory: Ram<Bits<36>, 11>,
    in_table: DataReg<bool>,
    frame: DataReg<Bits<36>>,
    /// The page whose entry comes next.
    page: DataReg<Bits<20>>,
    client: DataReg<Bits<CLIENTS>>,
    /// Hits since the last walk that fetched a line, until the top bit is set.
    earned: Reg<Bits<{ EARNING_BITS + 1 }>>,
    /// Of the pages after `page`, how many this walk fetches.
    ahead: DataReg<Bits<3>>,
    /// Entries are still to come.
    fetching: Reg<bool>,
    loaded: Reg<bool>,
    word: DataReg<ReadWord>,
    /// It is loaded, and is a valid entry.
    usable: Reg<bool>,
    pub walk: Ghost<Walk>,
    /// The misses that wait, and the one that it serves.
    pub lookups: Ghost<[Signal<Local, Lookup>; WAITING + 1]>,
    /// `entry`, which it holds if that is valid, and its page.
    pub copy: Ghost<Signal<Local, EntryCopy>>,
    pub entry_page: Ghost<Signal<Local, Bits<20>>>,
    /// It has asked for entries, and has not cached them all.
    pub is_reading: Ghost<Signal<Local, bool>>,
    _line_mask: u64,
}

impl PageWalker {
    pub fn new(entries: usize) -> Self {
        // One walk replaces at most a quarter of the cache.
        let line = 1 << (entries / 4).clamp(1, LONGEST_LINE).ilog2();
        Self {
            waiting: Fifo::shown(WAITING),
            directory: Ram::new(DIRECTORY_SLOTS as usize),
            earned: Reg::new(bits(1 << EARNING_BITS)),
            _line_mask: line - 1,
            ..Self::default()
        }
    }
}

/// Serves misses in order, with one host read each: the missed entry and, while misses are rare,
/// the rest of its aligned line. It caches the first, repeats the lookup at once, and then caches
/// the rest.
///
/// An entry that is invalid, unreadable or past the table's end is not cached, so the repeated
/// lookup misses and is refused, and the next one reads the table again.
#[hdl]
impl Logic for PageWalker {
    fn update(&mut self) {
        dff_setup!(self, clock, step, in_table, frame, page, client, fetching, loaded, word);
        dff_setup!(self, clock, earned, ahead, usable);
        clock!(self, clock, waiting, directory);
        let step = self.step.q.val();
        let oldest = self.waiting.pop.data.val();
        let slot = oldest.page.get_bits::<11>(INDEX_BITS);
        self.idle.next = step == Step::Idle;
        self.waiting.push.valid.next = self.misses.val();
        self.waiting.push.data.next = self.miss.val();
        // A new driver replaces a slot that is in use, and reading it in that cycle would give X.
        self.waiting.pop.ready.next = self.idle.val() & !self.table_write.val();
        self.directory.write_enable.next = self.table_write.val();
        self.directory.write_address.next = self.table_slot.val();
        self.directory.write_data.next = self.table_frame.val();
        self.directory.read_enable.next = self.waiting.pop.fires();
        self.directory.read_address.next = slot;
        self.frame.d.next = self.directory.read_data.val();

        let page = self.page.q.val();
        let in_line = page.resize::<3>();
        let has_earned = self.earned.q.val().get_bit(EARNING_BITS);
        if self.hits.val() & !has_earned {
            self.earned.d.next = self.earned.q.val() + 1;
        }
        let entries = self.ahead.q.val().resize::<6>() + 1;
        self.host.request.valid.next = step == Step::Requesting;
        self.host.request.data.next = HostRead {
            address: concat::<48>((self.frame.q.val(), page.resize::<INDEX_BITS>(), bits::<3>(0))),
            bytes: concat::<9>((entries, bits::<3>(0))),
        };
        self.host.data.ready.next = !self.loaded.q.val();
        if !self.loaded.q.val() {
            let arrives = self.host.data.valid.val();
            let arriving = self.host.data.data.val();
            self.loaded.d.next = arrives;
            self.word.d.next = arriving;
            self.usable.d.next = arrives & Entry::from(arriving.data).valid & !arriving.failed;
        }

        let word = self.word.q.val();
        let usable = self.usable.q.val();
        let rechecks = step == Step::Rechecking;
        let has_entry = self.loaded.q.val() & !rechecks;
        self.entry.next = word.data.into();
        self.lookup.valid.next = rechecks | usable;
        self.lookup.data.next = Lookup {
            purpose: if rechecks { Purpose::Recheck } else { Purpose::Fill },
            page,
            client: self.client.q.val(),
        };
        let consumes = has_entry & (self.lookup.ready.val() | !usable);
        self.fails.next = has_entry & word.failed & word.last;
        if consumes {
            self.loaded.d.next = false;
            self.usable.d.next = false;
            self.fetching.d.next = !word.last;
        }

        let next_page = concat::<20>((page.get_bits::<17>(3), in_line + 1));
        match step {
            Step::Idle => {
                self.page.d.next = oldest.page;
                self.client.d.next = oldest.client;
                self.in_table.d.next = slot.resize::<12>() < self.table_pages.val();
                if self.waiting.pop.fires() {
                    self.step.d.next = Step::Locating;
                }
            }
            Step::Locating => {
                self.ahead.d.next = 0.into();
                if has_earned {
                    self.ahead.d.next = !in_line & self._line_mask;
                    self.earned.d.next = 0.into();
                }
                self.step.d.next =
                    if self.in_table.q.val() { Step::Requesting } else { Step::Rechecking };
            }
            Step::Requesting => {
                if self.host.request.ready.val() {
                    self.step.d.next = Step::Filling;
                }
            }
            Step::Filling => {
                if consumes {
                    self.step.d.next = Step::Rechecking;
                }
            }
            Step::Rechecking => {
                if self.lookup.ready.val() {
                    self.page.d.next = next_page;
                    self.step.d.next =
                        if self.fetching.q.val() { Step::Prefetching } else { Step::Idle };
                }
            }
            Step::Prefetching => {
                if consumes {
                    self.page.d.next = next_page;
                    if word.last {
                        self.step.d.next = Step::Idle;
                    }
                }
            }
        }
    }

    fn check(&mut self) {
        clock!(self, clock, walk);
        self.walk.requests.next = self.host.request.fires();
        self.walk.request.next = self.host.request.data.val();
        self.walk.slot.next = page.get_bits::<11>(INDEX_BITS);
        self.walk.arrives.next = self.host.data.fires();
        self.walk.word.next = self.host.data.data.val();
        assume(
            "host_gives_the_entries_asked_for",
            self.walk.is_expected.val() | !self.host.data.fires(),
        );
    }

    fn prove(&mut self) {
        let loaded = self.loaded.q.val();
        let fetching = self.fetching.q.val();
        let coming = self.walk.coming.q.val();
        let end = self.walk.end.q.val();
        let line = concat::<21>((false, page.get_bits::<17>(3), bits::<3>(0)));
        let is_preparing = matches!(step, Step::Idle | Step::Locating | Step::Requesting);
        let is_reading = matches!(step, Step::Filling | Step::Prefetching) | (rechecks & fetching);
        if is_reading {
            let place = in_line.resize::<4>() + rechecks;
            let length = end - line;
            assert(
                "caches_each_entry_for_its_page",
                coming == line + (place + loaded).resize::<21>(),
            );
            assert("reads_within_a_line", (place.resize::<21>() < length) & (length <= 8));
            assert("knows_the_last_entry", !loaded | (word.last == (coming == end)));
        } else {
            assert(
                "rests_between_reads",
                (is_preparing | rechecks) & !fetching & !loaded & (coming == end),
            );
        }
        assert("asks_within_a_line", (step != Step::Requesting) | (self.ahead.q.val() <= !in_line));
        assert("uses_what_it_loaded", loaded | !usable);

        self.is_reading.next = is_reading;
        self.copy.next =
            EntryCopy { is_held: usable, entry: self.entry.val(), holds_the_flush: false };
        self.entry_page.next = if rechecks { next_page } else { page };
        for i in 0..WAITING {
            let waits = self.waiting.level.val() > i as u64;
            self.lookups[i].next =
                if waits { self.waiting.contents[i].val() } else { Lookup::default() };
        }
        let serves = !matches!(step, Step::Idle | Step::Prefetching);
        self.lookups[WAITING].next =
            if serves { self.lookup.data.val() } else { Lookup::default() };
    }
}
