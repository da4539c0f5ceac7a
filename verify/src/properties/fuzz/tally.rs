//! How deep the input got.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Counts events over all the cases of a property.
#[derive(Default)]
pub(super) struct Tally(Mutex<BTreeMap<&'static str, u64>>);

impl Tally {
    /// A count of 0 says that the event is hoped for.
    pub fn add(&self, what: &'static str, count: impl Into<u64>) {
        *self.counts().entry(what).or_default() += count.into();
    }

    /// The events that were hoped for and never came.
    pub fn missed(&self) -> Vec<&'static str> {
        self.counts().iter().filter(|&(_, &count)| count == 0).map(|(&what, _)| what).collect()
    }

    fn counts(&self) -> MutexGuard<'_, BTreeMap<&'static str, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.counts().iter().try_for_each(|(what, count)| writeln!(f, "{count:>9} {what}"))
    }
}
