//! Every link of every node, numbered ring by ring in the order of flow.

use std::ops::Range;

use crate::Topology;

/// One link on a living ring. It has an input and an output queue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub node: usize,
    pub link: usize,
    pub ring: usize,
    /// Its place among the ring's members.
    pub position: usize,
}

pub(crate) struct Ports {
    pub all: Vec<Port>,
    /// A failed ring has none.
    pub on_ring: Vec<Range<usize>>,
    /// In the order of links, without those on failed rings.
    pub of_node: Vec<Vec<usize>>,
}

impl Ports {
    pub fn new(topology: &Topology, failed: &[usize]) -> Self {
        let (mut all, mut on_ring) = (Vec::new(), Vec::new());
        let mut of_node = vec![Vec::new(); topology.nodes()];
        for (ring, members) in topology.rings().iter().map(|ring| &ring.members).enumerate() {
            let first = all.len();
            let living = if failed.contains(&ring) { &[][..] } else { members };
            for (position, &node) in living.iter().enumerate() {
                let link = topology.link_on(node, ring).expect("a member has a link");
                of_node[node].push(all.len());
                all.push(Port { node, link, ring, position });
            }
            on_ring.push(first..all.len());
        }
        Self { all, on_ring, of_node }
    }

    /// Cables between two ports of one ring.
    pub fn cables(&self, sender: usize, taker: usize) -> usize {
        let lap = if taker > sender { 0 } else { self.on_ring[self.all[sender].ring].len() };
        taker + lap - sender
    }
}
