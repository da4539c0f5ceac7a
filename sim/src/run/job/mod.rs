//! Real processes on a [`Machine`].
//!
//! The clock stands still while a thread runs, and threads are let go one at a time. So a thread's
//! own work takes no simulated time, and the host's scheduling changes no result.

mod frames;
mod guests;
mod idling;
mod keeper;
mod padding;
mod patience;
mod ranks;
mod report;
mod requests;
mod retries;
mod schedule;
mod settling;
mod tasks;

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, io};

pub use report::{Ending, Rank, Report};

use super::Machine;
use crate::Error;
use schedule::Run;

/// A socket's path holds 107 bytes.
const LONGEST_FOLDER: usize = 80;

/// Copies of a program, dealt in turn to the nodes that have a host.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// A path, or a name on `PATH`.
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub processes: usize,
    /// Sends their standard output to standard error.
    pub divert_output: bool,
    /// Adds it to this file instead.
    #[doc(hidden)]
    pub output: Option<Arc<File>>,
    /// The least real time, in seconds, for which they may poll or retry in vain, or go on after
    /// one has failed. The counts of polls and tries that they get grow with it. 0 is endless.
    pub patience: u32,
}

impl Job {
    /// Each takes a few descriptors, and a keeper.
    const MOST_PROCESSES: usize = 4096;
    pub const DEFAULT_PATIENCE: u32 = 5;

    pub fn new(program: OsString, arguments: Vec<OsString>, processes: usize) -> Self {
        Self {
            program,
            arguments,
            processes,
            divert_output: false,
            output: None,
            patience: Self::DEFAULT_PATIENCE,
        }
    }

    /// Refuses what cannot start, before a cluster is built for it.
    pub fn check(&self) -> Result<(), Error> {
        if !(1..=Self::MOST_PROCESSES).contains(&self.processes) {
            let (count, most) = (self.processes, Self::MOST_PROCESSES);
            return Err(Error::Input(format!("cannot run {count} processes; use 1 to {most}")));
        }
        let (program, name) = (Path::new(&self.program), self.program.display());
        let runs = padding::is_executable;
        let is_path = self.program.as_encoded_bytes().contains(&b'/');
        let on_path = || {
            env::var_os("PATH")
                .is_none_or(|all| env::split_paths(&all).any(|folder| runs(&folder.join(program))))
        };
        Err(Error::Input(match (is_path, runs(program)) {
            (true, true) => return Ok(()),
            (true, false) => format!("cannot run {name}: there is no such executable file"),
            (false, _) if on_path() => return Ok(()),
            (false, true) => format!("cannot run {name}: it is not on PATH; write ./{name}"),
            (false, false) => format!("cannot run {name}: it is not on PATH"),
        }))
    }

    /// Runs until every copy has ended, or the run must stop, as when `interrupted` is set. None
    /// of them, and none of their descendants, is left when it returns. It raises this process's soft
    /// limit on descriptors to the hard one.
    pub fn run(&self, machine: &mut Machine, interrupted: &AtomicBool) -> Result<Report, Error> {
        self.check()?;
        let folder = private_folder().map_err(cannot("make a folder for the run's socket"))?;
        Run::new(self, machine, folder.path().join("socket"), interrupted)?.finish()
    }
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let fits = |folder: &PathBuf| {
        folder.is_absolute() && folder.to_str().is_some_and(|text| text.len() <= LONGEST_FOLDER)
    };
    let parent = Some(env::temp_dir()).filter(fits).unwrap_or("/tmp".into());
    tempfile::Builder::new()
        .prefix("scivia-")
        .permissions(PermissionsExt::from_mode(0o700))
        .tempdir_in(parent)
}

fn cannot(what: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        let is_limit = cause.raw_os_error() == Some(libc::EMFILE);
        let advice = if is_limit { "; raise `ulimit -Hn`, or run fewer ranks" } else { "" };
        Error::Input(format!("cannot {what}: {cause}{advice}"))
    }
}
