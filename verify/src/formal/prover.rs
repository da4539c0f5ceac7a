//! Settles goals: the proof, then its covers, then its broken variant.

use std::fs;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use scivia_sim::Rtl;

use super::model::{Format, Model, Question};
use super::solvers::{Answer, Solvers, WAVE};
use super::unroll::Unrolling;
use super::{Error, Goal, Method, Proof};

const LEMMAS: &str = "given that a cursor visits each address once, which has its own proof";

const STEP_FAILS: &str =
    "fails in the step of the induction, perhaps from a state that cannot arise";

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
    /// The cycles that a bounded proof spans.
    pub depth: Option<u32>,
    pub notes: Vec<String>,
    pub failure: Option<Refutation>,
}

#[derive(Debug)]
pub struct Refutation {
    pub reason: String,
    /// A VCD file, which is kept.
    pub wave: Option<PathBuf>,
}

impl Prover<'_> {
    /// Fails if a tool is missing.
    pub fn find_tools() -> Result<(), Error> {
        Solvers { folder: ".".as_ref(), seconds: 0 }.find()
    }

    /// Works on all cores, and calls `done` after each goal.
    pub fn run(&self, goals: &[Goal], done: impl Fn(&Goal) + Sync) -> Result<Vec<Outcome>, Error> {
        let results: Vec<_> = goals.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let claim = || next.fetch_add(1, Ordering::Relaxed);
            for index in std::iter::repeat_with(claim).take_while(|&index| index < goals.len()) {
                if results[index].get_or_init(|| self.settle(&goals[index])).is_err() {
                    next.store(goals.len(), Ordering::Relaxed);
                }
                done(&goals[index]);
            }
        };
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| (0..cores.min(goals.len())).for_each(|_| _ = scope.spawn(work)));
        // A goal goes without a result only after an error in an earlier one.
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn settle(&self, goal: &Goal) -> Result<Outcome, Error> {
        let (folder, proof) = (tempfile::tempdir()?, &goal.proof);
        let mut attempt = Attempt {
            proof,
            model: Model::read(goal, self.rtl, folder.path())?,
            solvers: Solvers { folder: folder.path(), seconds: self.seconds },
        };
        let mut failure = attempt.prove()?;
        let has_lemmas = attempt.model.has_lemmas;
        if let (None, Some(shrunk)) = (&failure, goal.shrunk(self.rtl.name())?) {
            attempt.model = Model::read(goal, &shrunk, folder.path())?;
        }
        for cover in proof.covers {
            if failure.is_none() {
                failure = attempt.find(Question::Cover(cover), &format!("`cover_{cover}`"))?;
            }
        }
        if failure.is_none() && self.tries_faults {
            let wanted =
                format!("a failure of `assert_{}` in the broken variant", proof.fault.breaks);
            failure = attempt.find(Question::Fault, &wanted)?;
        }
        let depth = (proof.method == Method::Bounded).then_some(proof.cycles);
        let bound = depth.map(|depth| format!("bounded: only the first {depth} cycles"));
        let notes = proof.notes.iter().copied().chain(has_lemmas.then_some(LEMMAS));
        let notes = bound.into_iter().chain(notes.map(str::to_owned)).collect();
        Ok(Outcome { name: goal.name.clone(), depth, notes, failure })
    }
}

struct Attempt<'a> {
    proof: &'a Proof,
    model: Model<'a>,
    solvers: Solvers<'a>,
}

impl Attempt<'_> {
    fn prove(&self) -> Result<Option<Refutation>, Error> {
        let (solvers, cycles) = (&self.solvers, self.proof.cycles);
        self.model.write(Question::Failure, self.format())?;
        let answer = match self.proof.method {
            Method::Induction(depth) => return self.induct(depth),
            Method::LargeInduction => self.induct_on_netlist()?,
            Method::Reachability => solvers.reachability()?,
            Method::Bounded => solvers.search_gates(cycles)?,
            // The first cycle is the only one that follows no other.
            Method::Diagrams => match solvers.diagrams()? {
                Answer::Holds => solvers.search_gates(1)?,
                open => match solvers.search_gates(cycles)? {
                    failure @ Answer::Fails { .. } => failure,
                    _ => open,
                },
            },
        };
        let Answer::Fails { cycle: Some(cycle), .. } = answer else {
            return self.refutation(answer);
        };
        let explained = if self.proof.method == Method::Diagrams {
            solvers.replay(cycle)?
        } else {
            self.model.write(Question::Failure, Format::Words)?;
            solvers.search_words(cycle, cycle + 1)?
        };
        match explained {
            named @ Answer::Fails { .. } => self.refutation(named),
            _ => self.refutation(Answer::Open(format!("an assertion fails in cycle {cycle}"))),
        }
    }

    fn induct(&self, depth: u32) -> Result<Option<Refutation>, Error> {
        // The step leaves out the cycle of the first reset, so the base has one more.
        let base = self.solvers.search_words(0, depth + 1)?;
        if base != Answer::Holds {
            return self.refutation(base);
        }
        let Some(step) = self.refutation(self.solvers.induction_step(depth)?)? else {
            return Ok(None);
        };
        // A way from reset tells more than one from a state that may never arise.
        let Some(step_wave) = &step.wave else { return Ok(Some(step)) };
        match self.solvers.search_words(depth + 1, self.proof.cycles.max(depth + 2))? {
            failure @ Answer::Fails { .. } => {
                fs::remove_file(step_wave)?;
                self.refutation(failure)
            }
            _ => Ok(Some(step)),
        }
    }

    fn induct_on_netlist(&self) -> Result<Answer, Error> {
        let base = self.solvers.search_netlist(Unrolling::Start(1))?;
        if base != Answer::Holds {
            return Ok(base);
        }
        let step = self.solvers.search_netlist(Unrolling::Step)?;
        let Answer::Fails { labels, .. } = step else { return Ok(step) };
        Ok(match self.solvers.search_netlist(Unrolling::Start(self.proof.cycles as usize))? {
            failure @ Answer::Fails { .. } => failure,
            _ => Answer::Open(format!("`{}` {STEP_FAILS}", labels.concat())),
        })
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
