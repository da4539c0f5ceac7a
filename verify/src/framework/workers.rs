//! Shares a list of jobs among the cores.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Logic is followed by recursion, as deep as its longest path.
const STACK_BYTES: usize = 256 << 20;

/// Starts the jobs in their order, and starts no more after an error. The results are in that
/// order too.
pub fn share<J: Sync, T: Send + Sync, E: Send + Sync>(
    jobs: &[J],
    work: impl Fn(&J) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let results = Vec::from_iter(jobs.iter().map(|_| OnceLock::new()));
    let next = AtomicUsize::new(0);
    let worker = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in claims.take_while(|&index| index < jobs.len()) {
            if results[index].get_or_init(|| work(&jobs[index])).is_err() {
                next.store(jobs.len(), Ordering::Relaxed);
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        for worker in Vec::from_iter((0..cores.min(jobs.len())).map(start)) {
            let ended = worker.expect("the system starts a thread").join();
            ended.unwrap_or_else(|payload| panic::resume_unwind(payload));
        }
    });
    // A job goes without a result only after an error in an earlier one.
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        let jobs = Vec::from_iter(0..100);
        assert_eq!(share(&jobs, |&job| Ok::<_, ()>(job)), Ok(jobs.clone()));
        assert_eq!(share(&jobs, |&job| if job < 7 { Ok(()) } else { Err(job) }), Err(7));
    }
}
