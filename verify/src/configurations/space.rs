//! Whole configurations. Each key is drawn by itself, so many break a rule that joins keys.

use std::fmt;

use serde_json::{Value, json};

use super::address_maps::any_address_map;
use super::keys;
use super::topologies::any_topology;
use crate::prelude::*;

/// These have strategies of their own.
const STRUCTURED: [&str; 3] = ["topology.", "host.export.", "host.windows."];

/// It prints as YAML.
#[derive(Clone, Debug)]
pub struct Draft {
    pub keys: Value,
    /// Picks among the remedies that a refusal offers.
    pub taste: usize,
}

pub fn any_draft() -> impl Strategy<Value = Draft> {
    let mut keys = keys::all();
    keys.retain(|key| !STRUCTURED.iter().any(|section| key.path.starts_with(section)));
    let values = Vec::from_iter(keys.iter().map(|key| (Just(key.path.clone()), key.any_value())));
    (any_topology(), values, any_address_map(), 0..6usize).prop_map(
        |((topology, hosts), values, map, taste)| {
            let mut draft = Draft { keys: json!({ "topology": topology }), taste };
            for (path, value) in values {
                value.into_iter().for_each(|value| draft.set(&path, value));
            }
            // The section has two keys without a default, and most designs do not have it.
            if ["base", "size"].iter().any(|key| draft.keys["coherence"][key].is_null()) {
                draft.remove("coherence");
            }
            let bits = draft.keys["host"]["address_bits"].as_u64().unwrap_or(64);
            for (path, ranges) in map.lists(bits.clamp(12, 64) as u32, &hosts) {
                if !ranges.is_empty() {
                    draft.set(path, ranges.into());
                }
            }
            draft
        },
    )
}

impl Draft {
    pub fn set(&mut self, path: &str, value: Value) {
        *path.split('.').fold(&mut self.keys, |section, key| &mut section[key]) = value;
    }

    /// Removes a key, or the whole item of a list that holds it. Says whether there was one.
    pub fn remove(&mut self, path: &str) -> bool {
        let keys = Vec::from_iter(path.split('.'));
        let index = keys.iter().position(|key| key.parse::<usize>().is_ok());
        let last = index.unwrap_or(keys.len() - 1);
        let holder = String::from_iter(keys[..last].iter().flat_map(|key| ["/", key]));
        match (self.keys.pointer_mut(&holder), keys[last].parse()) {
            (Some(Value::Array(items)), Ok(index)) => !items.remove(index).is_null(),
            (Some(Value::Object(map)), _) => map.shift_remove(keys[last]).is_some(),
            _ => false,
        }
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut sections = self.keys.as_object().into_iter().flatten();
        sections.try_for_each(|(key, value)| writeln!(formatter, "{key}: {value}"))
    }
}
