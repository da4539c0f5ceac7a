//! Which module each node is.

use std::collections::BTreeSet;

use scivia_routes::Topology;

/// Nodes of one kind share a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kind {
    pub is_switch: bool,
    pub links: usize,
}

/// The kinds of node that a topology has.
pub struct Catalogue<'a> {
    topology: &'a Topology,
    kinds: BTreeSet<Kind>,
}

impl<'a> Catalogue<'a> {
    pub fn new(topology: &'a Topology) -> Self {
        Self { topology, kinds: (0..topology.nodes()).map(|id| kind_of(topology, id)).collect() }
    }

    /// Without the design's prefix.
    pub fn module_of(&self, id: usize) -> String {
        self.name(kind_of(self.topology, id))
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = (String, Kind)> {
        self.kinds.iter().map(|&kind| (self.name(kind), kind))
    }

    /// Those with the most links are `node` and `switch`. Others add their count: `node1`.
    fn name(&self, kind: Kind) -> String {
        let stem = if kind.is_switch { "switch" } else { "node" };
        let outdoes = |other: &Kind| other.is_switch == kind.is_switch && other.links > kind.links;
        if self.kinds.iter().any(outdoes) { format!("{stem}{}", kind.links) } else { stem.into() }
    }
}

fn kind_of(topology: &Topology, id: usize) -> Kind {
    Kind { is_switch: topology.is_switch(id), links: topology.links(id).len() }
}
