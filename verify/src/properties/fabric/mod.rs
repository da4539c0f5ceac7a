//! The fabric alone: tori of links and crossbars, with test benches in place of the hosts.

mod delivery;
mod losses;
mod speed;
mod station;
mod torus;

use crate::prelude::*;

pub fn properties() -> Vec<Property> {
    [delivery::properties(), losses::properties(), speed::properties()].concat()
}

/// Each case builds every node, so a large torus would take too long.
fn is_small_torus(design: &Design) -> bool {
    design.topology().axes().len() > 1 && design.topology().nodes() <= 64
}
