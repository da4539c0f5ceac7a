//! A node of a design that has several rings.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bridge::Bridge;
use crate::fabric::{Fabric, LinkPins};
use crate::link::HasteClient;
use crate::pci::ports::{TlpSink, TlpSource};

#[derive(LogicBlock)]
pub(crate) struct FabricNode {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<LinkPins>,
    pub s_axis_pcie: TlpSink,
    pub m_axis_pcie: TlpSource,
    /// A bit for each queue that holds work; see `scivia_spec::registers::occupied_queues`.
    pub occupied: Signal<Out, Bits<128>>,
    bridge: Bridge,
    fabric: Fabric,
    _name: String,
}

impl FabricNode {
    pub fn new(params: &Params, name: &str, links: usize) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            link: LinkPins::several(links),
            s_axis_pcie: TlpSink::default(),
            m_axis_pcie: TlpSource::default(),
            occupied: Signal::default(),
            bridge: Bridge::new(params),
            fabric: Fabric::new(params, links, true),
            _name: name.to_owned(),
        }
    }
}

/// A PCI Express bridge on SCI rings, between which it forwards. Reset is synchronous, and 16 cycles
/// are enough. `occupied` is for debugging, and may be left open.
#[hdl(name = self._name)]
impl Logic for FabricNode {
    fn update(&mut self) {
        clock!(self, clock, bridge, fabric);
        TlpSink::link(&mut self.s_axis_pcie, &mut self.bridge.s_axis_pcie);
        TlpSource::link(&mut self.m_axis_pcie, &mut self.bridge.m_axis_pcie);
        for i in 0..self.link.len() {
            LinkPins::link(&mut self.link[i], &mut self.fabric.link[i]);
        }
        self.bridge.node_id.next = self.node_id.val();
        self.fabric.node_id.next = self.node_id.val();

        connect!(self.bridge.request_out => self.fabric.request_out);
        connect!(self.bridge.response_out => self.fabric.response_out);
        connect!(self.fabric.request_in => self.bridge.request_in);
        connect!(self.fabric.response_in => self.bridge.response_in);
        HasteClient::join(&mut self.bridge.haste, &mut self.fabric.haste);
        self.bridge.links_up.next = self.fabric.links_up.val();
        self.bridge.usable_links.next = self.fabric.usable.val().resize::<3>();
        self.bridge.errand_arrived.next = self.fabric.steward_arrived.val();
        self.bridge.may_send.next = self.fabric.may_send.val();
        self.fabric.access.next = self.bridge.access.val();
        self.bridge.reply.next = self.fabric.reply.val();
        // The fabric answers for its links' counters itself.
        self.bridge.link_counter.next = 0.into();
        self.occupied.next = concat::<128>((
            self.fabric.occupied.val(),
            self.bridge.occupied.val(),
            self.fabric.links_occupied.val(),
        ));
    }
}
