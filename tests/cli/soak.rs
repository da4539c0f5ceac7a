//! `scivia verify --soak`.

use serde_json::Value;

use crate::workspace::Workspace;

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// A short soak that met a cut, a stall, a reset and damage, with this many kinds of message.
fn assert_eventful(soak: &Value, messages: u64, ops: usize) {
    assert_eq!(count(&soak["messages"]["sent"]), messages);
    assert!(count(&soak["messages"]["delivered"]) > messages * 9 / 10, "{soak}");
    assert_eq!(soak["ops"].as_object().unwrap().len(), ops);
    assert!(["cuts", "stalls", "resets"].iter().all(|kind| count(&soak["faults"][kind]) > 0));
    assert!(count(&soak["reconnections"]) > 0 && count(&soak["damage"]["caught"]) > 0, "{soak}");
    assert_eq!(soak["damage"]["passed"], 0);
}

#[test]
fn pci_express_nodes_survive_and_damage_passes_the_crc_as_calculated() {
    let line = "verify ring.yaml --soak 1500 --only soak:: --json";
    let report = Workspace::new().scivia(line).exits(0).json();
    assert_eventful(&report["soak"], 1500, 7);
    let measurements = report["residual"]["measurements"].as_array().unwrap();
    assert!(measurements.iter().filter(|kind| count(&kind["passed"]) > 0).count() >= 3);
}

#[test]
fn axi4_nodes_survive() {
    let line = "verify axi.yaml --soak 1500 --only soak::traffic --seed 2 --json";
    assert_eventful(&Workspace::new().scivia(line).exits(0).json()["soak"], 1500, 3);
}

#[test]
fn caches_have_a_soak_of_their_own() {
    let line = "verify coherent.yaml --soak 2000 --only soak::caches --json";
    let report = Workspace::new().scivia(line).exits(0).json();
    let soak = &report["cache_soak"];
    assert_eq!(count(&soak["reads"]) + count(&soak["writes"]), 2000);
    assert!(["writes", "cuts", "stalls"].iter().all(|kind| count(&soak[kind]) > 0), "{soak}");
    let line = "verify coherent.yaml --set host.export=[] --soak 9 --only soak:: --list";
    let listed = Workspace::new().scivia(line).exits(0).stdout;
    assert!(listed.contains("soak::caches") && !listed.contains("soak::traffic"), "{listed}");
}

#[test]
fn a_soak_that_could_not_run_is_refused() {
    for (options, cause) in [
        ("--soak 0", "--soak"),
        ("--soak 9 --cases 0", "use 1 or more"),
        ("--soak 9 --only link::", "leaves --soak nothing to do"),
        ("--soak 9 --set host.export=[]", "export nothing"),
    ] {
        let outcome = Workspace::new().scivia(&format!("verify axi.yaml {options}")).exits(2);
        assert!(outcome.stderr.contains(cause), "{outcome:?}");
    }
}
