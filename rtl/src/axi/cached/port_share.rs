//! Shares `m_axi` between the target and the directory.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;
use scivia_spec::coherence::{Config, LINE_BYTES};
use scivia_spec::export::status;

use crate::axi::{AxiManager, AxiSubordinate};
use crate::coherence::MemoryPort;

/// More than the target and the directory ever have open, of reads or of writes.
const OPEN: usize = 32;
const FURTHER_BEATS: u64 = LINE_BYTES / 8 - 1;
const WHOLE_WORDS: u64 = 3;

#[derive(LogicBlock, Default)]
pub(in crate::axi) struct PortShare {
    pub clock: Signal<In, Domain>,
    /// It offers each write's address with its first beat, and only once the write before has left.
    pub target: AxiSubordinate,
    pub lines: MemoryPort,
    pub m_axi: AxiManager,
    address: Reg<Bits<48>>,
    wants_read: Reg<bool>,
    has_ar: Reg<bool>,
    wants_write: Reg<bool>,
    has_aw_and_w: Reg<bool>,
    /// Of the write that is on the bus.
    aw_has_left: Reg<bool>,
    w_has_left: Reg<bool>,
    /// For each open transaction, whether it is the directory's.
    readers: Fifo<bool>,
    writers: Fifo<bool>,
    worst: Reg<Bits<2>>,
    _base: u64,
}

impl PortShare {
    pub fn new(config: Config) -> Self {
        Self {
            address: Reg::default().narrow(clog2((config.base + config.size) as usize)),
            readers: Fifo::new(OPEN),
            writers: Fifo::new(OPEN),
            _base: config.base,
            ..Self::default()
        }
    }
}

