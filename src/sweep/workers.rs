//! Runs points side by side.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, mpsc};
use std::thread;

use indicatif::ProgressBar;
use scivia_report::Measured;

use super::plan::Planned;
use crate::cli::Failure;

/// As many as the cores and the memory allow, if any two points may meet.
pub fn default_jobs(plan: &[Planned]) -> usize {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let fitting = plan.iter().map(|Planned { simulation, .. }| {
        let by_memory = simulation.cluster.memory.limit() / simulation.memory;
        (cores / simulation.cluster.threads).min(by_memory as usize)
    });
    fitting.min().unwrap_or(1).max(1)
}

/// Gives `finished` each point's place and outcome. After its first error no point starts.
pub fn run(
    points: Vec<(usize, &Planned)>,
    jobs: usize,
    bar: &ProgressBar,
    mut finished: impl FnMut(usize, Result<Measured, Failure>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (jobs, waiting) = (jobs.min(points.len()), Mutex::new(points.into_iter()));
    let next = || waiting.lock().expect("nothing panics under it").next();
    let (outbox, inbox) = mpsc::sync_channel(0);
    thread::scope(|scope| {
        for outbox in vec![outbox; jobs] {
            scope.spawn(move || {
                while let Some((place, planned)) = next() {
                    bar.set_message(planned.label.clone());
                    if outbox.send((place, measure(planned))).is_err() {
                        return;
                    }
                }
            });
        }
        inbox.into_iter().try_for_each(|(place, outcome)| finished(place, outcome))
    })
}

fn measure(planned: &Planned) -> Result<Measured, Failure> {
    let run = || planned.simulation.run(None, &mut |_| ()).map(Measured::new);
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| Err(Failure::failed("the simulator panicked")))
}
