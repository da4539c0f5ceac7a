//! Properties of the emitted Verilog, and the means to write more.
//!
//! A property is a proptest strategy and a check. [`properties!`] declares some, [`Suite`] runs
//! them, and [`built_in`] lists those that `scivia verify` runs.

#[doc(hidden)]
pub mod coverage;
pub mod designs;
#[doc(hidden)]
pub mod formal;
#[doc(hidden)]
pub mod gates;
#[doc(hidden)]
pub mod mutants;

mod aig;
#[cfg(test)]
mod configurations;
mod framework;
mod hosts;
mod properties;

pub use framework::{
    Counterexample, Error, Outcome, Property, Replay, Rig, Search, Suite, Verdict, assert_holds,
};
pub use hosts::any_host;
pub use properties::built_in;
#[doc(hidden)]
pub use properties::coherence::{is_coherent, soak as cache_soak};

/// All that a file of properties needs.
pub mod prelude {
    pub use proptest::collection::vec;
    pub use proptest::prelude::{Just, Strategy, any, prop, prop_compose, prop_oneof};
    pub use rand::Rng;
    pub use scivia_gen::Design;
    pub use scivia_sim::{Bench, Receiver, Sender};

    pub use crate::designs::{
        any_node, any_pair, has_fabric, has_hosts_0_and_1, has_switch, hosts, is_axi, is_pcie,
        is_plain_ring, is_torus, on_rings_of,
    };
    pub use crate::{Property, Rig, Verdict, any_host, assert_holds, properties};
}
