//! A node of a design that has one ring.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bridge::Bridge;
use crate::bus::RegisterReply;
use crate::fabric::LinkPins;
use crate::link::{HasteClient, Link};
use crate::pci::ports::{TlpSink, TlpSource};

#[derive(LogicBlock)]
pub(crate) struct RingNode {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub link0: LinkPins,
    pub s_axis_pcie: TlpSink,
    pub m_axis_pcie: TlpSource,
    /// A bit for each queue that holds work; see `scivia_spec::registers::occupied_queues`.
    /// The rest are zero, and are there so that the port never has to grow.
    pub occupied: Signal<Out, Bits<128>>,
    bridge: Bridge,
    link: Link,
}

impl RingNode {
    pub fn new(params: &Params) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            link0: LinkPins::default(),
            s_axis_pcie: TlpSink::default(),
            m_axis_pcie: TlpSource::default(),
            occupied: Signal::default(),
            bridge: Bridge::new(params),
            link: Link::new(params),
        }
    }
}

/// A PCI Express bridge on an SCI ring. Reset is synchronous, and 16 cycles are enough. `occupied`
/// is for debugging, and may be left open.
#[hdl(name = "node")]
impl Logic for RingNode {
    fn update(&mut self) {
        clock!(self, clock, bridge, link);
        TlpSink::link(&mut self.s_axis_pcie, &mut self.bridge.s_axis_pcie);
        TlpSource::link(&mut self.m_axis_pcie, &mut self.bridge.m_axis_pcie);
        self.bridge.node_id.next = self.node_id.val();
        self.link.node_id.next = self.node_id.val();

        connect!(self.bridge.request_out => self.link.request_out);
        connect!(self.bridge.response_out => self.link.response_out);
        connect!(self.link.request_in => self.bridge.request_in);
        connect!(self.link.response_in => self.bridge.response_in);
        HasteClient::join(&mut self.bridge.haste, &mut self.link.haste);
        self.bridge.links_up.next = self.link.up.val().resize::<8>();
        self.bridge.usable_links.next = 0.into();
        self.bridge.errand_arrived.next = false;
        self.bridge.may_send.next = self.link.up.val();
        self.bridge.reply.next = RegisterReply::default();
        self.link.counter_select.next = self.bridge.counter_select.val();
        self.bridge.link_counter.next = self.link.counter.val();
        self.occupied.next =
            concat::<72>((self.bridge.occupied.val(), self.link.occupied.val())).resize::<128>();

        self.link.rx_data.next = self.link0.rx_data.val();
        self.link.rx_flag.next = self.link0.rx_flag.val();
        self.link0.tx_data.next = self.link.tx_data.val();
        self.link0.tx_flag.next = self.link.tx_flag.val();
        self.link0.up.next = self.link.up.val();
    }
}
