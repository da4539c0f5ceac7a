//! Wall time and peak memory of `scivia gen`, and of its refusals.

mod timing;

const REFUSED: i32 = 2;

fn main() {
    let limit = "topology: {ring: 4096}\nvia: {contexts: 4096}";
    let alias = |level| format!("a{}: &a{0} [{}]\n", level + 1, format!("*a{level}, ").repeat(9));
    let cases = [
        ("default", include_str!("../examples/ring.yaml").to_owned(), 0),
        ("large", include_str!("../examples/large.yaml").to_owned(), 0),
        ("4,096 nodes and contexts", limit.to_owned(), 0),
        ("16x16x16 torus", "topology: {torus: [16, 16, 16]}".to_owned(), 0),
        ("refusal: deep nesting", "[".repeat(2_000_000), REFUSED),
        ("refusal: many values", format!("[{}]", "1,".repeat(1_000_000)), REFUSED),
        (
            "refusal: aliases",
            format!("a0: &a0 x\n{}", String::from_iter((0..12).map(alias))),
            REFUSED,
        ),
    ];
    let table = timing::Table::print_heading("gen", 5);
    for (name, config, status) in cases {
        table.print_row(name, "gen design.yaml -o design", &config, status);
    }
}
