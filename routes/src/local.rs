//! What the nodes of a torus do by themselves: their presets, and the way round one dead ring.
//!
//! Packets take the axes in order. A dead ring of any axis but the last is passed on the next axis,
//! whose links are preset to take such packets at once. A dead ring of the last axis is passed on
//! the ring beside it, whose members learn of it by probing their downstream neighbours.

use crate::{Tables, Topology, torus};

/// All that a node of a torus knows of the rest, rightly or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlook {
    /// Whether each link is usable.
    pub up: [bool; 3],
    /// The downstream neighbour on the last link but one says that its last link is down.
    pub neighbour_down: bool,
}

/// The tables of a torus whose nodes each act on an [`Outlook`] of their own.
///
/// # Panics
///
/// If the topology is named rings, which have no local rules.
pub fn local_with(topology: &Topology, outlook: impl Fn(usize) -> Outlook) -> Tables {
    let lengths = topology.axes();
    assert!(!lengths.is_empty(), "only a torus has local rules");
    let places = torus::places(lengths);
    let outlooks: Vec<Outlook> = (0..topology.nodes()).map(outlook).collect();
    let mut tables = Tables::empty(topology);
    for (destination, goal) in places.iter().enumerate() {
        for (node, (here, outlook)) in places.iter().zip(&outlooks).enumerate() {
            let (out, takes) = rule(lengths, here, goal, outlook);
            tables.set(node, destination, out, takes);
        }
    }
    tables
}

/// The tables that the hardware settles on while the `failed` rings are dead. With none, they are
/// its presets. A link's take table does not depend on whether it is up.
///
/// They serve every pair on a torus with one dead ring, and promise nothing with more. Named rings
/// keep the tables of [`route`](crate::route) for the whole topology.
pub fn local(topology: &Topology, failed: &[usize]) -> Tables {
    let Some(last) = topology.axes().len().checked_sub(1) else {
        return crate::route(topology, &[]);
    };
    let is_up = |node, link| topology.links(node).get(link).is_some_and(|r| !failed.contains(r));
    local_with(topology, |node| Outlook {
        up: [0, 1, 2].map(|link| is_up(node, link)),
        neighbour_down: last > 0
            && is_up(node, last - 1)
            && !is_up(topology.downstream(node, last - 1), last),
    })
}

/// The output, and a bit for each link that takes.
fn rule(
    lengths: &[usize],
    here: &torus::Place,
    goal: &torus::Place,
    outlook: &Outlook,
) -> (Option<usize>, u8) {
    let (last, links) = (lengths.len() - 1, (1u8 << lengths.len()) - 1);
    let differs = (0..3).fold(0, |bits, axis| bits | u8::from(here[axis] != goal[axis]) << axis);
    if differs == 0 {
        return (None, links);
    }
    let first = differs.trailing_zeros() as usize;
    // Of the axes up to the first that differs, only that one lets the packet pass.
    let mut takes = links & !(1 << first);
    let is_on_dead_line = outlook.neighbour_down
        && first + 1 == last
        && differs >> last == 1
        && goal[first] == (here[first] + 1) % lengths[first];
    let out = if is_on_dead_line {
        takes = links & !(1 << last);
        last
    } else if outlook.up[first] {
        first
    } else if first < last {
        first + 1
    } else {
        last.saturating_sub(1)
    };
    (outlook.up[out].then_some(out), takes)
}
