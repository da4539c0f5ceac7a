//! Properties of shared memory: the window block alone, and whole clusters.

mod counter;
mod faults;
mod flood;
mod gathering;
mod mapping;
mod oracle;
mod protection;
mod shared;
#[cfg(test)]
mod speed;
mod tallies;
mod testbed;

use crate::Property;

pub(super) fn properties() -> Vec<Property> {
    let groups = [
        gathering::properties,
        mapping::properties,
        oracle::properties,
        protection::properties,
        faults::properties,
        counter::properties,
        tallies::properties,
        flood::properties,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}
