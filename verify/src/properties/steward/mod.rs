//! The steward: alone, with a model of its surroundings, and in whole clusters.

mod crowding;
mod errands;
mod malformed;
mod neighbours;
mod probe;
mod station;
mod testbed;
mod tours;

use super::only_if;
use crate::Property;
use crate::designs::has_registers;

pub fn properties() -> Vec<Property> {
    [
        errands::properties(),
        malformed::properties(),
        crowding::properties(),
        probe::properties(),
        only_if(has_registers, tours::properties()),
        only_if(has_registers, neighbours::properties()),
    ]
    .concat()
}

#[cfg(test)]
#[test]
fn they_hold_on_named_rings_with_a_switch() {
    let yaml = "topology: {rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]}";
    crate::assert_holds(&[malformed::properties(), crowding::properties()].concat(), yaml);
}
