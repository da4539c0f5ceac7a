//! Wall time and peak memory of routing a topology, checking its tables and printing them.

mod timing;

fn main() {
    let cube = "topology: {torus: [10, 10, 10]}";
    let largest = "topology: {torus: [16, 16, 16]}";
    let dead_node = "--fail x0 --fail y0 --fail z0";
    let thirty = String::from_iter(
        (0..30).map(|n| format!("--fail {}{} ", ["x", "y", "z"][n % 3], n * 37 % 100)),
    );
    let rings = scivia_routes::Topology::torus(&[10, 10, 10]).expect("a torus");
    let rings = rings.rings().iter().map(|ring| format!("{}: {:?}, ", ring.name, ring.members));
    let named = format!("topology: {{rings: {{{}}}}}", String::from_iter(rings));
    let table = timing::Table::print_heading("routes", 5);
    for (name, config, options) in [
        ("10x10x10", cube, ""),
        ("10x10x10, as JSON", cube, "--json"),
        ("10x10x10, as named rings", &named, ""),
        ("10x10x10, local, one ring dead", cube, "--local --fail z0"),
        ("10x10x10, one ring dead", cube, "--fail z0"),
        ("10x10x10, one node dead", cube, dead_node),
        ("10x10x10, 30 rings dead", cube, &thirty),
        ("16x16x16", largest, ""),
        ("16x16x16, one node dead", largest, dead_node),
    ] {
        table.print_row(name, &format!("routes design.yaml {options}"), config, 0);
    }
}
