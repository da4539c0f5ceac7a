//! The course of a run: start the ranks, let threads and the machine take turns, and report.

use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use scivia_channel::{Request, Seat};

use super::frames::Loans;
use super::guests::{Guest, Line, Thread};
use super::idling::{Earned, Look};
use super::patience::Patience;
use super::ranks::Started;
use super::requests::{Effort, State};
use super::retries::Rut;
use super::settling::{Runners, Scope};
use super::{Ending, Job, Report, cannot};
use crate::run::Machine;
use crate::{Counters, Error, Event};

/// While the clock runs, the sockets are looked at every so many cycles.
const LISTEN_EVERY: u64 = 8;

pub(super) struct Run<'a> {
    job: &'a Job,
    interrupted: &'a AtomicBool,
    socket: PathBuf,
    pub machine: &'a mut Machine,
    pub ranks: Vec<Started>,
    pub door: UnixListener,
    /// Connections that have not yet said whose they are.
    pub strangers: Vec<Line>,
    pub guests: Vec<Guest>,
    /// In the order in which they are served.
    pub threads: Vec<Thread>,
    pub loans: Loans,
    pub runners: Runners,
    pub look: Option<Look>,
    pub earned: Option<Earned>,
    /// The last moment and cycle in which more than polling went on.
    pub last_work: (Instant, u64),
    pub patience: Patience,
    pub rut: Option<Rut>,
    first_failure: Option<(Instant, u64)>,
    /// A failure ends the run at once.
    is_aborted: bool,
    /// Faults that have been acted on.
    faults: usize,
}

/// Why a run ends early.
pub(super) enum Halt {
    Aborted,
    Problem(String),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl<'a> Run<'a> {
    pub fn new(
        job: &'a Job,
        machine: &'a mut Machine,
        socket: PathBuf,
        interrupted: &'a AtomicBool,
    ) -> Result<Self, Error> {
        Ok(Self {
            door: UnixListener::bind(&socket).map_err(cannot("make the run's socket"))?,
            job,
            interrupted,
            socket,
            machine,
            ranks: Vec::new(),
            strangers: Vec::new(),
            guests: Vec::new(),
            threads: Vec::new(),
            loans: Loans::default(),
            runners: Runners::default(),
            look: None,
            earned: None,
            last_work: (Instant::now(), 0),
            patience: Patience(job.patience),
            rut: None,
            first_failure: None,
            is_aborted: false,
            faults: 0,
        })
    }

    pub fn finish(mut self) -> Result<Report, Error> {
        let halted = self.start().and_then(|()| self.take_turns());
        self.flush_output();
        let cycles = self.machine.cycle();
        let ranks: Vec<_> =
            self.ranks.iter_mut().map(|rank| rank.stop(Ending::Stopped, cycles)).collect();
        let mut failures: Vec<_> = ranks
            .iter()
            .filter(|rank| ![Ending::Status(0), Ending::Stopped].contains(&rank.ending))
            .collect();
        failures.sort_by_key(|rank| rank.cycle);
        let mut problems: Vec<String> = failures.iter().map(ToString::to_string).collect();
        match halted {
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Problem(problem)) => problems.push(problem),
            Ok(()) | Err(Halt::Aborted) => {}
        }

        let skipped_cycles = self.machine.skipped();
        let mut cluster = self.machine.cluster();
        let late = cluster
            .future()
            .map(|(cycle, event)| format!("the run ended before {event} at cycle {cycle}"));
        let notes = late.chain(cluster.manager_notes()).collect();
        let (bit_errors, ok) = (cluster.bit_errors(), problems.is_empty());
        cluster.cancel_events();
        let counters = ok.then(|| Counters::read(&mut cluster, &mut |_| Ok(())).ok()).flatten();
        cluster.flush_trace()?;
        let nodes = cluster.design().nodes();
        Ok(Report {
            ok,
            nodes,
            cycles,
            skipped_cycles,
            ranks,
            counters,
            bit_errors,
            problems,
            notes,
        })
    }

