//! Messages between two nodes of a whole cluster, through the driver and down to the byte.
//! Only `doorbells`, `extremes` and `unsound` drive the block alone.

mod connections;
mod copies;
mod doorbells;
mod errors;
mod extremes;
mod isolation;
mod mistakes;
pub(super) mod pair;
mod queues;
mod reads;
mod registers;
mod reliability;
mod testbed;
mod transfers;
mod unsound;

use crate::Property;

pub fn properties() -> Vec<Property> {
    let groups = [
        transfers::properties,
        reads::properties,
        copies::properties,
        doorbells::properties,
        queues::properties,
        isolation::properties,
        connections::properties,
        errors::properties,
        extremes::properties,
        reliability::properties,
        registers::properties,
        unsound::properties,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}
