//! One case: a cluster, and all that watches it.

use scivia_sim::{Cluster, Tap};
use scivia_spec::tlp::Request;

use super::bystander::Bystander;
use super::dice::Dice;
use super::grants::Grants;
use super::{Case, Checked, Tally};
use crate::designs::has_registers;
use crate::prelude::*;

/// Cycles between two looks at the hosts.
const STEP: u64 = 16;

pub(super) struct Scene<'a> {
    pub rig: &'a Rig<'a>,
    pub cluster: Cluster,
    pub victim: usize,
    pub peer: usize,
    pub dice: Dice,
    pub tally: &'a Tally,
    pub grants: Grants,
    pub bystander: Option<Bystander>,
    /// The victim's reads of granted memory in the last step.
    pub reads: Vec<Request>,
}

impl<'a> Scene<'a> {
    pub fn new(rig: &'a Rig<'a>, case: Case, tally: &'a Tally) -> Checked<Self> {
        Ok(Self {
            rig,
            cluster: rig.cluster(case.host)?,
            victim: case.victim,
            peer: case.peer,
            dice: Dice::new(rig),
            tally,
            grants: Grants::default(),
            bystander: None,
            reads: Vec::new(),
        })
    }

    /// The host that trades with the victim meanwhile: a third one, or else the victim itself.
    pub fn third_host(&self) -> usize {
        let mut hosts = self.rig.design().topology().hosts();
        hosts.find(|host| ![self.victim, self.peer].contains(host)).unwrap_or(self.victim)
    }

    pub fn start_bystander(&mut self) -> Verdict {
        let nodes = [self.third_host(), self.victim];
        self.bystander = Bystander::new(self.rig, &mut self.cluster, nodes)?;
        Ok(())
    }

    /// Runs a few cycles, and judges what has happened since the last step.
    pub fn step(&mut self) -> Verdict {
        self.cluster.run(STEP)?;
        self.look()
    }

    pub fn step_tapped(&mut self, tap: Tap) -> Verdict {
        for _ in 0..STEP {
            self.cluster.tick_tapped(tap)?;
        }
        self.look()
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles.div_ceil(STEP)).try_for_each(|_| self.step())
    }

    /// Also judges what happened while a driver waited.
    pub fn look(&mut self) -> Verdict {
        self.reads = self.grants.audit(&mut self.cluster, self.victim, self.tally);
        match &mut self.bystander {
            Some(bystander) => bystander.step(self.rig, &mut self.cluster, self.tally),
            None => Ok(()),
        }
    }

    pub fn until(
        &mut self,
        awaited: &str,
        mut done: impl FnMut(&mut Self) -> Checked<bool>,
    ) -> Verdict {
        let start = self.cluster.cycle();
        while !done(self)? {
            self.watchdog(awaited, start);
            self.step()?;
        }
        Ok(())
    }

    /// Fails if a wait that began at `start` has lasted longer than the hardware may take.
    pub fn watchdog(&self, awaited: &str, start: u64) {
        let waited = self.cluster.cycle() - start;
        assert!(
            waited < self.cluster.patience(),
            "hang: waited {waited} cycles for {awaited}; work is in {:?}",
            self.work()
        );
    }

    /// Lets the bystander finish, and waits until no node or host has anything left to do.
    pub fn settle(&mut self) -> Verdict {
        self.bystander.iter_mut().for_each(Bystander::wind_down);
        self.until("the bystander", |scene| Ok(scene.bystander.iter().all(Bystander::is_over)))?;
        self.until("every queue to drain", |scene| Ok(scene.is_quiet()))
    }

    pub fn is_quiet(&mut self) -> bool {
        let design = self.rig.design();
        let is_idle = |node| match is_axi(design) {
            true => self.cluster.manager(node).is_idle(),
            false => self.cluster.host(node).is_idle(),
        };
        design.topology().hosts().all(is_idle) && self.work().is_empty()
    }

    /// Tallies counters of the hardware, each summed over the nodes.
    pub fn count<const N: usize>(&mut self, counters: [(&str, &'static str); N]) -> Verdict {
        if has_registers(self.rig.design()) {
            let sums = self.cluster.counters(counters.map(|(name, _)| name))?;
            counters.iter().zip(sums).for_each(|((_, what), sum)| self.tally.add(what, sum));
        }
        Ok(())
    }

    fn work(&self) -> Vec<(usize, String)> {
        let queues = |node| self.cluster.occupied(node).into_iter().map(move |queue| (node, queue));
        (0..self.rig.design().nodes()).flat_map(queues).collect()
    }
}
