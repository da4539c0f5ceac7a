//! Translation and protection: the only way from a descriptor or a packet to host memory.
//!
//! ```text
//! readers ─ translator ─┬─────────────── read_gate ──────────────────── host reads
//!                       ├ lookup_arbiter ─ entry_cache ─ page_walker ── host reads
//! writers ─ translator ─┴──────────────┬ write_gate ─ write_steering ── host writes
//! export ── resident_entries ─ export ─┘
//! ```

mod entry_cache;
mod in_flight;
mod invalidator;
mod judge;
mod lookup_arbiter;
mod monitors;
mod page_walker;
mod ports;
mod read_gate;
mod records;
mod registers;
mod resident_entries;
mod set_hash;
mod tag_store;
mod translator;
mod turns;
mod write_gate;
mod write_steering;

use scivia_hdl::prelude::*;

pub use self::in_flight::InFlight;
pub use self::ports::{Access, Claim, DmaReads, DmaWord, DmaWrites, ResidentClient, ResidentPort};
use self::{
    entry_cache::EntryCache,
    invalidator::Invalidator,
    lookup_arbiter::LookupArbiter,
    monitors::{Clients, Custody, EntryCopy, Grants, Licence, Lookups, Wish},
    page_walker::{PageWalker, WAITING},
    read_gate::ReadGate,
    records::{CLIENTS, READERS, Translation, WRITERS},
    registers::TableRegisters,
    resident_entries::ResidentEntries,
    translator::Translator,
    write_gate::WriteGate,
    write_steering::{UNWRITTEN, WriteSteering},
};
use crate::{
    Params,
    bus::{RegisterAccess, RegisterReply},
    pci::ports::{ReadClient, WriteClient, WritePort},
};

const SEND_DATA: usize = 0;
const DESCRIPTORS: usize = 1;
const INCOMING_DATA: usize = 0;
const STATUS: usize = 1;
const QUEUE_ENTRIES: usize = 2;
const EXPORTED_PORTS: usize = 2;

#[derive(LogicBlock, Default)]
pub struct Tlb {
    pub clock: Signal<In, Domain>,
    pub register_access: Signal<In, RegisterAccess>,
    pub register_reply: Signal<Out, RegisterReply>,
    pub send_data: DmaReads,
    pub descriptors: DmaReads,
    pub incoming_data: DmaWrites,
    pub status: DmaWrites,
    pub queue_entries: DmaWrites,
    pub resident: ResidentPort,
    /// Locks, then stores, that `resident` has allowed. An invalidation does not wait for them, nor
    /// they for it.
    pub exported: [WritePort; EXPORTED_PORTS],
    pub host_send_data: ReadClient,
    pub host_descriptors: ReadClient,
    pub host_page_walker: ReadClient,
    pub host_writes: WriteClient,
    /// A pulse for each of `scivia_spec::page_table::COUNTERS`.
    pub counted: Signal<Out, Bits<4>>,
    pub occupied: Signal<Out, Bits<8>>,
    registers: TableRegisters,
    resident_entries: ResidentEntries,
    /// The readers', then the writers'.
    translators: [Translator; CLIENTS],
    read_gates: [ReadGate; READERS],
    write_gate: WriteGate,
    steering: WriteSteering,
    arbiter: LookupArbiter,
    cache: EntryCache,
    walker: PageWalker,
    invalidator: Invalidator,
    faults: Signal<Local, bool>,
    draining: Signal<Local, bool>,
    starting: Signal<Local, Bits<CLIENTS>>,
    clients_occupied: Signal<Local, Bits<CLIENTS>>,
    licence: Ghost<Licence>,
    /// The readers' ports, then the writers' one.
    host: Ghost<[Grants; READERS + 1]>,
    /// The wish's client last asked for another access; and it had when the write gate took its write.
    asked_otherwise: Ghost<Reg<bool>>,
    wrote_otherwise: Ghost<Reg<bool>>,
    lookups: Ghost<Lookups>,
    custody: Ghost<Custody>,
    clients: Ghost<Clients>,
}

impl Tlb {
    pub fn new(params: &Params) -> Self {
        Self {
            resident_entries: ResidentEntries::new(params.export_pages),
            steering: WriteSteering::new(),
            cache: EntryCache::new(params.tlb_entries, params.tlb_ways),
            walker: PageWalker::new(params.tlb_entries),
            lookups: Ghost::new(Lookups::new(WAITING + 4)),
            ..Self::default()
        }
    }
}

