//! Seeded topologies and failures.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_routes::Topology;

use crate::{named, torus};

pub struct Case {
    pub topology: Topology,
    pub failed: Vec<usize>,
    pub rng: Xoshiro256PlusPlus,
    /// For a failure's message.
    pub title: String,
}

/// A third are tori. `SCIVIA_ROUTE_CASES` multiplies the count, for a longer search.
pub fn cases(count: u64) -> impl Iterator<Item = Case> {
    let times = std::env::var("SCIVIA_ROUTE_CASES").map_or(1, |times| times.parse().unwrap());
    (0..count * times).map(|seed| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let topology = match seed % 6 {
            0 => torus(&[(); 2].map(|()| rng.random_range(2..=6))),
            1 => torus(&[(); 3].map(|()| rng.random_range(2..=3))),
            _ => tangle(&mut rng),
        };
        let share = [0.0, 0.1, 0.25, 0.5][rng.random_range(0..4)];
        let failed = Vec::from_iter((0..topology.rings().len()).filter(|_| rng.random_bool(share)));
        let title = format!("seed {seed}: {:?} without {failed:?}", topology.rings());
        Case { topology, failed, rng, title }
    })
}

/// Rings that each share a node with an earlier one, and often more, in no order.
fn tangle(rng: &mut impl Rng) -> Topology {
    let (count, sharing) = (rng.random_range(1..=16), rng.random_range(0.0..0.8));
    // Each node's free links, and whether it is a switch.
    let mut nodes: Vec<(usize, bool)> = Vec::new();
    let mut rings: Vec<Vec<usize>> = Vec::new();
    while rings.len() < count {
        let mut ring = Vec::new();
        for position in 0..rng.random_range(2..=6) {
            let is_free = |node: &usize| nodes[*node].0 > 0 && !ring.contains(node);
            let free = Vec::from_iter((0..nodes.len()).filter(is_free));
            if !free.is_empty() && (position == 0 || rng.random_bool(sharing)) {
                ring.push(free[rng.random_range(0..free.len())]);
            } else {
                ring.push(nodes.len());
                let is_switch = nodes.len() >= 2 && rng.random_bool(0.15);
                nodes.push((if is_switch { 8 } else { 3 }, is_switch));
            }
            nodes[ring[position]].0 -= 1;
        }
        ring.shuffle(rng);
        rings.push(ring);
        if nodes.iter().all(|&(free, _)| free == 0) {
            break;
        }
    }
    rings.shuffle(rng);
    let switches = (0..nodes.len()).filter(|&node| matches!(nodes[node], (..=6, true)));
    named(rings, &Vec::from_iter(switches))
}
