//! `scivia sharing`.

use serde_json::json;

use crate::workspace::Workspace;

const DESIGN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/coherent.yaml");

#[test]
fn a_write_costs_one_more_step_for_each_sharer() {
    let workspace = Workspace::new();
    let report = workspace.scivia(&format!("sharing {DESIGN} -o plots --json")).exits(0).json();
    assert_eq!(report["cycles"]["write_with_sharers"], json!([100, 233, 302, 369]));
    assert_eq!(workspace.read("plots/sharing.csv").lines().count(), 5);
    assert!(workspace.read("plots/sharing.svg").contains("Other caches"));
}

#[test]
fn a_design_without_caches_and_a_workload_without_exports_are_told_what_they_lack() {
    let workspace = Workspace::new();
    let error = workspace.scivia("sharing ring.yaml -o plots").exits(2).stderr;
    assert!(error.contains("this design has no caches"), "{error}");
    let error = workspace.scivia(&format!("sim {DESIGN} --set host.export=[]")).exits(2).stderr;
    assert!(error.contains("use `scivia sharing`"), "{error}");
}
