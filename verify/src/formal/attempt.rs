//! Puts a proof's questions to the solvers that its method names.

use std::fs;

use super::model::{Format, Model, Question};
use super::solvers::{Answer, Solvers, WAVE};
use super::unroll::Unrolling;
use super::{Error, Method, Proof, Refutation};

const STEP_FAILS: &str =
    "fails in the step of the induction, perhaps from a state that cannot arise";

/// Each question gives a refutation, or none if the answer is as it should be.
pub struct Attempt<'a> {
    proof: &'a Proof,
    model: &'a Model<'a>,
    solvers: Solvers<'a>,
}

impl<'a> Attempt<'a> {
    pub fn new(proof: &'a Proof, model: &'a Model<'a>, seconds: u32) -> Self {
        Self { proof, model, solvers: Solvers { folder: model.folder, seconds } }
    }

    /// Whether every assertion holds. A failure with no cycle is one of an induction's step.
    pub fn decide(&self) -> Result<Answer, Error> {
        let solvers = &self.solvers;
        self.model.write(Question::Failure, self.format())?;
        Ok(match self.proof.method {
            // The step leaves out the cycle of the first reset, so the base has one more.
            Method::Induction(depth) => match solvers.search_words(0, depth + 1)? {
                Answer::Holds => solvers.induction_step(depth)?,
                base => base,
            },
            Method::LargeInduction => match solvers.search_netlist(Unrolling::Start(1))? {
                Answer::Holds => solvers.search_netlist(Unrolling::Step)?,
                base => base,
            },
            Method::Reachability => solvers.reachability()?,
            // The first cycle is the only one that follows no other.
            Method::Diagrams => match solvers.diagrams()? {
                Answer::Holds => solvers.search_gates(1)?,
                open => match solvers.search_gates(self.proof.cycles)? {
                    failure @ Answer::Fails { .. } => failure,
                    _ => open,
                },
            },
        })
    }

    /// Looks for a way from reset to the failure of an induction's step.
    pub fn search_from_reset(&self) -> Result<Answer, Error> {
        let cycles = self.proof.cycles;
        match self.proof.method {
            Method::Induction(depth) => self.solvers.search_words(depth + 1, cycles.max(depth + 2)),
            _ => self.solvers.search_netlist(Unrolling::Start(cycles as usize)),
        }
    }

    /// Proves every assertion, or explains why not.
    pub fn prove(&self) -> Result<Option<Refutation>, Error> {
        // A way from reset tells more than one from a state that may never arise.
        match (self.decide()?, self.proof.method) {
            (step @ Answer::Fails { cycle: None, .. }, Method::Induction(_)) => {
                let step = self.refutation(step)?;
                match self.search_from_reset()? {
                    failure @ Answer::Fails { .. } => {
                        step.and_then(|step| step.wave).map(fs::remove_file).transpose()?;
                        self.refutation(failure)
                    }
                    _ => Ok(step),
                }
            }
            (answer, Method::Induction(_)) => self.refutation(answer),
            (Answer::Fails { cycle: None, labels }, _) => match self.search_from_reset()? {
                Answer::Fails { cycle: Some(cycle), .. } => self.name_failure(cycle),
                _ => self.refutation(Answer::Open(format!("`{}` {STEP_FAILS}", labels.concat()))),
            },
            (Answer::Fails { cycle: Some(cycle), .. }, _) => self.name_failure(cycle),
            (answer, _) => self.refutation(answer),
        }
    }

    /// ABC tells only the cycle.
    fn name_failure(&self, cycle: u32) -> Result<Option<Refutation>, Error> {
        let explained = if self.proof.method == Method::Diagrams {
            self.solvers.replay(cycle)?
        } else {
            self.model.write(Question::Failure, Format::Words)?;
            self.solvers.search_words(cycle, cycle + 1)?
        };
        match explained {
            named @ Answer::Fails { .. } => self.refutation(named),
            _ => self.refutation(Answer::Open(format!("an assertion fails in cycle {cycle}"))),
        }
    }

    pub fn reach_covers(&self) -> Result<Option<Refutation>, Error> {
        let find = |cover| self.find(Question::Cover(cover), &format!("`cover_{cover}`"));
        self.proof.covers.iter().find_map(|&cover| find(cover).transpose()).transpose()
    }

    pub fn reject_fault(&self) -> Result<Option<Refutation>, Error> {
        let fault = self.proof.fault;
        let wanted = format!("a failure of `assert_{}` in the broken variant", fault.breaks);
        self.find(Question::Fault(fault), &wanted)
    }

    /// Fails unless the solver finds what is `wanted`.
    fn find(&self, question: Question, wanted: &str) -> Result<Option<Refutation>, Error> {
        let cycles = self.proof.cycles;
        self.model.write(question, self.format())?;
        let answer = match self.format() {
            Format::Words => self.solvers.search_words(0, cycles)?,
            Format::Gates => self.solvers.search_gates(cycles)?,
            Format::Netlist => self.solvers.search_netlist(Unrolling::Start(cycles as usize))?,
        };
        let reason = match answer {
            Answer::Fails { .. } => return Ok(None),
            Answer::Holds => format!("nothing reaches {wanted} within {cycles} cycles"),
            Answer::Open(why) => format!("looking for {wanted}, {why}"),
        };
        Ok(Some(Refutation { reason, wave: None }))
    }

    fn format(&self) -> Format {
        match self.proof.method {
            Method::Induction(_) => Format::Words,
            Method::LargeInduction => Format::Netlist,
            _ => Format::Gates,
        }
    }

    fn refutation(&self, answer: Answer) -> Result<Option<Refutation>, Error> {
        let (labels, cycle) = match answer {
            Answer::Holds => return Ok(None),
            Answer::Open(reason) => return Ok(Some(Refutation { reason, wave: None })),
            Answer::Fails { labels, cycle } => (labels.join("`, `"), cycle),
        };
        let reason = match cycle {
            Some(cycle) => format!("`{labels}` fails in cycle {cycle}"),
            None => format!("`{labels}` {STEP_FAILS}"),
        };
        let file = tempfile::Builder::new().prefix("scivia-proof-").suffix(".vcd").tempfile()?;
        fs::copy(self.solvers.folder.join(WAVE), &file)?;
        let wave = file.into_temp_path().keep().map_err(|refusal| refusal.error)?;
        Ok(Some(Refutation { reason, wave: Some(wave) }))
    }
}
