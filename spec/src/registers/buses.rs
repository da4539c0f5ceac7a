//! Which registers each kind of node has.

use super::{COHERENCE_COUNTERS, CONTEXTS, COUNTERS, Register, TLB_SIZE};
use super::{axi, build, coherence, fabric, routing, steward};
use crate::{mailbox, page_table, via};

/// The offset of `window_faults`: packets of stores, loads and locks that ended in an error.
pub const WINDOW_FAULTS: u64 = COUNTERS + 0x118;

/// The PCI Express counters that an AXI4 node merges into `window_faults`.
const PCIE_FAULTS: &[&str] =
    &["window_stores_failed", "window_stores_dropped", "window_loads_failed"];

/// A node's host bus. Its number is what `BUS.KIND` reads. A name has the same offset on every bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bus {
    Pcie = 0,
    Axi4 = 1,
}

impl Bus {
    /// Every register but the counters, in order of offset.
    pub fn registers(self) -> impl Iterator<Item = &'static Register> {
        let mut registers: Vec<_> = match self {
            Self::Pcie => super::all().collect(),
            Self::Axi4 => [
                build::GROUP,
                axi::GROUP,
                routing::GROUP,
                steward::GROUP,
                fabric::GROUP,
                coherence::GROUP,
            ]
            .into_iter()
            .flatten()
            .filter(|register| ![CONTEXTS, TLB_SIZE].contains(&register.offset))
            .collect(),
        };
        registers.sort_by_key(|register| register.offset);
        registers.into_iter()
    }

    /// The name and offset of each counter, in order of offset.
    pub fn counters(self) -> impl Iterator<Item = (&'static str, u64)> {
        let mut counters: Vec<_> = super::counters().collect();
        if self == Self::Axi4 {
            let lacking =
                [page_table::COUNTERS, via::COUNTERS, mailbox::COUNTERS, PCIE_FAULTS].concat();
            counters.retain(|(name, _)| !lacking.contains(name));
            counters.push(("window_faults", WINDOW_FAULTS));
            let offsets = (COHERENCE_COUNTERS..).step_by(4);
            counters.extend(crate::coherence::COUNTERS.iter().copied().zip(offsets));
        }
        counters.sort_by_key(|&(_, offset)| offset);
        counters.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_name_and_an_offset_mean_the_same_on_both_buses() {
        let named = |bus: Bus| bus.registers().map(|r| (r.name, r.offset)).chain(bus.counters());
        let both: BTreeSet<_> = named(Bus::Pcie).chain(named(Bus::Axi4)).collect();
        let (names, offsets): (BTreeSet<_>, BTreeSet<_>) = both.iter().copied().unzip();
        assert_eq!([names.len(), offsets.len()], [both.len(); 2]);
    }

    #[test]
    fn fields_fit_their_register_without_overlap() {
        for Register { name, fields, .. } in Bus::Pcie.registers().chain(Bus::Axi4.registers()) {
            assert!(fields[0].lsb + fields[0].width <= 32, "{name}");
            assert!(fields.is_sorted_by(|high, low| low.lsb + low.width <= high.lsb), "{name}");
        }
    }
}
