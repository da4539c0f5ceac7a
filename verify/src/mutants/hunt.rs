//! Runs the properties on the mutants, many at once.
//!
//! Each case runs with every living mutant switched on. If it passes, it has spared them all, so
//! the survivors cost one run of the suite between them. If it fails, the group is halved until
//! each culprit fails alone. Mutants that hide each other can thus lower the score, but not raise it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use scivia_sim::Trial;

use super::journal::{Cost, Entry, Facts, Journal};
use super::stages::run_stage;
use super::{Error, Fate, Progress};
use crate::formal::Goal;
use crate::{Property, Suite};

/// The evaluations that a run may take: so many times those of the sound case, and so many more.
type Allowance = (u64, u64);
/// A group that takes long is halved, which is quicker than to wait for its property to give up.
const OF_A_GROUP: Allowance = (2, 20_000);
/// One mutant gets time for its property to give up. Running out of it is no kill.
const OF_ONE: Allowance = (10, 100_000_000);

pub struct Hunt<'a> {
    suite: Suite<'a>,
    properties: &'a [Property],
    mutants: &'a [u32],
    journal: &'a Journal,
    /// Every case of the suite, by its replay's name.
    names: BTreeSet<String>,
    proofs: BTreeSet<String>,
    /// Whether a mutant is being tried alone. If it hangs, one core is enough to wait for it.
    busy: BTreeMap<u32, AtomicBool>,
}

struct Case {
    name: String,
    index: u32,
    /// The name of its property's first case.
    first: String,
}

impl<'a> Hunt<'a> {
    pub fn new(
        suite: Suite<'a>,
        properties: &'a [Property],
        mutants: &'a [u32],
        journal: &'a Journal,
    ) -> Self {
        let names = cases(&suite, properties).into_iter().map(|case| case.name).collect();
        let busy = mutants.iter().map(|&mutant| (mutant, AtomicBool::new(false))).collect();
        Self { suite, properties, mutants, journal, names, proofs: BTreeSet::new(), busy }
    }

    /// Also counts what these have killed.
    pub fn beside(self, goals: &[Goal]) -> Self {
        Self { proofs: goals.iter().map(|goal| goal.name.clone()).collect(), ..self }
    }

    pub fn run(&self, progress: Progress) -> Result<(), Error> {
        let mut cases = cases(&self.suite, self.properties);
        let firsts = Vec::from_iter(cases.iter().filter(|case| case.index == 0));
        run_stage(("with no mutant", progress), &firsts, |case| self.cost(&case.name).map(drop))?;

        let mut past = Vec::from_iter(self.journal.facts().past_killers.clone());
        past.retain(|(mutant, case)| self.mutants.contains(mutant) && self.names.contains(case));
        run_stage(("killing again", progress), &past, |(mutant, case)| {
            self.sift(case, &[*mutant])
        })?;

        // Every property gets the same time, and each further case is less likely to kill.
        let costs = self.journal.facts().costs.clone();
        cases.sort_by_key(|case| costs[&case.first].time * (case.index + 1));
        // A case passes over the mutants that are busy, so it may have to come round again.
        while !cases.is_empty() {
            run_stage(("with mutants", progress), &cases, |Case { name, first, .. }| {
                let group = self.untried(name, self.mutants);
                // A case that passes with mutants need not be run without.
                if !group.is_empty() && !self.journal.facts().costs.contains_key(name) {
                    self.attempt(name, &group, limit(costs[first], OF_A_GROUP))?;
                }
                self.sift(name, &group)
            })?;
            cases.retain(|case| !self.untried(&case.name, self.mutants).is_empty());
        }
        Ok(())
    }

    /// Those that are neither killed nor known to be equivalent.
    pub fn survivors(&self) -> Vec<u32> {
        let facts = self.journal.facts();
        self.mutants.iter().copied().filter(|&mutant| self.lives(&facts, mutant)).collect()
    }

    pub fn fate(&self, mutant: u32) -> Fate {
        let facts = self.journal.facts();
        match self.killer(&facts, mutant) {
            Some(case) if facts.fail_in_step.contains(&mutant) => Fate::KilledInStep(case.clone()),
            Some(case) => Fate::Killed(case.clone()),
            None if facts.equivalent.contains(&mutant) => Fate::Equivalent,
            None => Fate::Survived {
                activated: facts.activated.contains(&mutant),
                stalled: facts.stalled.contains(&mutant),
            },
        }
    }

