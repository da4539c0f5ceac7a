//! What can be seen of a cluster from outside: pins, hosts, counters and stuck queues.

use std::collections::BTreeMap;

use scivia_spec::registers::Bus;
use scivia_spec::transport::Timing;
use scivia_spec::{descriptor, registers};

use super::event::find_ring;
use super::wiring::Socket;
use super::{Cluster, Event, Meanwhile};
use crate::axi::reach;
use crate::bytes::little_endian;
use crate::pcie::Host;
use crate::{Error, Incident};

/// Nodes whose queues a hang lists.
const NODES_LISTED: usize = 16;

/// A write that has landed in a host's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DmaWrite {
    pub node: usize,
    /// The first cycle in which the CPU can see it.
    pub cycle: u64,
    pub physical: u64,
    /// The address in the host's process, or `None` in one of the driver's own pages.
    pub address: Option<u64>,
    pub length: usize,
}

impl DmaWrite {
    /// Whether it lies in the driver's pages, anywhere but on the results of a descriptor.
    pub(super) fn is_stray(&self) -> bool {
        let start = self.physical % descriptor::ALIGNMENT;
        let end = start + self.length as u64;
        self.address.is_none()
            && (start < descriptor::IMMEDIATE_DATA || end > descriptor::CONTROL_BYTES)
    }
}

impl Cluster {
    /// A node's host, for its physical memory and its ways of misbehaving. A switch's is plugged
    /// into nothing.
    ///
    /// # Panics
    /// On an AXI4 node, which has a [`manager`](Self::manager) and a [`ram`](Self::ram).
    pub fn host(&mut self, node: usize) -> &mut Host {
        &mut self.boards[node].host.pcie_mut().host
    }

    /// Whether all of the node's `link0_up`, `link1_up` and further such pins are high.
    pub fn link_up(&self, node: usize) -> bool {
        self.boards[node].all_links_up()
    }

    /// Whether every member's pin says that the named ring works.
    ///
    /// # Panics
    /// If there is no such ring.
    pub fn ring_up(&self, name: &str) -> bool {
        let ring = find_ring(&self.design, name).unwrap_or_else(|error| panic!("{error}"));
        let mut members = self.wires.iter().filter(|wire| wire.ring == ring).map(|wire| wire.from);
        members.all(|Socket { node, link }| self.boards[node].link_up(link))
    }

    /// The node's queues that hold work, each as `block.queue`.
    pub fn occupied(&self, node: usize) -> Vec<String> {
        registers::occupied_queues(self.boards[node].occupied()).collect()
    }

    /// Bits that the cables have flipped.
    pub fn bit_errors(&self) -> u64 {
        self.wires.iter().map(|wire| wire.cable.flipped_bits).sum()
    }

    /// The named hardware counters, each summed over the nodes that can answer. Time passes.
    pub fn counters<const N: usize>(&mut self, names: [&str; N]) -> Result<[u64; N], Error> {
        if let Some(config) = self.design.axi() {
            reach::registers(config, "hold the counters").map_err(Error::Input)?;
        }
        self.read_counters(names, &mut |_| Ok(()))
    }

    pub(crate) fn read_counters<const N: usize>(
        &mut self,
        names: [&str; N],
        meanwhile: Meanwhile,
    ) -> Result<[u64; N], Error> {
        let bus = if self.is_axi() { Bus::Axi4 } else { Bus::Pcie };
        let offsets: BTreeMap<&str, u64> = bus.counters().collect();
        let mut reads = Vec::new();
        for (index, name) in names.into_iter().enumerate() {
            let Some(&offset) = offsets.get(name) else {
                let known = Vec::from_iter(offsets.into_keys()).join(", ");
                return Err(Error::Input(format!(
                    "there is no counter `{name}`; use one of {known}"
                )));
            };
            for node in 0..self.design.nodes() {
                if self.is_up(node) && self.boards[node].host.has_registers() {
                    let ticket = self.boards[node].host.load(offset, 4);
                    reads.push((index, node, self.life(node), ticket));
                }
            }
        }
        let mut sums = [0; N];
        self.wait("the counters", meanwhile, |cluster| {
            reads.retain(|&(index, node, life, ticket)| {
                let answers = cluster.is_up(node) && cluster.life(node) == life;
                let reply = cluster.boards[node].host.loaded(ticket).filter(|_| answers);
                sums[index] += reply.as_deref().map_or(0, little_endian);
                answers && reply.is_none()
            });
            Ok(reads.is_empty().then_some(sums))
        })
    }

