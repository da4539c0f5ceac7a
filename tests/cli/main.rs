//! The `scivia` command, run as a user would run it.

mod boards;
mod clocks;
mod commands;
mod dev;
mod folder;
mod formats;
mod manual;
mod mpi;
mod nine_nodes;
mod outside_tools;
mod picture;
mod proofs;
mod protocols;
#[cfg(feature = "mpi")]
mod ranks;
mod routes;
mod run;
mod scale;
mod sharing;
mod sim;
mod soak;
mod sweep;
mod synth;
mod verify;
mod vipl;
mod workspace;