/// Checks each access against the page table, and passes the allowed ones to the host. On a hit, a
/// read or write reaches its host port five cycles after its request, and an exported store one.
#[hdl]
impl Logic for Tlb {
    fn update(&mut self) {
        clock!(self, clock, write_gate, steering, arbiter, cache, walker, invalidator);
        clock!(self, clock, registers, resident_entries);
        connect!(self.send_data.request => self.translators[SEND_DATA].request);
        connect!(self.read_gates[SEND_DATA].data => self.send_data.data);
        ReadClient::link(&mut self.host_send_data, &mut self.read_gates[SEND_DATA].host);
        connect!(self.descriptors.request => self.translators[DESCRIPTORS].request);
        connect!(self.read_gates[DESCRIPTORS].data => self.descriptors.data);
        ReadClient::link(&mut self.host_descriptors, &mut self.read_gates[DESCRIPTORS].host);
        for i in 0..READERS {
            self.read_gates[i].clock.next = self.clock.val();
            connect!(self.translators[i].translated => self.read_gates[i].translated);
            self.read_gates[i].in_flight.next = self.translators[i].in_flight.val();
            self.translators[i].finishes.next = self.read_gates[i].finishes.val();
        }

        let written = self.steering.written.val();
        connect!(self.incoming_data.request => self.translators[READERS + INCOMING_DATA].request);
        connect!(self.write_gate.checked[INCOMING_DATA] => self.incoming_data.checked);
        connect!(self.incoming_data.data => self.steering.data[INCOMING_DATA]);
        self.incoming_data.written.next = written.get_bit(INCOMING_DATA);
        connect!(self.status.request => self.translators[READERS + STATUS].request);
        connect!(self.write_gate.checked[STATUS] => self.status.checked);
        connect!(self.status.data => self.steering.data[STATUS]);
        self.status.written.next = written.get_bit(STATUS);
        connect!(self.queue_entries.request => self.translators[READERS + QUEUE_ENTRIES].request);
        connect!(self.write_gate.checked[QUEUE_ENTRIES] => self.queue_entries.checked);
        connect!(self.queue_entries.data => self.steering.data[QUEUE_ENTRIES]);
        self.queue_entries.written.next = written.get_bit(QUEUE_ENTRIES);
        for i in 0..EXPORTED_PORTS {
            let write = self.exported[i].request.data.val();
            self.write_gate.translated[WRITERS + i].valid.next =
                self.exported[i].request.valid.val();
            self.write_gate.translated[WRITERS + i].data.next = Translation {
                allowed: true,
                address: write.address,
                bytes: write.bytes,
                lane: write.lane,
            };
            self.exported[i].request.ready.next =
                self.write_gate.translated[WRITERS + i].ready.val();
            connect!(self.exported[i].data => self.steering.data[WRITERS + i]);
            self.exported[i].written.next = written.get_bit(WRITERS + i);
        }
        self.write_gate.expected.next = self.cache.answering.val().get_bits::<WRITERS>(READERS);
        self.write_gate.fresh.next = self.cache.answered.val().get_bits::<WRITERS>(READERS);
        self.write_gate.verdict.next = self.cache.verdict.val();
        for i in 0..WRITERS {
            connect!(self.translators[READERS + i].translated => self.write_gate.translated[i]);
            self.translators[READERS + i].finishes.next = written.get_bit(i);
        }
        connect!(self.write_gate.host_request => self.host_writes.request);
        connect!(self.write_gate.admitted => self.steering.admitted);
        connect!(self.steering.host_data => self.host_writes.data);
        self.steering.host_written.next = self.host_writes.written.val();

        self.faults.next = false;
        self.draining.next = false;
        self.starting.next = 0.into();
        self.clients_occupied.next = 0.into();
        for i in 0..CLIENTS {
            self.translators[i].clock.next = self.clock.val();
            self.translators[i].writes.next = i >= READERS;
            connect!(self.translators[i].lookup => self.arbiter.clients[i]);
            self.arbiter.claims[i].next = self.translators[i].claim.val();
            self.translators[i].answered.next = self.cache.answered.val().get_bit(i);
            self.translators[i].verdict.next = self.cache.verdict.val();
            self.translators[i].mark.next = self.invalidator.mark.val();
            self.starting.next =
                self.starting.val().replace_bit(i, self.translators[i].request.fires());
            self.faults.next = self.faults.val() | self.translators[i].faults.val();
            self.draining.next = self.draining.val() | self.translators[i].draining.val();
            self.clients_occupied.next =
                self.clients_occupied.val().replace_bit(i, self.translators[i].occupied.val());
        }
        self.arbiter.expected.next = self.starting.val();
        connect!(self.walker.lookup => self.arbiter.walker);
        connect!(self.arbiter.chosen => self.cache.lookup);
        self.arbiter.claimant.next = self.cache.claimant.val();
        self.cache.claim.next = self.arbiter.claim.val();
        self.cache.entry.next = self.walker.entry.val();

        self.walker.misses.next = self.cache.misses.val();
        self.walker.hits.next = self.cache.hits.val();
        self.walker.miss.next = self.cache.miss.val();
        ReadClient::link(&mut self.host_page_walker, &mut self.walker.host);
        self.walker.table_write.next = self.registers.table_write.val();
        self.walker.table_slot.next = self.registers.table_slot.val();
        self.walker.table_frame.next = self.registers.table_frame.val();
        self.walker.table_pages.next = self.registers.table_pages.val();

        self.registers.access.next = self.register_access.val();
        self.register_reply.next = self.registers.reply.val();
        ResidentPort::link(&mut self.resident, &mut self.resident_entries.lookups);
        self.resident_entries.write.next = self.registers.resident_write.val();
        self.resident_entries.written_page.next = self.registers.resident_page.val();
        self.resident_entries.written_entry.next = self.registers.resident_entry.val();

        self.invalidator.invalidate.next = self.registers.invalidate.val();
        self.registers.invalidating.next = self.invalidator.invalidating.val();
        self.invalidator.walker_idle.next = self.walker.idle.val();
        self.cache.flush.next = self.invalidator.flush.val();
        self.invalidator.flushing.next = self.cache.flushing.val();
        self.invalidator.draining.next = self.draining.val();

        self.counted.next = concat::<4>((
            self.walker.fails.val(),
            self.faults.val(),
            self.cache.misses.val(),
            self.cache.hits.val(),
        ));
        self.occupied.next = concat::<7>((
            self.invalidator.invalidating.val(),
            !self.walker.idle.val(),
            self.clients_occupied.val(),
        ))
        .resize::<8>();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, asked_otherwise, wrote_otherwise);
        clock!(self, clock, licence, lookups, custody, clients);
        let wish = any_constant::<Wish>();
        self.licence.wish.next = wish;
        self.licence.access.next = self.register_access.val();
        self.licence.reply.next = self.register_reply.val();
        self.licence.walks.next = self.host_page_walker.request.fires();
        self.licence.arrives.next = self.host_page_walker.data.fires();
        self.licence.arriving_page.next = self.walker.walk.coming.q.val().resize::<20>();
        self.licence.word.next = self.host_page_walker.data.data.val();