    /// The cycles after which a wait counts as a hang. The hardware ends every wait within its
    /// timeout; this allows two, the silences around them, and many accesses to a slow host. A cache
    /// may need that long for each step that evicts one line or joins another.
    pub fn patience(&self) -> u64 {
        let Timing { silence, rest, .. } = self.timing;
        let waits = if self.design.axi().is_some_and(|it| it.coherence.is_some()) { 4 } else { 1 };
        waits * (2 * self.design.params().timeout + silence + rest + 100 * self.host_delay())
    }

    /// Whether a flow that timed out by `cycle` has stopped failing requests at once.
    pub(crate) fn has_rested_since(&self, cycle: u64) -> bool {
        self.cycle() > cycle + self.timing.rest + 2 * self.timing.tick
    }

    /// The longest that a TLP takes between port and memory.
    pub(crate) fn host_delay(&self) -> u64 {
        let settings = self.boards[0].host.settings();
        settings.latency + settings.completion_jitter
    }

    pub(crate) fn hang(&self, awaited: &str) -> Error {
        let mut nodes: Vec<String> = (0..self.design.nodes())
            .map(|node| (node, self.occupied(node)))
            .filter(|(_, queues)| !queues.is_empty())
            .map(|(node, queues)| format!("node {node} holds work in {}", queues.join(", ")))
            .collect();
        if nodes.len() > NODES_LISTED {
            let more = format!("so do {} more nodes", nodes.len() - NODES_LISTED);
            nodes.splice(NODES_LISTED.., [more]);
        }
        if nodes.is_empty() {
            nodes.push("no queue holds work".into());
        }
        let rings = self.design.rings().iter().map(|ring| &ring.name);
        let down = rings.filter(|name| !self.ring_up(name)).take(NODES_LISTED);
        nodes.extend(down.map(|name| format!("ring {name} is down")));
        Error::Hang { awaited: awaited.into(), cycles: self.patience(), queues: nodes.join("; ") }
    }

    /// Changes whenever the node loses its state.
    pub(crate) fn life(&self, node: usize) -> u64 {
        self.boards[node].life
    }

    /// Neither killed nor stalled.
    pub(crate) fn is_up(&self, node: usize) -> bool {
        !self.boards[node].is_killed() && !self.boards[node].stalled
    }

    /// The events that have happened.
    pub(crate) fn history(&self) -> &[Incident] {
        &self.history
    }

    /// The events still to come, with their cycles.
    pub(crate) fn future(&self) -> impl Iterator<Item = &(u64, Event)> {
        self.schedule.iter()
    }

    /// Whether an event to come may bring something back.
    pub(crate) fn will_heal(&self) -> bool {
        self.future().any(|(_, event)| event.heals())
    }

    /// Cycles that nodes have been evaluated for, over all nodes.
    pub(crate) fn node_cycles(&self) -> u64 {
        self.boards.iter().map(|board| board.cycles).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_may_write_only_a_descriptors_results_in_the_drivers_pages() {
        let is_stray = |(offset, length): (u64, usize), address| {
            DmaWrite { node: 0, cycle: 0, physical: 0x7040 + offset, address, length }.is_stray()
        };
        assert!([(20, 12), (24, 8), (28, 4)].into_iter().all(|write| !is_stray(write, None)));
        for write in [(0, 8), (19, 2), (28, 5), (32, 4), (24, 72)] {
            assert!(is_stray(write, None) && !is_stray(write, Some(0x1000)), "{write:?}");
        }
    }
}
