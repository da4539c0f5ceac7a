use scivia_routes::{Tables, Topology, local, route, route_within};

use crate::{
    named,
    random::{Case, cases},
    rings, small_tori, torus,
    walker::Walk,
};

fn routed(topology: &Topology, failed: &[usize]) -> Walk {
    Walk::new(topology, failed, &route(topology, failed))
}

#[test]
fn every_connected_pair_is_served_with_no_cycle_of_queues() {
    let (mut total, mut least, mut split) = (0, 0, 0);
    for Case { topology, failed, title, .. } in cases(600) {
        let tables = route(&topology, &failed);
        let walk = Walk::new(&topology, &failed, &tables);
        assert!(walk.is_sound(), "{title}");
        assert!(!failed.is_empty() || walk.longest() <= topology.most_rings(), "{title}");
        assert_holds_only_what_is_used(&topology, &failed, &tables, &walk, &title);
        total += walk.total_rings();
        least += walk.least_total_rings();
        split += usize::from(walk.distance.len() < topology.nodes() * (topology.nodes() - 1));
    }
    assert!(split > 100, "only {split} cases fall apart");
    assert!(total * 100 <= least * 103, "{total} rings, where the shortest routes have {least}");
}

fn assert_holds_only_what_is_used(
    topology: &Topology,
    failed: &[usize],
    tables: &Tables,
    walk: &Walk,
    title: &str,
) {
    for (node, to) in (0..topology.nodes()).flat_map(|n| (0..topology.nodes()).map(move |d| (n, d)))
    {
        let is_connected = walk.distance.contains_key(&(node, to));
        assert_eq!(tables.out(node, to).is_some(), is_connected, "{node} to {to}, {title}");
        for (link, ring) in topology.links(node).iter().enumerate() {
            let may_take = !failed.contains(ring) && (is_connected || node == to);
            assert!(may_take || !tables.takes(node, link, to), "{node} takes {to}, {title}");
        }
    }
}

#[test]
fn a_whole_torus_has_the_shortest_routes_which_are_its_presets() {
    for topology in small_tori() {
        let (walk, axes) = (routed(&topology, &[]), topology.axes());
        assert!(walk.is_sound(), "{axes:?}");
        for (&(mut from, mut to), trip) in &walk.delivered {
            assert_eq!(trip.rings.len(), walk.distance[&(from, to)], "{axes:?}");
            let mut cables = 0;
            for length in axes {
                cables += (to % length + length - from % length) % length;
                (from, to) = (from / length, to / length);
            }
            assert_eq!(trip.cables, cables, "{axes:?}");
        }
        let presets = Walk::new(&topology, &[], &local(&topology, &[]));
        assert!(presets.delivered == walk.delivered, "{axes:?}");
    }
}

#[test]
fn the_search_finds_the_same_routes_on_a_torus_written_as_named_rings() {
    for lengths in [&[2, 2][..], &[3, 3], &[5, 4], &[2, 2, 2], &[3, 4, 2]] {
        let torus = torus(lengths);
        let written = named(torus.rings().iter().map(|ring| ring.members.clone()), &[]);
        assert!(route(&written, &[]) == route(&torus, &[]), "{lengths:?}");
    }
}

#[test]
fn a_way_round_one_ring_is_no_longer_than_the_local_rules() {
    for lengths in [&[3, 3][..], &[4, 5], &[2, 2, 2], &[3, 3, 3]] {
        let torus = torus(lengths);
        for failed in (0..torus.rings().len()).map(|ring| [ring]) {
            let by_itself = Walk::new(&torus, &failed, &local(&torus, &failed)).total_rings();
            assert!(routed(&torus, &failed).total_rings() <= by_itself, "{lengths:?} {failed:?}");
        }
    }
}

#[test]
fn any_failures_of_a_small_torus_stay_within_its_most_rings() {
    for lengths in [&[3, 3][..], &[4, 4], &[2, 5], &[2, 2, 2]] {
        let torus = torus(lengths);
        let count = torus.rings().len();
        for dead in 0..1 << count {
            let failed = Vec::from_iter((0..count).filter(|ring| dead >> ring & 1 == 1));
            let walk = routed(&torus, &failed);
            assert!(walk.is_sound(), "{lengths:?} {failed:?}");
            assert!(walk.longest() <= torus.most_rings(), "{lengths:?} {failed:?}");
        }
    }
}

#[test]
fn a_dead_node_lengthens_few_routes() {
    let torus = torus(&[5, 5, 5]);
    let walk = routed(&torus, &rings(&torus, &["x12", "y12", "z12"]));
    assert!(walk.is_sound() && walk.delivered.len() == 124 * 123);
    assert!(walk.total_rings() * 100 <= walk.least_total_rings() * 103);
}

#[test]
fn of_two_opposed_rings_each_packet_takes_the_shorter_way() {
    let walk = routed(&named([Vec::from_iter(0..7), Vec::from_iter((0..7).rev())], &[]), &[]);
    assert!(walk.is_sound());
    for ((from, to), trip) in walk.delivered {
        assert_eq!(trip.cables, from.abs_diff(to).min(7 - from.abs_diff(to)));
    }
}

#[test]
fn a_tree_has_room_for_just_its_longest_route() {
    let star = named((1..=8).map(|host| vec![0, host]), &[0]);
    let chain = named([vec![2, 3], vec![0, 1], vec![4, 3], vec![1, 2], vec![5, 4]], &[]);
    for (tree, rings) in [(star, 2), (chain, 5), (named([vec![1, 0]], &[]), 1)] {
        assert_eq!((tree.most_rings(), routed(&tree, &[]).longest()), (rings, rings));
    }
}

#[test]
fn tables_to_install_leave_out_just_the_routes_that_are_too_long() {
    // A chain of 11 rings, and a last ring that makes every way short while it lives.
    let wheel = named((0..11).map(|n| vec![n, n + 1]).chain([Vec::from_iter(0..12)]), &[]);
    assert_eq!(wheel.most_rings(), 8);
    let (all, within) =
        (routed(&wheel, &[11]), Walk::new(&wheel, &[11], &route_within(&wheel, &[11])));
    assert_eq!((all.lost(), all.longest()), (0, 11));
    assert_eq!((within.lost(), within.longest()), (2 * (3 + 2 + 1), 8));
}
