use scivia_gen::Design;

use crate::{assert_mentions, design, on_ring, refusal};

/// What follows the topology, the error's line and column, and a piece of its fix.
pub const MISTAKES: &[(&str, &str, &str)] = &[
    ("link:\n  cabel: 3", "3:3", "did you mean `cable`?"),
    ("link:\n  input-slots: 3", "3:3", "did you mean `input_slots`?"),
    ("Link: {cable: 3}", "2:1", "did you mean `link`?"),
    ("link: {colour: red}", "2:8", "use `cable`, `input_slots`, `output_slots`, `phy`"),
    ("link: {cable:3}", "2:8", "put a space after the colon"),
    ("link:\ncable: 3", "3:1", "`cable` belongs under `link`"),
    ("link.cable: 3", "2:1", "`link: {cable: ...}`"),
    ("via: {entries: 8}", "2:7", "`via: {tlb: {entries: ...}}`"),
    ("host:\n  clock: 1GHz", "3:3", "`clock` belongs at the top level"),
    ("link:\n  cable:", "3:3", "give one value"),
    ("link: 3", "2:7", "then a colon"),
    ("link: {cable: [3]}", "2:8", "give one value"),
    ("link: {cable: 2.5}", "2:15", "from 1 to 4096"),
    ("link: {cable: -1}", "2:15", "from 1 to 4096"),
    ("link: {input_slots: 0}", "2:21", "from 1 to 16"),
    ("link: {go_bits: 2}", "2:17", "give `true` or `false`"),
    ("host: {bus: pci}", "2:13", "did you mean `pcie`?"),
    ("host: {latency: 250}", "2:17", "such as `250ns`"),
    ("host: {bus: axi}", "2:13", "did you mean `axi4`?"),
    ("host: {bus: axi4, exports: []}", "2:19", "did you mean `export`?"),
    ("host: {bus: axi4, window: []}", "2:19", "did you mean `windows`?"),
    ("host: {bus: axi4}\nexport: []", "3:1", "`export` belongs under `host`"),
    ("host:\n  bus: axi4\n  export: {base: 0, size: 4K}", "4:3", "["),
    ("host:\n  bus: axi4\n  export: [{base: 0}]", "4:12", "size"),
    ("host:\n  bus: axi4\n  export: [{base: 0, size: 0}]", "4:28", "from 1 to"),
    ("host:\n  bus: axi4\n  export: [{base: -256, size: 4K}]", "4:19", "from 0 to"),
    ("host:\n  bus: axi4\n  export: [{base: 0, size: 4K, access: wo}]", "4:40", "`ro`"),
    (
        "host:\n  bus: axi4\n  export: [{base: 0, size: 4K, name: ram}]",
        "4:32",
        "use `base`, `size` or",
    ),
    ("host:\n  bus: axi4\n  windows: [{base: 0, size: 4K}]", "4:13", "node"),
    ("clock: 125", "2:8", "such as `125MHz`"),
    ("clock: 8ns", "2:8", "such as `125MHz`"),
    ("name: my-ring", "2:7", "`my_ring`"),
    ("name: 2x2", "2:7", "`ring_2x2`"),
    ("name: a__b", "2:7", "`a_b`"),
    ("name: ''", "2:7", "`ring`"),
    ("name: 'a\"b'", "2:7", "`a_b`"),
    ("name: a*/b", "2:7", "`a_b`"),
    ("name: \"a\\nb\"", "2:7", "`a_b`"),
    ("name: ../up", "2:7", "`up`"),
    ("# \u{e9}\u{e9}\nname: caf\u{e9}", "3:7", "ASCII letters"),
];

/// Those that no schema could catch.
const SUBTLE: &[(&str, &str, &str)] = &[
    ("link:\n\tcable: 3", "3:2", "indent with spaces"),
    ("link:\n  cable: 1\n  cable: 2", "4:3", "keep one of them"),
    ("topology: {ring: 5}", "2:1", "keep one of them"),
    ("link: {cable: 3", "2:7", "brackets"),
    ("link:\n  cable: 3\n   phy: none", "4:7", "indentation"),
    ("---\nname: b", "3:1", "remove the `---`"),
    ("```", "2:1", "remove the Markdown fence"),
    ("name: *other", "2:7", "`&name`"),
    ("link: &a {<<: *a}", "2:15", "write the value out"),
    ("name: !include a", "2:16", "starts with `!`"),
    ("[a]: 1", "2:1", "`key: value`"),
    ("\0name: lost", "2:1", "UTF-8"),
    ("link: {cable: 010}", "2:15", "drop the leading zero"),
    ("via: {tlb: {entries: 48}}", "2:22", "use `entries: 32`"),
    ("via: {tlb: {ways: 3}}", "2:19", "use `entries: 48`"),
    ("via: {tlb: {entries: 2, ways: 4}}", "2:22", "use `entries: 4`"),
    ("window: {import_size: 3MiB}", "2:23", "use `import_size: 4MiB`"),
    ("window: {import_size: 64KiB}", "2:23", "use `import_size: 512KiB`, or `imports: 15`"),
    ("window: {import_size: 64MiB}", "2:23", "use `import_size: 16MiB`, or `imports: 31`"),
    ("window: {export_size: 5000}", "2:23", "use `export_size: 8KiB`"),
    ("transport: {timeout: 8ns}", "2:22", "at least"),
    ("transport: {timeout: 20us}\nhost: {latency: 30us}", "2:22", "at least"),
    ("transport: {timeout: 3600s}", "2:22", "at most"),
    ("host: {latency: 1s}", "2:17", "at most"),
];

