//! Co-simulation of a cluster on its own Verilog.

#[macro_use]
mod named;

pub mod axi;
pub mod pcie;
#[doc(hidden)]
pub mod phy;
#[doc(hidden)]
pub mod protocols;
#[doc(hidden)]
pub mod residual;
pub mod run;
#[doc(hidden)]
pub mod scale;
#[doc(hidden)]
pub mod self_test;
#[doc(hidden)]
pub mod sharing;
#[doc(hidden)]
pub mod soak;

mod bench;
mod bytes;
mod cluster;
mod error;
mod footprint;
mod script;
mod stalls;
mod traffic;
mod verilator;
mod watcher;
mod workload;

pub use bench::{Bench, PortName, Receiver, Sender};
pub use cluster::{
    Buffer, Cable, Cluster, DmaWrite, Endpoint, Event, Exported, Floating, Mail, Mailbox,
    NodeDevice, OpenAtomic, OpenBarrier, OpenLoad, Reroute, Setup, Window,
};
#[doc(hidden)]
pub use cluster::{HeadStart, Ranks, Tap, dismiss_ranks, serve_as_rank};
pub use error::Error;
#[doc(hidden)]
pub use footprint::Footprint;
pub use script::Script;
pub use traffic::{
    CableLoad, Counters, Delivery, FlowReport, Incident, Latency, Messages, Op, Progress, Report,
    RingLoad,
};
pub use verilator::{Build, Fault, ModelError, Port, Rtl};
// For scivia's own command, properties and benchmark.
#[doc(hidden)]
pub use verilator::{
    Edges, Instance, Model, Pin, Point, RESET_CYCLES, Recording, Tally, Trial, remember, unpack,
};
pub use workload::{Pattern, Workload};

use verilator::{PortValues, Wave};
