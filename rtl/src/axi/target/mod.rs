//! Other nodes' reads, writes and locks, as transactions on `m_axi`.
//!
//! ```text
//!                      ┌─ write_queue ─ writer ─── AW, W    B ─ results (stores)
//! deliveries ─ gate ───┤                  locker
//!                      └─ reader ───────────────── AR       R ─ results (loads), answerer
//! ```
//!
//! A lock joins both queues, and runs when it has come to the front of each.

mod answerer;
mod gate;
mod locker;
mod monitors;
mod reader;
mod records;
mod results;
mod write_queue;
mod writer;

use scivia_hdl::prelude::*;
use scivia_spec::axi::{Config, burst};

use self::{
    answerer::AxiAnswerer, gate::AxiGate, locker::AxiLocker, monitors::WriteBursts,
    reader::AxiReader, records::Transfer, results::AxiResults, write_queue::AxiWriteQueue,
    writer::AxiWriter,
};
use super::AxiManager;
use crate::link::Beat;
use crate::transport::ResponderClient;

/// `AxCACHE`: nothing on the way may answer early, merge or read ahead.
const DEVICE_NON_BUFFERABLE: u64 = 0b0000;
/// `AxPROT`: a peer has the least of rights.
const UNPRIVILEGED_NON_SECURE: u64 = 0b010;

#[derive(LogicBlock, Default)]
pub(super) struct AxiTarget {
    pub clock: Signal<In, Domain>,
    pub m_axi: AxiManager,
    pub stores: ResponderClient,
    /// Loads and locks.
    pub loads: ResponderClient,
    /// A pulse for each of `scivia_spec::export::COUNTERS`.
    pub counted: Signal<Out, Bits<4>>,
    /// The bits of `scivia_spec::export::QUEUES`.
    pub occupied: Signal<Out, Bits<8>>,
    gate: AxiGate,
    queue: AxiWriteQueue,
    writer: AxiWriter,
    store_results: AxiResults,
    reader: AxiReader,
    load_results: AxiResults,
    answerer: AxiAnswerer,
    locker: AxiLocker,
    /// Only if an export is writable.
    writes: Optional<Ghost<WriteBursts>>,
    /// The address bits that any export uses. Synthesis keeps no RAM for the others.
    _address_mask: u64,
}

impl AxiTarget {
    pub fn new(config: &Config) -> Self {
        let end = config.exports.iter().map(|export| export.base + export.size).max();
        Self {
            gate: AxiGate::new(&config.exports),
            queue: AxiWriteQueue::new(),
            writer: AxiWriter::new(),
            store_results: AxiResults::new(),
            reader: AxiReader::new(),
            load_results: AxiResults::new(),
            writes: Optional::when(
                config.exports.iter().any(|export| export.is_writable),
                Ghost::default,
            ),
            _address_mask: end.map_or(0, |end| end.next_power_of_two() - 1),
            ..Self::default()
        }
    }
}

