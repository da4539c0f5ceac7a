//! Routes on fixed and random topologies, judged by a walker that shares no code with the crate.

mod checker;
mod local;
mod random;
mod router;
mod walker;

use scivia_routes::{Ring, Topology};

fn torus(lengths: &[usize]) -> Topology {
    Topology::torus(lengths).unwrap()
}

/// Rings named `r0`, `r1` and so on.
fn named(rings: impl IntoIterator<Item = Vec<usize>>, switches: &[usize]) -> Topology {
    let ring = |(number, members)| Ring::new(format!("r{number}"), members);
    Topology::named(rings.into_iter().enumerate().map(ring).collect(), switches).unwrap()
}

fn rings(topology: &Topology, names: &[&str]) -> Vec<usize> {
    names.iter().map(|name| topology.ring_named(name).unwrap()).collect()
}

/// Every 2D torus up to 6x6 and 3D one up to 4x4x4, with axes of 1 among them.
fn small_tori() -> impl Iterator<Item = Topology> {
    let flat = (0..36).map(|n| vec![1 + n % 6, 1 + n / 6]);
    let solid = (0..64).map(|n| vec![1 + n % 4, 1 + n / 4 % 4, 1 + n / 16]);
    flat.chain(solid).filter_map(|lengths| Topology::torus(&lengths).ok())
}
