//! A node on an AXI4 bus.

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;

use crate::Params;
use crate::axi::{AxiBridge, AxiLiteSubordinate, AxiManager, AxiSubordinate};
use crate::network::{Network, NetworkClient};
use crate::phy::CablePins;
use crate::prim::Channel;

/// Where the bits of `scivia_spec::coherence::QUEUES` start in `occupied`.
const COHERENT_WORK: u64 = 88;

#[derive(LogicBlock)]
pub(crate) struct AxiNode {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<Narrow<CablePins>>,
    pub s_axi: Narrow<AxiSubordinate>,
    pub m_axi: Narrow<AxiManager>,
    pub s_axil: Optional<AxiLiteSubordinate>,
    pub irq: Signal<Out, bool>,
    /// A bit for each queue that holds work; see `scivia_spec::registers::occupied_queues`.
    pub occupied: Signal<Out, Bits<128>>,
    bridge: AxiBridge,
    network: Network,
    s_axi_b: Ghost<Channel>,
    s_axi_r: Ghost<Channel>,
    m_axi_aw: Ghost<Channel>,
    m_axi_w: Ghost<Channel>,
    m_axi_ar: Ghost<Channel>,
    _name: String,
}

impl AxiNode {
    pub fn new(params: &Params, config: &Config, name: &str, links: usize) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            link: CablePins::several(params, links),
            s_axi: AxiSubordinate::of_node(config),
            m_axi: AxiManager::of_node(config),
            s_axil: AxiLiteSubordinate::of_node(config),
            irq: Signal::default(),
            occupied: Signal::default(),
            bridge: AxiBridge::new(params, config),
            network: Network::new(params, links, true),
            s_axi_b: Ghost::default(),
            s_axi_r: Ghost::default(),
            m_axi_aw: Ghost::default(),
            m_axi_w: Ghost::default(),
            m_axi_ar: Ghost::default(),
            _name: name.to_owned(),
        }
    }
}

/// An AXI4 bridge on one or more SCI rings, between which it forwards. Reset is
/// synchronous, and 16 cycles are enough. `occupied` is for debugging, and may be left open.
#[hdl(name = self._name)]
impl Logic for AxiNode {
    fn update(&mut self) {
        clock!(self, clock, bridge, network);
        self.bridge.node_id.next = self.node_id.val();
        self.network.node_id.next = self.node_id.val();
        AxiSubordinate::link(&mut self.s_axi, &mut self.bridge.s_axi);
        AxiManager::link(&mut self.m_axi, &mut self.bridge.m_axi);
        if self.s_axil.is_present() {
            AxiLiteSubordinate::link(&mut self.s_axil, &mut self.bridge.s_axil);
        }
        self.irq.next = self.bridge.irq.val();
        NetworkClient::join(&mut self.bridge.network, &mut self.network.host);
        for i in 0..self.link.len() {
            CablePins::link(&mut self.link[i], &mut self.network.pins[i]);
        }
        self.occupied.next = concat::<128>((
            self.network.fabric_occupied.val(),
            self.bridge.occupied.val(),
            self.network.links_occupied.val(),
        ));
        if self.bridge.coherent_work.is_present() {
            self.occupied.next = self.occupied.val()
                | (self.bridge.coherent_work.val().resize::<128>() << COHERENT_WORK);
        }
    }

    fn check(&mut self) {
        // Ids and addresses are read before they are narrowed.
        clock!(self, clock, s_axi_b, s_axi_r, m_axi_aw, m_axi_w, m_axi_ar);
        self.s_axi_b.valid.next = self.s_axi.bvalid.val();
        self.s_axi_b.ready.next = self.s_axi.bready.val();
        self.s_axi_b.payload.next =
            concat::<18>((self.bridge.s_axi.bid.val(), self.s_axi.bresp.val())).resize::<128>();
        self.s_axi_r.valid.next = self.s_axi.rvalid.val();
        self.s_axi_r.ready.next = self.s_axi.rready.val();
        self.s_axi_r.payload.next = concat::<83>((
            self.bridge.s_axi.rid.val(),
            self.s_axi.rdata.val(),
            self.s_axi.rresp.val(),
            self.s_axi.rlast.val(),
        ))
        .resize::<128>();

        self.m_axi_aw.valid.next = self.m_axi.awvalid.val();
        self.m_axi_aw.ready.next = self.m_axi.awready.val();
        self.m_axi_aw.payload.next = concat::<105>((
            self.bridge.m_axi.awid.val(),
            self.bridge.m_axi.awaddr.val(),
            self.m_axi.awlen.val(),
            self.m_axi.awsize.val(),
            self.m_axi.awburst.val(),
            self.m_axi.awlock.val(),
            self.m_axi.awcache.val(),
            self.m_axi.awprot.val(),
            self.m_axi.awqos.val(),
        ))
        .resize::<128>();
        self.m_axi_w.valid.next = self.m_axi.wvalid.val();
        self.m_axi_w.ready.next = self.m_axi.wready.val();
        self.m_axi_w.payload.next =
            concat::<73>((self.m_axi.wdata.val(), self.m_axi.wstrb.val(), self.m_axi.wlast.val()))
                .resize::<128>();
        self.m_axi_ar.valid.next = self.m_axi.arvalid.val();
        self.m_axi_ar.ready.next = self.m_axi.arready.val();
        self.m_axi_ar.payload.next = concat::<105>((
            self.bridge.m_axi.arid.val(),
            self.bridge.m_axi.araddr.val(),
            self.m_axi.arlen.val(),
            self.m_axi.arsize.val(),
            self.m_axi.arburst.val(),
            self.m_axi.arlock.val(),
            self.m_axi.arcache.val(),
            self.m_axi.arprot.val(),
            self.m_axi.arqos.val(),
        ))
        .resize::<128>();

        let is_ready =
            self.s_axi.awready.val() | self.s_axi.wready.val() | self.s_axi.arready.val();
        assert("s_axi_takes_nothing_in_reset", past(true) | !is_ready);
        cover("s_axi_answer_waits", self.s_axi.rvalid.val() & !self.s_axi.rready.val());
    }
}
