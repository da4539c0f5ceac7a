//! VIPL for C: the functions of the headers in `include`.
//!
//! Each checks its handles and pointers, and calls [`scivia_vipl::raw`]. The C program answers for
//! what its own pointers lead to, and for what it lets the device do to its memory.

#![allow(non_snake_case, reason = "functions and fields have their C names")]

mod addresses;
mod arguments;
mod attributes;
mod completion_queues;
mod connections;
mod handlers;
mod handles;
mod mailboxes;
mod memory;
mod names;
mod nic;
mod shared;
#[cfg(test)]
mod tests;
mod types;
mod vi;
mod work_queues;
