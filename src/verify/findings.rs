//! What each kind of check hands to the report.

use serde_json::{Map, Value, json};

use crate::cli::Report;

/// Those of several kinds add up with `collect`.
#[derive(Default)]
pub struct Findings {
    /// Keys of the JSON report.
    pub fields: Map<String, Value>,
    pub text: String,
    pub verdicts: Vec<Verdict>,
}

pub struct Verdict {
    /// Such as `link::keeps_order`.
    pub name: String,
    pub failure: Option<String>,
    /// The ways in which the check was weaker than usual.
    pub notes: Vec<String>,
}

impl Findings {
    /// `fields` is a JSON object.
    pub fn new(fields: Value, text: String, verdicts: Vec<Verdict>) -> Self {
        let Value::Object(fields) = fields else { panic!("a report is a JSON object") };
        Self { fields, text, verdicts }
    }

    /// What `--list` says of one kind of check.
    pub fn listing<'a>(key: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names);
        let entries = Vec::from_iter(names.iter().map(|name| json!({ "name": name })));
        Self::new(json!({ key: entries }), names.join("\n"), Vec::new())
    }
}

impl FromIterator<Self> for Findings {
    fn from_iter<I: IntoIterator<Item = Self>>(kinds: I) -> Self {
        let mut all = Self::default();
        for kind in kinds {
            all.fields.extend(kind.fields);
            all.verdicts.extend(kind.verdicts);
            if !all.text.is_empty() && !kind.text.is_empty() {
                all.text += "\n\n";
            }
            all.text += kind.text.trim_end();
        }
        all
    }
}

impl From<Findings> for Report {
    fn from(findings: Findings) -> Self {
        let ok = findings.verdicts.iter().all(|verdict| verdict.failure.is_none());
        Self::verdict(ok, &findings.fields, findings.text)
    }
}
