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
    monitors::{Audit, Wish},
    page_walker::PageWalker,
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
const MAIL: usize = 3;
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
    pub mail: DmaWrites,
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
    audit: Ghost<Audit>,
}

impl Tlb {
    pub fn new(params: &Params) -> Self {
        Self {
            resident_entries: ResidentEntries::new(params.export_pages),
            steering: WriteSteering::new(),
            cache: EntryCache::new(params.tlb_entries, params.tlb_ways),
            walker: PageWalker::new(params.tlb_entries),
            audit: Ghost::new(Audit::new()),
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
        connect!(self.mail.request => self.translators[READERS + MAIL].request);
        connect!(self.write_gate.checked[MAIL] => self.mail.checked);
        connect!(self.mail.data => self.steering.data[MAIL]);
        self.mail.written.next = written.get_bit(MAIL);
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
        self.occupied.next = concat::<8>((
            self.invalidator.invalidating.val(),
            !self.walker.idle.val(),
            self.clients_occupied.val(),
        ));
    }

    fn check(&mut self) {
        clock!(self, clock, audit);
        watch!(self.host_send_data.request => self.audit.reads[SEND_DATA]);
        watch!(self.host_send_data.data => self.audit.returns[SEND_DATA]);
        watch!(self.host_descriptors.request => self.audit.reads[DESCRIPTORS]);
        watch!(self.host_descriptors.data => self.audit.returns[DESCRIPTORS]);
        watch!(self.host_writes.request => self.audit.writes);
        self.audit.written.next = self.host_writes.written.val();
        assume("host_finishes_only_what_it_took", self.audit.host_is_sound.val());
    }

    fn prove(&mut self) {
        self.audit.wish.next = any_constant::<Wish>();
        self.audit.access.next = self.register_access.val();
        self.audit.reply.next = self.register_reply.val();
        watch!(self.host_page_walker.request => self.audit.walks);
        watch!(self.host_page_walker.data => self.audit.entries);
        watch!(self.write_gate.admitted => self.audit.admitted);
        for i in 0..CLIENTS {
            watch!(self.translators[i].request => self.audit.requests[i]);
            self.audit.standings[i].next = self.translators[i].standing.val();
        }
        self.audit.invalidate.next = self.registers.invalidate.val();
        self.audit.phase.next = self.invalidator.phase.val();
        self.audit.answered.next = self.cache.answered.val();
        self.audit.claimed.next = self.cache.claimed.q.val();
        self.audit.chosen_page.next = self.cache.tags.chosen.val();
        self.audit.is_walking.next = self.walker.is_reading.val();
        self.audit.arriving_page.next = self.walker.walk.coming.q.val().resize::<20>();
        self.audit.walked.next = self.walker.copy.val();
        self.audit.walked_page.next = self.walker.entry_page.val();
        self.audit.steered_count.next = self.steering.unwritten.level.val().resize::<5>();
        for i in 0..UNWRITTEN {
            self.audit.steered[i].next = self.steering.unwritten.contents[i].val();
        }
        for i in 0..self.audit.cached.len() {
            self.audit.cached[i].next = self.cache.copies[i].val();
        }
        for i in 0..self.audit.in_cache.len() {
            self.audit.in_cache[i].next = self.cache.lookups[i].val();
        }
        for i in 0..self.audit.in_walker.len() {
            self.audit.in_walker[i].next = self.walker.lookups[i].val();
        }
    }
}
