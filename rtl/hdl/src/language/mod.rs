//! The types that blocks are written with, beside rust-hdl's own.

pub mod domain;
pub mod ghost;
pub mod narrow;
pub mod optional;
pub mod pack;
pub mod record;
pub mod stream;
