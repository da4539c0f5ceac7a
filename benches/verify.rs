//! Wall time and peak memory of `scivia verify` on a ring of four, with its models cached.

mod timing;

fn main() {
    let ring = include_str!("../examples/ring.yaml");
    // One case of each property compiles every model.
    timing::measure("verify design.yaml --cases 1", ring, 0);
    timing::measure("verify design.yaml --cases 1 --coverage", ring, 0);
    let table = timing::Table::print_heading("verify", 1);
    table.print_row("plain", "verify design.yaml", ring, 0);
    for option in ["--formal", "--coverage"] {
        table.print_row(option, &format!("verify design.yaml {option}"), ring, 0);
    }
}
