//! Knows which ids a request can go to.

use scivia_hdl::prelude::*;

use super::threshold::Threshold;
use crate::Params;

#[derive(LogicBlock, Default)]
pub(crate) struct HostList {
    pub peer: Signal<In, Bits<16>>,
    pub absent: Signal<Out, bool>,
    /// One table, if there are any.
    switches: Vec<Rom<bool, 6>>,
    strangers: Threshold,
}

impl HostList {
    pub(crate) fn new(params: &Params) -> Self {
        let ids = params.topology.switches();
        let table = || Rom::new(ids.iter().map(|id| ([id / 64, id % 64], true)));
        Self {
            switches: Vec::from_iter((!ids.is_empty()).then(table)),
            strangers: Threshold::new(params.nodes as u64),
            ..Self::default()
        }
    }
}

/// Says that no host has an id: it is past the last node's, or a switch's.
#[hdl]
impl Logic for HostList {
    fn update(&mut self) {
        let peer = self.peer.val();
        self.strangers.value.next = peer;
        self.absent.next = self.strangers.reached.val();
        for i in 0..self.switches.len() {
            self.switches[i].row.next = peer.get_bits::<6>(6);
            self.switches[i].column.next = peer.resize::<6>();
            self.absent.next = self.absent.val() | self.switches[i].word.val();
        }
    }
}