/// Puts the directory's line between two bursts of the target. All have id 0, so responses keep their order.
#[hdl]
impl Logic for PortShare {
    fn update(&mut self) {
        dff_setup!(self, clock, address, wants_read, has_ar, wants_write, has_aw_and_w);
        dff_setup!(self, clock, aw_has_left, w_has_left, worst);
        clock!(self, clock, readers, writers);
        self.address.d.next =
            concat::<22>((self.lines.line.val(), bits::<6>(0))).resize::<48>() + self._base;
        let address = self.address.q.val().resize::<64>();

        let has_ar = self.has_ar.q.val();
        let wants_read = self.lines.reads.val() | self.wants_read.q.val();
        let arready = self.m_axi.arready.val();
        let ar_is_free = !self.target.arvalid.val() | arready;
        self.wants_read.d.next = wants_read & !ar_is_free;
        self.has_ar.d.next = if has_ar { !arready } else { wants_read & ar_is_free };
        self.m_axi.arvalid.next = has_ar | self.target.arvalid.val();
        self.m_axi.araddr.next = if has_ar { address } else { self.target.araddr.val() };
        self.m_axi.arlen.next = if has_ar { FURTHER_BEATS.into() } else { self.target.arlen.val() };
        self.m_axi.arsize.next = if has_ar { WHOLE_WORDS.into() } else { self.target.arsize.val() };
        self.m_axi.arid.next = self.target.arid.val();
        self.m_axi.arburst.next = self.target.arburst.val();
        self.m_axi.arlock.next = self.target.arlock.val();
        self.m_axi.arcache.next = self.target.arcache.val();
        self.m_axi.arprot.next = self.target.arprot.val();
        self.m_axi.arqos.next = self.target.arqos.val();
        self.target.arready.next = arready & !has_ar;
        self.readers.push.valid.next = self.m_axi.arvalid.val() & arready;
        self.readers.push.data.next = has_ar;

        let has_word = self.m_axi.rvalid.val() & self.readers.pop.data.val();
        self.readers.pop.ready.next = self.m_axi.rvalid.val() & self.m_axi.rlast.val();
        self.m_axi.rready.next = true;
        self.target.rvalid.next = self.m_axi.rvalid.val() & !self.readers.pop.data.val();
        self.target.rid.next = self.m_axi.rid.val();
        self.target.rdata.next = self.m_axi.rdata.val();
        self.target.rresp.next = self.m_axi.rresp.val();
        self.target.rlast.next = self.m_axi.rlast.val();
        self.lines.has_word.next = has_word;
        self.lines.word.next = self.m_axi.rdata.val();

        let has_both = self.has_aw_and_w.q.val();
        let aw_has_left = self.aw_has_left.q.val();
        let w_has_left = self.w_has_left.q.val();
        let awvalid = if has_both { !aw_has_left } else { self.target.awvalid.val() };
        let gives_word = has_both & self.lines.written.valid.val();
        let wvalid =
            if has_both { self.lines.written.valid.val() } else { self.target.wvalid.val() };
        let written = self.lines.written.data.val();
        let wlast = if gives_word { written.last } else { self.target.wlast.val() };
        let aw_is_done = aw_has_left | (awvalid & self.m_axi.awready.val());
        let w_is_done = w_has_left | (wvalid & wlast & self.m_axi.wready.val());
        let finishes = aw_is_done & w_is_done;
        let wants_write = self.lines.writes.val() | self.wants_write.q.val();
        let is_between = finishes | (!awvalid & !aw_has_left);
        self.aw_has_left.d.next = aw_is_done & !finishes;
        self.w_has_left.d.next = w_is_done & !finishes;
        self.wants_write.d.next = wants_write & !is_between;
        if is_between {
            self.has_aw_and_w.d.next = wants_write;
        }
        self.m_axi.awvalid.next = awvalid;
        self.m_axi.awaddr.next = if has_both { address } else { self.target.awaddr.val() };
        self.m_axi.awlen.next =
            if has_both { FURTHER_BEATS.into() } else { self.target.awlen.val() };
        self.m_axi.awsize.next =
            if has_both { WHOLE_WORDS.into() } else { self.target.awsize.val() };
        self.m_axi.awid.next = self.target.awid.val();
        self.m_axi.awburst.next = self.target.awburst.val();
        self.m_axi.awlock.next = self.target.awlock.val();
        self.m_axi.awcache.next = self.target.awcache.val();
        self.m_axi.awprot.next = self.target.awprot.val();
        self.m_axi.awqos.next = self.target.awqos.val();
        self.m_axi.wvalid.next = wvalid;
        self.m_axi.wdata.next = if gives_word { written.data } else { self.target.wdata.val() };
        self.m_axi.wstrb.next = if gives_word { 0xff.into() } else { self.target.wstrb.val() };
        self.m_axi.wlast.next = wlast;
        self.target.awready.next = self.m_axi.awready.val() & !has_both;
        self.target.wready.next = self.m_axi.wready.val() & !has_both;
        self.lines.written.ready.next = self.m_axi.wready.val() & has_both;
        self.writers.push.valid.next = awvalid & self.m_axi.awready.val();
        self.writers.push.data.next = has_both;

        let has_landed = self.m_axi.bvalid.val() & self.writers.pop.data.val();
        self.writers.pop.ready.next = self.m_axi.bvalid.val();
        self.m_axi.bready.next = true;
        self.target.bvalid.next = self.m_axi.bvalid.val() & !self.writers.pop.data.val();
        self.target.bid.next = self.m_axi.bid.val();
        self.target.bresp.next = self.m_axi.bresp.val();

        // DECERR has the bit of SLVERR too, so the worse of two is their union.
        let worst = if has_landed {
            self.m_axi.bresp.val()
        } else {
            self.worst.q.val() | self.m_axi.rresp.val()
        };
        if has_word {
            self.worst.d.next = if self.m_axi.rlast.val() { response::OKAY.into() } else { worst };
        }
        self.lines.ends.next = has_landed | (has_word & self.m_axi.rlast.val());
        self.lines.status.next = match worst.to_u64() {
            response::DECERR => status::NO_SUCH_ADDRESS.into(),
            response::SLVERR => status::DATA_ERROR.into(),
            _ => status::DONE.into(),
        };
    }

    fn check(&mut self) {
        let has_begun = aw_has_left | w_has_left;
        let is_early =
            (aw_has_left & awvalid) | (w_has_left & wvalid) | (wvalid & !awvalid & !has_begun);
        assume("writes_go_one_after_another", !is_early & !(w_has_left & !awvalid));
        if past(has_ar | has_both) & (has_ar | has_both) {
            assume("line_is_steady", address == past(address));
        }
        cover("coherent_read_waits_for_the_target", self.wants_read.q.val());
        cover("coherent_write_waits_for_the_target", self.wants_write.q.val());
    }
}
