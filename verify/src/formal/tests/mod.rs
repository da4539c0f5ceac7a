//! The prover proves nothing that is false, and no claim goes unchecked.

mod claims;
mod induction;
mod lemmas;
mod rams;

use std::fs;

use scivia_gen::Design;
use scivia_hdl::prelude::Block;
use scivia_rtl::Module;
use scivia_sim::Rtl;

use super::goal::goals_among;
use super::{Fault, Goal, Outcome, Proof, Prover};

const SECONDS: u32 = 300;

/// Only its name counts, as the prefix of modules.
fn design() -> Design {
    Design::parse("{name: t, topology: {ring: 2}}").unwrap()
}

fn emit(block: &dyn Block) -> Vec<Module> {
    scivia_hdl::emit(design().name(), &[block]).unwrap()
}

fn rtl_of(modules: &[Module]) -> Rtl {
    let files = modules.iter().map(|module| (format!("{}.v", module.name), &module.text));
    Rtl::from_files(design().name(), files)
}

/// A proof of the modules of `block` that have this assertion.
fn proof_of(block: &'static str, assertion: &'static str) -> Proof {
    let fault = Fault { breaks: assertion, ..Proof::USUAL.fault };
    Proof { block, promise: "holds", fault, ..Proof::USUAL }
}

fn goals_of(modules: &[Module], proofs: &[Proof]) -> Vec<Goal> {
    goals_among(modules, &design(), proofs)
}

/// `proved`, or why not, for each goal.
fn verdicts(modules: &[Module], proofs: &[Proof]) -> Vec<String> {
    let prover = Prover { rtl: &rtl_of(modules), seconds: SECONDS, tries_faults: false };
    let verdict = |Outcome { failure, .. }| {
        let Some(failure) = failure else { return "proved".to_owned() };
        failure.wave.iter().for_each(|wave| fs::remove_file(wave).unwrap());
        failure.reason
    };
    prover.run(&goals_of(modules, proofs), |_| ()).unwrap().into_iter().map(verdict).collect()
}
