//! A node with links and no host.

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bus::RegisterAccess;
use crate::fabric::{Fabric, LinkPins};
use crate::link::Beat;

#[derive(LogicBlock)]
pub(crate) struct Switch {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<LinkPins>,
    /// A bit for each queue that holds work; see `scivia_spec::registers::occupied_queues`.
    pub occupied: Signal<Out, Bits<128>>,
    fabric: Fabric,
    _name: String,
}

impl Switch {
    pub fn new(params: &Params, name: &str, links: usize) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            link: LinkPins::several(links),
            occupied: Signal::default(),
            fabric: Fabric::new(params, links, false),
            _name: name.to_owned(),
        }
    }
}

/// Forwards packets between SCI rings. Reset is synchronous, and 16 cycles are enough. `occupied` is
/// for debugging, and may be left open.
#[hdl(name = self._name)]
impl Logic for Switch {
    fn update(&mut self) {
        clock!(self, clock, fabric);
        for i in 0..self.link.len() {
            LinkPins::link(&mut self.link[i], &mut self.fabric.link[i]);
        }
        self.fabric.node_id.next = self.node_id.val();
        self.occupied.next = concat::<128>((
            self.fabric.occupied.val(),
            bits::<64>(0),
            self.fabric.links_occupied.val(),
        ));

        self.fabric.request_out.valid.next = false;
        self.fabric.request_out.data.next = Beat::default();
        self.fabric.response_out.valid.next = false;
        self.fabric.response_out.data.next = Beat::default();
        self.fabric.request_in.ready.next = true;
        self.fabric.response_in.ready.next = true;
        self.fabric.haste.steady_request.next = false;
        self.fabric.haste.steady_response.next = false;
        self.fabric.haste.eager.next = false;
        self.fabric.access.next = RegisterAccess::default();
    }
}