#[test]
fn an_error_has_a_line_a_column_a_caret_and_the_likely_fix() {
    for (text, position, fix) in MISTAKES.iter().chain(SUBTLE) {
        for text in [on_ring(text), format!("\u{feff}{}", on_ring(text).replace('\n', "\r\n"))] {
            let error = refusal(&text);
            assert_mentions(&error, &[&format!("--> <text>:{position}\n"), "^"]);
            assert_mentions(error.split_once("= help: ").expect(&error).1, &[fix]);
        }
    }
}

#[test]
fn an_error_reads_well() {
    insta::assert_snapshot!(refusal("topology:\n  ring: 4\nlink:\n  cabel: 8\n"), @r"
    link: unknown key `cabel`
     --> <text>:4:3
      |
    4 |   cabel: 8
      |   ^^^^^
      |
      = help: did you mean `cable`?
    ");
}

#[test]
fn a_space_that_is_none_is_pointed_out() {
    for text in ["name:\u{a0}lab\nclock: 1GHz", "link:\n\u{a0}\u{a0}cable: 3"] {
        assert_mentions(&refusal(&on_ring(text)), &["U+00A0"]);
    }
}

#[test]
fn a_conflict_shows_both_sides() {
    insta::assert_snapshot!(refusal(&on_ring("host: {bus: axi4}\nvia: {contexts: 4}")), @r"
    via: this key needs the `pcie` bus
     --> <text>:3:1
      |
    2 | host: {bus: axi4}
      |             ---- it conflicts with this
    3 | via: {contexts: 4}
      | ^^^
      |
      = help: remove this key, or use `bus: pcie` under `host`
    ");
}

#[test]
fn a_topology_that_is_no_cluster_is_refused() {
    for (topology, cause) in [
        ("", "it is empty"),
        ("ring: 1", "from 2 to 4096"),
        ("ring: 4, torus: [4]", "only one kind"),
        ("torus: []", "one to three axes"),
        ("torus: [1, 1, 1, 2]", "one to three axes"),
        ("torus: [1, 1]", "nodes, 1, is out of range"),
        ("torus: [0, 4]", "from 1 to 4096"),
        ("torus: 3x3", "expected a list"),
        ("rings: {}", "there is no ring"),
        ("rings: {a: [0]}", "at least two nodes"),
        ("rings: {a: [0, 1, 0]}", "node 0 is on the ring twice"),
        ("rings: {a: [1, 2, 3]}", "node 0 is on no ring"),
        ("rings: {a*/b: [0, 1]}", "cannot be a name"),
    ] {
        assert_mentions(&refusal(&format!("topology: {{{topology}}}")), &["topology", cause]);
    }
    assert_mentions(&refusal("# nothing\n"), &["the key `topology` is missing"]);
}

#[test]
fn keys_that_do_not_suit_the_phy_are_refused() {
    for (link, mentions) in [
        ("lanes: 4", ["link.lanes", "`phy: narrow`"]),
        ("phy: stream, bit_cycles: 2", ["link.bit_cycles", "`phy: narrow`"]),
        ("phy: narrow, user_clock: 100MHz", ["link.user_clock", "`phy: stream`"]),
        ("phy: elastic, pause: 1us", ["link.pause", "`phy: stream`"]),
        ("phy: narrow, lanes: 3", ["link.lanes", "2, 4 or 8"]),
        ("phy: narrow, bit_cycles: 17", ["link.bit_cycles", "from 1 to 16"]),
        ("phy: narrow, go_bits: false", ["link.go_bits", "needs go bits"]),
        ("phy: stream, go_bits: false", ["link.go_bits", "needs go bits"]),
        ("phy: stream, user_clock: 501MHz", ["link.user_clock", "to 500MHz"]),
        ("phy: stream, user_clock: 7MHz", ["link.user_clock", "too far"]),
        ("phy: stream, pause: 1ms", ["link.pause", "`4096 cycles`"]),
    ] {
        assert_mentions(&refusal(&on_ring(&format!("link: {{{link}}}"))), &mentions);
    }
}

#[test]
fn no_slip_of_the_keyboard_goes_without_a_position() {
    let text =
        "# \u{e9}\r\nname: &n \"a\"\ntopology:\n  rings: {*n : [1, 0]}\nlink: {<<: {cable: 2}}";
    design(text);
    let slips =
        ["", "\u{1f600}", "\u{feff}", "\r", "\n", "\t", "\"", "[", ": ", "|\n", "? ", "!!int "];
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        for text in slips.iter().flat_map(|s| [[before, s, after].concat(), [before, s].concat()]) {
            if let Err(error) = Design::parse(&text) {
                assert_mentions(&error.to_string(), &["--> <text>:", "= help: "]);
            }
        }
    }
}
