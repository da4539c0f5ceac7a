//! A Verilog-2005 back end for rust-hdl, with registers, RAMs and streams.
//!
//! A block is a rust-hdl `LogicBlock` whose `Logic` carries [`hdl`](prelude::hdl). [`emit`] prints
//! it with every expression at its Rust width, or says why it cannot.
//!
//! ```
//! use scivia_hdl::prelude::*;
//!
//! #[derive(LogicBlock, Default)]
//! struct Counter {
//!     clock: Signal<In, Domain>,
//!     step: Signal<In, bool>,
//!     wraps: Signal<Out, bool>,
//!     count: Reg<Bits<4>>,
//! }
//!
//! /// Counts steps.
//! #[hdl]
//! impl Logic for Counter {
//!     fn update(&mut self) {
//!         dff_setup!(self, clock, count);
//!         let count = self.count.q.val();
//!         self.wraps.next = self.step.val() & count.all();
//!         if self.step.val() {
//!             self.count.d.next = count + 1;
//!         }
//!     }
//! }
//!
//! let modules = scivia_hdl::emit("lab", &[&Counter::default()]).unwrap();
//! assert_eq!(modules[0].name, "lab_counter");
//! assert!(modules[0].text.contains("count <= count + 4'd1;"));
//! ```

// Lets the macros name this crate from inside it.
extern crate self as scivia_hdl;

mod backend;
#[doc(hidden)]
pub mod checks;
#[doc(hidden)]
pub mod declaration;
mod language;
mod prim;
#[doc(hidden)]
pub mod tree;

pub use backend::{Error, Module, Port, emit};
#[doc(hidden)]
pub use language::record::{Placed, describe, find_field, gather};
#[doc(hidden)]
pub use prim::{Crossing, CrossingKind};
#[doc(hidden)]
pub use scivia_hdl_macros::discard;
#[doc(hidden)]
pub use scivia_spec::Field;

/// All that a block needs in scope.
pub mod prelude {
    pub use rust_hdl_core::prelude::{
        Bits, BlackBox, Block, Constant, In, Local, Logic, LogicBlock, LogicInterface, LogicJoin,
        LogicLink, LogicState, Out, Probe, Signal, Synth, ToBits, TypeDescriptor, TypeKind,
        VCDValue, Verilog, VerilogLiteral, ast, bit_cast, bits, block, clock, clog2, hdl_gen,
        logic, probe, simulate, synth, type_descriptor,
    };
    pub use scivia_hdl_macros::hdl;

    pub use crate::language::domain::Domain;
    pub use crate::language::ghost::Ghost;
    pub use crate::language::narrow::Narrow;
    pub use crate::language::optional::Optional;
    pub use crate::language::pack::{Pack, Resize, SwapBytes, concat};
    pub use crate::language::stream::{Sink, Source, Tap};
    pub use crate::prim::{
        BlockFifo, CrossingFifo, Cursor, DataReg, DdrOutput, Deserialiser, Fifo, InOrder, LutRam,
        Occupancy, Patience, Ram, Reg, ResetSynchroniser, Rom, RoundRobin, Serialiser, Skid, Stage,
        Synchroniser, XorMatrix,
    };
    #[doc(hidden)]
    pub use crate::prim::{Residents, Round};
    pub use crate::{connect, dff_setup, record, states, watch};
}
