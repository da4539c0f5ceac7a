//! What the `cluster` module shows of one node.

use scivia_hdl::prelude::*;

use crate::pci::ports::{TlpSink, TlpSource};

#[derive(LogicInterface, Default)]
pub(super) struct LinkState {
    pub up: Signal<Out, bool>,
}

/// An interface, written out because rust-hdl derives none whose size is chosen at run time.
pub(super) struct HostPorts {
    pub s_axis_pcie: TlpSink,
    pub m_axis_pcie: TlpSource,
    pub link: Vec<LinkState>,
}

impl HostPorts {
    pub fn new(links: usize) -> Self {
        Self {
            s_axis_pcie: TlpSink::default(),
            m_axis_pcie: TlpSource::default(),
            link: (0..links).map(|_| LinkState::default()).collect(),
        }
    }
}

impl Logic for HostPorts {
    fn update(&mut self) {}
}

/// The cluster is only ever printed, so nothing here takes part in rust-hdl's simulator.
impl Block for HostPorts {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_start_namespace(name, self);
        self.s_axis_pcie.accept("s_axis_pcie", probe);
        self.m_axis_pcie.accept("m_axis_pcie", probe);
        self.link.accept("link", probe);
        probe.visit_end_namespace(name, self);
    }
}
