//! Ports that stand for a node or a switch, so that it is built once and not once for each id. The
//! back end refuses them unless they are exactly the module's.

use scivia_hdl::prelude::*;

use crate::fabric::LinkPins;
use crate::pci::ports::{TlpSink, TlpSource};

#[derive(LogicBlock, Default)]
pub(super) struct NodePorts {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<LinkPins>,
    pub s_axis_pcie: TlpSink,
    pub m_axis_pcie: TlpSource,
    occupied: Signal<Out, Bits<128>>,
    _module: String,
}

#[derive(LogicBlock, Default)]
pub(super) struct SwitchPorts {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub link: Vec<LinkPins>,
    occupied: Signal<Out, Bits<128>>,
    _module: String,
}

impl NodePorts {
    pub fn new(module: String, links: usize) -> Self {
        Self { link: LinkPins::several(links), _module: module, ..Self::default() }
    }
}

impl SwitchPorts {
    pub fn new(module: String, links: usize) -> Self {
        Self { link: LinkPins::several(links), _module: module, ..Self::default() }
    }
}

impl Logic for NodePorts {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        standing_for(&self._module)
    }
}

impl Logic for SwitchPorts {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        standing_for(&self._module)
    }
}

fn standing_for(module: &str) -> Verilog {
    Verilog::Blackbox(BlackBox { name: module.into(), code: String::new() })
}
