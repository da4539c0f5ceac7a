//! The ranks of `MPI_COMM_WORLD`.

use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{panic, process, thread};

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use scivia_sim::Ranks;

use crate::cli::Failure;

/// MPI's own waits spin, which starves the awaited rank if they share a core.
const SPIN: Duration = Duration::from_micros(300);
const NAP: Duration = Duration::from_micros(30);

struct World(SimpleCommunicator);

pub fn share<T>(
    launched: usize,
    lead: impl FnOnce(Option<Rc<dyn Ranks>>) -> Result<T, Failure>,
) -> Result<Option<T>, Failure> {
    let (universe, _) =
        mpi::initialize_with_threading(Threading::Funneled).expect("it starts once");
    let world = Rc::new(World(universe.world()));
    if world.count() != launched {
        return Err(Failure::bad_input(format!(
            "{launched} processes were started, but MPI sees {}; use the launcher of the MPI that scivia was built with",
            world.count()
        )));
    }
    // Unwinding would wait in `MPI_Finalize` for ranks that wait for this one.
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::exit(1)
    }));
    if world.0.rank() != 0 {
        scivia_sim::serve_as_rank(&*world);
        return Ok(None);
    }
    let outcome = lead(Some(world.clone()));
    scivia_sim::dismiss_ranks(&*world);
    outcome.map(Some)
}

impl Ranks for World {
    fn count(&self) -> usize {
        self.0.size() as usize
    }

    fn send(&self, to: usize, message: &[u8]) {
        mpi::request::scope(|scope| {
            let mut request =
                Some(self.0.process_at_rank(to as i32).immediate_send(scope, message));
            wait(|| {
                request = request.take()?.test().err();
                request.is_none().then_some(())
            });
        });
    }

    fn receive(&self, from: usize) -> Vec<u8> {
        let sender = self.0.process_at_rank(from as i32);
        wait(|| sender.immediate_probe());
        sender.receive_vec().0
    }
}

fn wait<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match poll() {
            Some(value) => return value,
            None if start.elapsed() < SPIN => thread::yield_now(),
            None => thread::sleep(NAP),
        }
    }
}
