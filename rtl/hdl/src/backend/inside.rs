//! What a proof can see of the blocks below its own.

use std::collections::HashMap;

use super::value::Value;

/// One instance, as it was printed.
#[derive(Default)]
pub struct Inside {
    /// By rust-hdl's path.
    pub signals: HashMap<String, Value>,
    /// Each net's name and width. One that is not printed has an empty name.
    pub nets: Vec<(String, usize)>,
    pub parts: Vec<Part>,
}

pub struct Part {
    /// As rust-hdl spells it.
    pub field: String,
    /// The instance's name in Verilog.
    pub label: String,
    pub inside: Inside,
}

/// A signal of a block below.
pub struct Found<'a> {
    /// The instances that lead to its holder, each with a dot after it.
    pub way: String,
    pub holder: &'a Inside,
    pub value: &'a Value,
}

/// Looks as deep as it can: a port always has a name in its own module, but not in the one above.
pub fn find<'a>(parts: &'a [Part], path: &str) -> Option<Found<'a>> {
    parts.iter().find_map(|Part { field, label, inside }| {
        let rest = path.strip_prefix(field.as_str())?.strip_prefix('$')?;
        let own = |value| Found { way: String::new(), holder: inside, value };
        let found = find(&inside.parts, rest).or_else(|| inside.signals.get(rest).map(own))?;
        Some(Found { way: format!("{label}.{}", found.way), ..found })
    })
}
