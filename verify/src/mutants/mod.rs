//! Measures the properties by the faults that they find: draws mutants from the netlist, runs the
//! properties on them, tries to prove that the survivors are no faults at all, and puts the rest to
//! the proofs.

mod blocks;
mod build;
mod draw;
mod equivalence;
mod error;
mod hunt;
mod journal;
mod netlist;
mod refutation;
mod stages;
#[cfg(test)]
mod tests;
mod wording;
mod workshop;

use std::collections::BTreeSet;
use std::path::PathBuf;

use scivia_sim::Rtl;

use crate::formal::Goal;
use crate::{Property, Suite};
use build::Mutated;
pub use draw::Mutant;
pub use error::Error;
use journal::Journal;
pub use stages::Progress;
use workshop::Workshop;

/// Which mutants to try.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The modules to draw from, at whose pins a mutant may be equivalent.
    pub tops: BTreeSet<String>,
    /// The blocks to draw from. None means all.
    pub blocks: Vec<String>,
    pub count: u32,
    /// The numbers of the drawn mutants to try. None means all.
    pub chosen: Vec<u32>,
    pub journal: Option<PathBuf>,
}

/// What became of a mutant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// This case or proof fails with the mutant alone, and passes without it.
    Killed(String),
    /// Likewise for the step of this proof's induction, but no way from reset was found.
    KilledInStep(String),
    Equivalent,
    Survived {
        /// Whether its bit ever differed, after the first reset.
        activated: bool,
        /// Whether a case with it was stopped, because it did not end.
        stalled: bool,
    },
}

/// Drawn mutants, and the Verilog that holds them all.
pub struct Campaign<'a> {
    /// On the Verilog without them.
    pub suite: Suite<'a>,
    workshop: Workshop,
    mutants: Vec<Mutant>,
    mutated: Mutated,
    rtl: Rtl,
    journal: Journal,
}

impl<'a> Campaign<'a> {
    /// Draws by the suite's seed.
    pub fn new(suite: Suite<'a>, plan: &Plan) -> Result<Self, Error> {
        let is_drawn = |number: &u32| (1..=plan.count).contains(number);
        if let Some(&number) = plan.chosen.iter().find(|number| !is_drawn(number)) {
            return Err(Error::NoMutant { number, count: plan.count });
        }
        let workshop = Workshop::new(suite.rtl, &plan.tops)?;
        let netlist = workshop.elaborate()?;
        let blocks = blocks::by_module(&workshop, &netlist, &plan.blocks)?;
        let mut mutants = draw::draw(&workshop, &netlist, &blocks, plan.count, suite.seed)?;
        let mutated = Mutated::new(&workshop, &netlist, &mutants)?;
        let rtl = mutated.for_simulation(suite.rtl)?;
        let changes = Vec::from_iter(mutants.iter().map(|mutant| &mutant.command));
        let design = serde_json::json!(suite.design).to_string();
        let identity = (&workshop.sources, changes, design, suite.seed);
        let journal = Journal::open(plan.journal.as_deref(), identity)?;
        mutants.retain(|mutant| plan.chosen.is_empty() || plan.chosen.contains(&mutant.number));
        Ok(Self { suite, workshop, mutants, mutated, rtl, journal })
    }

    /// Tries `properties`, which must apply to the design, on each mutant, and then `goals`,
    /// whose solvers get these seconds for each question.
    pub fn run(
        &self,
        properties: &[Property],
        (goals, seconds): (&[Goal], u32),
        progress: Progress,
    ) -> Result<Vec<(&Mutant, Fate)>, Error> {
        let numbers = Vec::from_iter(self.mutants.iter().map(|mutant| mutant.number));
        let suite = Suite { rtl: &self.rtl, ..self.suite };
        let hunt = hunt::Hunt::new(suite, properties, &numbers, &self.journal).beside(goals);
        hunt.run(progress)?;
        equivalence::prove(&self.workshop, &hunt.survivors(), &self.journal, progress)?;
        let mut left = Vec::from_iter(&self.mutants);
        left.retain(|mutant| matches!(hunt.fate(mutant.number), Fate::Survived { .. }));
        let proofs = refutation::Proofs { sound: self.suite.rtl, goals, seconds };
        proofs.try_each(&self.mutated, &left, &self.journal, progress)?;
        Ok(self.mutants.iter().map(|mutant| (mutant, hunt.fate(mutant.number))).collect())
    }
}
