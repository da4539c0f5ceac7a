//! Every node of a design, cabled together, for a user's own simulator.

mod by_id;
mod cable;
mod host_ports;
mod stand_ins;

use std::collections::HashMap;

use scivia_hdl::prelude::*;
use scivia_routes::Topology;

use self::by_id::ById;
use self::cable::Cable;
use self::host_ports::HostPorts;
use self::stand_ins::{NodePorts, SwitchPorts};
use crate::axi::{AxiLiteSubordinate, AxiManager, AxiSubordinate};
use crate::node::Catalogue;
use crate::pci::Xilinx7Ports;
use crate::pci::ports::{TlpSink, TlpSource};
use crate::phy::CablePins;
use crate::{Params, PhyKind};

#[derive(LogicBlock)]
pub(crate) struct Cluster {
    clock: Signal<In, Domain>,
    clk2x: Optional<Signal<In, bool>>,
    clk2x90: Optional<Signal<In, bool>>,
    /// The short name makes the ports `n0_..`, `n1_..`.
    n: ById<HostPorts>,
    node: ById<NodePorts>,
    switch: ById<SwitchPorts>,
    /// In the order of the links that they leave: by node, then by link.
    cable: Vec<Cable>,
    host_id: Vec<Constant<Bits<16>>>,
    switch_id: Vec<Constant<Bits<16>>>,
    on_node: Vec<Constant<Socket>>,
    on_switch: Vec<Constant<Socket>>,
    _has_axi: bool,
    _has_register_port: bool,
    _has_hard_block: bool,
}

record! {
    /// One link of one node, and its two cables.
    struct Socket { id: Bits<16>, link: Bits<3>, leaving: Bits<16>, arriving: Bits<16> }
}

impl Cluster {
    pub fn new(params: &Params) -> Self {
        let topology = &params.topology;
        let catalogue = Catalogue::new(topology);
        let links = |id| topology.links(id).len();
        let (switches, hosts): (Vec<_>, Vec<_>) =
            (0..topology.nodes()).partition(|&id| topology.is_switch(id));
        let sockets = sockets(topology);
        let cable = sockets.iter().map(|_| Cable::new(params)).collect();
        let (on_switch, on_node): (Vec<_>, Vec<_>) =
            sockets.into_iter().partition(|socket| topology.is_switch(socket.id.index()));
        let constants = |ids: &[usize]| ids.iter().map(|&id| Constant::new(id.to_bits())).collect();
        Self {
            clock: Signal::default(),
            clk2x: Optional::when(params.phy == PhyKind::Ddr16, Signal::default),
            clk2x90: Optional::when(params.phy == PhyKind::Ddr16, Signal::default),
            n: ById::new(&hosts, |id| HostPorts::new(params, links(id))),
            node: ById::new(&hosts, |id| {
                NodePorts::new(params, catalogue.module_of(id), links(id))
            }),
            switch: ById::new(&switches, |id| {
                SwitchPorts::new(params, catalogue.module_of(id), links(id))
            }),
            cable,
            host_id: constants(&hosts),
            switch_id: constants(&switches),
            on_node: on_node.into_iter().map(Constant::new).collect(),
            on_switch: on_switch.into_iter().map(Constant::new).collect(),
            _has_axi: params.axi.is_some(),
            _has_register_port: params.axi.as_ref().is_some_and(|axi| axi.has_register_port),
            _has_hard_block: params.has_hard_block(),
        }
    }
}

fn sockets(topology: &Topology) -> Vec<Socket> {
    let links_of = |id| (0..topology.links(id).len()).map(move |link| (id, link));
    let ends: Vec<_> = (0..topology.nodes()).flat_map(links_of).collect();
    let leaving: HashMap<_, _> =
        ends.iter().enumerate().map(|(cable, &end)| (end, cable)).collect();
    let arriving: HashMap<_, _> = topology.hops().map(|hop| (hop.to, leaving[&hop.from])).collect();
    let socket = |end @ &(id, link): &(usize, usize)| Socket {
        id: id.to_bits(),
        link: link.to_bits(),
        leaving: leaving[end].to_bits(),
        arriving: arriving[end].to_bits(),
    };
    ends.iter().map(socket).collect()
}

/// Every node of the design, each with its id, and a cable from each to the next on its rings.
///
/// The ports that start with `n0_` are those of node 0 that face its host, and so on. A switch has
/// none.
#[hdl]
impl Logic for Cluster {
    fn update(&mut self) {
        for i in 0..self.cable.len() {
            self.cable[i].clock.next = self.clock.val();
            if self.clk2x.is_present() {
                self.cable[i].clk2x.next = self.clk2x.val();
                self.cable[i].clk2x90.next = self.clk2x90.val();
            }
        }
        for i in 0..self.host_id.len() {
            self.node[self.host_id[i].val().index()].clock.next = self.clock.val();
            self.node[self.host_id[i].val().index()].node_id.next = self.host_id[i].val();
            if self._has_axi {
                AxiSubordinate::link(
                    &mut self.n[self.host_id[i].val().index()].s_axi,
                    &mut self.node[self.host_id[i].val().index()].s_axi,
                );
                AxiManager::link(
                    &mut self.n[self.host_id[i].val().index()].m_axi,
                    &mut self.node[self.host_id[i].val().index()].m_axi,
                );
                if self._has_register_port {
                    AxiLiteSubordinate::link(
                        &mut self.n[self.host_id[i].val().index()].s_axil,
                        &mut self.node[self.host_id[i].val().index()].s_axil,
                    );
                }
                self.n[self.host_id[i].val().index()].irq.next =
                    self.node[self.host_id[i].val().index()].irq.val();
            } else if self._has_hard_block {
                Xilinx7Ports::link(
                    &mut self.n[self.host_id[i].val().index()].xilinx7_,
                    &mut self.node[self.host_id[i].val().index()].xilinx7_,
                );
            } else {
                TlpSink::link(
                    &mut self.n[self.host_id[i].val().index()].s_axis_pcie,
                    &mut self.node[self.host_id[i].val().index()].s_axis_pcie,
                );
                TlpSource::link(
                    &mut self.n[self.host_id[i].val().index()].m_axis_pcie,
                    &mut self.node[self.host_id[i].val().index()].m_axis_pcie,
                );
            }
        }
        for i in 0..self.switch_id.len() {
            self.switch[self.switch_id[i].val().index()].clock.next = self.clock.val();
            self.switch[self.switch_id[i].val().index()].node_id.next = self.switch_id[i].val();
        }

        // rust-hdl cannot index the target of an assignment by a `let`.
        for i in 0..self.on_node.len() {
            let at = self.on_node[i].val();
            CablePins::join(
                &mut self.node[self.on_node[i].val().id.index()].link
                    [self.on_node[i].val().link.index()],
                &mut self.cable[self.on_node[i].val().leaving.index()].socket,
            );
            self.cable[self.on_node[i].val().leaving.index()].heard.next =
                self.cable[at.arriving.index()].far.val();
            self.n[self.on_node[i].val().id.index()].link[self.on_node[i].val().link.index()]
                .up
                .next = self.node[at.id.index()].link[at.link.index()].up.val();
        }
        for i in 0..self.on_switch.len() {
            let at = self.on_switch[i].val();
            CablePins::join(
                &mut self.switch[self.on_switch[i].val().id.index()].link
                    [self.on_switch[i].val().link.index()],
                &mut self.cable[self.on_switch[i].val().leaving.index()].socket,
            );
            self.cable[self.on_switch[i].val().leaving.index()].heard.next =
                self.cable[at.arriving.index()].far.val();
        }
    }
}
