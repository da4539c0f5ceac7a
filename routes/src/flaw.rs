//! The rules that a topology must meet.

use crate::{Ring, Topology};

/// Why a topology cannot be built. `ring` and `position` index the lists that were given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    #[error("a torus has one to three axes")]
    Axes,
    #[error("its number of nodes, {nodes}, is out of range")]
    Size { nodes: usize, most: usize },
    #[error("there is no ring")]
    NoRing,
    #[error("a ring needs at least two nodes")]
    ShortRing { ring: usize },
    #[error("two rings have this name")]
    RepeatedName { ring: usize },
    #[error("node {node} is on the ring twice")]
    RepeatedMember { node: usize, ring: usize, positions: [usize; 2] },
    #[error("node {node} is on no ring")]
    Gap { node: usize, nodes: usize },
    /// `ring` is the first one too many.
    #[error("node {node} is on more than {most} rings")]
    TooManyLinks { node: usize, ring: usize, position: usize, most: usize },
    #[error("switch {node} is listed twice")]
    RepeatedSwitch { node: usize, positions: [usize; 2] },
    #[error("switch {node} is on fewer than two rings")]
    IdleSwitch { node: usize, position: usize },
    #[error("fewer than two nodes have a host")]
    TooFewHosts,
    /// The rings of each part.
    #[error("the rings form {} parts that no node joins", parts.len())]
    Apart { parts: Vec<Vec<usize>> },
}

/// Checks each ring alone, and counts the nodes.
pub(crate) fn check_rings(rings: &[Ring]) -> Result<usize, Flaw> {
    let most = if rings.len() > 1 { Topology::MOST_NAMED_NODES } else { Topology::MOST_NODES };
    let mut ids: Vec<usize> = rings.iter().flat_map(|ring| ring.members.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    let nodes = ids.len();
    let mut names = std::collections::BTreeSet::new();
    for (ring, Ring { name, members }) in rings.iter().enumerate() {
        if !names.insert(name) {
            return Err(Flaw::RepeatedName { ring });
        }
        if members.len() < 2 {
            return Err(Flaw::ShortRing { ring });
        }
        if let Some(positions) = repeat(members) {
            return Err(Flaw::RepeatedMember { node: members[positions[0]], ring, positions });
        }
    }
    match (0..nodes).find(|&node| ids[node] != node) {
        Some(node) => Err(Flaw::Gap { node, nodes }),
        None if nodes == 0 => Err(Flaw::NoRing),
        None if nodes > most => Err(Flaw::Size { nodes, most }),
        None => Ok(nodes),
    }
}

/// Checks the nodes, given each one's rings.
pub(crate) fn check_nodes(
    rings: &[Ring],
    links: &[Vec<usize>],
    switches: &[usize],
) -> Result<(), Flaw> {
    if let Some(positions) = repeat(switches) {
        return Err(Flaw::RepeatedSwitch { node: switches[positions[0]], positions });
    }
    for (position, &node) in switches.iter().enumerate() {
        if links.get(node).is_none_or(|links| links.len() < 2) {
            return Err(Flaw::IdleSwitch { node, position });
        }
    }
    for (node, links) in links.iter().enumerate() {
        let is_switch = switches.contains(&node);
        let most = if is_switch { Topology::MOST_SWITCH_LINKS } else { Topology::MOST_HOST_LINKS };
        if let Some(&ring) = links.get(most) {
            let position = rings[ring].members.iter().take_while(|&&id| id != node).count();
            return Err(Flaw::TooManyLinks { node, ring, position, most });
        }
    }
    if links.len() - switches.len() < 2 { Err(Flaw::TooFewHosts) } else { Ok(()) }
}

/// The positions of the first id that comes twice.
fn repeat(ids: &[usize]) -> Option<[usize; 2]> {
    let mut seen = std::collections::BTreeMap::new();
    ids.iter().enumerate().find_map(|(second, id)| Some([seen.insert(id, second)?, second]))
}
