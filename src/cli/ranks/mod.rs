//! One `sim` in several processes, under `mpirun`.

#[cfg(feature = "mpi")]
mod world;

use std::rc::Rc;

use scivia_sim::Ranks;

use super::Failure;

/// What MPICH's, Open MPI's and Slurm's launchers tell a process. Starting MPI without one is slow.
const SIZES: [&str; 3] = ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];

/// Runs `lead` in the first process, with the others if there are any. Those only serve it, and
/// give `None`.
pub fn share<T>(
    lead: impl FnOnce(Option<Rc<dyn Ranks>>) -> Result<T, Failure>,
) -> Result<Option<T>, Failure> {
    match launched() {
        #[cfg(feature = "mpi")]
        Some(size @ 2..) => world::share(size, lead),
        #[cfg(not(feature = "mpi"))]
        Some(size @ 2..) => Err(Failure::missing_tool(format!(
            "this is one of {size} ranks, but scivia was built without MPI; \
             install it with `--features mpi`, or start one process"
        ))),
        _ => lead(None).map(Some),
    }
}

/// For a command whose copies would each do all the work, and write the same files.
pub fn refuse_several(command: &str) -> Result<(), Failure> {
    launched().filter(|&size| size > 1).map_or(Ok(()), |size| {
        let fix = "only `sim` is shared among ranks, so start one process";
        Err(Failure::bad_input(format!("`{command}` was started as {size} ranks; {fix}")))
    })
}

fn launched() -> Option<usize> {
    SIZES.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
