use rand::Rng;
use scivia_routes::{Queue, check, local, parts, route};

use crate::{
    random::{Case, cases},
    walker::Walk,
};

#[test]
fn the_checker_agrees_with_the_walker_on_good_and_damaged_tables() {
    let (mut sound, mut cyclic, mut lossy) = (0, 0, 0);
    for Case { topology, failed, mut rng, title } in cases(300) {
        let nodes = topology.nodes();
        let mut tables = if rng.random() { route } else { local }(&topology, &failed);
        for _ in 0..[0, 1, 8, nodes * nodes][rng.random_range(0..4)] {
            let node = rng.random_range(0..nodes);
            let to = (node + rng.random_range(1..nodes)) % nodes;
            let link = rng.random_range(0..topology.links(node).len());
            if rng.random() {
                tables.set_out(node, to, rng.random_bool(0.9).then_some(link));
            } else {
                tables.set_takes(node, link, to, rng.random());
            }
        }
        let (verdict, walk) =
            (check(&topology, &failed, &tables), Walk::new(&topology, &failed, &tables));
        let is_too_long = |rings: &usize| *rings > topology.most_rings();
        let too_long =
            walk.delivered.values().map(|trip| trip.rings.len()).filter(is_too_long).count();
        assert_eq!(
            [
                verdict.delivered,
                verdict.lost,
                verdict.longest,
                verdict.total_rings,
                verdict.too_long
            ],
            [walk.delivered.len(), walk.lost(), walk.longest(), walk.total_rings(), too_long],
            "{title}"
        );
        assert_eq!(verdict.cut_off, nodes * (nodes - 1) - walk.distance.len(), "{title}");
        assert_eq!(verdict.is_sound(), walk.is_sound() && too_long == 0, "{title}");
        assert_eq!(!verdict.cycle.is_empty(), walk.can_deadlock(), "{title}");
        let cycle = verdict
            .cycle
            .iter()
            .map(|&Queue { node, ring, is_output, .. }| (node, ring, is_output));
        for wait in cycle.clone().zip(cycle.cycle().skip(1)) {
            assert!(walk.waits.contains(&wait), "{wait:?}, {title}");
        }
        for &[from, to] in &verdict.first_lost {
            assert!(!walk.delivered.contains_key(&(from, to)), "{title}");
        }
        sound += usize::from(verdict.is_sound());
        cyclic += usize::from(walk.can_deadlock());
        lossy += usize::from(walk.lost() > 0);
    }
    assert!([sound, cyclic, lossy].iter().all(|&cases| cases >= 30), "{sound} {cyclic} {lossy}");
}

#[test]
fn a_part_is_named_by_its_lowest_node() {
    for Case { topology, failed, title, .. } in cases(60) {
        let walk = Walk::new(&topology, &failed, &local(&topology, &[]));
        let lowest = |node| (0..node).find(|&low| walk.distance.contains_key(&(low, node)));
        let expected = (0..topology.nodes()).map(|node| lowest(node).unwrap_or(node));
        assert_eq!(parts(&topology, &failed), Vec::from_iter(expected), "{title}");
    }
}
