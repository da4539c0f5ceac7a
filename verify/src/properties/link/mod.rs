//! The link controller: its leaves alone, and rings of it with nothing else attached.

mod arrivals;
mod damage;
mod delivery;
mod leaves;
mod member;
mod neighbour;
mod ring;
mod speed;
mod start_up;
mod traffic;

use crate::Property;
pub(super) use arrivals::Arrivals;
pub(super) use member::Checked;
pub(super) use ring::Ring;
pub(super) use traffic::{Shape, Transfer, any_shape, any_traffic};

pub fn properties() -> Vec<Property> {
    [
        leaves::properties(),
        delivery::properties(),
        speed::properties(),
        damage::properties(),
        neighbour::properties(),
        start_up::properties(),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One case of each property, on another shape of link.
    fn holds_on(yaml: &str) {
        crate::framework::assert_cases_hold(&properties(), yaml, 1);
    }

    #[test]
    fn two_members_with_one_slot_keep_every_promise() {
        holds_on("topology: {ring: 2}\nlink: {cable: 1, input_slots: 1, output_slots: 1}");
    }

    #[test]
    fn odd_sizes_and_a_long_cable_keep_every_promise() {
        holds_on("topology: {ring: 3}\nlink: {cable: 40, input_slots: 3, output_slots: 5}");
    }
}
