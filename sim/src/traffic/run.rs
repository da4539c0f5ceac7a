//! One run, from set-up to report, under a watchdog.

use std::collections::BTreeSet;
use std::time::Instant;

use super::verdict::Downs;
use super::{Counters, FlowId, Report, Traffic};
use crate::axi::reach;
use crate::{Cluster, Error, Event};

/// Cycles between looks at the clock: for the watchdog, for progress, and for lost messages.
const PERIOD: u64 = 256;
/// Cycles for which the scoreboard goes on watching after the end, to see late copies.
const LINGER: u64 = 256;
/// Flows that a hang lists.
const FLOWS_LISTED: usize = 8;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Messages that have ended at their senders.
    pub messages: u64,
    /// Messages that the run means to send.
    pub total: u64,
    pub cycle: u64,
}

/// Software that runs on all hosts, and never waits.
pub(crate) trait Program {
    /// Posts what can be posted, on the flows that are stirred or due. Returns the cycle at which it has more to do, even if no host's
    /// memory changes.
    fn step(&mut self, traffic: &mut Traffic, cluster: &mut Cluster) -> Result<u64, Error>;
}

impl Program for () {
    fn step(&mut self, _: &mut Traffic, _: &mut Cluster) -> Result<u64, Error> {
        Ok(u64::MAX)
    }
}

pub(crate) struct Run<'a, P> {
    pub traffic: Traffic,
    pub program: P,
    pub problems: Vec<String>,
    /// Messages whose status a script has judged itself, by flow and number.
    pub judged: BTreeSet<(FlowId, u64)>,
    /// Whether the program has taken a step since this was last cleared.
    pub has_stepped: bool,
    started: bool,
    next_step: u64,
    total: u64,
    progress: &'a mut dyn FnMut(Progress),
}

impl<'a, P: Program> Run<'a, P> {
    pub fn new(
        traffic: Traffic,
        program: P,
        total: u64,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        Self {
            traffic,
            program,
            problems: Vec::new(),
            judged: BTreeSet::new(),
            has_stepped: false,
            started: false,
            next_step: 0,
            total,
            progress,
        }
    }

    /// Connects the nodes, starts the count of cycles, lets `drive` run the cluster, and judges.
    /// Once that has begun, what the hardware does wrong goes into the report.
    pub fn judge(
        mut self,
        cluster: &mut Cluster,
        events: &[(u64, Event)],
        drive: impl FnOnce(&mut Self, &mut Cluster) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        events.iter().try_for_each(|(_, event)| event.check(cluster.design()))?;
        let earlier_events = cluster.history().len();
        let were_down = (0..cluster.design().nodes()).map(|node| !cluster.is_up(node)).collect();
        self.connect_all(cluster)?;
        cluster.take_writes();
        cluster.restart_count();
        events.iter().try_for_each(|(cycle, event)| cluster.schedule(*cycle, event.clone()))?;
        cluster.apply_due_events()?;
        self.started = true;

        let (clock, node_cycles) = (Instant::now(), cluster.node_cycles());
        let driven = self.after_cycle(cluster).and_then(|()| drive(&mut self, cluster));
        let speed = (cluster.node_cycles() - node_cycles) as f64 / clock.elapsed().as_secs_f64();
        let rings = cluster.ring_loads();
        let mut notes = notes(cluster);
        cluster.cancel_events();
        let counters = self.absorb(driven).and_then(|_| {
            let counters = self.linger(cluster);
            self.absorb(counters)
        })?;
        cluster.flush_trace()?;

        let events = cluster.history()[earlier_events..].to_vec();
        let [excused, unexcused] = self.failures(cluster, &Downs::new(were_down, &events));
        notes.extend(cluster.manager_notes().chain(excused));
        self.problems.extend(unexcused);
        let mut report = self.traffic.scoreboard.finish(cluster.cycle());
        for (count, mishap) in report.messages.mishaps().into_iter().filter(|(count, _)| *count > 0)
        {
            self.problems.push(format!("messages {mishap}: {count}"));
        }
        report.ok = self.problems.is_empty();
        report.counters = counters.unwrap_or_default();
        report.bit_errors = cluster.bit_errors();
        report.node_cycles_per_second = speed as u64;
        Ok(Report { problems: self.problems, notes, rings, events, ..report })
    }

