//! Settles goals: the proof, then its covers, then its broken variant.

use std::collections::HashSet;
use std::path::PathBuf;

use scivia_sim::Rtl;

use super::attempt::Attempt;
use super::model::Model;
use super::solvers::{Answer, Solvers};
use super::{Error, Goal, Method};
use crate::framework::share;

pub struct Prover<'a> {
    pub rtl: &'a Rtl,
    /// How long a solver may take over one question.
    pub seconds: u32,
    /// Whether each proof must also reject its broken variant.
    pub tries_faults: bool,
}

#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    pub notes: Vec<String>,
    pub failure: Option<Refutation>,
}

#[derive(Clone, Debug)]
pub struct Refutation {
    pub reason: String,
    /// A VCD file, which is kept.
    pub wave: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Judgement {
    Holds,
    FailsFromReset,
    /// Perhaps only from a state that cannot arise.
    FailsInStep,
    /// The solver ran out of time.
    Open,
}

impl Prover<'_> {
    /// Fails if a tool is missing.
    pub fn find_tools() -> Result<(), Error> {
        Solvers { folder: ".".as_ref(), seconds: 0 }.find()
    }

    /// Works on all cores, and calls `done` after each goal. One fails unless its premises are among
    /// the goals and hold.
    pub fn run(&self, goals: &[Goal], done: impl Fn(&Goal) + Sync) -> Result<Vec<Outcome>, Error> {
        let settled = share(&batches(goals), |batch| {
            self.settle(batch).inspect(|_| batch.iter().for_each(|goal| done(goal)))
        })?;
        let mut outcomes = Vec::from_iter(settled.into_iter().flatten());
        outcomes
            .sort_by_cached_key(|outcome| goals.iter().position(|goal| goal.name == outcome.name));
        fail_with_premises(goals, &mut outcomes);
        Ok(outcomes)
    }

    /// Seeks no explanation.
    pub(crate) fn judge(&self, goal: &Goal) -> Result<Judgement, Error> {
        let folder = tempfile::tempdir()?;
        let model = Model::read(&[goal], self.rtl, folder.path())?;
        let attempt = Attempt::new(&goal.proof, &model, self.seconds);
        Ok(match attempt.decide()? {
            Answer::Holds => Judgement::Holds,
            Answer::Open(_) => Judgement::Open,
            Answer::Fails { cycle: Some(_), .. } => Judgement::FailsFromReset,
            Answer::Fails { cycle: None, .. } => match attempt.search_from_reset()? {
                Answer::Fails { .. } => Judgement::FailsFromReset,
                _ => Judgement::FailsInStep,
            },
        })
    }

    /// The goals share their model, and so the proof of its assertions.
    fn settle(&self, goals: &[&Goal]) -> Result<Vec<Outcome>, Error> {
        let folder = tempfile::tempdir()?;
        let model = Model::read(goals, self.rtl, folder.path())?;
        let refutation = Attempt::new(&goals[0].proof, &model, self.seconds).prove()?;
        let outcome = |goal: &&Goal| {
            let failure = match &refutation {
                None => self.test_the_proof(goal, &model)?,
                Some(_) => refutation.clone(),
            };
            Ok(Outcome { name: goal.name.clone(), notes: notes(goal), failure })
        };
        goals.iter().map(outcome).collect()
    }

    /// By its covers, and by its broken variant.
    fn test_the_proof(&self, goal: &Goal, model: &Model) -> Result<Option<Refutation>, Error> {
        let (folder, shrunk) = (tempfile::tempdir()?, goal.shrunk(self.rtl.name())?);
        let shrunk = shrunk.map(|rtl| Model::read(&[goal], &rtl, folder.path())).transpose()?;
        let attempt = Attempt::new(&goal.proof, shrunk.as_ref().unwrap_or(model), self.seconds);
        match attempt.reach_covers()? {
            None if self.tries_faults => attempt.reject_fault(),
            failure => Ok(failure),
        }
    }
}

/// The goals that share each model. The slow ones come first, so that the cores end together.
fn batches(goals: &[Goal]) -> Vec<Vec<&Goal>> {
    let mut batches: Vec<Vec<&Goal>> = Vec::new();
    for goal in goals {
        match batches.iter_mut().find(|batch| batch[0].shares_its_model_with(goal)) {
            Some(batch) => batch.push(goal),
            None => batches.push(vec![goal]),
        }
    }
    batches.sort_by_key(|batch| batch[0].proof.method != Method::LargeInduction);
    batches
}

fn fail_with_premises(goals: &[Goal], outcomes: &mut [Outcome]) {
    let proved = outcomes.iter().filter(|outcome| outcome.failure.is_none());
    let proved: HashSet<_> = proved.map(|outcome| outcome.name.clone()).collect();
    for (goal, outcome) in goals.iter().zip(outcomes) {
        if let Some(premise) = goal.premises.iter().find(|premise| !proved.contains(*premise)) {
            let reason = format!("it rests on {premise}, which is not proved");
            outcome.failure.get_or_insert(Refutation { reason, wave: None });
        }
    }
}

fn notes(goal: &Goal) -> Vec<String> {
    let lemmas = goal.premises.first().map(|first| match goal.premises.len() - 1 {
        0 => format!("given lemmas that follow from {first}"),
        others => format!("given lemmas that follow from {first} and {others} more"),
    });
    goal.proof.notes.iter().copied().map(str::to_owned).chain(lemmas).collect()
}
