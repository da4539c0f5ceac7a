//! The coherent memory of AXI4 nodes. No oracle here knows the protocol's tables.

mod arena;
mod atomics;
mod deaths;
mod exclusives;
mod histories;
mod history;
mod lists;
mod litmus;
mod losses;
mod moves;
mod players;
mod registers;
mod roll_calls;
pub mod soak;
#[cfg(test)]
mod speed;

use crate::prelude::*;

/// The design of their tests: two lines force evictions, and a short timeout makes losses quick.
#[cfg(test)]
pub(super) const RING: &str = "
topology: {ring: 4}
transport: {timeout: 12000 cycles}
host:
  bus: axi4
  export: [{base: 0x0, size: 64KiB}]
coherence: {base: 0x8000, size: 12KiB, cache_lines: 2}
";

/// A second one, with several rings, windows and narrow ports.
#[cfg(test)]
const TORUS: &str = "
topology: {torus: [2, 2]}
transport: {timeout: 60000 cycles}
host:
  bus: axi4
  address_bits: 32
  id_bits: 2
  register_port: true
  export: [{base: 0x1_0000_0000, size: 4KiB}]
  windows:
    - {base: 0x4000_0000, size: 16KiB, node: 0, offset: 0x1_0000_0000}
    - {base: 0x4000_4000, size: 16KiB, node: 1, offset: 0x1_0000_0000}
    - {base: 0x5000_1000, size: 8KiB, node: 2, offset: 0x1_0000_2000}
    - {base: 0xffff_c000, size: 16KiB, node: 3, offset: 0x1_0000_0000}
coherence: {base: 0x1_0000_1000, size: 8KiB, cache_lines: 2}
";

/// With a cache, and a way to some of its lines.
pub fn is_coherent(design: &Design) -> bool {
    design.params().coherence().is_some() && !arena::homes(design).is_empty()
}

pub fn properties() -> Vec<Property> {
    [
        litmus::properties(),
        histories::properties(),
        atomics::properties(),
        exclusives::properties(),
        losses::properties(),
        roll_calls::properties(),
        deaths::properties(),
        registers::properties(),
    ]
    .concat()
}

#[cfg(test)]
#[test]
fn litmus_tests_histories_and_losses_hold_on_a_torus_with_windows() {
    crate::framework::assert_cases_hold(
        &[litmus::properties(), histories::properties(), losses::properties()].concat(),
        TORUS,
        2,
    );
}
