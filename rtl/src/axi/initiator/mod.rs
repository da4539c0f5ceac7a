//! The transactions of `s_axi`, as packets to other nodes. docs/axi.md describes what a user sees.
//!
//! ```text
//! AW ─ decoder ─ walker ─┬─ splitter ─ gatherer ─ sender ─ lane 1 ─ ring ─ responder ─ B
//! W ─────────────────────┘
//! AR ─ decoder ─ walker ─ asker ─ lane 2 ─ filler ─ ring ─ responder ─ R
//! ```

mod cookie_ring;
mod decoder;
mod monitors;
mod reads;
mod records;
mod walker;
mod window_map;
mod writes;

use scivia_hdl::prelude::*;
use scivia_spec::axi::{Config, burst, response};

use super::AxiSubordinate;
use super::registers::{LockPort, RegisterClient};
use crate::transport::RequesterClient;
pub(super) use decoder::BurstDecoder;
use reads::AxiReads;
pub(super) use records::{Burst, Command, ReadBeat, WriteBeat, WriteResponse};
pub(super) use walker::BurstWalker;
use writes::AxiWrites;
pub(super) use writes::{Receipt, WriteResponder};

#[derive(LogicBlock, Default)]
pub(super) struct AxiInitiator {
    pub clock: Signal<In, Domain>,
    pub s_axi: AxiSubordinate,
    pub stores: RequesterClient,
    pub loads: RequesterClient,
    pub registers: RegisterClient,
    pub locks: LockPort,
    /// From bit 0, a pulse for each packet of stores, of loads and of a lock, and each that failed.
    pub counted: Signal<Out, Bits<4>>,
    /// The bits of `scivia_spec::window::QUEUES`.
    pub occupied: Signal<Out, Bits<8>>,
    writes: AxiWrites,
    reads: AxiReads,
}

impl AxiInitiator {
    pub fn new(config: &Config) -> Self {
        Self { writes: AxiWrites::new(config), reads: AxiReads::new(config), ..Self::default() }
    }
}

/// Answers writes in their order and reads in theirs, whatever their ids. It counts the beats of a
/// write, and so has no use for WLAST. An exclusive access is an ordinary one, and gets OKAY.
#[hdl]
impl Logic for AxiInitiator {
    fn update(&mut self) {
        clock!(self, clock, writes, reads);
        self.writes.commands.valid.next = self.s_axi.awvalid.val();
        self.writes.commands.data.next = Command {
            id: self.s_axi.awid.val(),
            address: self.s_axi.awaddr.val(),
            length: self.s_axi.awlen.val(),
            size: self.s_axi.awsize.val(),
            kind: self.s_axi.awburst.val(),
        };
        self.s_axi.awready.next = self.writes.commands.ready.val();
        self.writes.beats.valid.next = self.s_axi.wvalid.val();
        self.writes.beats.data.next =
            WriteBeat { data: self.s_axi.wdata.val(), strobes: self.s_axi.wstrb.val() };
        self.s_axi.wready.next = self.writes.beats.ready.val();
        self.s_axi.bvalid.next = self.writes.responses.valid.val();
        self.s_axi.bid.next = self.writes.responses.data.val().id;
        self.s_axi.bresp.next = self.writes.responses.data.val().response;
        self.writes.responses.ready.next = self.s_axi.bready.val();
        RequesterClient::link(&mut self.stores, &mut self.writes.lane);
        connect!(self.writes.register_stores => self.registers.stores);

        self.reads.commands.valid.next = self.s_axi.arvalid.val();
        self.reads.commands.data.next = Command {
            id: self.s_axi.arid.val(),
            address: self.s_axi.araddr.val(),
            length: self.s_axi.arlen.val(),
            size: self.s_axi.arsize.val(),
            kind: self.s_axi.arburst.val(),
        };
        self.s_axi.arready.next = self.reads.commands.ready.val();
        let beat = self.reads.beats.data.val();
        self.s_axi.rvalid.next = self.reads.beats.valid.val();
        self.s_axi.rid.next = beat.id;
        self.s_axi.rdata.next = beat.data;
        self.s_axi.rresp.next = beat.response;
        self.s_axi.rlast.next = beat.last;
        self.reads.beats.ready.next = self.s_axi.rready.val();
        RequesterClient::link(&mut self.loads, &mut self.reads.lane);
        connect!(self.reads.register_loads => self.registers.loads);
        self.reads.register_value.next = self.registers.loaded.val();
        LockPort::link(&mut self.locks, &mut self.reads.locks);

        // The transport gives one outcome at a time, so the two lanes never fail together.
        self.counted.next = concat::<4>((
            self.writes.fails.val() | self.reads.fails.val(),
            self.reads.sends_lock.val(),
            self.reads.sends_load.val(),
            self.writes.sends.val(),
        ));
        self.occupied.next =
            concat::<8>((bits::<4>(0), self.reads.occupied.val(), self.writes.occupied.val()));
    }

    fn check(&mut self) {
        if self.s_axi.awvalid.val() & self.s_axi.awready.val() {
            cover("host_write_fixed", self.s_axi.awburst.val() == burst::FIXED);
            cover("host_write_incr", self.s_axi.awburst.val() == burst::INCR);
            cover("host_write_wrap", self.s_axi.awburst.val() == burst::WRAP);
            cover("host_write_narrow", self.s_axi.awsize.val() != 3);
            cover("host_write_of_256_beats", self.s_axi.awlen.val().all());
        }
        if self.s_axi.arvalid.val() & self.s_axi.arready.val() {
            cover("host_read_fixed", self.s_axi.arburst.val() == burst::FIXED);
            cover("host_read_incr", self.s_axi.arburst.val() == burst::INCR);
            cover("host_read_wrap", self.s_axi.arburst.val() == burst::WRAP);
            cover("host_read_narrow", self.s_axi.arsize.val() != 3);
            cover("host_read_of_256_beats", self.s_axi.arlen.val().all());
        }
        if self.s_axi.bvalid.val() & self.s_axi.bready.val() {
            cover("error_write_slverr", self.s_axi.bresp.val() == response::SLVERR);
            cover("error_write_decerr", self.s_axi.bresp.val() == response::DECERR);
        }
        if self.s_axi.rvalid.val() & self.s_axi.rready.val() {
            cover("error_read_slverr", self.s_axi.rresp.val() == response::SLVERR);
            cover("error_read_decerr", self.s_axi.rresp.val() == response::DECERR);
        }
    }
}
