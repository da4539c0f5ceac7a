//! What the subcommands share: the configuration argument, results, exit statuses and progress.

mod board;
mod cluster;
mod command_line;
mod config;
mod counts;
mod failure;
mod files;
mod interruption;
mod memory;
mod progress;
pub mod ranks;
mod report;
mod rtl;

pub use board::load_board;
pub use cluster::{ClusterArgs, choice, on_ring};
pub use command_line::command_line;
pub use config::ConfigArgs;
pub use counts::at_least_one;
pub use failure::Failure;
pub use files::{refuse_shared_files, unwritable};
pub use interruption::interruption;
pub use memory::MemoryArgs;
pub use progress::{progress_bar, spinner};
pub use report::{Report, finish, refuse_usage};
pub use rtl::RtlArgs;
