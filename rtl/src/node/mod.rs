//! The modules that go into an FPGA.

mod catalogue;
mod fabric_node;
mod ring_node;
mod switch;

pub use catalogue::Catalogue;
pub(crate) use fabric_node::FabricNode;
pub(crate) use ring_node::RingNode;
pub(crate) use switch::Switch;
