//! Topologies of rings, and routing tables that cannot deadlock. docs/routing.md explains both.
//!
//! Nodes, rings and links are named by index: a node by its id, a ring by its place in
//! [`Topology::rings`], and a link by its place in [`Topology::links`].

mod check;
mod flaw;
mod graph;
mod local;
mod ports;
mod router;
mod summary;
mod tables;
mod topology;
mod torus;
mod waits;

pub use check::{Verdict, check, parts};
pub use flaw::Flaw;
pub use local::local;
#[doc(hidden)]
pub use local::{Outlook, local_with};
pub use router::{route, route_within};
pub use tables::Tables;
#[doc(hidden)]
pub use topology::Hop;
pub use topology::{Ring, Topology};
pub use waits::Queue;
