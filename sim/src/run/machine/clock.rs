//! How a machine's time passes: cycle by cycle, or in a leap while the hardware has nothing to do.
//!
//! Every timer in a node runs only while it holds work, or for a known time afterwards. Once those
//! have run out, further cycles change nothing but the phase of its counters. Then the nodes' clock
//! may stop, and software's goes on. The network managers' stops with the nodes'.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::kernel::Kernel;
use super::world::{Node, World};
use super::{Machine, Outcome, Ticket};
use crate::Error;

/// Looking at the hardware takes time, and no work is over sooner than this.
const LOOK_EVERY: u64 = 16;

/// Follows how long nothing has happened. It counts only the cycles that are simulated.
#[derive(Default)]
pub(super) struct Calm {
    ticks: u64,
    /// When the hardware's last timer will have run out.
    from: u64,
    busy_since: Option<u64>,
    /// A count of what has happened, and when it last changed.
    progress: (u64, u64),
    faults: usize,
    skipped: u64,
}

impl Machine {
    pub fn cycle(&self) -> u64 {
        self.world.borrow().cluster.cycle()
    }

    /// The time that the agents and processes see. It counts from power-on.
    pub fn now(&self) -> Duration {
        self.world.borrow().now()
    }

    /// Runs one cycle.
    pub fn tick(&mut self) -> Result<(), Error> {
        self.cluster().tick()?;
        for (&node, kernel) in &mut self.kernels {
            if !self.world.borrow().cluster.is_killed(node) {
                self.world.borrow_mut().step_cpu(node);
                kernel.step()?;
            } else if self.world.borrow().has_lost_card(node) {
                power_off(&self.world, node, kernel);
            }
        }
        self.calm.ticks += 1;
        if self.calm.ticks.is_multiple_of(LOOK_EVERY) {
            self.look();
        }
        Ok(())
    }

    /// Lets this many cycles pass, and leaps over the idle ones.
    pub fn run(&mut self, cycles: u64) -> Result<(), Error> {
        let end = self.cycle() + cycles;
        while self.cycle() < end {
            self.advance(end)?;
        }
        Ok(())
    }

    /// Runs until the outcome has come. It is a hang if nothing is left that could bring it.
    pub fn wait(&mut self, ticket: Ticket) -> Result<Outcome, Error> {
        loop {
            if let Some(outcome) = self.take(ticket) {
                return Ok(outcome);
            }
            if self.is_idle() && self.next_timer().is_none() {
                return Err(self.cluster().hang("an outcome"));
            }
            self.advance(u64::MAX)?;
        }
    }

    /// Whether nothing will happen before an agent's timer or a fault is due. That includes
    /// hardware which holds work, but has not moved for longer than its timeouts.
    pub fn is_idle(&self) -> bool {
        let Calm { ticks, from, progress: (count, since), .. } = self.calm;
        let world = self.world.borrow();
        (ticks >= from || ticks - since > self.patience)
            && self.progress() == count
            && world.nodes.iter().all(|node| node.errands.is_empty())
            && !self.kernels.values().any(Kernel::is_in_turn)
    }

    /// Runs a cycle; or, if the machine is idle, leaps as far towards cycle `limit` as it can.
    pub(in crate::run) fn advance(&mut self, limit: u64) -> Result<(), Error> {
        let end = if self.is_idle() { self.next_timer().unwrap_or(limit).min(limit) } else { 0 };
        match end.saturating_sub(self.cycle()) {
            0 => return self.tick(),
            cycles => {
                self.cluster().skip(cycles);
                self.calm.skipped += cycles;
            }
        }
        Ok(())
    }

    /// The cycle of the next timer or fault.
    pub(in crate::run) fn next_timer(&self) -> Option<u64> {
        let world = self.world.borrow();
        let fault = world.cluster.future().next().map(|&(cycle, _)| cycle);
        let origin = world.cluster.age() - world.cluster.cycle();
        world
            .nodes
            .iter()
            .filter_map(|node| Some(node.timer?.saturating_sub(origin)))
            .chain(fault)
            .min()
    }

    /// Cycles that have passed in leaps.
    pub(in crate::run) fn skipped(&self) -> u64 {
        self.calm.skipped
    }

    pub(in crate::run) fn cycles(&self, duration: Duration) -> u64 {
        self.world.borrow().cycles(duration)
    }

    /// Changes whenever the memory of the node's processes may have.
    pub(in crate::run) fn news(&self, node: usize) -> u64 {
        let world = self.world.borrow();
        world.cluster.landed(node) + world.nodes[node].writes
    }

    /// Changes whenever software or a node does something.
    pub(in crate::run) fn progress(&self) -> u64 {
        let world = self.world.borrow();
        let news: u64 = (0..world.nodes.len()).map(|node| self.news(node)).sum();
        world.activity + world.cluster.history().len() as u64 + news
    }

    fn look(&mut self) {
        let (progress, calm) = (self.progress(), &mut self.calm);
        let cluster = &mut self.world.borrow_mut().cluster;
        let holds_work = cluster.holds_work();
        let managers_may_rest = cluster.rest_managers(!holds_work && progress == calm.progress.0);
        let is_busy = holds_work || !managers_may_rest;
        if progress != calm.progress.0 {
            calm.progress = (progress, calm.ticks);
        } else if !is_busy {
            calm.busy_since = None;
            return;
        }
        let faults = std::mem::replace(&mut calm.faults, cluster.history().len());
        let busy_for = calm.ticks - *calm.busy_since.get_or_insert(calm.ticks);
        let may_rest = faults != calm.faults || busy_for > cluster.design().params().timeout / 2;
        let wait = cluster.settling_cycles() + if may_rest { cluster.recovery_cycles() } else { 0 };
        calm.from = calm.from.max(calm.ticks + wait);
    }
}

/// The processes and the agent go. Their frames stay, for the writes that are on their way.
fn power_off(world: &Rc<RefCell<World>>, node: usize, kernel: &mut Kernel) {
    *kernel = Kernel::boot(world, node);
    let world = &mut *world.borrow_mut();
    // The count of writes is part of the progress, which must never come back to an old value.
    let (life, writes) = (world.cluster.life(node), world.nodes[node].writes);
    world.nodes[node] = Node { life, writes, ..Node::default() };
}
