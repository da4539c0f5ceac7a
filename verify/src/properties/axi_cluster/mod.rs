//! The guarantees of a whole cluster of AXI4 nodes, judged at their ports alone.

mod atomics;
mod delivery;
mod map;
mod oracle;
mod progress;
mod protection;
mod requests;
mod rerouting;
mod traffic;
mod windows;

use crate::Property;
pub(super) use delivery::managed;
pub(super) use map::{Fate, Map};
pub(super) use requests::{Request, any_request};

/// The design of their tests.
#[cfg(test)]
pub(super) const RING: &str = include_str!("../../../../examples/axi.yaml");

/// A second one, with all that the first lacks: several rings, windows, and narrow ports.
#[cfg(test)]
pub(super) const WINDOWED_TORUS: &str = "
topology: {torus: [2, 2]}
host:
  bus: axi4
  address_bits: 32
  id_bits: 2
  export:
    - {base: 0x1_0000_0100, size: 12KiB, access: rw}
    - {base: 0x1_0000_3100, size: 512, access: ro}
  windows:
    - {base: 0x4000_0000, size: 16KiB, node: 0, offset: 0x1_0000_0000}
    - {base: 0x4000_4000, size: 16KiB, node: 1, offset: 0x1_0000_0000}
    - {base: 0x5000_1000, size: 12KiB, node: 2, offset: 0x1_0000_1000}
    - {base: 0xffff_c000, size: 16KiB, node: 3, offset: 0x1_0000_0000}
    - {base: 0x0, size: 4KiB, node: 0xffff}
";

pub fn properties() -> Vec<Property> {
    [
        delivery::properties(),
        protection::properties(),
        windows::properties(),
        atomics::properties(),
        progress::properties(),
        rerouting::properties(),
    ]
    .concat()
}

#[cfg(test)]
#[test]
fn a_case_of_each_holds_on_a_torus_with_windows() {
    crate::framework::assert_cases_hold(
        &[delivery::properties(), protection::properties(), atomics::properties()].concat(),
        WINDOWED_TORUS,
        1,
    );
}
