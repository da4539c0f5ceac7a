//! Shares a list of jobs among the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use super::{Error, Progress};

/// Logic is followed by recursion, as deep as its longest path.
const STACK_BYTES: usize = 256 << 20;

/// Starts the jobs in their order, and starts no more after an error.
pub fn share<T: Sync>(
    (stage, progress): (&str, Progress),
    jobs: &[T],
    work: impl Fn(&T) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    let worker = || loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(job) = jobs.get(index) else { return Ok(()) };
        progress(stage, index, jobs.len());
        work(job).inspect_err(|_| next.store(jobs.len(), Ordering::Relaxed))?;
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        let workers = Vec::from_iter((0..cores.min(jobs.len())).map(start));
        workers.into_iter().try_for_each(|worker| {
            let ended = worker.expect("the system starts a thread").join();
            ended.unwrap_or_else(|payload| panic::resume_unwind(payload))
        })
    })
}
