//! The steward: alone, with a model of its surroundings, and in whole clusters.

mod crowding;
mod errands;
mod malformed;
mod neighbours;
mod probe;
mod station;
mod testbed;
mod tours;

use crate::Property;

pub fn properties() -> Vec<Property> {
    [
        errands::properties(),
        malformed::properties(),
        crowding::properties(),
        probe::properties(),
        tours::properties(),
        neighbours::properties(),
    ]
    .concat()
}
