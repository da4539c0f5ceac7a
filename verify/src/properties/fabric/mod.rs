//! The fabric alone: networks of links and crossbars, with test benches in place of the hosts.

mod access;
mod delivery;
mod losses;
mod network;
mod speed;
mod station;
mod switching;
mod trips;

use crate::prelude::*;

pub fn properties() -> Vec<Property> {
    [delivery::properties(), losses::properties(), speed::properties(), switching::properties()]
        .concat()
}

/// Each case builds every node, so a large design would take too long.
fn is_small_fabric(design: &Design) -> bool {
    has_fabric(design) && design.nodes() <= 64
}

fn is_small_torus(design: &Design) -> bool {
    is_small_fabric(design) && is_torus(design)
}

#[cfg(test)]
#[test]
fn they_hold_on_named_rings_with_a_switch() {
    let yaml = "topology: {rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}";
    crate::framework::assert_cases_hold(&properties(), yaml, 1);
}
