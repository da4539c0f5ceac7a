//! Tori, named rings and switches.

use scivia_gen::Design;

use crate::{assert_mentions, design, refusal};

fn cabled(topology: &str) -> Design {
    design(&format!("topology: {{{topology}}}"))
}

fn links(design: &Design, node: usize) -> Vec<&str> {
    design.topology().links(node).iter().map(|&ring| design.rings()[ring].name.as_str()).collect()
}

/// Rings of two, each joining `hub` to one of the nodes after it.
fn spokes(hub: usize, count: usize) -> String {
    String::from_iter((1..=count).map(|spoke| format!("r{spoke}: [{hub}, {}], ", hub + spoke)))
}

#[test]
fn a_torus_numbers_its_rings_by_their_lowest_members() {
    let torus = cabled("torus: [2, 3, 4]");
    assert_eq!((torus.nodes(), torus.rings().len()), (24, 12 + 8 + 6));
    assert_eq!(links(&torus, 1 + 2 * 2 + 6 * 3), ["x11", "y7", "z5"]);
    for (name, members) in [("x2", &[4, 5][..]), ("y3", &[7, 9, 11]), ("z1", &[1, 7, 13, 19])] {
        assert_eq!(torus.rings()[torus.topology().ring_named(name).unwrap()].members, members);
    }
}

#[test]
fn an_axis_of_one_has_no_ring_and_no_link() {
    for (lengths, names) in [("[3, 1, 2]", ["x1", "z1"]), ("[1, 3, 2]", ["y1", "z1"])] {
        let torus = cabled(&format!("torus: {lengths}"));
        assert_eq!((links(&torus, 4), torus.topology().axes()), (names.to_vec(), &[3, 2][..]));
    }
}

#[test]
fn links_follow_the_order_of_the_keys_through_text_and_json() {
    let original = cabled("rings: {west: [0, 3], 'null': [3, 1], east: [2, 3]}, switches: [3]");
    let [text, json] = [original.to_string(), serde_json::to_string(&original).unwrap()];
    for again in [design(&text), design(&json)] {
        assert_eq!(again, original);
        assert_eq!(links(&again, 3), ["west", "null", "east"]);
        assert_eq!(Vec::from_iter(again.topology().hosts()), [0, 1, 2]);
    }
}

#[test]
fn an_override_changes_one_ring_in_its_place() {
    let file = "topology: {rings: {b: [0, 1, 4], a: [2, 3, 4]}, switches: [4]}";
    let changed = Design::parse_with(file, &["topology.rings.b=[4, 1, 0]", "topology.switches=[]"]);
    assert_eq!(changed.unwrap(), cabled("rings: {b: [4, 1, 0], a: [2, 3, 4]}, switches: []"));
}

#[test]
fn a_topology_in_parts_names_them() {
    let text = "topology:\n  rings:\n    a: [0, 1]\n    b: [2, 3]\n    c: [4, 1]\n    d: [5, 6]\n";
    let parts = "3 parts that no node joins: `a`, `c` with nodes 0, 1, 4; `b` with nodes 2, 3; \
        `d` with nodes 5, 6";
    assert_mentions(&refusal(text), &[parts, "--> <text>:4:", "add a node of one part"]);

    let pairs =
        String::from_iter((0..500).map(|n| format!("    r{n}: [{}, {}]\n", 2 * n, 2 * n + 1)));
    let error = refusal(&format!("topology:\n  rings:\n{pairs}"));
    assert!(error.contains("500 parts") && error.contains("492 more") && error.len() < 1000);
}

