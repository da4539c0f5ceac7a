//! The routing tables and the way round a dead ring: the `routing` block alone, and whole clusters.

mod block;
mod cuts;
mod driver;
mod flapping;
mod installing;
mod presets;

use crate::Property;
use crate::designs::is_pcie;

pub fn properties() -> Vec<Property> {
    [
        presets::properties(),
        flapping::properties(),
        installing::properties(),
        super::only_if(is_pcie, driver::properties()),
        cuts::properties(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tables_hold_on(yaml: &str) {
        crate::framework::assert_cases_hold(
            &[presets::properties(), installing::properties()].concat(),
            yaml,
            1,
        );
    }

    #[test]
    fn three_unequal_axes_in_block_ram_keep_their_tables() {
        tables_hold_on("topology: {torus: [5, 2, 13]}");
    }

    #[test]
    fn named_rings_with_a_cycle_keep_their_tables() {
        tables_hold_on(
            "topology:
               rings: {a: [0, 5, 8], b: [8, 1, 6], c: [2, 8], d: [3, 7, 8], e: [8, 4], f: [5, 6, 9]}
               switches: [8]",
        );
    }
}
