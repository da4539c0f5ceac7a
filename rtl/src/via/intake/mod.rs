//! From doorbells to descriptors in their slots.
//!
//! ```text
//! doorbell ──── tray ─────────────────┬─ loader ─ slots
//!                │                    │
//!            copy_cache ─ fetcher ─ parser
//! ```

mod copy_cache;
mod doorbell;
mod fetcher;
mod loader;
mod parser;
mod records;
mod tray;

use scivia_hdl::prelude::*;

use self::{copy_cache::CopyCache, doorbell::Doorbell, fetcher::Fetcher};
use self::{loader::Loader, parser::Parser, tray::Tray};
use super::directory::Listing;
use super::{Event, FetchJob, Ordinal, PointerWrite, Reply, Slot, SlotWrite};
use crate::Params;
use crate::pci::ports::MmioWrite;
use crate::tlb::{Access, DmaWord};

#[derive(LogicBlock, Default)]
pub(super) struct Intake {
    pub clock: Signal<In, Domain>,
    pub stores: Sink<MmioWrite>,
    pub rings: Source<Event>,
    pub reply: Signal<In, Reply>,
    pub jobs: Sink<FetchJob>,
    /// The segment that a receive's refill starts from.
    pub wanted: Signal<In, Ordinal>,
    /// For the directory.
    pub looks_up: Signal<Out, bool>,
    pub slot: Signal<Out, Slot>,
    pub listing: Signal<In, Listing>,
    pub reads: Source<Access>,
    pub words: Sink<DmaWord>,
    pub pointer_write: Signal<Out, PointerWrite>,
    pub slot_write: Signal<Out, SlotWrite>,
    pub loads: Source<Event>,
    /// A descriptor has come from the cache.
    pub replays: Signal<Out, bool>,
    pub ringing: Signal<Out, bool>,
    pub fetching: Signal<Out, bool>,
    doorbell: Doorbell,
    tray: Tray,
    cache: CopyCache,
    fetcher: Fetcher,
    parser: Parser,
    loader: Loader,
}

impl Intake {
    pub fn new(params: &Params) -> Self {
        Self { doorbell: Doorbell::new(params), fetcher: Fetcher::new(), ..Self::default() }
    }
}

/// Takes each descriptor from the nearest place that has it: its doorbell, the cache of doorbells,
/// or the host. A store never waits for a host read.
#[hdl]
impl Logic for Intake {
    fn update(&mut self) {
        clock!(self, clock, doorbell, tray, cache, fetcher, parser, loader);
        connect!(self.stores => self.doorbell.stores);
        connect!(self.doorbell.report => self.rings);
        self.doorbell.reply.next = self.reply.val();
        self.doorbell.newest.next = self.tray.newest.val();
        self.doorbell.borrows.next = self.cache.borrows.val();
        self.doorbell.returns.next = self.cache.returns.val();

        self.tray.listens.next = self.doorbell.stores.ready.val();
        self.tray.shifts.next = self.doorbell.shifts.val();
        self.tray.stored.next = self.stores.data.val().data;
        self.tray.rolls.next = self.cache.rolls.val();
        self.tray.cached.next = self.cache.cached.val();

        self.cache.reply.next = self.reply.val();
        self.cache.has_copy.next = self.doorbell.has_copy.val();
        self.cache.lent.next = self.doorbell.lent.val();
        self.cache.oldest.next = self.tray.oldest.val();
        connect!(self.jobs => self.cache.jobs);
        connect!(self.cache.misses => self.fetcher.jobs);

        self.looks_up.next = self.fetcher.looks_up.val();
        self.slot.next = self.fetcher.slot.val();
        self.fetcher.listing.next = self.listing.val();
        self.fetcher.wanted.next = self.wanted.val();
        connect!(self.fetcher.reads => self.reads);
        connect!(self.fetcher.fetches => self.parser.fetches);
        connect!(self.words => self.parser.words);

        self.loader.copy_nears.next = self.doorbell.waiting.val() | self.cache.nearing.val();
        self.loader.posting.next = self.tray.posting.val();
        self.loader.reply.next = self.reply.val();
        connect!(self.cache.hits => self.loader.replayed);
        connect!(self.parser.parsed => self.loader.parsed);
        self.pointer_write.next = self.loader.pointer_write.val();
        self.slot_write.next = self.loader.slot_write.val();
        connect!(self.loader.report => self.loads);

        self.replays.next = self.cache.hits.valid.val() & self.loader.replayed.ready.val();
        self.ringing.next = !self.doorbell.stores.ready.val();
        self.fetching.next = self.jobs.valid.val() | self.fetcher.fetches.valid.val();
    }
}
