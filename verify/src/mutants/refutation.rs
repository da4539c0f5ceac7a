//! Puts the mutants that the properties have spared to the proofs.

use scivia_sim::Rtl;

use super::build::Mutated;
use super::journal::{Entry, Journal};
use super::stages::run_stage;
use super::{Error, Mutant, Progress};
use crate::formal::{Goal, Judgement, Prover};

pub struct Proofs<'a> {
    pub sound: &'a Rtl,
    pub goals: &'a [Goal],
    /// For each question. Running out of them is no kill.
    pub seconds: u32,
}

impl Proofs<'_> {
    /// Records for each mutant the smallest proof that it breaks, unless the journal says already.
    pub fn try_each(
        &self,
        mutated: &Mutated,
        mutants: &[&Mutant],
        journal: &Journal,
        progress: Progress,
    ) -> Result<(), Error> {
        run_stage(
            ("refuting survivors", progress),
            mutants,
            |&Mutant { number, module, .. }| {
                let mut goals =
                    Vec::from_iter(self.goals.iter().filter(|it| it.spans.contains(module)));
                goals.sort_by_key(|goal| goal.spans.len());
                goals.dedup_by(|later, earlier| later.shares_its_model_with(earlier));
                goals.retain(|goal| !journal.facts().has_spared(&goal.name, *number));
                let judge = |goal, is_on| -> Result<_, Error> {
                    let rtl = &mutated.for_proof(self.sound, *number, is_on)?;
                    Ok(Prover { rtl, seconds: self.seconds, tries_faults: false }.judge(goal)?)
                };
                for goal in goals {
                    let (case, mutant) = (goal.name.clone(), *number);
                    match judge(goal, true)? {
                        Judgement::Open => {}
                        Judgement::Holds => {
                            let (mutants, activated) = (vec![mutant], [].into());
                            journal.record(Entry::Spared { case, mutants, activated })?;
                        }
                        failure => match judge(goal, false)? {
                            Judgement::Open => {}
                            Judgement::Holds => {
                                if failure == Judgement::FailsInStep {
                                    journal.record(Entry::FailsInStep(mutant))?;
                                }
                                return journal.record(Entry::Killed { mutant, case });
                            }
                            _ => {
                                let reason = "it is not proved".into();
                                return Err(Error::Unmutated { case, reason });
                            }
                        },
                    }
                }
                Ok(())
            },
        )
    }
}
