//! Names that go into Verilog, C and file names.

use std::{fmt, str::FromStr};

use schemars::{Schema, json_schema};

use crate::{
    units::{ValueError, written_as_text},
    wording::quoted,
};

const LONGEST: usize = 32;

/// A letter, then letters and digits, with single underscores between them. C++ reserves double
/// underscores, and Verilator rewrites them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(pub String);

written_as_text!(Name);

impl Name {
    /// Unquoted, YAML would take one name for no value.
    pub fn yaml(&self) -> String {
        if self.0.eq_ignore_ascii_case("null") { format!("\"{self}\"") } else { self.0.clone() }
    }

    fn schema() -> Schema {
        json_schema!({
            "type": "string", "pattern": "^[A-Za-z](_?[A-Za-z0-9])*$", "maxLength": LONGEST,
        })
    }
}

impl Default for Name {
    fn default() -> Self {
        Self("scivia".to_owned())
    }
}

impl FromStr for Name {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let legal = legal_form(text);
        if legal == text {
            return Ok(Self(legal));
        }
        let example = if text.is_ascii() { &legal } else { "lab" };
        Err(ValueError::new(
            format_args!("{} cannot be a name in Verilog and C", quoted(text)),
            format_args!(
                "use up to {LONGEST} ASCII letters, digits and single underscores, a letter first, \
                 as in `{example}`"
            ),
        ))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

fn legal_form(text: &str) -> String {
    let mut words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    words.retain(|word| !word.is_empty());
    if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.insert(0, "ring");
    }
    let name = words.join("_");
    name[..name.len().min(LONGEST)].trim_end_matches('_').to_owned()
}
