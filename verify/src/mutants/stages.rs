//! Runs a stage of a campaign on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Error;
use crate::framework::share;

/// Hears the name of the present stage, the steps that are done, and the steps in all.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

pub fn run_stage<T: Sync>(
    (name, progress): (&str, Progress),
    jobs: &[T],
    work: impl Fn(&T) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let started = AtomicUsize::new(0);
    let work = |job: &T| {
        progress(name, started.fetch_add(1, Ordering::Relaxed), jobs.len());
        work(job)
    };
    share(jobs, work).map(drop)
}
