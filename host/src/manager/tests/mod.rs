//! The manager's logic, on a graph model of the fabric.

mod desk;
mod limits;
mod network;
mod world;

use std::time::Duration;

use rand::Rng;
use scivia_routes::{Ring, Topology};

use super::{Manager, Speeds};
use network::LONGEST_HOLD;
use world::{Fault, TIMEOUT, World};

fn torus(lengths: &[usize]) -> Topology {
    Topology::torus(lengths).unwrap()
}

fn named(rings: &[&[usize]], switches: &[usize]) -> Topology {
    let ring = |(index, members): (_, &&[usize])| Ring::new(format!("r{index}"), members.to_vec());
    Topology::named(rings.iter().enumerate().map(ring).collect(), switches).unwrap()
}

fn topologies() -> [Topology; 6] {
    [
        torus(&[3, 3]),
        torus(&[4, 4]),
        torus(&[2, 2, 2]),
        torus(&[2, 3]),
        named(&[&[0, 1, 4], &[2, 3, 4]], &[4]),
        named(&[&[0, 2, 3], &[0, 4, 1], &[1, 5, 6], &[6, 7, 2], &[0, 1]], &[0, 1]),
    ]
}

fn calm_world(topology: &Topology) -> World {
    let mut world = World::new(topology, true, 1, |_| {});
    world.run(20_000);
    world
}

fn installations(world: &World) -> u64 {
    world.shared.borrow().installations
}

/// What is wrong in the parts that have a working host.
fn flaws(world: &World) -> Vec<String> {
    let shared = world.shared.borrow();
    let (network, topology) = (&shared.network, &shared.network.topology);
    let works = |&node: &usize| {
        !network.nodes[node].is_dead && shared.hosts[node].stalled_until <= network.now
    };
    let mut flaws = Vec::new();
    for from in topology.hosts().filter(works) {
        let distances = network.distances(from);
        let lowest = topology.hosts().filter(works).find(|&node| distances[node].is_some());
        if shared.hosts[from].leads != (lowest == Some(from)) {
            flaws.push(format!("node {from} has the wrong role"));
        }
        if shared.hosts[from].holds_stores {
            flaws.push(format!("node {from} holds its stores back"));
        }
        // Longer ways depend on the router's choices, and may be beyond the transport's reach.
        let is_near = |&to: &usize| distances[to].is_some_and(|rings| (1..=3).contains(&rings));
        let lost = topology.hosts().filter(is_near).filter(|&to| !network.delivers(from, to));
        flaws.extend(lost.map(|to| format!("{from} does not reach {to}")));
    }
    flaws
}

/// Faults at any step of the protocol, among letters that are lost, late and doubled.
fn storm(seed: u64, spoil: fn(&mut Manager)) -> World {
    let topologies = topologies();
    let topology = &topologies[seed as usize % topologies.len()];
    let mut world = World::new(topology, !seed.is_multiple_of(5), seed, spoil);
    world.shared.borrow_mut().noise = [0.0, 0.01, 0.05][seed as usize / 6 % 3];
    for _ in 0..12 {
        let mut shared = world.shared.borrow_mut();
        let leader = shared.hosts.iter().position(|host| host.leads);
        let dead = shared.network.nodes.iter().position(|node| node.is_dead);
        let down = shared.network.dead_rings();
        let random = &mut shared.random;
        let any = random.random_range(0..topology.nodes());
        let node = leader.filter(|_| random.random_bool(0.6)).unwrap_or(any);
        let ring = random.random_range(0..topology.rings().len());
        let fault = match random.random_range(0..10) {
            0 | 1 => Fault::Cut(ring),
            2..=4 => Fault::Mend(down.get(ring % down.len().max(1)).copied().unwrap_or(ring)),
            5 => Fault::Kill(node),
            6 | 7 => Fault::Reset(dead.unwrap_or(node)),
            _ => Fault::Stall(node, random.random_range(0..60_000)),
        };
        let pause = random.random_range(0..40_000);
        drop(shared);
        world.inject(fault);
        world.run(pause);
    }
    world
}

#[test]
fn after_any_storm_each_part_has_one_leader_and_working_routes_and_no_packet_met_two_tables() {
    let mut total = 0;
    for seed in 0..180 {
        let mut world = storm(seed, |_| {});
        world.shared.borrow_mut().noise = 0.0;
        world.run(4 * TIMEOUT);
        assert_eq!(flaws(&world), [""; 0], "seed {seed}");
        let before = installations(&world);
        world.run(TIMEOUT / 2);
        assert_eq!(installations(&world), before, "seed {seed} never comes to rest");
        assert_eq!(world.shared.borrow().mixed, 0, "seed {seed}");
        total += before;
    }
    assert!(total > 500, "only {total} installations were tried");
}

