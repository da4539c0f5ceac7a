//! Coordinates on a torus.

use crate::{Ring, Tables, Topology};

const NAMES: [char; 3] = ['x', 'y', 'z'];

/// One axis: node ids step by `stride` along it.
#[derive(Clone, Copy, Debug)]
struct Axis {
    length: usize,
    stride: usize,
}

impl Axis {
    fn all(lengths: &[usize]) -> Vec<Self> {
        let stride = |axis| lengths[..axis].iter().product();
        (0..lengths.len()).map(|k| Self { length: lengths[k], stride: stride(k) }).collect()
    }

    fn coordinate(self, node: usize) -> usize {
        node / self.stride % self.length
    }
}

/// Coordinates along the axes; 0 along those that the torus lacks.
pub(crate) type Place = [usize; 3];

/// Every node's.
pub(crate) fn places(lengths: &[usize]) -> Vec<Place> {
    let axes = Axis::all(lengths);
    let place = |node| [0, 1, 2].map(|k| axes.get(k).map_or(0, |axis| axis.coordinate(node)));
    (0..lengths.iter().product()).map(place).collect()
}

/// Routes along one axis after another. No turn leads back to an earlier axis, so there is no cycle.
pub(crate) fn in_axis_order(topology: &Topology) -> Tables {
    let places = places(topology.axes());
    let mut tables = Tables::empty(topology);
    for (destination, goal) in places.iter().enumerate() {
        for (node, here) in places.iter().enumerate() {
            let out = (0..3).find(|&axis| here[axis] != goal[axis]);
            tables.set(node, destination, out, (1 << out.unwrap_or(topology.axes().len())) - 1);
        }
    }
    tables
}

/// All X rings, then Y, then Z, each in the order of their lowest members.
pub(crate) fn rings(lengths: &[usize]) -> Vec<Ring> {
    let nodes: usize = lengths.iter().product();
    let along = |(axis, name): (Axis, char)| {
        let firsts = (0..nodes).filter(move |&node| axis.length > 1 && axis.coordinate(node) == 0);
        firsts.enumerate().map(move |(number, first)| {
            Ring::new(format!("{name}{number}"), (0..axis.length).map(|k| first + k * axis.stride))
        })
    };
    Axis::all(lengths).into_iter().zip(NAMES).flat_map(along).collect()
}
