//! The schema's keys, and a strategy for each that follows from its type and bounds.

use proptest::sample::select;
use proptest::strategy::BoxedStrategy;
use serde_json::{Value, json};

use crate::prelude::*;

/// Words that mean something to YAML, Verilog, a tool, C or scivia itself, and the longest name.
const AWKWARD_NAMES: &[&str] = &[
    "a",
    "V",
    "null",
    "no",
    "e1",
    "module",
    "wire",
    "logic",
    "s",
    "verilator",
    "synopsys",
    "unused",
    "std",
    "int",
    "node",
    "link0",
    "x0",
    "scivia_node",
    "A_very_long_name_of_32_letters_0",
];

/// A key that holds no further keys.
pub struct Key {
    /// With dots, and with no index for an item of a list: `host.export.base`.
    pub path: String,
    schema: Value,
    is_in_list: bool,
}

pub fn all() -> Vec<Key> {
    under(&scivia_gen::schema(), "", false)
}

fn under(schema: &Value, path: &str, is_in_list: bool) -> Vec<Key> {
    let items = schema.get("items");
    let is_in_list = is_in_list || items.is_some();
    match items.unwrap_or(schema)["properties"].as_object() {
        Some(keys) => keys
            .iter()
            .flat_map(|(key, child)| under(child, &join(path, key), is_in_list))
            .collect(),
        None => vec![Key { path: path.to_owned(), schema: schema.clone(), is_in_list }],
    }
}

/// Each value in a configuration, with the path that its [`Key`] has.
pub fn values<'a>(value: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let inner: Vec<_> = match value {
        Value::Object(keys) => {
            keys.iter().flat_map(|(key, child)| values(child, &join(path, key))).collect()
        }
        Value::Array(items) => items.iter().flat_map(|item| values(item, path)).collect(),
        _ => Vec::new(),
    };
    [vec![(path.to_owned(), value)], inner].concat()
}

fn join(path: &str, key: &str) -> String {
    format!("{path}.{key}").trim_start_matches('.').to_owned()
}

impl Key {
    /// Its choices, or else its extremes. Those of a list's items depend on the other items.
    pub fn landmarks(&self) -> Vec<Value> {
        let bounds = self.bounds().filter(|_| !self.is_in_list);
        self.choices().unwrap_or_else(|| bounds.into_iter().flatten().map(Value::from).collect())
    }

    fn choices(&self) -> Option<Vec<Value>> {
        let kind = &self.schema["type"];
        let is_flag = kind == "boolean" || kind[0] == "boolean";
        let words = self.schema["anyOf"][0]["enum"].as_array().cloned();
        words.or_else(|| is_flag.then(|| vec![json!(false), json!(true)]))
    }

    fn bounds(&self) -> Option<[u64; 2]> {
        Some([self.schema["minimum"].as_u64()?, self.schema["maximum"].as_u64()?])
    }

    /// A value, or none for the default. A few lie just outside the bounds.
    pub fn any_value(&self) -> BoxedStrategy<Option<Value>> {
        let pattern = self.schema["pattern"].as_str().unwrap_or_default();
        let value = if let Some(choices) = self.choices() {
            return prop::option::weighted(0.8, select(choices)).boxed();
        } else if let Some([least, most]) = self.bounds() {
            let outside = select(vec![least.wrapping_sub(1), most.wrapping_add(1)]);
            prop_oneof![30 => any_count(least, most), 1 => outside].prop_map(Value::from).boxed()
        } else if self.schema.get("maxLength").is_some() {
            any_name().prop_map(Value::from).boxed()
        } else if pattern.contains("[cC][yY][cC][lL][eE]") {
            let count = prop_oneof![3 => any_count(0, 4096), 1 => any_count(1, u32::MAX.into())];
            let unit = select(&["cycles", "cycles", "ns"]);
            (count, unit).prop_map(|(count, unit)| json!(format!("{count} {unit}"))).boxed()
        } else {
            panic!("there is no strategy for a key like `{}`", self.path)
        };
        prop::option::weighted(0.5, value).boxed()
    }
}

/// Of any magnitude, and often an extreme, or at or beside a power of two.
pub fn any_count(least: u64, most: u64) -> BoxedStrategy<u64> {
    let power = (least.max(1).ilog2()..=most.ilog2()).prop_map(|bits| 1u64 << bits);
    let count = prop_oneof![
        1 => Just(least),
        3 => (power.clone(), any::<u64>()).prop_map(|(power, noise)| power + noise % power),
        2 => (power, 0..3u64).prop_map(|(power, step)| power - 1 + step),
        1 => Just(most),
    ];
    count.prop_map(move |count| count.clamp(least, most)).boxed()
}

pub fn any_name() -> impl Strategy<Value = String> {
    prop_oneof![select(AWKWARD_NAMES).prop_map(String::from), "[A-Za-z](_?[A-Za-z0-9]){0,15}"]
}

#[test]
fn the_manual_names_every_key() {
    let manual = include_str!("../../../docs/configuration.md");
    for Key { path, is_in_list, .. } in all() {
        let is_described_apart = is_in_list || path.starts_with("topology.");
        let leaf = path.rsplit('.').next().unwrap();
        let name = if is_described_apart { leaf.to_owned() } else { format!("| `{path}` |") };
        assert!(manual.contains(&name), "docs/configuration.md lacks {path}");
    }
}