#[test]
fn without_the_wait_for_old_packets_some_meet_two_tables() {
    let hasty = |manager: &mut Manager| manager.pace.drain = Duration::ZERO;
    assert!((0..180).any(|seed| storm(seed, hasty).shared.borrow().mixed > 0));
}

#[test]
fn leaders_that_overtake_each_other_never_mix_tables() {
    for seed in 0..36 {
        let world = storm(seed, |manager| manager.pace.lease /= 16);
        assert_eq!(world.shared.borrow().mixed, 0, "seed {seed}");
    }
}

#[test]
fn one_dead_ring_of_a_torus_is_left_to_the_local_rules() {
    let mut world = calm_world(&torus(&[3, 3]));
    for fault in (0..6).flat_map(|ring| [Fault::Cut(ring), Fault::Mend(ring)]) {
        world.inject(fault);
        world.run(2 * LONGEST_HOLD);
    }
    assert_eq!(installations(&world), 0);
}

#[test]
fn it_hands_back_as_soon_as_the_local_rules_can_cope() {
    let mut world = calm_world(&torus(&[3, 3]));
    for (faults, installed) in
        [([Fault::Cut(0), Fault::Cut(2)], true), ([Fault::Mend(0); 2], false)]
    {
        faults.into_iter().for_each(|fault| world.inject(fault));
        world.run(TIMEOUT / 2);
        assert!(
            (0..9).all(|node| world.shared.borrow().network.state(node).installed == installed)
        );
        assert_eq!(flaws(&world), [""; 0]);
    }
    assert_eq!(installations(&world), 2);
}

#[test]
fn a_new_leader_keeps_the_good_tables_of_one_whose_host_stalled() {
    let mut world = calm_world(&torus(&[3, 3]));
    for fault in [Fault::Kill(4), Fault::Stall(0, TIMEOUT)] {
        world.inject(fault);
        world.run(TIMEOUT / 2);
    }
    assert!(world.shared.borrow().hosts[1].leads);
    world.run(TIMEOUT);
    assert_eq!((flaws(&world), installations(&world)), (vec![], 1));
}

#[test]
fn tables_that_a_driver_wrote_are_left_alone() {
    let mut world = calm_world(&torus(&[3, 3]));
    world.shared.borrow_mut().network.install_by_hand(5);
    world.inject(Fault::Kill(1));
    world.run(TIMEOUT);
    assert_eq!(installations(&world), 0);
}

#[test]
fn a_driver_that_breaks_into_an_installation_leaves_no_node_frozen() {
    let mut world = calm_world(&torus(&[3, 3]));
    world.inject(Fault::Kill(4));
    while !world.shared.borrow().network.state(5).frozen {
        world.run(100);
    }
    world.shared.borrow_mut().network.install_by_hand(5);
    world.run(TIMEOUT);
    assert_eq!(flaws(&world), [""; 0]);
}

#[test]
fn it_repairs_while_a_fifth_of_all_hops_lose_their_letter() {
    let mut world = calm_world(&torus(&[3, 3]));
    world.shared.borrow_mut().noise = 0.2;
    world.inject(Fault::Kill(4));
    world.run(16 * TIMEOUT);
    assert!(world.shared.borrow().network.delivers(1, 7));
    assert_eq!(world.shared.borrow().mixed, 0);
}

#[test]
fn tables_too_long_for_one_errand_are_installed_in_pieces() {
    let mut world = calm_world(&torus(&[4, 4, 4]));
    world.inject(Fault::Kill(21));
    world.run(2 * TIMEOUT);
    assert_eq!((flaws(&world), installations(&world)), (vec![], 1));
}

#[test]
fn a_switch_or_a_plain_ring_gets_no_manager() {
    let new = |topology, node| Manager::new(topology, node, Speeds::new(1, 1, 1)).unwrap_err();
    let switched = named(&[&[0, 1, 4], &[2, 3, 4]], &[4]);
    assert!(new(switched.clone(), 4).to_string().contains("a node with a host"));
    assert!(new(switched, 5).to_string().contains("a node with a host"));
    assert!(new(torus(&[4]), 0).to_string().contains("a single ring"));
}
