//! The job's own processes: their start, their environment and their end.

use std::io;
use std::os::fd::RawFd;
use std::process::{Command, Stdio};

use scivia_channel::Seat;

use super::keeper::Keeper;
use super::padding::pad;
use super::{Ending, Job, Rank, cannot};
use crate::Error;

/// A rank that has been started.
pub(super) struct Started {
    pub rank: usize,
    pub node: usize,
    /// It stays after the program's end, for what that left in the background.
    keeper: Option<Keeper>,
    pub end: Option<Rank>,
}

impl Started {
    /// `hosts` lists the nodes to which ranks are dealt.
    pub fn new(job: &Job, seat: &Seat, hosts: &str, clock_hz: u64) -> Result<Self, Error> {
        let mut command = Command::new(&job.program);
        command.args(&job.arguments).env(Seat::VARIABLE, seat.to_variable());
        command
            .env("SCIVIA_JOB", "0")
            .env("SCIVIA_RANK", seat.rank.to_string())
            .env("SCIVIA_SIZE", job.processes.to_string())
            .env("SCIVIA_HOSTS", hosts)
            .env("SCIVIA_CLOCK_HZ", clock_hz.to_string());
        command.env("HOSTNAME", format!("node{}", seat.node));
        if seat.rank != 0 {
            command.stdin(Stdio::null());
        }
        if let Some(file) = &job.output {
            command.stdout(file.try_clone().map_err(cannot("pass a file on"))?);
        } else if job.divert_output {
            command.stdout(io::stderr());
        }
        pad(&mut command);
        let keeper = Keeper::start(command, &seat.socket);
        let keeper = keeper.map_err(cannot(format_args!("run {}", job.program.display())))?;
        Ok(Self { rank: seat.rank, node: seat.node, keeper: Some(keeper), end: None })
    }

    /// The root of its processes.
    pub fn keeper(&self) -> Option<i32> {
        self.keeper.as_ref().map(Keeper::pid)
    }

    /// Becomes readable when it ends.
    pub fn descriptor(&self) -> Option<RawFd> {
        self.keeper.as_ref().filter(|_| self.end.is_none()).map(Keeper::descriptor)
    }

    pub fn notice_end(&mut self, cycle: u64) {
        if let Some(status) = self.keeper.as_mut().and_then(Keeper::take_status) {
            self.record(status.into(), cycle);
        }
    }

    /// Kills it and its descendants.
    pub fn stop(&mut self, ending: Ending, cycle: u64) -> Rank {
        self.keeper = None;
        self.record(ending, cycle)
    }

    pub fn has_failed(&self) -> bool {
        self.end.is_some_and(|end| end.ending != Ending::Status(0))
    }

    fn record(&mut self, ending: Ending, cycle: u64) -> Rank {
        *self.end.get_or_insert(Rank { rank: self.rank, node: self.node, ending, cycle })
    }
}
