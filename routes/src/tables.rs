//! Every node's routing tables.

use crate::Topology;

/// For each node and destination: the link to send on, and the links that take it off their rings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tables {
    nodes: usize,
    /// Destination by destination, which is the order in which routes are made and checked.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Entry {
    /// One more than the link, or 0.
    out: u8,
    /// A bit for each link.
    takes: u8,
}

impl Tables {
    /// Tables that send and take nothing.
    pub fn empty(topology: &Topology) -> Self {
        let nodes = topology.nodes();
        Self { nodes, entries: vec![Entry::default(); nodes * nodes] }
    }

    /// The link on which `node` sends or forwards to `destination`. None for its own id, and for
    /// a destination that it cannot reach.
    pub fn out(&self, node: usize, destination: usize) -> Option<usize> {
        usize::from(self.entries[self.index(node, destination)].out).checked_sub(1)
    }

    /// Whether this link of `node` takes packets for `destination` off its ring.
    pub fn takes(&self, node: usize, link: usize, destination: usize) -> bool {
        self.entries[self.index(node, destination)].takes >> link & 1 == 1
    }

    pub fn set_out(&mut self, node: usize, destination: usize, link: Option<usize>) {
        let index = self.index(node, destination);
        self.entries[index].out = link.map_or(0, |link| link as u8 + 1);
    }

    pub fn set_takes(&mut self, node: usize, link: usize, destination: usize, takes: bool) {
        let index = self.index(node, destination);
        let entry = &mut self.entries[index];
        entry.takes = entry.takes & !(1 << link) | u8::from(takes) << link;
    }

    /// `takes` has a bit for each link.
    pub(crate) fn set(&mut self, node: usize, destination: usize, out: Option<usize>, takes: u8) {
        let index = self.index(node, destination);
        self.entries[index] = Entry { out: out.map_or(0, |link| link as u8 + 1), takes };
    }

    fn index(&self, node: usize, destination: usize) -> usize {
        assert!(node < self.nodes, "there is no node {node}");
        destination * self.nodes + node
    }
}
