//! The JSON Schema, derived from the keys.

use schemars::{Schema, generate::SchemaSettings, transform::transform_subschemas};
use serde_json::{Value, json};

use super::Config;
use crate::{units::any_of, wording::nearest, yaml::Problem};

/// The JSON Schema of a configuration file.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(allow_what_the_reader_does);
    let mut schema = settings.into_generator().into_root_schema_for::<Config>();
    schema.insert("title".to_owned(), "scivia configuration".into());
    schema.into()
}

/// A word may be in either case, and a section with no required key may be empty.
fn allow_what_the_reader_does(schema: &mut Schema) {
    transform_subschemas(&mut allow_what_the_reader_does, schema);
    if let Some(Value::Array(words)) = schema.remove("enum") {
        let pattern = format!("^({})$", any_of(words.iter().filter_map(Value::as_str)));
        schema.insert("anyOf".to_owned(), json!([{ "enum": words }, { "pattern": pattern }]));
    }
    let has = |keyword| schema.get(keyword).is_some();
    if has("properties") && !has("required") && !has("minProperties") {
        schema.insert("type".to_owned(), json!(["object", "null"]));
    }
}

/// If an unknown key belongs in another section, says which.
pub(super) fn point_to_home(problem: &mut Problem) {
    let Some((section, key)) = problem.unknown_key() else { return };
    let mut keys = Vec::new();
    collect_keys(&schema(), "", &mut keys);
    // A list's items have keys of their own, and `host.exports` is no stray `window.exports`.
    let is_neighbour = |(home, known): &(String, String)| {
        let is_like = |word: &str| word.trim_end_matches('s') == key.trim_end_matches('s');
        home == section && (is_like(known) || known.split('_').any(is_like))
    };
    if section.ends_with(|last: char| last.is_ascii_digit()) || keys.iter().any(is_neighbour) {
        return;
    }
    // A key from the wrong section loses a tie with a neighbour.
    keys.sort_by_key(|(home, _)| home != section);
    let last_part = key.rsplit('.').next().unwrap_or(key);
    let meant = nearest(last_part, keys.iter().map(|(_, key)| key.as_str()));
    let Some((home, meant)) = keys.iter().find(|(_, key)| Some(key.as_str()) == meant) else {
        return;
    };
    let fix = if home == section {
        return;
    } else if home.is_empty() {
        format!("`{meant}` belongs at the top level, with no indent")
    } else {
        let opening = home.replace('.', ": {");
        let closing = "}".repeat(home.split('.').count());
        format!("`{meant}` belongs under `{home}`, as in `{opening}: {{{meant}: ...{closing}`")
    };
    problem.set_fix(fix);
}

/// Every key under `schema`, with the dotted path of its section.
fn collect_keys(schema: &Value, section: &str, keys: &mut Vec<(String, String)>) {
    for (key, child) in schema["properties"].as_object().into_iter().flatten() {
        keys.push((section.to_owned(), key.clone()));
        collect_keys(child, format!("{section}.{key}").trim_start_matches('.'), keys);
    }
}
