//! The kinds of design that a property may need, and the nodes that it may use.

use proptest::prelude::*;
use proptest::sample::select;
use scivia_gen::Design;
use scivia_sim::Event;

#[doc(hidden)]
pub fn any_design(_: &Design) -> bool {
    true
}

/// Nodes on PCI Express, which have VIA, a TLB and a driver.
pub fn is_pcie(design: &Design) -> bool {
    !is_axi(design)
}

/// Nodes with `s_axi` and `m_axi`.
pub fn is_axi(design: &Design) -> bool {
    design.axi().is_some()
}

/// Hosts that can reach their nodes' registers, which an AXI4 node's windows may leave out.
pub(crate) fn has_registers(design: &Design) -> bool {
    let config = design.axi();
    config.is_none_or(|config| {
        config.has_register_port || config.address_of(scivia_spec::axi::REGISTERS, 0).is_some()
    })
}

/// One ring, whose nodes have a link and no fabric.
pub fn is_plain_ring(design: &Design) -> bool {
    design.topology().is_plain_ring()
}

/// Several rings, so that every node has a crossbar, tables and a steward.
pub fn has_fabric(design: &Design) -> bool {
    !is_plain_ring(design)
}

/// A torus of two or three dimensions, which has local rules.
pub fn is_torus(design: &Design) -> bool {
    design.topology().axes().len() > 1
}

pub fn has_switch(design: &Design) -> bool {
    !design.topology().switches().is_empty()
}

/// The nodes that are not switches. There are at least two.
pub fn hosts(design: &Design) -> Vec<usize> {
    design.topology().hosts().collect()
}

/// A node that is not a switch.
pub fn any_node(design: &Design) -> impl Strategy<Value = usize> + use<> {
    select(hosts(design))
}

/// Any node, switches included.
pub(crate) fn any_place(design: &Design) -> std::ops::Range<usize> {
    0..design.nodes()
}

/// Two different nodes that are not switches.
pub fn any_pair(design: &Design) -> impl Strategy<Value = [usize; 2]> + use<> {
    let hosts = hosts(design);
    let count = hosts.len();
    (0..count, 1..count).prop_map(move |(from, hops)| [hosts[from], hosts[(from + hops) % count]])
}

/// Whether neither node 0 nor node 1 is a switch, for a check that uses those two.
pub fn has_hosts_0_and_1(design: &Design) -> bool {
    hosts(design).starts_with(&[0, 1])
}

/// An event for each of the node's rings: [`Event::Cut`] parts it from all others.
pub fn on_rings_of(design: &Design, node: usize, event: fn(String) -> Event) -> Vec<Event> {
    let rings = design.topology().links(node).iter();
    rings.map(|&ring| event(design.rings()[ring].name.clone())).collect()
}
