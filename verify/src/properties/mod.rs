//! The properties of scivia's own blocks and clusters.

mod axi_cluster;
mod axi_initiator;
mod axi_target;
mod cluster;
pub(crate) mod coherence;
mod counters;
mod export;
mod fabric;
mod fuzz;
mod link;
mod mailbox;
mod notify;
mod pci;
mod phy;
mod processes;
mod registers;
mod rerouting;
mod slow_phy;
mod steward;
mod tlb;
mod transport;
mod via;
mod window;

use scivia_gen::Design;

use crate::Property;
use crate::designs::{is_axi, is_pcie};

/// The properties that `scivia verify` runs.
pub fn built_in() -> Vec<Property> {
    let mut all = Vec::new();
    all.extend(link::properties());
    all.extend(counters::properties());
    all.extend(phy::properties());
    all.extend(slow_phy::properties());
    all.extend(fabric::properties());
    all.extend(only_if(is_pcie, pci::properties()));
    all.extend(only_if(is_pcie, tlb::properties()));
    all.extend(only_if(is_pcie, via::properties()));
    all.extend(only_if(is_pcie, notify::properties()));
    all.extend(mailbox::properties());
    all.extend(only_if(is_pcie, window::properties()));
    all.extend(only_if(is_pcie, export::properties()));
    all.extend(axi_target::properties());
    all.extend(axi_initiator::properties());
    all.extend(transport::properties());
    all.extend(steward::properties());
    all.extend(rerouting::properties());
    all.extend(registers::properties());
    all.extend(only_if(is_pcie, cluster::properties()));
    all.extend(only_if(is_pcie, processes::properties()));
    all.extend(only_if(is_axi, axi_cluster::properties()));
    all.extend(coherence::properties());
    all.extend(fuzz::properties());
    all
}

/// Leaves a whole group out of the designs that lack what it checks.
fn only_if(applies: fn(&Design) -> bool, group: Vec<Property>) -> Vec<Property> {
    group.into_iter().map(|property| property.only_if(applies)).collect()
}
