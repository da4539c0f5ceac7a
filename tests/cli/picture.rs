//! The topology picture.

use roxmltree::Document;
use scivia_gen::{Design, Picture};

use crate::workspace::Workspace;

fn picture(topology: &str) -> String {
    Picture::new(&Design::parse(&format!("topology: {{{topology}}}")).unwrap()).to_string()
}

/// The text and place of each label in the groups of a class.
pub fn labels(svg: &str, class: &str) -> Vec<(String, [f64; 2])> {
    let document = Document::parse(svg).unwrap();
    let groups = document.descendants().filter(|group| group.attribute("class") == Some(class));
    let texts = groups.flat_map(|group| group.children()).filter(|one| one.has_tag_name("text"));
    let place = |text: roxmltree::Node| {
        ["x", "y"].map(|axis| text.attribute(axis).unwrap().parse().unwrap())
    };
    texts.map(|text| (text.text().unwrap().to_owned(), place(text))).collect()
}

pub fn names(svg: &str, class: &str) -> String {
    Vec::from_iter(labels(svg, class).into_iter().map(|label| label.0)).join(" ")
}

#[test]
fn gen_draws_every_node_and_ring() {
    let here = Workspace::new();
    here.scivia("gen interleaved.yaml -o out").exits(0);
    let svg = here.read("out/row_topology.svg");
    assert_eq!([names(&svg, "node"), names(&svg, "ring")], ["0 2 4 3 1", "loop"]);
}

#[test]
fn each_kind_of_topology_shows_all_its_parts_apart() {
    let star = Vec::from_iter((0..8).map(|node| format!("r{node}: [{node}, 8]"))).join(", ");
    for (topology, nodes, switches, rings) in [
        ("torus: [3, 1, 2]", "0 1 2 3 4 5", "", "x0 x1 z0 z1 z2"),
        ("torus: [2, 2, 2]", "0 1 2 3 4 5 6 7", "", "x0 x1 x2 x3 y0 y1 y2 y3 z0 z1 z2 z3"),
        ("rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [4]", "0 1 2 3", "4", "a b"),
        (
            &format!("rings: {{{star}}}, switches: [8]"),
            "0 1 2 3 4 5 6 7",
            "8",
            "r0 r1 r2 r3 r4 r5 r6 r7",
        ),
        // One ring would hide the other, so each gets a row.
        ("rings: {a: [0, 1, 2], b: [2, 1, 0]}", "0 1 2 2 1 0", "", "a b"),
    ] {
        let svg = picture(topology);
        let classes = ["node", "switch", "ring"];
        assert_eq!(classes.map(|class| names(&svg, class)), [nodes, switches, rings]);
        let all = classes.map(|class| labels(&svg, class)).concat();
        for (index, (name, [x, y])) in all.iter().enumerate() {
            let near = all[..index].iter().find(|(_, [u, v])| (x - u).hypot(y - v) < 28.0);
            assert_eq!(near, None, "{name} in {topology}");
        }
    }
}

#[test]
fn the_largest_designs_are_abridged_and_say_so() {
    for topology in ["ring: 4096", "torus: [64, 64]", "torus: [2048, 2]", "torus: [16, 16, 16]"] {
        let svg = picture(topology);
        assert!(svg.len() < 200_000 && svg.contains("of 4096 nodes"), "{topology}");
        assert!(
            names(&svg, "node").starts_with("0 1 2 ") && names(&svg, "node").ends_with(" 4095")
        );
    }
}
