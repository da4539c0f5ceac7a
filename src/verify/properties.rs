//! The property tests' part of `verify`.

use std::fmt::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use scivia_gen::Design;
use scivia_sim::Rtl;
use scivia_verify::{Counterexample, Error, Outcome, Property, Replay, Suite, built_in};
use serde_json::{Value, json};

use super::findings::{Findings, Verdict};
use super::{Args, rerun};
use crate::cli::{Failure, progress_bar, spinner};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Cases for every property [default: each property's own number]
    #[arg(long, value_name = "N", value_parser = crate::cli::at_least_one::<NonZero<u32>>)]
    cases: Option<NonZero<u32>>,
    /// How long a failure may shrink
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    shrink_time: u64,
    /// Run one case again, as a failure names it
    #[arg(long, value_name = "CASE", conflicts_with_all = ["cases", "seed", "only", "list"])]
    replay: Option<Replay>,
    /// Record the replay's signals
    #[arg(long, value_name = "FILE.fst", requires = "replay")]
    pub wave: Option<PathBuf>,
}

/// The properties that apply to the design, and whose names hold any of the patterns. A pattern
/// need match none if it matches one of the `others`, which are checks of other kinds.
pub fn select(
    design: &Design,
    patterns: &[String],
    others: &[&str],
) -> Result<Vec<Property>, Failure> {
    let mut properties = built_in();
    let matches = |property: &Property, pattern: &String| property.name().contains(pattern);
    let own = patterns.iter().filter(|text| !others.iter().any(|name| name.contains(*text)));
    if let Some(idle) = own.clone().find(|text| !properties.iter().any(|p| matches(p, text))) {
        return Err(Error::NoProperty(idle.clone()).into());
    }
    properties.retain(|property| property.applies_to(design));
    if let Some(idle) = own.clone().find(|text| !properties.iter().any(|p| matches(p, text))) {
        return Err(Error::DoesNotApply(idle.clone()).into());
    }
    properties.retain(|p| patterns.is_empty() || patterns.iter().any(|text| matches(p, text)));
    Ok(properties)
}

pub fn list(properties: &[Property]) -> Findings {
    Findings::listing("properties", properties.iter().map(Property::name))
}

pub fn check(
    args: &Args,
    design: &Design,
    rtl: &Rtl,
    properties: &[Property],
) -> Result<Findings, Failure> {
    let options = &args.properties;
    let suite = suite(args, design, rtl);
    let outcomes = if let Some(replay) = &options.replay {
        let _spinner = spinner("replaying");
        vec![suite.replay(&built_in(), replay, options.wave.as_deref())?]
    } else {
        explore("verifying", &suite, properties)?
    };
    let command = rerun::command(args, design);
    let entries: Vec<_> = outcomes.iter().map(|outcome| entry(outcome, &command)).collect();
    Ok(Findings::new(
        json!({ "seed": suite.seed, "properties": entries }),
        text(&outcomes, suite.seed, &command),
        outcomes.iter().map(|outcome| verdict(outcome, &command)).collect(),
    ))
}

pub fn suite<'a>(args: &Args, design: &'a Design, rtl: &'a Rtl) -> Suite<'a> {
    let (options, mut suite) = (&args.properties, Suite::new(design, rtl));
    suite.seed = options.replay.as_ref().map_or(args.seed, Replay::seed);
    suite.cases = options.cases;
    suite.shrink_time = Duration::from_secs(options.shrink_time);
    suite
}

/// Runs every case, under a progress bar with this label.
pub fn explore(label: &str, suite: &Suite, properties: &[Property]) -> Result<Vec<Outcome>, Error> {
    let total = properties.iter().map(|property| u64::from(suite.cases_of(property))).sum();
    let bar = progress_bar(label, total);
    suite.run(properties, |property| {
        bar.set_message(property.name().to_owned());
        bar.inc(1);
    })
}

fn entry(outcome: &Outcome, command: &str) -> Value {
    let failure = outcome.failure.as_ref();
    let mut entry = json!({
        "name": outcome.name,
        "ok": failure.is_none(),
        "cases": outcome.cases,
        "replay": failure.map(|failure| replay_command(failure, command)),
    });
    if let Some(failure) = failure {
        entry["reason"] = json!(failure.reason);
        entry["case"] = json!(failure.case);
    }
    if !outcome.notes.is_empty() {
        entry["notes"] = json!(outcome.notes);
    }
    entry
}

fn verdict(outcome: &Outcome, command: &str) -> Verdict {
    Verdict {
        name: outcome.name.clone(),
        failure: outcome.failure.as_ref().map(|failure| explain(failure, command)),
        notes: outcome.notes.iter().map(|note| format!("reduced: {note}")).collect(),
    }
}

fn text(outcomes: &[Outcome], seed: u64, command: &str) -> String {
    let (mut text, mut details, mut held) = (String::new(), String::new(), outcomes.len());
    for Outcome { name, cases, failure, notes, waves, .. } in outcomes {
        let verdict = if failure.is_some() { "FAILED" } else { "ok" };
        _ = writeln!(text, "{verdict:<6} {cases:>5}  {name}");
        for note in notes {
            _ = writeln!(text, "{:16}reduced: {note}", "");
        }
        if let Some(failure) = failure {
            held -= 1;
            _ = writeln!(details, "\n{name}: {}", explain(failure, command));
        }
        for wave in waves {
            _ = writeln!(details, "wrote {}", wave.display());
        }
    }
    if outcomes.is_empty() {
        return String::new();
    }
    let cases: u64 = outcomes.iter().map(|outcome| u64::from(outcome.cases)).sum();
    let total = outcomes.len();
    format!(
        "{text}{details}\nproperties that hold: {held} of {total}; cases: {cases}; seed: {seed}"
    )
}

fn explain(failure: &Counterexample, command: &str) -> String {
    format!("{failure}\nreplay with a wave:\n  {}", replay_command(failure, command))
}

fn replay_command(Counterexample { replay, .. }: &Counterexample, command: &str) -> String {
    format!("{command} --replay {replay} --wave {}", replay.wave_name())
}
