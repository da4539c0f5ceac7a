//! The hardware blocks, in rust-hdl.

// `#[hdl]` has no match guards, which is what this lint asks for.
#![allow(clippy::collapsible_match)]

mod axi;
mod bridge;
mod bus;
mod cluster;
mod coherence;
mod export;
mod fabric;
mod harness;
mod link;
mod mailbox;
mod network;
mod node;
mod notify;
mod params;
mod pci;
mod phy;
mod prim;
#[doc(hidden)]
mod registers;
pub mod self_test;
mod tlb;
mod tops;
mod transport;
mod via;
mod window;

#[doc(hidden)]
pub use harness::{HARNESS_BITS, harness};
#[doc(hidden)]
pub use node::Catalogue;
pub use params::{ConfigSpaceKind, Params, PhyKind};
#[doc(hidden)]
pub use scivia_hdl::{Crossing, CrossingKind};
pub use scivia_hdl::{Error, Module, Port};
pub use tops::verilog;
#[doc(hidden)]
pub use tops::verilog_with_self_test;
