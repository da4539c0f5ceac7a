//! Draws cases, checks them, shrinks a failure and replays it.

mod error;
pub(crate) mod panics;
mod property;
mod replay;
mod rig;
mod search;
mod suite;
mod testing;
mod workers;

pub use error::Error;
pub use property::{Property, Verdict};
pub use replay::Replay;
pub use rig::Rig;
pub(crate) use rig::with_rig;
pub use search::{Counterexample, Outcome, Search};
pub use suite::Suite;
#[cfg(test)]
pub(crate) use testing::assert_cases_hold;
pub use testing::assert_holds;
pub(crate) use workers::share;
