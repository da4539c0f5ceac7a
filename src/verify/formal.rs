//! The proofs' part of `verify`.

use std::fmt::Write;

use scivia_gen::{Design, synth};
use scivia_sim::Rtl;
use scivia_verify::formal::{self, Error, Goal, Outcome, Prover, Refutation};
use serde_json::{Value, json};

use super::Args;
use super::findings::{Findings, Verdict};
use crate::cli::{Failure, progress_bar};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Also prove the blocks' assertions; needs Yosys and z3
    #[arg(long = "formal", id = "formal", conflicts_with = "replay")]
    pub wanted: bool,
    /// Also show that each proof rejects a broken variant of its block
    #[arg(long, requires = "formal")]
    broken_variants: bool,
    /// How long a solver may take over one question
    #[arg(long, value_name = "SECONDS", default_value_t = 300, requires = "formal")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub proof_time: u32,
}

/// The proofs that are asked for: those of the design whose names hold any of the patterns, and
/// those that they rest on.
pub fn select(args: &Args, design: &Design) -> Result<Vec<Goal>, Failure> {
    if !args.formal.wanted {
        return Ok(Vec::new());
    }
    let all = formal::goals(design, &formal::built_in())?;
    let chosen = args.choose("--formal", all.clone(), |goal| &goal.name)?;
    if !args.list {
        // Before the properties take their minutes.
        Prover::find_tools()?;
    }
    Ok(formal::with_premises(all, &chosen))
}

pub fn list(goals: &[Goal]) -> Findings {
    Findings::listing("proofs", goals.iter().map(|goal| goal.name.as_str()))
}

pub fn check(args: &Args, rtl: &Rtl, goals: &[Goal]) -> Result<Findings, Failure> {
    let Options { broken_variants: tries_faults, proof_time: seconds, .. } = args.formal;
    let bar = progress_bar("proving", goals.len() as u64);
    let outcomes = Prover { rtl, seconds, tries_faults }.run(goals, |goal| {
        bar.set_message(goal.name.clone());
        bar.inc(1);
    })?;
    let verdicts = outcomes.iter().map(|outcome| Verdict {
        name: outcome.name.clone(),
        failure: outcome.failure.as_ref().map(explain),
        notes: outcome.notes.clone(),
    });
    let entries: Vec<_> = outcomes.iter().map(entry).collect();
    Ok(Findings::new(
        json!({ "proofs": entries }),
        text(&outcomes, tries_faults),
        verdicts.collect(),
    ))
}

fn entry(Outcome { name, notes, failure }: &Outcome) -> Value {
    let mut entry = json!({ "name": name, "ok": failure.is_none() });
    if let Some(Refutation { reason, wave }) = failure {
        entry["reason"] = json!(reason);
        entry["wave"] = json!(wave.as_ref().map(|wave| wave.to_string_lossy()));
    }
    if !notes.is_empty() {
        entry["notes"] = json!(notes);
    }
    entry
}

fn text(outcomes: &[Outcome], tries_faults: bool) -> String {
    let (mut text, mut details, mut held) = (String::new(), String::new(), outcomes.len());
    for Outcome { name, notes, failure } in outcomes {
        let verdict = if failure.is_some() { "FAILED" } else { "proved" };
        _ = writeln!(text, "{verdict:<13} {name}");
        for note in notes {
            _ = writeln!(text, "{:16}{note}", "");
        }
        if let Some(failure) = failure {
            held -= 1;
            _ = writeln!(details, "\n{name}: {}", explain(failure));
        }
    }
    let variants = if tries_faults { " and reject a broken variant" } else { "" };
    format!("{text}{details}\nproofs that hold{variants}: {held} of {}", outcomes.len())
}

fn explain(Refutation { reason, wave }: &Refutation) -> String {
    match wave {
        Some(wave) => format!("{reason}\nwave: {}", wave.display()),
        None => reason.clone(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Tool(synth::Error::MissingTool { .. }) => Self::missing_tool(error),
            _ => Self::bad_input(error),
        }
    }
}
