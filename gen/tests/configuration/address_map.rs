//! An AXI4 node's exports and windows.

use scivia_spec::axi::{Config, Export, Window};

use crate::{assert_mentions, design, on_ring, refusal};

/// Each list, with what its ranges need besides a base and a size.
const LISTS: [(&str, &str); 2] = [("export", "access: ro"), ("windows", "node: 1")];

fn axi(keys: &str) -> String {
    on_ring(&format!("host:\n  bus: axi4\n  {keys}"))
}

/// The ranges have a line each, from line 5.
fn with_ranges((list, rest): (&str, &str), ranges: &[(u64, u64)]) -> String {
    let line = |(base, size): &(u64, u64)| format!("\n  - {{base: {base}, size: {size}, {rest}}}");
    axi(&format!("{list}:{}", String::from_iter(ranges.iter().map(line))))
}

#[test]
fn by_default_nothing_is_exported_and_an_address_holds_the_node() {
    let config = design(&axi("")).params().axi;
    assert_eq!(config, Some(Config { address_bits: 64, id_bits: 8, ..Config::default() }));
    assert!(config.is_some_and(|config| config.exports.is_empty() && config.windows.is_empty()));
}

#[test]
fn the_keys_reach_the_hardware_as_written_and_are_printed_so() {
    let original = design(&axi("address_bits: 33
  id_bits: 3
  register_port: true
  export: [{base: 0x1300, size: 768, access: ro}, {base: 0, size: 4K}]
  windows: [{base: 4G, size: 3G, node: 3, offset: 8K}, {base: 0, size: 4K, node: 0xffff}]"));
    let expected = Config {
        address_bits: 33,
        id_bits: 3,
        has_register_port: true,
        coherence: None,
        exports: vec![
            Export { base: 0x1300, size: 768, is_writable: false },
            Export { base: 0, size: 4096, is_writable: true },
        ],
        windows: vec![
            Window { base: 4 << 30, size: 3 << 30, node: 3, offset: 8192 },
            Window { base: 0, size: 4096, node: 0xffff, offset: 0 },
        ],
    };
    assert_eq!(original.params().axi, Some(expected));
    let printed = original.to_string();
    assert_mentions(&printed, &["{base: 0x100000000, size: 3GiB, node: 3, offset: 0x2000}"]);
    assert_eq!(design(&printed), original);
    assert_eq!(design(&serde_json::to_string(&original).unwrap()), original);
}

#[test]
fn each_key_changes_the_verilog() {
    let keys = "address_bits: 32
  id_bits: 4
  export: [{base: 0x0, size: 1MiB, access: rw}]
  windows: [{base: 0x1000, size: 4KiB, node: 1, offset: 0x2000}]";
    let verilog = |keys: &str| {
        let files = design(&axi(keys)).files().unwrap();
        let modules = files.iter().filter(|(path, _)| path.ends_with(".v"));
        String::from_iter(modules.map(|(_, text)| text))
    };
    let original = verilog(keys);
    for (old, new) in [
        ("32", "31"),
        ("id_bits: 4", "id_bits: 5"),
        ("id_bits: 4", "id_bits: 4\n  register_port: true"),
        ("0x0", "0x100"),
        ("1MiB", "2MiB"),
        ("rw", "ro"),
        ("0x1000", "0x3000"),
        ("4KiB", "8KiB"),
        ("node: 1", "node: 2"),
        ("0x2000", "0x4000"),
    ] {
        assert!(verilog(&keys.replace(old, new)) != original, "{new} changes nothing");
    }
}

#[test]
fn an_overlap_shows_both_ranges() {
    let text = axi("export:\n  - {base: 0x1000, size: 0x2000}\n  - {base: 0x2000, size: 0x1000}");
    insta::assert_snapshot!(refusal(&text), @r"
    host.export.1.base: 0x2000+0x1000 overlaps 0x1000+0x2000
     --> <text>:6:12
      |
    5 |   - {base: 0x1000, size: 0x2000}
      |            ------ it conflicts with this
    6 |   - {base: 0x2000, size: 0x1000}
      |            ^^^^^^
      |
      = help: move or shorten one of them
    ");
}

#[test]
fn two_ranges_are_refused_exactly_if_they_share_an_address() {
    let pages = Vec::from_iter((0..4).flat_map(|first| (first + 1..5).map(move |end| first..end)));
    for (list, one) in LISTS.into_iter().flat_map(|list| pages.iter().map(move |one| (list, one))) {
        for other in &pages {
            let [a, b] = [one, other].map(|run| (run.start << 12, (run.end - run.start) << 12));
            let text = with_ranges(list, &[a, (1 << 20, 4096), b]);
            if one.clone().any(|page| other.contains(&page)) {
                let both = format!("{:#x}+{:#x} overlaps {:#x}+{:#x}", b.0, b.1, a.0, a.1);
                assert_mentions(&refusal(&text), &[&both, "<text>:7:", "\n5 | "]);
            } else {
                design(&text);
            }
        }
    }
}

#[test]
fn a_range_may_end_with_its_space_but_not_wrap() {
    for (keys, bits) in [
        ("export: [{base: 0xffff_ffff_f000, size: SIZE}]", 48),
        ("windows: [{base: 0xffff_ffff_ffff_f000, size: SIZE, node: 0}]", 64),
        ("windows: [{base: 0, size: SIZE, node: 0, offset: 0xffff_ffff_f000}]", 48),
        ("address_bits: 32\n  windows: [{base: 0xffff_f000, size: SIZE, node: 0}]", 32),
        ("address_bits: 12\n  windows: [{base: 0, size: SIZE, node: 0}]", 12),
    ] {
        design(&axi(&keys.replace("SIZE", "4KiB")));
        let cause = format!("0+0x2000 runs past the end of {bits}-bit addresses");
        let error = refusal(&axi(&keys.replace("SIZE", "8KiB")));
        assert_mentions(&error, &[&cause, "it conflicts with this"]);
    }
}

#[test]
fn a_list_has_at_most_16_ranges() {
    let ranges = Vec::from_iter((0..17).map(|page| (page << 12, 4096)));
    for list in LISTS {
        design(&with_ranges(list, &ranges[..16]));
        assert_mentions(&refusal(&with_ranges(list, &ranges)), &["17 ranges", "at most 16"]);
    }
}

#[test]
fn a_range_that_cannot_be_built_as_written_is_refused_with_a_fix() {
    for (keys, position, fix) in [
        ("export: [{base: 0x180, size: 256}]", "4:19", "`base: 0x100`"),
        ("export: [{base: 0, size: 1000}]", "4:28", "`size: 0x400`"),
        ("windows: [{base: 0x800, size: 4K, node: 0}]", "4:20", "`base: 0x0`"),
        ("windows: [{base: 0, size: 256, node: 0}]", "4:29", "`size: 0x1000`"),
        ("windows: [{base: 0, size: 4K, node: 0, offset: 0x1100}]", "4:50", "`offset: 0x1000`"),
        ("windows: [{base: 0, size: 4K, node: 4}]", "4:39", "or 0xffff"),
        ("windows: [{base: 0, size: 4K, node: 0xffff, offset: 4K}]", "4:55", "`offset: 0x0`"),
        ("address_bits: 63", "4:17", "add `windows`"),
        ("address_bits: 11", "4:17", "from 12 to 64"),
        ("id_bits: 0", "4:12", "from 1 to 16"),
    ] {
        assert_mentions(&refusal(&axi(keys)), &[&format!("<text>:{position}\n"), fix]);
    }
}

#[test]
fn a_window_cannot_lead_to_a_switch() {
    let text = "topology: {rings: {a: [0, 1], b: [1, 2]}, switches: [1]}
host: {bus: axi4, windows: [{base: 0, size: 4K, node: N}]}";
    design(&text.replace('N', "2"));
    assert_mentions(&refusal(&text.replace('N', "1")), &["no node with a host has the id 1"]);
}

#[test]
fn each_bus_refuses_the_keys_of_the_other() {
    for key in
        ["export: []", "windows: []", "address_bits: 64", "id_bits: 8", "register_port: false"]
    {
        for bus in ["", "bus: pcie, "] {
            let error = refusal(&on_ring(&format!("host: {{{bus}{key}}}")));
            assert_mentions(&error, &["needs the `axi4` bus", "use `bus: axi4`"]);
        }
    }
    for key in ["via: {contexts: 4}", "window: {imports: 1}"] {
        assert_mentions(&refusal(&format!("{}{key}", axi(""))), &["needs the `pcie` bus"]);
    }
}