        // The tag store chooses a page by itself, so some choice is the wish's.
        let page = self.licence.page.val();
        let is_chosen = page == self.cache.tags.chosen.val();
        let client: Bits<CLIENTS> =
            if is_chosen { bits::<CLIENTS>(1) << wish.client } else { 0.into() };
        let wishing: Bits<CLIENTS> = if self.asked_otherwise.q.val() { 0.into() } else { client };
        for i in 0..CLIENTS {
            if client.get_bit(i) & self.translators[i].request.fires() {
                self.asked_otherwise.d.next = self.translators[i].request.data.val() != wish.access;
            }
        }
        let writer = self.write_gate.admitted.data.val().writer;
        let is_unsteered = self.write_gate.admitted.valid.val();
        let is_wished_writer =
            (writer.resize::<WRITERS>() & client.get_bits::<WRITERS>(READERS)).any();
        if !self.host_writes.request.valid.val() & !is_unsteered {
            self.wrote_otherwise.d.next = self.asked_otherwise.q.val();
        }
        assert(
            "write_has_one_writer",
            !self.host_writes.request.valid.val() | (writer.any() & !(writer & (writer - 1)).any()),
        );

        self.host[SEND_DATA].valid.next = self.host_send_data.request.valid.val();
        self.host[SEND_DATA].ready.next = self.host_send_data.request.ready.val();
        self.host[SEND_DATA].address.next = self.host_send_data.request.data.val().address;
        self.host[SEND_DATA].bytes.next = self.host_send_data.request.data.val().bytes;
        self.host[SEND_DATA].is_wished.next = wishing.get_bit(SEND_DATA);
        self.host[SEND_DATA].finishes.next =
            self.host_send_data.data.fires() & self.host_send_data.data.data.val().last;
        self.host[DESCRIPTORS].valid.next = self.host_descriptors.request.valid.val();
        self.host[DESCRIPTORS].ready.next = self.host_descriptors.request.ready.val();
        self.host[DESCRIPTORS].address.next = self.host_descriptors.request.data.val().address;
        self.host[DESCRIPTORS].bytes.next = self.host_descriptors.request.data.val().bytes;
        self.host[DESCRIPTORS].is_wished.next = wishing.get_bit(DESCRIPTORS);
        self.host[DESCRIPTORS].finishes.next =
            self.host_descriptors.data.fires() & self.host_descriptors.data.data.val().last;
        self.host[READERS].valid.next = self.host_writes.request.valid.val();
        self.host[READERS].ready.next = self.host_writes.request.ready.val();
        self.host[READERS].address.next = self.host_writes.request.data.val().address;
        self.host[READERS].bytes.next = self.host_writes.request.data.val().bytes;
        self.host[READERS].is_wished.next = is_wished_writer & !self.wrote_otherwise.q.val();
        self.host[READERS].finishes.next = self.host_writes.written.val();
        for i in 0..READERS + 1 {
            self.host[i].clock.next = self.clock.val();
            self.host[i].wish.next = wish;
            self.host[i].is_licensed.next = self.licence.holds.val();
            self.clients.host[i].next = self.host[i].backlog.val();
            assume(
                "host_finishes_only_what_it_took",
                self.host[i].may_finish.val() | !self.host[i].finishes.val(),
            );
        }
        let unwritten = self.steering.unwritten.level.val().resize::<5>();
        assume(
            "write_leaves_only_after_its_data",
            unwritten.any() | !self.host_writes.written.val(),
        );
        cover("grants_a_write", self.host[READERS].backlog.val().awaited.any());
        cover("ends_a_licence", past(self.licence.holds.val()) & !self.licence.holds.val());

