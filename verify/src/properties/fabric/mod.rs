//! The fabric alone: networks of links and crossbars, with test benches in place of the hosts.

mod delivery;
mod losses;
mod network;
mod speed;
mod station;
mod switching;

use crate::prelude::*;

pub fn properties() -> Vec<Property> {
    [delivery::properties(), losses::properties(), speed::properties(), switching::properties()]
        .concat()
}

/// Each case builds every node, so a large torus would take too long.
fn is_small_torus(design: &Design) -> bool {
    design.topology().axes().len() > 1 && design.topology().nodes() <= 64
}
