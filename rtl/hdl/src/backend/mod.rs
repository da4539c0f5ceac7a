//! From rust-hdl's syntax trees to Verilog-2005.
//!
//! Each block passes through three stages: `elaborate` unrolls its tree into a `circuit` of exact
//! widths, `tidy` removes the wires that only obscure it, and `print` writes it down. `library`
//! then merges equal modules and names them. A block's `checks` take the same way once its hardware
//! is printed, and so cannot change it.

mod checks;
mod circuit;
mod elaborate;
mod expr;
mod hierarchy;
mod inside;
mod library;
mod names;
mod print;
mod tidy;
mod types;
mod value;

use rust_hdl_core::prelude::Block;

use crate::Crossing;
use library::Library;

/// One Verilog module, as the text of a file of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Module {
    pub name: String,
    pub text: String,
    pub ports: Vec<Port>,
    /// Every crossing primitive below it, at any depth.
    #[doc(hidden)]
    pub crossings: Vec<Crossing>,
    /// The block that it was printed from, in snake case.
    #[doc(hidden)]
    pub block: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Port {
    pub name: String,
    pub width: usize,
    pub is_input: bool,
}

/// Why a block cannot be printed faithfully.
#[derive(Debug, thiserror::Error)]
#[error("{block}: {reason}")]
#[non_exhaustive]
pub struct Error {
    /// The path of instances that leads to the block.
    pub block: String,
    pub reason: String,
}

/// A reason, before it is known which block it is about.
type Refusal<T> = Result<T, String>;

/// Prints the blocks and all that they hold, leaves first, as modules named `<prefix>_<block>`.
///
/// A block whose `hdl` is `Verilog::Blackbox` has ports only. It stands for the module of that
/// name among the earlier `tops`, so that a thousand instances cost no more than one.
pub fn emit(prefix: &str, tops: &[&dyn Block]) -> Result<Vec<Module>, Error> {
    let mut library = Library::default();
    for top in tops {
        library.add_top(&hierarchy::scan(*top))?;
    }
    Ok(library.into_modules(prefix))
}