        let phase = self.invalidator.phase.val();
        let is_busy = phase.is_early | phase.is_flushing | phase.is_marking | phase.is_draining;
        assert(
            "hears_each_invalidation",
            self.registers.invalidate.val() == self.licence.written.q.val(),
        );
        assert(
            "shows_when_busy",
            !self.licence.polled.q.val() | self.register_reply.val().value.get_bit(0) | !is_busy,
        );
        assert(
            "waits_for_an_old_walk",
            phase.is_early | !(self.licence.walk_is_old.q.val() & self.walker.is_reading.val()),
        );
        self.custody.claim.next = self.licence.claim.val();
        self.custody.frame.next = wish.frame;
        self.custody.spills.next = self.licence.spills.val();
        self.custody.fresh.next = self.licence.fresh.q.val();
        self.custody.stale.next = self.licence.stale.q.val();
        self.custody.phase.next = phase;
        for i in 0..5 {
            let copy = self.cache.copies[i].val();
            self.custody.copies[i].next = EntryCopy { is_held: copy.is_held & is_chosen, ..copy };
        }
        self.custody.copies[5].next = EntryCopy {
            is_held: self.walker.has_valid_entry.val() & (self.walker.entry_page.val() == page),
            entry: self.walker.entry.val(),
            holds_the_flush: false,
        };

        if (self.cache.answered.val() & wishing).any() {
            assert(
                "judges_what_was_claimed",
                self.cache.claimed.q.val() == self.licence.claim.val(),
            );
        }
        self.lookups.waiting.next = self.clients.waiting.val();
        self.lookups.wishing.next = wishing;
        self.lookups.page.next = page;
        for i in 0..3 {
            self.lookups.places[i].next = self.cache.lookups[i].val();
        }
        for i in 0..WAITING + 1 {
            self.lookups.places[3 + i].next = self.walker.lookups[i].val();
        }

        self.clients.wish.next = wish;
        self.clients.client.next = client;
        self.clients.wishing.next = wishing;
        for i in 0..CLIENTS {
            self.clients.standings[i].next = self.translators[i].standing.val();
        }
        for i in 0..UNWRITTEN {
            self.clients.steered[i].next = self.steering.unwritten.contents[i].val();
        }
        self.clients.steered_count.next = unwritten;
        self.clients.is_unsteered.next = is_unsteered;
        self.clients.unsteered.next = writer;
        self.custody.transfers[0].next = self.clients.in_translator.val();
        self.custody.transfers[1].next = self.clients.at_host.val();
        self.custody.counted.next = self.clients.standing.val().counted;
        self.custody.watched.next = self.clients.standing.val().watched;
    }
}
