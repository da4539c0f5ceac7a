//! A node whose host is behind PCI Express.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bridge::Bridge;
use crate::network::{Network, NetworkClient};
use crate::pci::ports::{TlpSink, TlpSource};
use crate::pci::{PciLinkWatch, Xilinx7Ports};
use crate::phy::CablePins;

#[derive(LogicBlock)]
pub(crate) struct PciNode {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<Narrow<CablePins>>,
    pub s_axis_pcie: Optional<TlpSink>,
    pub m_axis_pcie: Optional<TlpSource>,
    pub xilinx7_: Optional<Xilinx7Ports>,
    /// A bit for each queue that holds work; see `scivia_spec::registers::occupied_queues`.
    pub occupied: Signal<Out, Bits<128>>,
    watch: Optional<PciLinkWatch>,
    bridge: Bridge,
    network: Network,
    _name: String,
}

impl PciNode {
    pub fn new(params: &Params, name: &str, links: usize) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            link: CablePins::several(params, links),
            s_axis_pcie: Optional::when(!params.has_hard_block(), TlpSink::default),
            m_axis_pcie: Optional::when(!params.has_hard_block(), TlpSource::default),
            xilinx7_: Optional::when(params.has_hard_block(), Xilinx7Ports::default),
            occupied: Signal::default(),
            watch: Optional::when(params.has_hard_block(), PciLinkWatch::default),
            bridge: Bridge::new(params),
            network: Network::new(params, links, true),
            _name: name.to_owned(),
        }
    }
}

/// A PCI Express bridge on one or more SCI rings, between which it forwards. Reset is
/// synchronous, and 16 cycles are enough. `occupied` is for debugging, and may be left open.
#[hdl(name = self._name)]
impl Logic for PciNode {
    fn update(&mut self) {
        if self.xilinx7_.is_present() {
            clock!(self, clock, watch);
            let rst = self.clock.val().rst | self.watch.resets.val();
            self.bridge.clock.next = Domain { clk: self.clock.val().clk, rst };
            self.network.clock.next = Domain { clk: self.clock.val().clk, rst };
            Xilinx7Ports::link(&mut self.xilinx7_, &mut self.bridge.xilinx7_);
            self.watch.up.next = self.xilinx7_.user_lnk_up.val();
            self.watch.sends.next =
                self.bridge.xilinx7_.s_axis_tx_tvalid.val() & self.xilinx7_.s_axis_tx_tready.val();
            self.watch.last.next = self.bridge.xilinx7_.s_axis_tx_tlast.val();
        } else {
            clock!(self, clock, bridge, network);
            TlpSink::link(&mut self.s_axis_pcie, &mut self.bridge.s_axis_pcie);
            TlpSource::link(&mut self.m_axis_pcie, &mut self.bridge.m_axis_pcie);
        }
        self.bridge.node_id.next = self.node_id.val();
        self.network.node_id.next = self.node_id.val();
        NetworkClient::join(&mut self.bridge.network, &mut self.network.host);
        for i in 0..self.link.len() {
            CablePins::link(&mut self.link[i], &mut self.network.pins[i]);
        }
        self.occupied.next = concat::<88>((
            self.bridge.mailbox_occupied.val(),
            self.network.fabric_occupied.val().resize::<8>(),
            self.bridge.occupied.val(),
            self.network.links_occupied.val(),
        ))
        .resize::<128>();
    }
}
