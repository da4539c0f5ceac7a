//! `--gates`: four logic values, and the netlist.

use std::fmt::Write;

use scivia_gen::Design;
use scivia_sim::Rtl;
use scivia_verify::gates::{self, Check, Outcome};
use serde_json::{Value, json};

use super::Args;
use super::findings::{Findings, Verdict};
use super::rerun::quote;
use crate::cli::{Failure, spinner};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Also run each kind of node in four logic values, and as a netlist; needs Icarus and Yosys
    #[arg(long = "gates", id = "gates", conflicts_with = "replay")]
    pub wanted: bool,
}

/// The checks that are asked for: those of the design whose names hold any of the patterns.
pub fn select(args: &Args, design: &Design) -> Result<Vec<Check>, Failure> {
    if !args.gates.wanted {
        return Ok(Vec::new());
    }
    let checks = gates::checks(design, &args.rtl.load(design)?);
    let checks = args.choose("--gates", checks, |check| &check.name)?;
    if !args.list {
        // Before the properties take their minutes.
        gates::need_tools(&checks)?;
    }
    Ok(checks)
}

pub fn list(checks: &[Check]) -> Findings {
    Findings::listing("gates", checks.iter().map(|check| check.name.as_str()))
}

pub fn check(design: &Design, rtl: &Rtl, checks: &[Check], seed: u64) -> Result<Findings, Failure> {
    let mut folder =
        tempfile::Builder::new().prefix("scivia-gates-").tempdir().map_err(|error| {
            Failure::bad_input(format_args!("cannot make a temporary folder: {error}"))
        })?;
    let spinner = spinner("gates");
    let stage = |stage: &str| spinner.set_message(stage.to_owned());
    let outcomes = gates::run(design, rtl, checks, seed, folder.path(), stage)?;
    folder.disable_cleanup(outcomes.iter().any(|outcome| outcome.replay.is_some()));
    let entries: Vec<_> = outcomes.iter().map(entry).collect();
    Ok(Findings::new(
        json!({ "seed": seed, "gates": entries }),
        text(&outcomes, seed),
        outcomes.iter().map(verdict).collect(),
    ))
}

fn entry(outcome: &Outcome) -> Value {
    let mut entry = json!({
        "name": outcome.name,
        "ok": outcome.failure.is_none(),
        "cycles": outcome.cycles,
        "replay": replay_command(outcome),
    });
    if let Some(reason) = &outcome.failure {
        entry["reason"] = json!(reason);
    }
    if !outcome.notes.is_empty() {
        entry["notes"] = json!(outcome.notes);
    }
    entry
}

fn verdict(outcome: &Outcome) -> Verdict {
    Verdict {
        name: outcome.name.clone(),
        failure: explain(outcome),
        notes: outcome.notes.iter().map(|note| format!("reduced: {note}")).collect(),
    }
}

fn text(outcomes: &[Outcome], seed: u64) -> String {
    let (mut text, mut details) = (String::new(), String::new());
    for outcome @ Outcome { name, cycles, failure, notes, .. } in outcomes {
        let verdict = if failure.is_some() { "FAILED" } else { "ok" };
        _ = writeln!(text, "{verdict:<6} {cycles:>5}  {name}");
        for note in notes {
            _ = writeln!(text, "{:16}reduced: {note}", "");
        }
        if let Some(explanation) = explain(outcome) {
            _ = writeln!(details, "\n{name}: {explanation}");
        }
    }
    let held = outcomes.iter().filter(|outcome| outcome.failure.is_none()).count();
    let (total, cycles) =
        (outcomes.len(), outcomes.iter().map(|outcome| outcome.cycles).sum::<u64>());
    format!(
        "{text}{details}\nchecks of gates that hold: {held} of {total}; cycles: {cycles}; seed: {seed}"
    )
}

fn explain(outcome: &Outcome) -> Option<String> {
    let replay =
        replay_command(outcome).map(|command| format!("\nreplay with a wave:\n  {command}"));
    Some(format!("{}{}", outcome.failure.as_ref()?, replay.unwrap_or_default()))
}

fn replay_command(outcome: &Outcome) -> Option<String> {
    let (folder, command) = outcome.replay.as_ref()?;
    Some(format!("(cd {} && {command})", quote(folder)))
}
