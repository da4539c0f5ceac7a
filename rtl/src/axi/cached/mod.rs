//! What joins an AXI4 node's ports to its coherent cache. docs/coherence.md describes what a user sees.
//!
//! ```text
//! AR ─ fork ─┬─ reads ──┐
//! AW ─ fork ─┼─ writes ─┼─ cache      directory ─┬─ port share ─ m_axi
//! locks ─────┼─ locker ─┘                target ─┘
//!            └─ initiator
//! ```

mod fork;
mod line_walker;
mod locator;
mod locker;
mod port_share;
mod reads;
mod reservations;
mod writes;

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;

use super::initiator::{Command, WriteBeat};
use super::registers::{LockClient, LockPort};
use super::{AxiManager, AxiSubordinate};
use crate::Params;
use crate::coherence::{CLIENTS, CacheClient, Line};
use fork::BurstFork;
use locker::CachedLocker;
pub(super) use port_share::PortShare;
use reads::CachedReads;
use reservations::Reservations;
use writes::CachedWrites;

#[derive(LogicBlock, Default)]
pub(super) struct CacheFront {
    pub clock: Signal<In, Domain>,
    pub s_axi: AxiSubordinate,
    pub locks: LockPort,
    /// What lies outside the coherent range.
    pub plain: AxiManager,
    pub plain_locks: LockClient,
    /// Reads, writes and locks.
    pub cache: [CacheClient; CLIENTS],
    pub visited: Signal<In, Line>,
    pub disturbs: Signal<In, bool>,
    pub busy: Signal<Out, bool>,
    ar: BurstFork,
    aw: BurstFork,
    /// Beats that AW has announced and W has not brought.
    owed: Reg<Bits<10>>,
    reader: CachedReads,
    writer: CachedWrites,
    reservations: Reservations,
    locker: CachedLocker,
}

impl CacheFront {
    pub fn new(params: &Params, config: &Config) -> Self {
        let lines = config.coherence.expect("the design is coherent").lines();
        Self {
            ar: BurstFork::new(params, config),
            aw: BurstFork::new(params, config),
            reservations: Reservations::new(params.nodes, lines),
            locker: CachedLocker::new(params),
            ..Self::default()
        }
    }
}

