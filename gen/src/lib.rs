//! From YAML to a checked design, its Verilog and its synthesis.

mod board;
mod config;
mod constraints;
mod design;
mod error;
mod output;
mod ports;
mod routes;
pub mod synth;
mod units;
mod wording;
#[doc(hidden)]
pub mod yaml;

#[doc(hidden)]
pub use board::Board;
pub use config::schema::schema;
pub use design::Design;
pub use error::Error;
pub use output::{Files, Manifest, ManifestNode, Picture};
#[doc(hidden)]
pub use output::{Folder, markup};
#[doc(hidden)]
pub use ports::is_clock;
pub use scivia_routes::{Ring, Topology};
#[doc(hidden)]
pub use scivia_rtl::self_test::Settings as SelfTestSettings;
pub use scivia_rtl::{Params, PhyKind};
#[doc(hidden)]
pub use units::{ValueError, parse_count};
