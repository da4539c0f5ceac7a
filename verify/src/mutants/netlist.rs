//! Yosys's netlist, as `write_json` gives it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Netlist {
    pub modules: BTreeMap<String, Module>,
    /// For each kind and size of cell, the steps that work out its result from AND gates.
    #[serde(default)]
    pub models: BTreeMap<String, Vec<Vec<Value>>>,
}

#[derive(Deserialize)]
pub struct Module {
    pub attributes: Attributes,
    pub ports: BTreeMap<String, Port>,
    pub cells: BTreeMap<String, Cell>,
    pub netnames: BTreeMap<String, Wire>,
}

#[derive(Deserialize)]
pub struct Port {
    pub direction: String,
    pub bits: Vec<Bit>,
}

#[derive(Deserialize)]
pub struct Wire {
    pub bits: Vec<Bit>,
}

#[derive(Deserialize)]
pub struct Cell {
    /// A module's name, or one of Yosys's own, which start with `$`.
    #[serde(rename = "type")]
    pub kind: String,
    pub model: Option<String>,
    pub parameters: BTreeMap<String, String>,
    pub attributes: Attributes,
    #[serde(default)]
    port_directions: BTreeMap<String, String>,
    pub connections: BTreeMap<String, Vec<Bit>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum Bit {
    Net(u32),
    /// `0`, `1`, `x` or `z`.
    Constant(char),
}

#[derive(Deserialize)]
pub struct Attributes {
    #[serde(default)]
    src: String,
}

/// A stretch of one of the workshop's sources. All but `file` count from 1.
pub struct Span {
    pub file: usize,
    pub lines: RangeInclusive<usize>,
    pub first_column: usize,
    /// Just past the end.
    pub end_column: usize,
}

impl Cell {
    /// Yosys does not know the directions of a mutant's switch, which has the ports of a `$mux`.
    pub fn drives(&self, port: &str) -> bool {
        self.port_directions.get(port).map_or(port == "Y", |direction| direction == "output")
    }

    pub fn number(&self, parameter: &str) -> usize {
        let digits = self.parameters[parameter].bytes();
        digits.fold(0, |number, digit| number << 1 | usize::from(digit == b'1'))
    }
}

impl Attributes {
    /// Of places such as `3.v:47.9-47.33|3.v:47.5-48.41`, the one that begins last. For an `if`,
    /// that is its condition.
    pub fn span(&self) -> Option<Span> {
        let parse = |place: &str| {
            let numbers = place.replace(".v:", ".");
            let numbers = numbers.split(['.', '-']).map(|number| number.parse().ok());
            let [file, first, first_column, last, end_column] =
                numbers.collect::<Option<Vec<usize>>>()?.try_into().ok()?;
            (first > 0).then_some(Span { file, lines: first..=last, first_column, end_column })
        };
        let spans = self.src.split('|').filter_map(parse);
        spans.max_by_key(|span| (*span.lines.start(), span.first_column))
    }
}