/// A store is on the bus four cycles after its delivery, and a load five. All use id 0, so the bus
/// keeps their order. Whatever the bus does, a lane that shows room takes a whole packet at once.
///
/// Assumes that the lanes' payloads come in the order of their deliveries, as from one transport.
#[hdl]
impl Logic for AxiTarget {
    fn update(&mut self) {
        clock!(self, clock, gate, queue, writer, store_results, reader, load_results);
        clock!(self, clock, answerer, locker);
        let has_store = self.stores.delivery.valid.val();
        self.stores.delivery.ready.next = true;
        self.loads.delivery.ready.next = !has_store;
        self.gate.takes_store.next = has_store;
        self.gate.takes_load.next = self.loads.delivery.fires();
        self.gate.delivery.next = if has_store {
            self.stores.delivery.data.val()
        } else {
            self.loads.delivery.data.val()
        };
        self.counted.next = self.gate.counted.val();

        let has_store_data = self.stores.delivery_data.valid.val();
        self.stores.delivery_data.ready.next = true;
        self.loads.delivery_data.ready.next = !has_store_data;
        self.queue.has_word.next = has_store_data | self.loads.delivery_data.valid.val();
        self.queue.word.next = if has_store_data {
            self.stores.delivery_data.data.val()
        } else {
            self.loads.delivery_data.data.val()
        };
        self.queue.has_job.next = self.gate.gives_payload.val();
        self.queue.job.next = self.gate.job.val();
        connect!(self.queue.words => self.writer.words);

        let write = self.writer.addresses.data.val();
        self.m_axi.awid.next = 0.into();
        self.m_axi.awaddr.next = write.address.resize::<64>() & self._address_mask;
        self.m_axi.awlen.next = write.length.resize::<8>();
        self.m_axi.awsize.next = write.size.resize::<3>();
        self.m_axi.awburst.next = burst::INCR.into();
        self.m_axi.awlock.next = false;
        self.m_axi.awcache.next = DEVICE_NON_BUFFERABLE.into();
        self.m_axi.awprot.next = UNPRIVILEGED_NON_SECURE.into();
        self.m_axi.awqos.next = 0.into();
        self.m_axi.awvalid.next = self.writer.addresses.valid.val();
        self.writer.addresses.ready.next = self.m_axi.awready.val();
        self.m_axi.wdata.next = self.writer.beats.data.val().data;
        self.m_axi.wstrb.next = self.writer.beats.data.val().strobes;
        self.m_axi.wlast.next = self.writer.beats.data.val().last;
        self.m_axi.wvalid.next = self.writer.beats.valid.val();
        self.writer.beats.ready.next = self.m_axi.wready.val();
        self.m_axi.bready.next = true;
        self.writer.answered.next = self.m_axi.bvalid.val();

        self.stores.room.next = self.store_results.has_room.val() & self.queue.has_room.val();
        self.store_results.has_request.next = self.gate.gives_store.val();
        self.store_results.request.next = self.gate.pending.val();
        self.store_results.has_response.next =
            self.m_axi.bvalid.val() & !self.locker.awaits_write.val();
        self.store_results.response.next = self.m_axi.bresp.val();
        self.store_results.answers.ready.next = true;
        connect!(self.store_results.results => self.stores.result);
        self.stores.result_data.valid.next = false;
        self.stores.result_data.data.next = Beat::default();

        let read = self.reader.addresses.data.val();
        self.reader.has_job.next = self.gate.gives_read.val();
        self.reader.job.next = self.gate.job.val();
        self.m_axi.arid.next = 0.into();
        self.m_axi.araddr.next = read.address.resize::<64>() & self._address_mask;
        self.m_axi.arlen.next = read.length.resize::<8>();
        self.m_axi.arsize.next = read.size.resize::<3>();
        self.m_axi.arburst.next = burst::INCR.into();
        self.m_axi.arlock.next = false;
        self.m_axi.arcache.next = DEVICE_NON_BUFFERABLE.into();
        self.m_axi.arprot.next = UNPRIVILEGED_NON_SECURE.into();
        self.m_axi.arqos.next = 0.into();
        self.m_axi.arvalid.next = self.reader.addresses.valid.val();
        self.reader.addresses.ready.next = self.m_axi.arready.val();
        self.m_axi.rready.next = true;
        self.reader.has_beat.next = self.m_axi.rvalid.val();
        self.reader.is_last.next = self.m_axi.rlast.val();
        self.reader.beat_response.next = self.m_axi.rresp.val();
        self.answerer.has_word.next = self.m_axi.rvalid.val();
        self.answerer.word.next =
            Beat { data: self.m_axi.rdata.val(), last: self.m_axi.rlast.val() };

        let lock_ends = self.locker.ends.val();
        self.loads.room.next = self.load_results.has_room.val() & self.queue.has_room.val();
        self.load_results.has_request.next = self.gate.gives_load.val();
        self.load_results.request.next = self.gate.pending.val();
        self.load_results.has_response.next = lock_ends | self.reader.has_response.val();
        self.load_results.response.next =
            if lock_ends { self.locker.response.val() } else { self.reader.response.val() };
        connect!(self.load_results.results => self.loads.result);
        connect!(self.load_results.answers => self.answerer.answers);
        connect!(self.answerer.words => self.loads.result_data);

        self.locker.has_operand.next = self.writer.has_operand.val();
        self.locker.operand.next = self.queue.words.data.val();
        self.locker.is_quiet.next = self.writer.is_quiet.val();
        self.reader.lock_may_read.next = self.locker.awaits_read.val();
        self.locker.fetches.next = self.reader.fetches_old.val();
        self.locker.fetched.next = self.m_axi.rdata.val();
        self.locker.read_response.next = self.m_axi.rresp.val();
        self.writer.lock_writes.next = self.locker.writes.val();
        self.writer.lock_leaves.next = self.locker.leaves.val();
        self.writer.lock_value.next = self.locker.new.val();
        self.locker.answered.next = self.m_axi.bvalid.val();
        self.locker.write_response.next = self.m_axi.bresp.val();
        self.reader.lock_ends.next = lock_ends;

        self.occupied.next = concat::<3>((
            self.locker.occupied.val(),
            self.load_results.occupied.val() | self.answerer.words.valid.val(),
            self.store_results.occupied.val(),
        ))
        .resize::<8>();
    }

