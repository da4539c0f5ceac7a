//! How soon it repairs, how far it reaches, and what it does when stores block its way.

use std::time::Duration;

use scivia_routes::Topology;

use super::super::Speeds;
use super::super::pace::{Pace, timing};
use super::world::{Fault, READ_CYCLES, TIMEOUT, World, speeds};
use super::{calm_world, flaws, installations, named, topologies, torus};

/// Rings of two, from each node to the next and round to the first.
fn necklace(nodes: usize) -> Topology {
    let rings = Vec::from_iter((0..nodes).map(|node| [node, (node + 1) % nodes]));
    named(&Vec::from_iter(rings.iter().map(|ring| &ring[..])), &[])
}

#[test]
fn any_death_is_repaired_in_the_time_that_the_default_timeout_allows() {
    for topology in topologies().into_iter().chain([torus(&[5, 5]), torus(&[3, 3, 3])]) {
        let repair = timing(&topology, speeds()).repair;
        for node in 0..topology.nodes().min(16) {
            let mut world = calm_world(&topology);
            world.run(node as u64 * 700);
            world.inject(Fault::Kill(node));
            world.run(repair);
            assert_eq!(flaws(&world), [""; 0], "node {node} of {topology:?}");
        }
    }
}

#[test]
fn a_leader_says_when_rings_lead_beyond_its_reach_and_does_not_take_them_for_dead() {
    for (nodes, is_beyond) in [(25, false), (26, true)] {
        let mut world = calm_world(&necklace(nodes));
        let is_out_of_reach = |world: &World| world.shared.borrow().hosts[0].is_out_of_reach;
        assert!(!is_out_of_reach(&world));
        world.inject(Fault::Cut(0));
        world.run(8 * TIMEOUT);
        assert_eq!(is_out_of_reach(&world), is_beyond);
        assert_eq!(installations(&world), u64::from(!is_beyond));
    }
}

#[test]
fn hosts_that_keep_storing_to_a_dead_peer_delay_the_repair_by_one_timeout() {
    let topology = torus(&[3, 3]);
    let repairs = |spoil| {
        let mut world = World::new(&topology, true, 1, spoil);
        let flood = |world: &World, floods| {
            world.shared.borrow_mut().hosts.iter_mut().for_each(|host| host.floods = floods);
        };
        world.run(20_000);
        world.inject(Fault::Kill(4));
        flood(&world, true);
        world.run(TIMEOUT + timing(&topology, speeds()).repair);
        let in_time = installations(&world);
        flood(&world, false);
        world.run(4 * TIMEOUT);
        assert_eq!(flaws(&world), [""; 0]);
        in_time
    };
    assert_eq!(repairs(|_| {}), 1);
    assert_eq!(repairs(|manager| manager.pace.patience = Duration::from_secs(1)), 0);
}

#[test]
fn a_short_timeout_does_not_make_a_leader_hold_stores_back() {
    let mut world = World::new(&torus(&[3, 3]), true, 1, |manager| {
        let hasty = Speeds { timeout: 4 * READ_CYCLES, ..speeds() };
        manager.pace.patience = Pace::new(&manager.topology, hasty).patience;
    });
    world.run(20_000);
    assert_eq!(flaws(&world), [""; 0]);
}
