//! Which nodes share which rings.

use std::sync::Arc;

use crate::{Flaw, flaw, graph::Graph, torus};

/// One ring of a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ring {
    pub name: String,
    /// Node ids, in the order of flow.
    pub members: Vec<usize>,
}

impl Ring {
    pub fn new(name: impl Into<String>, members: impl IntoIterator<Item = usize>) -> Self {
        Self { name: name.into(), members: members.into_iter().collect() }
    }
}

/// From one member of a ring to the next. Each end is a node and its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub ring: usize,
    pub from: (usize, usize),
    pub to: (usize, usize),
}

/// A connected set of rings. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    rings: Arc<[Ring]>,
    links: Arc<[Vec<usize>]>,
    switches: Arc<[usize]>,
    axes: Arc<[usize]>,
    most_rings: usize,
}

impl Topology {
    /// On a torus or a single ring.
    pub const MOST_NODES: usize = 4096;
    /// On several named rings, whose tables the hardware holds in a ROM.
    pub(crate) const MOST_NAMED_NODES: usize = 1024;
    pub const MOST_HOST_LINKS: usize = 3;
    pub const MOST_SWITCH_LINKS: usize = 8;

    /// A torus with these lengths of its x, y and z axes. `&[4]` is a plain ring.
    pub fn torus(lengths: &[usize]) -> Result<Self, Flaw> {
        if !(1..=3).contains(&lengths.len()) {
            return Err(Flaw::Axes);
        }
        let nodes = lengths.iter().fold(1, |nodes: usize, &length| nodes.saturating_mul(length));
        if !(2..=Self::MOST_NODES).contains(&nodes) {
            return Err(Flaw::Size { nodes, most: Self::MOST_NODES });
        }
        let axes: Arc<[usize]> = lengths.iter().copied().filter(|&length| length > 1).collect();
        // The longest way that the local rules can send a packet while links come and go.
        let most_rings = [1, 5, 7][axes.len() - 1];
        Ok(Self { axes, most_rings, ..Self::wired(torus::rings(lengths), nodes) })
    }

    /// Any connected set of rings. The nodes in `switches` have no host.
    pub fn named(rings: Vec<Ring>, switches: &[usize]) -> Result<Self, Flaw> {
        let nodes = flaw::check_rings(&rings)?;
        let wired = Self::wired(rings, nodes);
        flaw::check_nodes(&wired.rings, &wired.links, switches)?;
        let parts = Graph::new(&wired, &[]).parts();
        if parts.len() > 1 {
            return Err(Flaw::Apart { parts });
        }
        let mut switches = switches.to_vec();
        switches.sort_unstable();
        Ok(Self { switches: switches.into(), most_rings: wired.room_for_routes(), ..wired })
    }

    fn wired(rings: Vec<Ring>, nodes: usize) -> Self {
        let mut links = vec![Vec::new(); nodes];
        for (index, ring) in rings.iter().enumerate() {
            ring.members.iter().for_each(|&member| links[member].push(index));
        }
        let none = Arc::<[usize]>::default;
        let (rings, links) = (rings.into(), links.into());
        Self { rings, links, switches: none(), axes: none(), most_rings: 1 }
    }

    fn room_for_routes(&self) -> usize {
        let (graph, rings) = (Graph::new(self, &[]), self.rings.len());
        let links: usize = self.links.iter().map(Vec::len).sum();
        let is_tree = links + 1 == self.nodes() + rings;
        if is_tree {
            return graph.farthest(graph.farthest(0).0).1 + 1;
        }
        // Up to the most central ring and down again, with two more for a way round a failure. No
        // route takes a ring twice, so a few rings get room for any route.
        const FEW: usize = 8;
        let radius = graph.farthest(graph.centre(&Vec::from_iter(0..rings))).1;
        rings.min(FEW.max(2 * radius + 3))
    }

    /// How many nodes there are, switches included. Their ids run from 0.
    pub fn nodes(&self) -> usize {
        self.links.len()
    }

    pub fn rings(&self) -> &[Ring] {
        &self.rings
    }

    pub fn ring_named(&self, name: &str) -> Option<usize> {
        self.rings.iter().position(|ring| ring.name == name)
    }

    /// The ring on each of a node's links.
    pub fn links(&self, node: usize) -> &[usize] {
        &self.links[node]
    }

    /// The node's link on a ring, if it is a member.
    pub fn link_on(&self, node: usize, ring: usize) -> Option<usize> {
        self.links[node].iter().position(|&own| own == ring)
    }

    /// The node at the far end of the cable that leaves this link.
    pub fn downstream(&self, node: usize, link: usize) -> usize {
        let members = &self.rings[self.links[node][link]].members;
        let position = members.iter().take_while(|&&member| member != node).count();
        members[(position + 1) % members.len()]
    }

    /// Each ring's cables in the order of flow, from its first member on.
    #[doc(hidden)]
    pub fn hops(&self) -> impl Iterator<Item = Hop> {
        self.rings.iter().enumerate().flat_map(move |(ring, Ring { members, .. })| {
            let end = move |&node| (node, self.link_on(node, ring).expect("it is a member"));
            let pairs = members.iter().zip(members.iter().cycle().skip(1));
            pairs.map(move |(from, to)| Hop { ring, from: end(from), to: end(to) })
        })
    }

    /// The nodes without a host, in order.
    pub fn switches(&self) -> &[usize] {
        &self.switches
    }

    pub fn is_switch(&self, node: usize) -> bool {
        self.switches.binary_search(&node).is_ok()
    }

    /// The nodes with a host, in order. There are at least two.
    pub fn hosts(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes()).filter(|&node| !self.is_switch(node))
    }

    /// The lengths of a torus's axes that are longer than 1: link `k` of every node runs along
    /// axis `k`. Empty for named rings.
    pub fn axes(&self) -> &[usize] {
        &self.axes
    }

    /// Whether there is only one ring, so that nothing is forwarded.
    pub fn is_plain_ring(&self) -> bool {
        self.rings.len() == 1
    }

    /// Members of the longest ring.
    pub fn longest_ring(&self) -> usize {
        self.rings.iter().map(|ring| ring.members.len()).max().unwrap_or(0)
    }

    /// The most rings that a packet may travel. The transport's times allow for no more.
    pub fn most_rings(&self) -> usize {
        self.most_rings
    }
}