    /// Finds all of `group` that `case` kills.
    fn sift(&self, case: &str, group: &[u32]) -> Result<(), Error> {
        if self.untried(case, group).is_empty() {
            return Ok(());
        }
        let cost = self.cost(case)?;
        let mut group = self.untried(case, group);
        if group.len() < 2 {
            return group.iter().try_for_each(|&mutant| self.try_alone(case, mutant, cost));
        }
        let Some(trial) = self.attempt(case, &group, limit(cost, OF_A_GROUP))? else {
            return Ok(());
        };
        group.sort_by_key(|mutant| !trial.held.contains(mutant));
        let suspects = group.partition_point(|mutant| trial.held.contains(mutant));
        let (some, others) = group.split_at((suspects / 2).max(1));
        self.sift(case, some)?;
        self.sift(case, others)
    }

    fn try_alone(&self, case: &str, mutant: u32, cost: Cost) -> Result<(), Error> {
        self.busy[&mutant].store(true, Ordering::Relaxed);
        match self.attempt(case, &[mutant], limit(cost, OF_ONE))? {
            Some(trial) if trial.was_stopped => {
                self.journal.record(Entry::Stalled(mutant))?;
                self.spare(case, vec![mutant], trial)?;
            }
            Some(_) => self.journal.record(Entry::Killed { mutant, case: case.into() })?,
            None => {}
        }
        self.busy[&mutant].store(false, Ordering::Relaxed);
        Ok(())
    }

    /// Returns the trial, unless the case passes in time and so spares the group.
    fn attempt(&self, case: &str, group: &[u32], limit: u64) -> Result<Option<Trial>, Error> {
        match self.replay(case, group, limit)? {
            (None, trial) if !trial.was_stopped => {
                self.spare(case, group.to_vec(), trial).map(|()| None)
            }
            (_, trial) => Ok(Some(trial)),
        }
    }

    /// What the case takes with no mutant chosen, where it must pass.
    fn cost(&self, case: &str) -> Result<Cost, Error> {
        if let Some(&cost) = self.journal.facts().costs.get(case) {
            return Ok(cost);
        }
        let (failure, trial) = self.replay(case, &[], u64::MAX)?;
        if let Some(reason) = failure {
            return Err(Error::Unmutated { case: case.into(), reason });
        }
        let cost = Cost { evaluations: trial.evaluations, time: trial.time };
        let absent = self.mutants.iter().copied().filter(|mutant| !trial.held.contains(mutant));
        self.spare(case, absent.collect(), trial)?;
        self.journal.record(Entry::Sound { case: case.into(), cost })?;
        Ok(cost)
    }

    /// Runs the case once, and says why it failed.
    fn replay(
        &self,
        case: &str,
        group: &[u32],
        limit: u64,
    ) -> Result<(Option<String>, Trial), Error> {
        let replay = case.parse().expect("a case is named as its replay");
        let run = || self.suite.replay(self.properties, &replay, None);
        let (outcome, trial) = Trial::run(group, limit, run);
        Ok((outcome?.failure.map(|failure| failure.reason), trial))
    }

    fn spare(&self, case: &str, mutants: Vec<u32>, trial: Trial) -> Result<(), Error> {
        let mut activated = trial.activated;
        activated.retain(|mutant| !self.journal.facts().activated.contains(mutant));
        self.journal.record(Entry::Spared { case: case.into(), mutants, activated })
    }

    /// The living mutants of `group` that `case` has not spared, unless they are busy.
    fn untried(&self, case: &str, group: &[u32]) -> Vec<u32> {
        let facts = self.journal.facts();
        let mutants = group.iter().copied().filter(|m| !self.busy[m].load(Ordering::Relaxed));
        mutants
            .filter(|&mutant| self.lives(&facts, mutant) && !facts.has_spared(case, mutant))
            .collect()
    }

    fn lives(&self, facts: &Facts, mutant: u32) -> bool {
        self.killer(facts, mutant).is_none() && !facts.equivalent.contains(&mutant)
    }

    /// The journal may know of cases that this suite leaves out.
    fn killer<'f>(&self, facts: &'f Facts, mutant: u32) -> Option<&'f String> {
        let killer = facts.killers.get(&mutant);
        killer.filter(|case| self.names.contains(*case) || self.proofs.contains(*case))
    }
}

fn cases(suite: &Suite, properties: &[Property]) -> Vec<Case> {
    let mut cases = Vec::new();
    for property in properties {
        let name = |index| format!("{}/{}/{index}/0", property.name(), suite.seed);
        let case = |index| Case { name: name(index), index, first: name(0) };
        cases.extend((0..suite.cases_of(property)).map(case));
    }
    cases
}

fn limit(cost: Cost, (times, more): Allowance) -> u64 {
    cost.evaluations * times + more
}