    fn check(&mut self) {
        if self.writes.is_present() {
            clock!(self, clock, writes);
            self.writes.awvalid.next = self.m_axi.awvalid.val();
            self.writes.awready.next = self.m_axi.awready.val();
            self.writes.aw.next = Transfer {
                size: self.m_axi.awsize.val().resize::<2>(),
                length: self.m_axi.awlen.val().resize::<5>(),
                address: self.m_axi.awaddr.val().resize::<48>(),
            };
            self.writes.wvalid.next = self.m_axi.wvalid.val();
            self.writes.wready.next = self.m_axi.wready.val();
            self.writes.wstrb.next = self.m_axi.wstrb.val();
            self.writes.wlast.next = self.m_axi.wlast.val();
            self.writes.bvalid.next = self.m_axi.bvalid.val();
            let is_short = (self.m_axi.awlen.val() < 32) & (self.m_axi.awsize.val() < 4);
            assert("writes_increment", is_short & (self.m_axi.awburst.val() == burst::INCR));
            let is_owed = self.writes.addressed.q.val().any() & self.writes.written.q.val().any();
            assume("b_follows_aw_and_the_last_beat_of_w", is_owed | !self.m_axi.bvalid.val());
        }
    }

    fn prove(&mut self) {
        if self.writes.is_present() {
            let addressed = self.writes.addressed.q.val();
            let written = self.writes.written.q.val();
            let awvalid = self.m_axi.awvalid.val();
            let wvalid = self.m_axi.wvalid.val();
            cover("hears_b", self.m_axi.bvalid.val());

            let lacking = self.writes.lacking.val();
            let unanswered = self.writer.unanswered.level.val();
            assert("counts_addresses", unanswered == addressed.resize::<16>() + awvalid);
            assert("counts_last_beats", unanswered == written.resize::<16>() + lacking.any());

            let queued = self.queue.words.data.val();
            let unoffered = self.queue.unoffered.val();
            let unsent = lacking - wvalid.resize::<6>();
            if !self.queue.words.valid.val() {
                assert("pauses_in_step", unsent == unoffered);
            } else if queued.opens {
                let further = queued.transfer.length.resize::<6>();
                assert(
                    "opens_in_step",
                    !unsent.any()
                        & (unoffered == further)
                        & (queued.is_lock | (queued.last != further.any())),
                );
            } else {
                assert(
                    "goes_on_in_step",
                    (unsent == unoffered + 1) & (queued.last != unoffered.any()),
                );
            }
        }
    }
}
