//! Which memory the self-test checks, and where each node finds it on its `s_axi`.

use scivia_rtl::self_test::{BURST_BYTES, RAM_BYTES, Region};
use scivia_spec::axi::Config;

use super::unfit;
use crate::Error;

/// The largest aligned block, up to the RAM's size, that every node can write on the next.
pub(super) fn choose(axi: &Config, nodes: usize) -> Result<Region, Error> {
    if !axi.uncached_exports().iter().any(|export| export.is_writable) {
        if axi.exports.iter().any(|export| export.is_writable) {
            return Err(unfit(
                "coherence.base: the self-test writes past the cache, but the coherent range covers \
                 every writable export",
                "move the range, or add an export outside it",
            ));
        }
        return Err(unfit(
            "host.export: the self-test writes to the next node, which exports nothing writable",
            "add `export: [{base: 0x0, size: 4KiB, access: rw}]` under `host`",
        ));
    }
    let next = |node: usize| (node + 1) % nodes;
    let mut bytes = RAM_BYTES;
    loop {
        let found = (0..nodes).map(|node| address(axi, next(node) as u16, bytes).ok_or(node));
        match found.collect() {
            Ok(addresses) => return Ok(Region { bytes, addresses }),
            Err(node) if bytes == BURST_BYTES => {
                return Err(unfit(
                    format_args!(
                        "host.windows: in the self-test node {node} writes to node {}, but no \
                         window leads to a writable export of that node",
                        next(node)
                    ),
                    "add one for each node, since all nodes have the same windows",
                ));
            }
            Err(_) => bytes /= 2,
        }
    }
}

fn address(axi: &Config, node: u16, bytes: u64) -> Option<u64> {
    let windows = axi.windows.iter().filter(|window| window.node == node);
    let starts = || windows.clone().map(|window| window.offset).chain([0]);
    axi.uncached_exports().iter().filter(|export| export.is_writable).find_map(|export| {
        // A window's grain is no less than the block, so it holds all of the block or none.
        let blocks = starts().map(|start| start.max(export.base).next_multiple_of(bytes));
        let mut exported = blocks.filter(|block| block + bytes <= export.base + export.size);
        exported.find_map(|block| axi.address_of(node, block))
    })
}

#[cfg(test)]
mod tests {
    use scivia_spec::axi::{Export, Window};
    use scivia_spec::coherence;

    use super::*;

    fn export(base: u64, size: u64, is_writable: bool) -> Export {
        Export { base, size, is_writable }
    }

    #[test]
    fn the_block_is_aligned_writable_and_as_large_as_an_export_allows() {
        let exports = vec![export(0, 0x1000, false), export(0x1100, 0x900, true)];
        let region = choose(&Config { exports, ..Config::default() }, 2).unwrap();
        assert_eq!((region.bytes, region.addresses), (0x400, vec![1 << 48 | 0x1400, 0x1400]));
    }

    #[test]
    fn a_coherent_range_that_hides_the_export_is_named() {
        let coherence = Some(coherence::Config { base: 0, size: 0x1000, cache_lines: 2 });
        let axi = Config { exports: vec![export(0, 0x1000, true)], coherence, ..Config::default() };
        assert!(choose(&axi, 2).is_err_and(|error| error.to_string().contains("coherence.base")));
    }

    #[test]
    fn each_node_takes_a_window_that_leads_into_an_export_of_the_next() {
        let window = |base, node, offset| Window { base, size: 0x4000, node, offset };
        let windows = vec![window(0, 1, 0), window(0x4000, 1, 0x9000), window(0x8000, 0, 0x6000)];
        let exports = vec![export(0x8000, 0x8000, true)];
        let region = choose(&Config { exports, windows, ..Config::default() }, 2).unwrap();
        assert_eq!((region.bytes, region.addresses), (0x1000, vec![0x4000, 0xa000]));
    }
}
