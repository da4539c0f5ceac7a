//! The tables that the hardware works out are those that the router has checked.

use scivia_routes::{Outlook, Topology, local, local_with};
use scivia_spec::registers::{ROUTING_RULES, routing_status};
use scivia_spec::routing::Route;

use super::block::{Block, has_rules, routes_of};
use crate::designs::any_place;
use crate::prelude::*;

/// Larger designs are sampled.
const MOST_NODES: usize = 16;

/// Every node, or else the first, the last and some others.
fn sample(rig: &Rig) -> Vec<usize> {
    let (nodes, mut rng) = (rig.design().nodes(), rig.rng());
    if nodes <= MOST_NODES {
        return (0..nodes).collect();
    }
    rig.note("only some nodes' tables were compared");
    [0, nodes - 1].into_iter().chain((2..MOST_NODES).map(|_| rng.random_range(0..nodes))).collect()
}

/// What `node` sees of a dead ring: its links that are up, and its probe's answer.
fn outlook(topology: &Topology, node: usize, dead: usize) -> (u64, bool) {
    let links = topology.links(node).iter().enumerate();
    let up = links.map(|(link, &ring)| u64::from(ring != dead) << link).sum();
    let probed = topology.axes().len().checked_sub(2);
    let is_beside = |link| topology.links(topology.downstream(node, link))[link + 1] == dead;
    (up, probed.is_some_and(is_beside))
}

fn tables_are_the_routers_for_each_dead_ring_and_after_its_mend(rig: &Rig, (): ()) -> Verdict {
    let topology = rig.design().topology();
    let whole = local(topology, &[]);
    for node in sample(rig) {
        let presets = routes_of(topology, &whole, node);
        let mut block = Block::running(rig, node)?;
        assert_eq!(block.look_up_all()?, presets, "node {node}");
        assert_eq!(block.read_all()?, presets, "node {node}");
        for (dead, ring) in topology.rings().iter().enumerate() {
            let (up, neighbour_down) = outlook(topology, node, dead);
            if up == block.all_links() && !neighbour_down && topology.nodes() > MOST_NODES {
                continue;
            }
            block.bench.set("link_up", up);
            block.bench.set("neighbour_down", neighbour_down.into());
            block.bench.run(block.reaction())?;
            let detours = routes_of(topology, &local(topology, &[dead]), node);
            assert_eq!(block.look_up_all()?, detours, "node {node} without {}", ring.name);
            block.bench.set("neighbour_down", 0);
            block.set_links(block.all_links())?;
            assert_eq!(block.look_up_all()?, presets, "node {node} after {}", ring.name);
        }
    }
    Ok(())
}

/// Each step is the links that are up, the probe's answer, and how long they last.
type Steps = Vec<(u64, bool, u64)>;

fn any_steps(design: &Design) -> impl Strategy<Value = (usize, Steps)> + use<> {
    let states = 1u64 << design.topology().axes().len();
    (any_place(design), vec((0..states, any::<bool>(), 1..3 * design.nodes() as u64), 1..6))
}

/// The router bounds a packet's path for any outlooks of the nodes, so each entry must come from one.
fn every_answer_comes_from_an_outlook_and_the_last_one_wins(
    rig: &Rig,
    (node, steps): (usize, Steps),
) -> Verdict {
    let (topology, mut rng) = (rig.design().topology(), rig.rng());
    let mut block = Block::running(rig, node)?;
    let routes_for = |up: u64, neighbour_down| {
        let outlook = Outlook { up: [0, 1, 2].map(|link| up >> link & 1 == 1), neighbour_down };
        routes_of(topology, &local_with(topology, |_| outlook), node)
    };
    let outlooks = (0..=block.all_links()).flat_map(|up| [(up, false), (up, true)]);
    let possible = Vec::from_iter(outlooks.map(|(up, probe)| routes_for(up, probe)));
    for &(up, neighbour_down, cycles) in &steps {
        block.bench.set("link_up", up);
        block.bench.set("neighbour_down", neighbour_down.into());
        // Standing still makes the sweep write the entry that is being read.
        let destination = rng.random_range(0..block.nodes);
        for _ in 0..cycles {
            let route = block.look_up(destination as u16)?;
            assert!(possible.iter().any(|routes| routes[destination] == route), "{route:?}");
        }
    }
    let (up, neighbour_down, _) = steps[steps.len() - 1];
    block.set_links(up)?;
    assert_eq!(block.look_up_all()?, routes_for(up, neighbour_down));
    Ok(())
}

fn without_the_rules_the_presets_stay(rig: &Rig, node: usize) -> Verdict {
    let mut block = Block::running(rig, node)?;
    let presets = block.look_up_all()?;
    block.bench.set("neighbour_down", 1);
    block.set_links(block.all_links() - 1)?;
    let detours = block.look_up_all()?;
    assert_ne!(detours, presets);
    for (on, expected) in [(0, presets), (1, detours)] {
        block.write(ROUTING_RULES, on)?;
        block.bench.run(block.reaction())?;
        assert_eq!(
            [block.read(ROUTING_RULES)?, block.status(routing_status::LOCAL_RULES)?],
            [on; 2]
        );
        assert_eq!(block.look_up_all()?, expected);
    }
    Ok(())
}

/// RAMs start with random contents, and ignore an address's high bits.
fn nothing_is_routed_before_the_tables_are_filled_nor_to_an_absent_node(
    rig: &Rig,
    node: usize,
) -> Verdict {
    let topology = rig.design().topology();
    let presets = routes_of(topology, &local(topology, &[]), node);
    let nothing = |destination| Route { destination, ..Route::default() };
    let mut block = Block::new(rig, node)?;
    block.bench.set("link_up", block.all_links());
    let nodes = block.nodes as u16;
    for destination in (0..nodes).rev().cycle().take(3 * block.nodes + 16) {
        let route = block.look_up(destination)?;
        assert!(route == nothing(destination) || route == presets[destination as usize]);
    }
    let aliases = (0..16).map(|bit| 1 << bit | node as u16).filter(|&id| id >= nodes);
    for absent in aliases.chain([nodes, nodes + 1, 0xFFFE]) {
        assert_eq!(block.look_up(absent)?, nothing(absent));
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    tables_are_the_routers_for_each_dead_ring_and_after_its_mend: 1 cases of Just(());
    every_answer_comes_from_an_outlook_and_the_last_one_wins(design) if has_rules:
        32 cases of any_steps(design);
    without_the_rules_the_presets_stay(design) if has_rules: 16 cases of any_place(design);
    nothing_is_routed_before_the_tables_are_filled_nor_to_an_absent_node(design):
        16 cases of any_place(design);
}
