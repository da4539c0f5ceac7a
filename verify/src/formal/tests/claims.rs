//! Something checks each claim of a node.

use std::collections::{BTreeSet, HashSet};

use scivia_gen::Design;
use scivia_rtl::Module;

use crate::formal::built_in;
use crate::formal::goal::goals_among;
use crate::formal::hierarchy::Hierarchy;
use crate::formal::model::LEFT_TO_THEIR_BLOCKS;

/// Between them they have every block that makes a claim.
const DESIGNS: [&str; 3] = [
    "topology: {torus: [2, 2]}\nlink: {phy: ddr16}",
    "topology: {ring: 2}\nlink: {phy: stream}",
    "topology: {ring: 2}\nlink: {phy: narrow}\n\
     host: {bus: axi4, register_port: true, export: [{base: 0, size: 1MiB, access: rw}]}",
];

/// As Yosys reads a pattern.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let ends = |text: &str| (0..=text.len()).any(|at| matches(rest, &text[at..]));
    text.strip_prefix(start).is_some_and(ends)
}

/// The labels that a prover sees, of those that start with `kind`.
fn labels<'a>(module: &'a Module, kind: &str) -> Vec<&'a str> {
    let labels = module.text.split_whitespace().filter_map(|word| word.strip_suffix(':'));
    labels.filter(|label| label.starts_with(kind) && !label.contains("_starts_in_reset")).collect()
}

/// As `block.label`, each assertion that has an instance in the node which no goal includes.
fn unproved(modules: &[Module], design: &Design) -> BTreeSet<String> {
    let (hierarchy, goals) = (Hierarchy::new(modules), goals_among(modules, design, &built_in()));
    let node = modules.iter().find(|module| module.block == "node").unwrap();
    let instances = hierarchy.walk(node, &[]);
    let mut proved = HashSet::new();
    for goal in &goals {
        let name = format!("{}_{}", design.name(), goal.module);
        let tops = Vec::from_iter(instances.iter().filter(|(_, module)| module.name == name));
        let left_out = [&LEFT_TO_THEIR_BLOCKS, goal.proof.ignoring, goal.proof.granting].concat();
        let below = tops.first().map(|(_, top)| hierarchy.walk(top, goal.proof.without));
        for (path, module) in below.unwrap_or_default() {
            for claim in labels(module, "assert_").iter().map(|label| format!("{path}{label}")) {
                if !left_out.iter().any(|pattern| matches(pattern, &claim)) {
                    proved.extend(tops.iter().map(|(way, _)| format!("{way}{claim}")));
                }
            }
        }
    }
    let mut unproved = BTreeSet::new();
    for (path, module) in instances {
        for label in labels(module, "assert_") {
            if !proved.contains(&format!("{path}{label}")) {
                unproved.insert(format!("{}.{label}", module.block));
            }
        }
    }
    unproved
}

#[test]
fn every_assertion_is_in_a_proof_and_every_assumption_is_simulated() {
    for text in DESIGNS {
        let design = Design::parse(text).unwrap();
        let modules = scivia_rtl::verilog(design.name(), &design.params()).unwrap();
        assert_eq!(unproved(&modules, &design), BTreeSet::new());
        for module in &modules {
            for label in labels(module, "assume_") {
                let is_simulated = module.text.contains(&format!("begin : {label} "));
                assert!(is_simulated, "{}'s {label} belongs in `check`", module.name);
            }
        }
    }
}
