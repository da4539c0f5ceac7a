//! The coherent range and the cache's size.

use scivia_spec::axi::Export;
use scivia_spec::coherence::Config;

use crate::{assert_mentions, design, on_ring, refusal};

fn coherent(exports: &str, keys: &str) -> String {
    on_ring(&format!("host: {{bus: axi4, export: [{exports}]}}\ncoherence: {{{keys}}}"))
}

#[test]
fn the_keys_reach_the_hardware_as_written_and_are_printed_so() {
    let original = design(&coherent("", "base: 0x10_0000, size: 12K"));
    let expected = Config { base: 1 << 20, size: 12 << 10, cache_lines: 64 };
    assert_eq!(original.axi().unwrap().coherence, Some(expected));
    let printed = original.to_string();
    assert_mentions(&printed, &["base: 0x100000", "size: 12KiB", "cache_lines: 64"]);
    assert_eq!(design(&printed), original);
}

#[test]
fn the_range_takes_its_bytes_out_of_an_export_that_it_overlaps() {
    let design = design(&coherent("{base: 0, size: 16K}", "base: 4K, size: 8K"));
    let part = |base| Export { base, size: 4096, is_writable: true };
    assert_eq!(design.axi().unwrap().uncached_exports(), [part(0), part(12 << 10)]);
}

#[test]
fn each_mistake_names_its_key_and_a_remedy() {
    for (keys, pieces) in [
        ("base: 0x1040, size: 4K", ["coherence.base", "`base: 0x1000`"]),
        ("base: 0, size: 5K", ["coherence.size", "`size: 8KiB`"]),
        ("base: 0, size: 8M", ["coherence.size", "4194304"]),
        ("base: 0xffff_ffff_f000, size: 8K", ["coherence.size", "48-bit"]),
        ("base: 0, size: 4K, cache_lines: 48", ["coherence.cache_lines", "`cache_lines: 64`"]),
        ("base: 0, size: 4K, cache_lines: 4KiB", ["coherence.cache_lines", "this is a count"]),
        ("base: 0, size: 4K, lines: 4", ["lines", "`cache_lines`"]),
        ("size: 4K", ["`base`", "missing"]),
        ("base: 60K, size: 8K", ["coherence.base", "read-only export"]),
    ] {
        assert_mentions(&refusal(&coherent("{base: 64K, size: 256, access: ro}", keys)), &pieces);
    }
    let on_pcie = refusal(&on_ring("coherence: {base: 0, size: 4K}"));
    assert_mentions(&on_pcie, &["coherence", "needs the `axi4` bus"]);
}
