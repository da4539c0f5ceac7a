//! The registers of the cache and the directory.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{COUNTERS, HomeState};
use scivia_spec::registers::{
    self, CACHE_ENTRY, CACHE_LINES, CACHE_TAG, COHERENCE_COMMAND, COHERENCE_COUNTERS,
    COHERENCE_STATUS, COHERENT_BASE_HIGH, COHERENT_BASE_LOW, COHERENT_BYTES, COUNTER_GROUP_BYTES,
    HOME_ENTRY, LINE_SELECT,
};

use super::cache::Events;
use super::ports::PeekClient;
use super::records::{Entry, Headship, Line, Links, Sizes};
use crate::bus::{RegisterAccess, RegisterReply};
use crate::prim::Counters;

/// Cycles after which the bank shows the counter selected.
const DELAY: u64 = 24;

record! {
    struct Order: Bits<2> = registers::coherence_command { forget: bool, flush: bool }

    pub(super) struct Standing: Bits<32> = registers::coherence_status {
        busy: bool,
        was_reset: bool,
        ready: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct CoherenceRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub standing: Signal<In, Standing>,
    pub flushes: Signal<Out, bool>,
    pub forgets: Signal<Out, bool>,
    pub cache: PeekClient<Entry>,
    pub directory: PeekClient<Headship>,
    pub events: Signal<In, Events>,
    counters: Counters,
    order: Reg<Order>,
    /// The directory's, then the cache's.
    peeking: Reg<Bits<2>>,
    tag: Reg<Line>,
    links: Reg<Links>,
    headship: Reg<Headship>,
    counting: Reg<bool>,
    waited: DataReg<Bits<5>>,
    value: DataReg<Bits<32>>,
    _base: u64,
    _bytes: u64,
    _cache_lines: u64,
    _id_mask: u64,
    _line_mask: u64,
}

impl CoherenceRegisters {
    pub fn new(Sizes { config, id_mask, line_mask, .. }: Sizes) -> Self {
        Self {
            counters: Counters::new(COUNTERS.len()),
            _base: config.base,
            _bytes: config.size,
            _cache_lines: config.cache_lines as u64,
            _id_mask: id_mask,
            _line_mask: line_mask,
            ..Self::default()
        }
    }
}

/// No access waits for another node, or for memory.
#[hdl]
impl Logic for CoherenceRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, order, peeking, tag, links, headship, counting, waited, value);
        clock!(self, clock, counters);
        let access = self.access.val();
        let standing = self.standing.val();
        let orders = access.writes & (access.offset == COHERENCE_COMMAND) & !standing.busy;
        self.order.d.next =
            if orders { Order::from(access.value.resize::<2>()) } else { Order::default() };
        self.flushes.next = self.order.q.val().flush;
        self.forgets.next = self.order.q.val().forget;

        let selects = access.writes & (access.offset == LINE_SELECT);
        let shown = concat::<2>((self.directory.shows.val(), self.cache.shows.val()));
        self.peeking.d.next = if selects { 3.into() } else { self.peeking.q.val() & !shown };
        self.cache.asks.next = selects;
        self.cache.index.next = access.value.resize::<16>();
        self.directory.asks.next = selects;
        self.directory.index.next = access.value.resize::<16>();
        let entry = self.cache.entry.val();
        if self.cache.shows.val() {
            self.tag.d.next = Line {
                home: entry.tag.home & self._id_mask,
                line: entry.tag.line & self._line_mask,
            };
            self.links.d.next = Links {
                state: entry.links.state,
                back: entry.links.back & self._id_mask,
                forw: entry.links.forw & self._id_mask,
            };
        }
        let headship = self.directory.entry.val();
        if self.directory.shows.val() {
            self.headship.d.next = Headship {
                state: if standing.was_reset {
                    (HomeState::Lost as u64).into()
                } else {
                    headship.state
                },
                head: headship.head & self._id_mask,
            };
        }

        let counting = self.counting.q.val();
        let is_counter = (access.offset & (0x1000 - COUNTER_GROUP_BYTES)) == COHERENCE_COUNTERS;
        self.counters.events.next = self.events.val().resize::<16>();
        self.counters.select.next = access.offset.get_bits::<4>(2);
        self.waited.d.next = if counting { self.waited.q.val() + 1 } else { 0.into() };
        self.counting.d.next =
            (access.reads & is_counter) | (counting & (self.waited.q.val() != DELAY));

        self.value.d.next = match access.offset.to_u64() {
            COHERENT_BASE_LOW => (self._base % (1 << 32)).into(),
            COHERENT_BASE_HIGH => (self._base / (1 << 32)).into(),
            COHERENT_BYTES => self._bytes.into(),
            CACHE_LINES => self._cache_lines.into(),
            COHERENCE_STATUS => Bits::<32>::from(standing),
            CACHE_TAG => Bits::<32>::from(self.tag.q.val()),
            CACHE_ENTRY => Bits::<32>::from(self.links.q.val()),
            HOME_ENTRY => Bits::<14>::from(self.headship.q.val()).resize::<32>(),
            _ => {
                if counting {
                    self.counters.value.val()
                } else {
                    0.into()
                }
            }
        };
        self.reply.next = RegisterReply {
            busy: counting | self.peeking.q.val().any(),
            value: self.value.q.val(),
        };
    }
}
