//! The hardware blocks, in rust-hdl.

// `#[hdl]` has no match guards, which is what this lint asks for.
#![allow(clippy::collapsible_match)]

mod bridge;
mod bus;
mod cluster;
mod export;
mod fabric;
mod harness;
mod link;
mod node;
mod notify;
mod params;
mod pci;
mod prim;
mod tlb;
mod tops;
mod transport;
mod via;
mod window;

#[doc(hidden)]
pub use harness::{HARNESS_BITS, harness};
#[doc(hidden)]
pub use node::Catalogue;
pub use params::Params;
pub use scivia_hdl::{Error, Module, Port};
pub use tops::verilog;
