//! A node's links, and all that lies between them.

pub(crate) mod steward;

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::link::{Beat, HastePort};

/// One link's cables.
#[derive(LogicInterface, Default)]
pub(crate) struct LinkPins {
    pub tx_data: Signal<Out, Bits<64>>,
    pub tx_flag: Signal<Out, Bits<4>>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    /// The whole ring works.
    pub up: Signal<Out, bool>,
}

impl LinkPins {
    pub fn several(links: usize) -> Vec<Self> {
        (0..links).map(|_| Self::default()).collect()
    }
}

#[derive(LogicBlock, Default)]
pub(crate) struct Fabric {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<LinkPins>,
    /// The host's side, as on a link.
    pub request_out: Sink<Beat>,
    pub response_out: Sink<Beat>,
    pub request_in: Source<Beat>,
    pub response_in: Source<Beat>,
    pub haste: HastePort,
    /// A bit for each link whose ring works.
    pub links_up: Signal<Out, Bits<8>>,
    /// The host's packets can be routed.
    pub may_send: Signal<Out, bool>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub usable: Signal<Out, Bits<8>>,
    pub steward_arrived: Signal<Out, bool>,
    /// The links' `occupied`, ORed.
    pub links_occupied: Signal<Out, Bits<8>>,
    pub occupied: Signal<Out, Bits<56>>,
}

impl Fabric {
    pub fn new(_params: &Params, links: usize, _has_host: bool) -> Self {
        Self { link: LinkPins::several(links), ..Self::default() }
    }
}

#[hdl]
impl Logic for Fabric {
    fn update(&mut self) {}
}
