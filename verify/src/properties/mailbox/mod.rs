//! Mailboxes, on a whole cluster.

mod delivery;
mod office;
mod protection;
mod waiting;

use crate::prelude::*;

fn has_mailboxes(design: &Design) -> bool {
    is_pcie(design) && design.params().mailboxes > 0
}

fn has_two_mailboxes(design: &Design) -> bool {
    is_pcie(design) && design.params().mailboxes > 1
}

pub(super) fn properties() -> Vec<Property> {
    [delivery::properties(), waiting::properties(), protection::properties()].concat()
}
