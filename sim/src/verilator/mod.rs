//! Compiles Verilog with Verilator, loads the result and clocks it.

mod alias;
mod cache;
mod compile;
mod error;
mod instance;
mod meter;
mod model;
mod ports;
mod recording;
mod rtl;
mod sources;
mod tools;
mod trial;
mod wave;

pub use cache::{remember, unpack};
pub use compile::Build;
pub use error::{Fault, ModelError};
pub use instance::Instance;
pub use meter::{Edges, Point, Tally};
pub use model::Model;
pub use ports::Port;
pub(crate) use ports::PortValues;
pub use recording::{Pin, Recording};
pub use rtl::Rtl;
pub use trial::Trial;
pub use wave::Wave;

/// As long as the docs ask a reset to last.
pub const RESET_CYCLES: usize = 16;