/// Serves the coherent range from the cache, and passes all else on. W waits for its AW, which tells its way.
#[hdl]
impl Logic for CacheFront {
    fn update(&mut self) {
        dff_setup!(self, clock, owed);
        clock!(self, clock, ar, aw, reader, writer, reservations, locker);
        self.ar.commands.valid.next = self.s_axi.arvalid.val();
        self.ar.commands.data.next = Command {
            id: self.s_axi.arid.val(),
            address: self.s_axi.araddr.val(),
            length: self.s_axi.arlen.val(),
            size: self.s_axi.arsize.val(),
            kind: self.s_axi.arburst.val(),
        };
        self.ar.is_exclusive.next = self.s_axi.arlock.val();
        self.s_axi.arready.next = self.ar.commands.ready.val();
        connect!(self.ar.cached => self.reader.bursts);
        let read = self.ar.plain.data.val();
        self.plain.arvalid.next = self.ar.plain.valid.val();
        self.plain.arid.next = read.id;
        self.plain.araddr.next = read.address;
        self.plain.arlen.next = read.length;
        self.plain.arsize.next = read.size;
        self.plain.arburst.next = read.kind;
        self.plain.arlock.next = false;
        self.plain.arcache.next = 0.into();
        self.plain.arprot.next = 0.into();
        self.plain.arqos.next = 0.into();
        self.ar.plain.ready.next = self.plain.arready.val();

        let has_beat = self.reader.beats.valid.val();
        let beat = self.reader.beats.data.val();
        let rready = self.s_axi.rready.val();
        self.s_axi.rvalid.next = has_beat | self.plain.rvalid.val();
        self.s_axi.rid.next = if has_beat { beat.id } else { self.plain.rid.val() };
        self.s_axi.rdata.next = if has_beat { beat.data } else { self.plain.rdata.val() };
        self.s_axi.rresp.next = if has_beat { beat.response } else { self.plain.rresp.val() };
        self.s_axi.rlast.next = if has_beat { beat.last } else { self.plain.rlast.val() };
        self.reader.beats.ready.next = rready;
        self.plain.rready.next = rready;
        self.ar.ends.next = self.s_axi.rvalid.val() & self.s_axi.rlast.val() & rready;

        self.aw.commands.valid.next = self.s_axi.awvalid.val();
        self.aw.commands.data.next = Command {
            id: self.s_axi.awid.val(),
            address: self.s_axi.awaddr.val(),
            length: self.s_axi.awlen.val(),
            size: self.s_axi.awsize.val(),
            kind: self.s_axi.awburst.val(),
        };
        self.aw.is_exclusive.next = self.s_axi.awlock.val();
        self.s_axi.awready.next = self.aw.commands.ready.val();
        connect!(self.aw.cached => self.writer.bursts);
        let write = self.aw.plain.data.val();
        self.plain.awvalid.next = self.aw.plain.valid.val();
        self.plain.awid.next = write.id;
        self.plain.awaddr.next = write.address;
        self.plain.awlen.next = write.length;
        self.plain.awsize.next = write.size;
        self.plain.awburst.next = write.kind;
        self.plain.awlock.next = false;
        self.plain.awcache.next = 0.into();
        self.plain.awprot.next = 0.into();
        self.plain.awqos.next = 0.into();
        self.aw.plain.ready.next = self.plain.awready.val();

        let owed = self.owed.q.val();
        let uses_cache = self.aw.uses_cache.val();
        let is_due = owed.any() & self.s_axi.wvalid.val();
        let has_room =
            if uses_cache { self.writer.beats.ready.val() } else { self.plain.wready.val() };
        let announced: Bits<10> = if self.aw.has_opened.val() {
            self.aw.further_beats.val().resize::<10>() + 1
        } else {
            0.into()
        };
        self.owed.d.next = owed + announced - (is_due & has_room).resize::<10>();
        self.s_axi.wready.next = owed.any() & has_room;
        self.writer.beats.valid.next = is_due & uses_cache;
        self.writer.beats.data.next =
            WriteBeat { data: self.s_axi.wdata.val(), strobes: self.s_axi.wstrb.val() };
        self.plain.wvalid.next = is_due & !uses_cache;
        self.plain.wdata.next = self.s_axi.wdata.val();
        self.plain.wstrb.next = self.s_axi.wstrb.val();
        self.plain.wlast.next = self.s_axi.wlast.val();

        let has_response = self.writer.responses.valid.val();
        let response = self.writer.responses.data.val();
        let bready = self.s_axi.bready.val();
        self.s_axi.bvalid.next = has_response | self.plain.bvalid.val();
        self.s_axi.bid.next = if has_response { response.id } else { self.plain.bid.val() };
        self.s_axi.bresp.next =
            if has_response { response.response } else { self.plain.bresp.val() };
        self.writer.responses.ready.next = bready;
        self.plain.bready.next = bready;
        self.aw.ends.next = self.s_axi.bvalid.val() & bready;

        LockPort::link(&mut self.locks, &mut self.locker.locks);
        LockClient::link(&mut self.plain_locks, &mut self.locker.plain);
        CacheClient::link(&mut self.cache[0], &mut self.reader.cache);
        CacheClient::link(&mut self.cache[1], &mut self.writer.cache);
        CacheClient::link(&mut self.cache[2], &mut self.locker.cache);
        self.reservations.visited.next = self.visited.val();
        self.reservations.disturbs.next = self.disturbs.val();
        self.reservations.reserves.next = self.reader.reserves.val();
        self.reservations.reader.next = self.reader.id.val();
        self.reservations.writer.next = self.writer.id.val();
        self.reservations.written.next = self.writer.cache.access.val().tag;
        self.writer.is_reserved.next = self.reservations.is_reserved.val();
        self.busy.next = self.ar.busy.val() | self.aw.busy.val();
    }

    fn check(&mut self) {
        assume("one_way_has_beats", !(has_beat & self.plain.rvalid.val()));
        assume("one_way_has_responses", !(has_response & self.plain.bvalid.val()));
    }
}
