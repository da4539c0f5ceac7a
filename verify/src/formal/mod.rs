//! Proofs of the claims that blocks make in `check` and `prove`, on the emitted Verilog.
//!
//! A [`Proof`] says how to prove one kind of block. [`goals`] finds that block's modules in a
//! design, and a [`Prover`] settles them.

mod arbiters;
mod attempt;
mod contracts;
mod crc;
mod goal;
mod hierarchy;
mod link;
mod model;
mod ports;
mod proof;
mod prover;
mod queues;
mod solvers;
#[cfg(test)]
mod tests;
mod tlb;
mod unroll;

use scivia_gen::synth;
use scivia_sim::ModelError;

pub use goal::{Goal, goals, with_premises};
pub use proof::{Fault, Method, Proof};
pub(crate) use prover::Judgement;
pub use prover::{Outcome, Prover, Refutation};

/// Those that `scivia verify --formal` runs.
pub fn built_in() -> Vec<Proof> {
    [
        queues::proofs(),
        arbiters::proofs(),
        crc::proofs(),
        link::proofs(),
        tlb::proofs(),
        ports::proofs(),
        contracts::proofs(),
    ]
    .concat()
}

/// Why the proofs could not be tried.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Tool(#[from] synth::Error),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Design(#[from] scivia_rtl::Error),
    #[error("cannot use a temporary folder: {0}")]
    Folder(#[from] std::io::Error),
}