    /// Runs one cycle.
    pub fn tick(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        cluster.tick()?;
        self.after_cycle(cluster)
    }

    pub(super) fn after_cycle(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        if !self.started {
            return Ok(());
        }
        let now = cluster.cycle();
        if self.traffic.observe(cluster)? || now >= self.next_step {
            self.step(cluster)?;
        }
        if now.is_multiple_of(PERIOD) {
            self.step_all(cluster)?;
            let messages = self.traffic.flows.iter().map(|flow| flow.ended).sum();
            (self.progress)(Progress { messages, total: self.total, cycle: now });
            self.watch(cluster)?;
        }
        Ok(())
    }

    /// Has the program look at every flow, whether anything has happened on it or not.
    pub(super) fn step_all(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        self.traffic.stirred = (0..self.traffic.connections.len()).collect();
        self.step(cluster)
    }

    fn step(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        self.next_step = self.program.step(&mut self.traffic, cluster)?;
        self.has_stepped = true;
        Ok(())
    }

    /// A hang is a long time with messages open, no new byte, no completion, and no repair to come.
    fn watch(&self, cluster: &Cluster) -> Result<(), Error> {
        let traffic = &self.traffic;
        if cluster.cycle() - traffic.last_progress < cluster.patience() || cluster.will_heal() {
            return Ok(());
        }
        let waiting: Vec<String> = (0..traffic.flows.len())
            .map(|flow| (traffic.flows[flow].open(), traffic.nodes(flow)))
            .filter(|&(open, [from, _])| open > 0 && cluster.is_up(from))
            .take(FLOWS_LISTED)
            .map(|(open, [from, to])| format!("{open} from {from} to {to}"))
            .collect();
        if waiting.is_empty() {
            return Ok(());
        }
        Err(cluster.hang(&format!("messages ({})", waiting.join(", "))))
    }

    fn linger(&mut self, cluster: &mut Cluster) -> Result<Counters, Error> {
        let mut watch = |cluster: &mut Cluster| self.traffic.observe(cluster).map(drop);
        for _ in 0..LINGER {
            cluster.tick()?;
            watch(cluster)?;
        }
        Counters::read(cluster, &mut watch)
    }

    /// Turns the hardware's failures into problems. Only the first counts: the rest follow from it.
    fn absorb<T>(&mut self, result: Result<T, Error>) -> Result<Option<T>, Error> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error @ (Error::Hardware { .. } | Error::Driver { .. } | Error::Hang { .. })) => {
                if std::mem::take(&mut self.started) {
                    self.problems.push(error.to_string());
                }
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn notes(cluster: &Cluster) -> Vec<String> {
    let end = cluster.cycle();
    let missed = (cluster.future()).map(|(cycle, event)| {
        format!("{event}@{cycle} never happened: the run ended at cycle {end}")
    });
    let silent = (0..cluster.design().nodes())
        .filter(|&node| !cluster.is_up(node))
        .map(|node| format!("the counters leave out node {node}, which cannot answer"));
    let switches = !cluster.design().topology().switches().is_empty();
    let silent = silent.chain(switches.then(|| "the counters leave out the switches".into()));
    let wave = (cluster.wave_origin()).map(|time| format!("cycle 0 is at {time} ns in the waves"));
    let purpose = match cluster.design().topology().is_plain_ring() {
        true => "hold the counters, so those are given as 0",
        false => "the counters and the network managers need, so those are left out",
    };
    let config = cluster.design().axi();
    let blind = config.and_then(|config| reach::registers(config, purpose).err());
    missed.chain(silent).chain(blind).chain(wave).collect()
}
