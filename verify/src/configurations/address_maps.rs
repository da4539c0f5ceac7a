//! An AXI4 node's exports and windows: any number, of any size, touching, apart, or at the very end.

use proptest::sample::Index;
use scivia_spec::axi::{EXPORT_GRAIN, MAX_RANGES, OFFSET_BITS, REGISTERS, WINDOW_GRAIN};
use serde_json::{Value, json};

use super::keys::any_count;
use crate::prelude::*;

/// A range, in grains after the one before it. Each number is cut to a share of the addresses.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    gap: u64,
    size: u64,
}

#[derive(Clone, Debug)]
pub struct AddressMap {
    /// Each with whether it is read-only.
    exports: Vec<(Stretch, bool)>,
    /// Each with its node, or `None` for the registers, and the export at which it starts.
    windows: Vec<(Stretch, Option<Index>, Index)>,
    /// The ranges are laid from the highest address down.
    descends: bool,
}

pub fn any_address_map() -> impl Strategy<Value = AddressMap> {
    let stretch = || {
        let gap = prop_oneof![Just(0), any_count(0, 1 << 52)];
        (gap, any_count(1, 1 << 40)).prop_map(|(gap, size)| Stretch { gap, size })
    };
    let export = || (stretch(), prop::bool::weighted(0.25));
    let window = || (stretch(), prop::option::weighted(0.8, any::<Index>()), any::<Index>());
    let exports = prop_oneof![3 => vec(export(), 1..4), 1 => vec(export(), 0..=MAX_RANGES)];
    let windows = prop_oneof![Just(Vec::new()), vec(window(), 1..=MAX_RANGES)];
    (exports, windows, any::<bool>()).prop_map(|(exports, windows, descends)| AddressMap {
        exports,
        windows,
        descends,
    })
}

impl AddressMap {
    /// The path of each list, and its items.
    pub fn lists(&self, address_bits: u32, hosts: &[u64]) -> [(&'static str, Vec<Value>); 2] {
        let stretches = Vec::from_iter(self.exports.iter().map(|export| export.0));
        let exported = self.lay(&stretches, OFFSET_BITS as u32, EXPORT_GRAIN);
        let exports = exported.iter().zip(&self.exports).map(|(&[base, size], &(_, is_read_only))| {
            json!({ "base": hex(base), "size": hex(size), "access": if is_read_only { "ro" } else { "rw" } })
        });

        let stretches = Vec::from_iter(self.windows.iter().map(|window| window.0));
        let shown = self.lay(&stretches, address_bits, WINDOW_GRAIN);
        let windows = shown.iter().zip(&self.windows).map(|(&[base, size], (_, node, export))| {
            let node = node.filter(|_| !hosts.is_empty()).map(|node| *node.get(hosts));
            let start =
                node.filter(|_| !exported.is_empty()).map_or(0, |_| export.get(&exported)[0]);
            let offset = start - start % WINDOW_GRAIN;
            let (size, node) =
                (size.min((1 << OFFSET_BITS) - offset), node.unwrap_or(REGISTERS.into()));
            json!({ "base": hex(base), "size": hex(size), "node": node, "offset": hex(offset) })
        });
        [("host.export", exports.collect()), ("host.windows", windows.collect())]
    }

    /// The base and size of as many as fit in addresses of `bits`.
    fn lay(&self, stretches: &[Stretch], bits: u32, grain: u64) -> Vec<[u64; 2]> {
        let grains = 1u64 << (bits - grain.ilog2());
        let share = (grains / stretches.len().max(1) as u64).max(1);
        let mut end = 0;
        let lay = |&Stretch { gap, size }: &Stretch| {
            let size = size.min(share);
            end += gap % (share - size + 1) + size;
            let below = grains.checked_sub(end)?;
            let base = if self.descends { below } else { end - size };
            Some([base * grain, size * grain])
        };
        stretches.iter().map_while(lay).collect()
    }
}

fn hex(number: u64) -> String {
    format!("{number:#x}")
}