    /// One at a time, so that their first output comes in order too.
    fn start(&mut self) -> Result<(), Halt> {
        let topology = self.machine.cluster().design().topology().clone();
        let hosts = Vec::from_iter(topology.hosts().map(|node| node.to_string())).join(",");
        let clock_hz = self.machine.cluster().design().clock_hz();
        for (rank, node) in (0..self.job.processes).zip(topology.hosts().cycle()) {
            let seat = Seat { rank, node, nodes: topology.nodes(), socket: self.socket.clone() };
            self.ranks.push(Started::new(self.job, &seat, &hosts, clock_hz)?);
            self.settle(Scope::Job)?;
        }
        Ok(())
    }

    fn take_turns(&mut self) -> Result<(), Halt> {
        while self.ranks.iter().any(|rank| rank.end.is_none()) {
            self.check()?;
            let now = self.machine.cycle();
            let mut effort = Effort::None;
            for thread in &mut self.threads {
                if let State::Asking(request) = &thread.state {
                    self.is_aborted |= matches!(request, Request::Abort);
                    self.runners.welcome_back(thread.task, thread.process.node);
                }
                effort = effort.max(thread.attend(self.machine, &mut self.loans));
            }
            if effort != Effort::None {
                self.last_work = (Instant::now(), now);
            }
            self.watch_retries(effort)?;
            let wakes = self.threads.iter().enumerate();
            let first = wakes
                .filter_map(|(index, thread)| Some((thread.wakes_at(self.machine)?, index)))
                .min();
            match first {
                Some((cycle, index)) if cycle <= now => self.let_go(index)?,
                _ if self.machine.is_idle() => self.idle(first.map(|(cycle, _)| cycle))?,
                _ => self.tick()?,
            }
            self.bury_killed_nodes();
        }
        // Ctrl-C reaches the ranks too, and may have ended them first.
        self.check_interruption()
    }

    fn let_go(&mut self, index: usize) -> Result<(), Halt> {
        let thread = &mut self.threads[index];
        let (task, is_forking) = (thread.task, matches!(thread.state, State::Forking));
        thread.wake(self.machine);
        while is_forking && self.is_away(task) {
            self.listen(Duration::from_millis(10))?;
            self.check()?;
        }
        self.settle(if is_forking { Scope::Job } else { Scope::Thread(task) })
    }

    fn tick(&mut self) -> Result<(), Halt> {
        self.machine.tick()?;
        if self.machine.cycle().is_multiple_of(LISTEN_EVERY) {
            self.watch_runners();
            self.listen(Duration::ZERO)?;
        }
        Ok(())
    }

    fn bury_killed_nodes(&mut self) {
        let (cycle, faults) = (self.machine.cycle(), self.machine.cluster().history().len());
        for index in std::mem::replace(&mut self.faults, faults)..faults {
            let Event::Kill(node) = self.machine.cluster().history()[index].event else { continue };
            for rank in self.ranks.iter_mut().filter(|rank| rank.node == node) {
                rank.stop(Ending::NodeKilled, cycle - 1);
            }
            self.dismiss(|guest| guest.process.node == node);
        }
    }

    /// Ends the run if it is interrupted, or the grace after a failure is over. That lasts for
    /// the run's patience, and at least the cycles in which the hardware ends every wait.
    pub fn check(&mut self) -> Result<(), Halt> {
        self.check_interruption()?;
        if !self.ranks.iter().any(Started::has_failed) {
            return Ok(());
        }
        if self.is_aborted {
            return Err(Halt::Aborted);
        }
        let (when, cycle) = *self.first_failure.get_or_insert_with(|| {
            self.earned = None;
            (Instant::now(), self.machine.cycle())
        });
        let now = self.machine.cycle() + self.earned.as_ref().map_or(0, |earned| earned.cycles);
        let running = self.ranks.iter().filter(|rank| rank.end.is_none()).count();
        if running > 0
            && now.saturating_sub(cycle) > self.machine.patience
            && self.patience.has_run_out(when)
        {
            let problem = format!(
                "stopped the {running} of {} ranks that went on after the failure, at {}",
                self.ranks.len(),
                self.patience.advice()
            );
            return Err(Halt::Problem(problem));
        }
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    fn check_interruption(&self) -> Result<(), Halt> {
        if self.is_interrupted() {
            let cycle = self.machine.cycle();
            return Err(Halt::Problem(format!(
                "interrupted at cycle {cycle}; every process was stopped"
            )));
        }
        Ok(())
    }
}
