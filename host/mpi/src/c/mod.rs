//! The C interface. Each function checks what it can; the program answers for its own pointers.

#![allow(non_snake_case, reason = "functions have their C names")]

/// Gives a function its C names, with `MPI_` and `PMPI_`. They are weak, so that a profiler, or
/// another MPI on VIPL, may define its own. Stable Rust can say so only in assembly.
macro_rules! symbols {
    ($function:ident $(, $name:ident)*) => {$(
        std::arch::global_asm!(
            ".pushsection .text",
            ".p2align 2",
            concat!(".weak MPI_", stringify!($name), ", PMPI_", stringify!($name)),
            concat!(".type MPI_", stringify!($name), ", STT_FUNC"),
            concat!(".type PMPI_", stringify!($name), ", STT_FUNC"),
            concat!("MPI_", stringify!($name), ":"),
            concat!("PMPI_", stringify!($name), ":"),
            #[cfg(target_arch = "x86_64")]
            "jmp {0}",
            #[cfg(target_arch = "riscv64")]
            "tail {0}",
            #[cfg(not(any(target_arch = "x86_64", target_arch = "riscv64")))]
            "b {0}",
            ".popsection",
            sym $function,
        );
    )*};
}

/// Functions that need `MPI_Init`. Each takes its [`Argument`](arguments::Argument)s, and hands an
/// error to the handler of its first communicator. `#[also]` adds a name that MPI has removed.
macro_rules! export {
    ($(
        $(#[doc = $doc:literal])*
        $(#[also($old:ident)])?
        fn $name:ident($mpi:ident: &Library $(, $argument:ident: $type:ty)* $(,)?) -> Result $body:block
    )*) => {$(
        $(#[doc = $doc])*
        extern "C" fn $name($($argument: <$type as Argument>::Raw),*) -> c_int {
            let comm = None$(.or(<$type as Argument>::communicator($argument)))*;
            #[allow(unused_variables, reason = "many need only their arguments")]
            enter(concat!("MPI_", stringify!($name)), comm, |$mpi| {
                $(let $argument: $type = named(stringify!($argument), Argument::take($argument, $mpi))?;)*
                $body
            })
        }
        symbols!($name, $name $(, $old)?);
    )*};
}

mod arguments;
mod attributes;
mod collectives;
mod communicators;
mod completion;
mod datatypes;
mod environment;
mod groups;
mod handlers;
mod library;
mod objects;
mod point_to_point;
mod reductions;
mod status;
#[cfg(test)]
mod tests;
mod topologies;

/// What every file of functions needs.
mod prelude {
    pub use std::ffi::c_int;
    pub use std::rc::Rc;

    pub use super::arguments::{Address, Argument, Array, Count, Intra, Out, named};
    pub use super::library::{Library, enter};
    pub use super::objects::{Comm, Handle};
    pub use crate::error::{Class, Result};

    pub const UNDEFINED: c_int = -32766;
}
