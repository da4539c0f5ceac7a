//! Why a campaign has no score.

use std::io;
use std::path::{Path, PathBuf};

use scivia_gen::synth;
use scivia_sim::ModelError;

/// Why a campaign has no score. None of these kills a mutant.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Suite(#[from] crate::Error),
    #[error(transparent)]
    Tool(#[from] synth::Error),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Proof(#[from] crate::formal::Error),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("there is no block `{name}`; the blocks are {}", known.join(", "))]
    NoBlock { name: String, known: Vec<String> },
    #[error("there is no mutant {number}; they are numbered from 1 to {count}")]
    NoMutant { number: u32, count: u32 },
    #[error("this draw has only {0} mutants to give, as a cell takes one at most")]
    TooFew(usize),
    #[error("{} is not the journal of this Verilog, draw and seed; name another file", .0.display())]
    OtherJournal(PathBuf),
    #[error("{case} fails on the netlist with no mutant chosen: {reason}")]
    Unmutated { case: String, reason: String },
}

impl Error {
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }
}
