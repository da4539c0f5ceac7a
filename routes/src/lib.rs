//! Topologies of rings, and routing tables that cannot deadlock. docs/routing.md explains both.
//!
//! Nodes, rings and links are named by index: a node by its id, a ring by its place in
//! [`Topology::rings`], and a link by its place in [`Topology::links`].

mod flaw;
mod graph;
mod tables;
mod topology;
mod torus;

pub use flaw::Flaw;
pub use tables::Tables;
pub use topology::{Ring, Topology};
