//! Rings, tori and named rings. Most are small enough to simulate.

use std::collections::BTreeMap;

use proptest::sample::Index;
use scivia_gen::Topology;
use serde_json::{Map, Value, json};

use super::keys::{any_count, any_name};
use crate::prelude::*;

const MOST_NODES: u64 = Topology::MOST_NODES as u64;

/// The section `topology`, and the nodes that have hosts.
pub fn any_topology() -> impl Strategy<Value = (Value, Vec<u64>)> {
    let length = |least| prop_oneof![5 => least..=4u64, 1 => any_count(least, MOST_NODES)];
    let ring = length(2).prop_map(|nodes| (json!({ "ring": nodes }), Vec::from_iter(0..nodes)));
    let torus = vec(length(1), 1..=3).prop_map(|axes| {
        let nodes = axes.iter().product::<u64>().min(MOST_NODES);
        (json!({ "torus": axes }), Vec::from_iter(0..nodes))
    });
    let rings = prop_oneof![3 => vec(any_ring(), 1..=4), 1 => vec(any_ring(), 5..=30)];
    let named = (rings, any::<bool>(), any::<Index>()).prop_map(join_rings);
    prop_oneof![ring, torus, named]
}

/// A ring, as it is added to those before it.
#[derive(Clone, Debug)]
struct Addition {
    name: String,
    new_nodes: u64,
    /// The earlier nodes that are on it too. `None` is the first, so that some get many links.
    joints: Vec<Option<Index>>,
    /// Its first joint has no host.
    has_switch: bool,
}

fn any_ring() -> impl Strategy<Value = Addition> {
    let new_nodes = prop_oneof![20 => 0..=2u64, 1 => any_count(1, 1024)];
    let joints = vec(prop::option::weighted(0.6, any::<Index>()), 1..=2);
    (any_name(), new_nodes, joints, prop::bool::weighted(0.3)).prop_map(
        |(name, new_nodes, joints, has_switch)| Addition { name, new_nodes, joints, has_switch },
    )
}

/// Then the ids are turned, and perhaps reversed, so that any of them can be a switch's.
fn join_rings((additions, reverses, turn): (Vec<Addition>, bool, Index)) -> (Value, Vec<u64>) {
    let (mut nodes, mut rings, mut switches) = (1, Vec::new(), Vec::new());
    let mut links = BTreeMap::<u64, usize>::new();
    for Addition { name, new_nodes, joints, has_switch } in additions {
        let has_room = |node: &u64| links.get(node) != Some(&Topology::MOST_SWITCH_LINKS);
        let free = Vec::from_iter((0..nodes).filter(has_room));
        let mut members =
            Vec::from_iter(joints.iter().map(|at| at.map_or(free[0], |at| *at.get(&free))));
        members.dedup();
        switches.extend(has_switch.then_some(members[0]));
        let new_nodes = new_nodes.max(u64::from(members.len() < 2 || free.len() < 4));
        members.extend(nodes..nodes + new_nodes);
        nodes += new_nodes;
        members.iter().for_each(|&member| *links.entry(member).or_default() += 1);
        rings.push((name, members));
    }
    let is_switch = |node: &u64| {
        links[node] > Topology::MOST_HOST_LINKS || links[node] > 1 && switches.contains(node)
    };
    let id = |node: u64| {
        let turned = (node + turn.index(nodes as usize) as u64) % nodes;
        if reverses { nodes - 1 - turned } else { turned }
    };
    let mut named = Map::new();
    for (index, (name, members)) in rings.into_iter().enumerate() {
        let name = if named.contains_key(&name) { format!("ring_{index}") } else { name };
        named.insert(name, members.into_iter().map(id).collect());
    }
    let (switches, hosts): (Vec<_>, Vec<_>) = (0..nodes).partition(is_switch);
    let mut topology = json!({ "rings": named });
    if !switches.is_empty() {
        topology["switches"] = switches.into_iter().map(id).collect();
    }
    (topology, hosts.into_iter().map(id).collect())
}
