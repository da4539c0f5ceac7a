//! From YAML to a design, or to an error that helps.

mod address_map;
mod coherence;
mod hard_block;
mod limits;
mod mistakes;
mod overrides;
mod reader;
mod schema;
mod spellings;
mod topologies;

use scivia_gen::Design;

const RING: &str = "topology: {ring: 4}\n";

/// A ring of four with `rest` as its second line.
fn on_ring(rest: &str) -> String {
    format!("{RING}{rest}\n")
}

#[track_caller]
fn design(text: &str) -> Design {
    Design::parse(text).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

#[track_caller]
fn refusal(text: &str) -> String {
    Design::parse(text).expect_err(text).to_string()
}

#[track_caller]
fn assert_mentions(error: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(error.contains(piece), "expected `{piece}` in:\n{error}");
    }
}