#[test]
fn each_flaw_is_shown_in_its_place_with_a_fix() {
    let two = "rings: {a: [0, 1, 2], b: [2, 3]}";
    // The place is at the `^`.
    for (topology, cause, fix) in [
        ("rings: {a: [0, 1], b: [1, ^3]}".into(), "node 2 is on no ring", "from 0 to 2"),
        ("rings: {a: [0, 1], b: [1, 2, ^1]}".into(), "on the ring twice", "once"),
        ("rings: {a: [0, 1], ^a: [1, 2]}".into(), "`a`", "keep one"),
        (format!("rings: {{{}s: [4, ^0]}}", spokes(0, 3)), "more than 3 rings", "0 to `switches`"),
        (format!("switches: [0], rings: {{{}s: [^0, 9]}}", spokes(0, 8)), "than 8", "two switches"),
        (format!("{two}, switches: [2, ^2]"), "switch 2 is listed twice", "once"),
        (format!("{two}, switches: [2, ^3]"), "switch 3 is on fewer than two", "remove it"),
        (format!("{two}, switches: [^9]"), "switch 9 is on fewer than two", "remove it"),
        (format!("{two}, ^switchs: [2]"), "unknown key", "did you mean `switches`?"),
    ] {
        let text: String = format!("topology: {{{topology}}}");
        let place = format!("--> <text>:1:{}\n", text.find('^').unwrap() + 1);
        let error = refusal(&text.replace('^', ""));
        let (before, help) = error.split_once("= help").unwrap();
        assert_mentions(before, &[cause, &place]);
        assert_mentions(help, &[fix]);
    }
}

#[test]
fn switches_need_named_rings_and_leave_two_hosts() {
    for (text, pieces) in [
        ("topology: {torus: [3, 3], switches: [4]}", ["switches need named rings", "remove"]),
        ("topology: {switches: [4]}", ["there is no ring", "add `rings`"]),
        (
            "topology: {rings: {a: [0, 1], b: [0, 1]}, switches: [0]}",
            ["two nodes have a host", "only"],
        ),
        ("topology: {ring: 4}\nswitches: [1]", ["unknown key", "belongs under `topology`"]),
    ] {
        assert_mentions(&refusal(text), &pieces);
    }
}

#[test]
fn the_limits_on_several_rings_are_taken_and_one_more_is_refused() {
    cabled(&format!("rings: {{{}}}", spokes(0, 3)));
    cabled(&format!("rings: {{{}}}, switches: [0]", spokes(0, 8)));
    cabled("torus: [16, 16, 16]");
    assert_mentions(&refusal("topology: {torus: [17, 241]}"), &["4097", "from 2 to 4096"]);
    let wide =
        |nodes| format!("topology: {{rings: {{a: [0, 1], b: {:?}}}}}", Vec::from_iter(1..nodes));
    design(&wide(1024));
    assert_mentions(&refusal(&wide(1025)), &["1025", "take 1024 nodes"]);
}

#[test]
fn the_default_timeout_outlasts_a_reset_on_the_longest_routes() {
    let chain = String::from_iter((0..20).map(|n| format!("r{n}: [{n}, {}], ", n + 1)));
    for topology in ["torus: [3, 3]", "torus: [16, 16, 16]", &format!("rings: {{{chain}}}")] {
        let params = cabled(topology).params();
        let timing = params.transport_timing();
        assert!(params.timeout >= timing.silence + 2 * timing.lifetime, "{topology}");
    }
}

#[test]
fn the_default_timeout_stays_1ms_until_a_repair_needs_more_and_a_given_one_stays() {
    let timeout = |topology| cabled(topology).params().timeout;
    let tori =
        ["torus: [3, 3]", "torus: [4, 4]", "torus: [2, 2, 2]", "torus: [5, 5]", "torus: [3, 3, 3]"];
    assert_eq!(tori.map(timeout), [125_000, 268_336, 125_000, 523_667, 695_221]);
    assert_eq!(timeout("ring: 27"), 125_000);
    let given = design("topology: {torus: [5, 5]}\ntransport: {timeout: 1ms}");
    assert_eq!(given.params().timeout, 125_000);
}

#[test]
fn rings_beyond_a_managers_reach_are_refused() {
    let chain = |rings: usize, nodes: usize| {
        let rings = (0..rings).map(|n| format!("r{n}: [{n}, {}], ", (n + 1) % nodes));
        format!("topology: {{rings: {{{}}}}}", String::from_iter(rings))
    };
    for [within, beyond] in [[chain(24, 25), chain(25, 26)], [chain(48, 48), chain(49, 49)]] {
        design(&within);
        assert_mentions(&refusal(&beyond), &["more than 24 rings from node 0", "longer rings"]);
    }
}
