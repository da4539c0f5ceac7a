//! Checks scivia's two protocols in every state of some small systems.
//!
//! The tests check the smallest. Run as a program, with `transport` or `coherence`, it checks larger ones.

mod coherence;
mod transport;

use std::fmt::Debug;
use std::hash::Hash;
use std::process::ExitCode;

use stateright::{Checker, Model};

trait Checkable:
    Model<State: Clone + Debug + Hash + PartialEq + Send + Sync, Action: Clone + Debug + PartialEq>
    + Send
    + Sync
    + 'static
{
}

impl Checkable for transport::Scenario {}
impl Checkable for coherence::System {}

/// Returns the number of states.
///
/// # Panics
/// With the shortest run that breaks a promise.
fn check(model: impl Checkable) -> usize {
    let checker = model.checker().spawn_bfs().join();
    checker.assert_properties();
    checker.unique_state_count()
}

fn breaks(model: impl Checkable, promise: &'static str) -> bool {
    let checker = model.checker().finish_when(stateright::HasDiscoveries::AnyOf([promise].into()));
    checker.spawn_bfs().join().discovery(promise).is_some()
}

fn main() -> ExitCode {
    match std::env::args().nth(1).as_deref() {
        Some("transport") => transport::check_larger(),
        Some("coherence") => coherence::check_larger(),
        _ => {
            eprintln!("error: name a protocol: transport or coherence");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
