//! All that MPI asks of a process manager.

use std::str::FromStr;
use std::time::Duration;

pub trait Launcher {
    /// Tells its ranks from those of other jobs on the same nodes.
    fn job(&self) -> u32;

    fn rank(&self) -> usize;

    fn size(&self) -> usize;

    /// The node on which a rank runs.
    fn node(&self, rank: usize) -> u16;

    /// The step of the nodes' clock.
    fn tick(&self) -> Duration;
}

/// Has the other ranks stopped when this one exits. Outside a job there are none.
pub fn abort_job() {
    if let Ok(system) = scivia_guest::system() {
        system.abort();
    }
}

/// `scivia run`, which tells all through the environment.
pub struct SciviaRun {
    job: u32,
    rank: usize,
    size: usize,
    hosts: Vec<u16>,
    hertz: u32,
}

impl SciviaRun {
    pub fn from_environment() -> Option<Self> {
        fn number<T: FromStr>(name: &str) -> Option<T> {
            std::env::var(name).ok()?.parse().ok()
        }
        let hosts = std::env::var("SCIVIA_HOSTS").ok()?;
        let run = Self {
            job: number("SCIVIA_JOB")?,
            rank: number("SCIVIA_RANK")?,
            size: number("SCIVIA_SIZE")?,
            hosts: hosts.split(',').map(|host| host.parse().ok()).collect::<Option<_>>()?,
            hertz: number("SCIVIA_CLOCK_HZ")?,
        };
        (run.rank < run.size && run.hertz > 0).then_some(run)
    }
}

impl Launcher for SciviaRun {
    fn job(&self) -> u32 {
        self.job
    }

    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn node(&self, rank: usize) -> u16 {
        self.hosts[rank % self.hosts.len()]
    }

    fn tick(&self) -> Duration {
        (Duration::from_secs(1) / self.hertz).max(Duration::from_nanos(1))
    }
}
