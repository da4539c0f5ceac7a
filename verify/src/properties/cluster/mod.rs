//! The guarantees of a whole cluster of PCI Express nodes: nodes, drivers, hosts and cables.

mod delivery;
mod flow;
mod progress;
mod protection;
mod traffic;

use crate::Property;
pub(super) use delivery::noise;
pub(super) use progress::LONGEST_FAULT;
pub(super) use scivia_sim::soak::SHORT_TIMEOUT;
pub(super) use traffic::LINGER;

pub fn properties() -> Vec<Property> {
    [delivery::properties(), protection::properties(), progress::properties()].concat()
}
