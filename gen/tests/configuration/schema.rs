//! The schema, as an outside YAML reader and validator see it.

use std::process::Command;

use serde_json::json;

use crate::{RING, design, mistakes::MISTAKES, on_ring, spellings::ALIKE};

const VALIDATE: &str = "
import json, sys, jsonschema, yaml
schema, texts = map(json.loads, sys.argv[1:])
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
print(json.dumps([text for text in texts if validator.is_valid(yaml.safe_load(text))]))
";

fn valid_among(texts: &[String]) -> Vec<String> {
    let arguments = [scivia_gen::schema(), json!(texts)].map(|value| value.to_string());
    let output = Command::new("python3").args(["-c", VALIDATE]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_schema_takes_every_spelling_that_the_reader_does() {
    let spellings = ALIKE.iter().flat_map(|(plain, others)| others.iter().chain([plain]));
    let mut texts: Vec<_> = spellings.map(|text| on_ring(text)).collect();
    texts.extend(["topology: {torus: [1, 4]}", "topology: {rings: {a: [1, 0]}}"].map(String::from));
    let switched = "topology: {rings: {a: [0, 1, 4], b: [2, 3, 4]}, switches: [0x4]}";
    texts.extend([
        design(switched).to_string(),
        switched.into(),
        "topology: {torus: [2, 3, 4]}".into(),
    ]);
    texts.push(design(RING).to_string());
    assert_eq!(valid_among(&texts), texts);
}

#[test]
fn the_schema_refuses_mistakes() {
    let mut texts: Vec<_> = MISTAKES.iter().map(|(text, ..)| on_ring(text)).collect();
    let topologies = ["", "{}", "{ring: 1}", "{ring: 2, torus: [2]}", "{torus: []}", "{ring: }"];
    let switched =
        ["{switches: [1]}", "{ring: 4, switches: [1]}", "{rings: {a: [0, 1]}, switches: 1}"];
    texts
        .extend(topologies.iter().chain(&switched).map(|topology| format!("topology: {topology}")));
    assert_eq!(valid_among(&texts), [""; 0]);
}
