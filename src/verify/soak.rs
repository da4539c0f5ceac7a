//! `--soak`: a long run under faults, and the rate at which damage passes the CRC.

use std::fmt::Write;

use scivia_gen::Design;
use scivia_sim::{Rtl, Setup, residual, soak};
use scivia_verify::{cache_soak, is_coherent};
use serde_json::json;

use super::findings::{Findings, Verdict};
use super::{Args, rerun};
use crate::cli::{Failure, progress_bar};

const TRAFFIC: &str = "soak::traffic_survives_every_fault";
const CACHES: &str = "soak::caches_stay_coherent";
const RESIDUAL: &str = "soak::residual_rate_is_as_calculated";
const MOST_MESSAGES: u64 = 1_000_000_000;
/// For each message, the cycles that a receiver alone spends on each kind of damage.
const TRIAL_CYCLES: u64 = 100;
/// By then each kind has passed often enough.
const MOST_TRIAL_CYCLES: u64 = 50_000_000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Also send N messages of all kinds through bit errors, cuts, stalls and resets
    #[arg(long, value_name = "N", conflicts_with = "replay",
        value_parser = clap::value_parser!(u64).range(1..=MOST_MESSAGES))]
    soak: Option<u64>,
}

/// The checks that were asked for, and whose names hold any of the patterns.
pub fn select(args: &Args, design: &Design) -> Result<Vec<&'static str>, Failure> {
    if args.soak.soak.is_none() {
        return Ok(Vec::new());
    }
    let all = match is_coherent(design) {
        false => vec![TRAFFIC, RESIDUAL],
        // Its coherent range may be all the memory that it shares.
        true if soak::check(design).is_err() => vec![CACHES, RESIDUAL],
        true => vec![TRAFFIC, CACHES, RESIDUAL],
    };
    let names = args.choose("--soak", all, |name| name)?;
    if names.contains(&TRAFFIC) {
        soak::check(design)?;
    }
    Ok(names)
}

pub fn list(names: &[&str]) -> Findings {
    let entries: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
    let fields = if names.is_empty() { json!({}) } else { json!({ "soak": entries }) };
    Findings::new(fields, names.join("\n"), Vec::new())
}

pub fn check(args: &Args, design: &Design, rtl: &Rtl, names: &[&str]) -> Result<Findings, Failure> {
    let messages = args.soak.soak.unwrap_or(0);
    let check = |&name: &&str| match name {
        TRAFFIC => traffic(args, design, rtl, messages),
        CACHES => caches(args, design, rtl, messages),
        _ => residual(args, design, rtl, messages),
    };
    names.iter().map(check).collect()
}

fn traffic(args: &Args, design: &Design, rtl: &Rtl, messages: u64) -> Result<Findings, Failure> {
    let (bar, setup) = (progress_bar("soaking", messages), Setup::new(design));
    let setup = Setup { seed: args.seed, ..setup };
    let report = soak::run(design, rtl, setup, messages, &mut |at| bar.set_position(at.messages))?;
    let replay = (!report.ok).then(|| command(args, design, TRAFFIC, report.enough));
    let mut entry = json!(report);
    entry["replay"] = json!(replay);
    let verdict = Verdict {
        name: TRAFFIC.into(),
        failure: replay.map(|command| explain(&report.problems.join("\n"), &command)),
        notes: report.notes.iter().map(|note| format!("reduced: {note}")).collect(),
    };
    let text = text(&verdict, &report.to_string());
    Ok(Findings::new(json!({ "seed": args.seed, "soak": entry }), text, vec![verdict]))
}

fn caches(args: &Args, design: &Design, rtl: &Rtl, accesses: u64) -> Result<Findings, Failure> {
    let bar = progress_bar("soaking the caches", accesses);
    let report =
        cache_soak::run((design, rtl), args.seed, accesses, &mut |at| bar.set_position(at))?;
    let cache_soak::Report { reads, writes, cuts, stalls, cycles, problem, notes } = &report;
    let replay = problem.as_ref().map(|_| command(args, design, CACHES, accesses));
    let verdict = Verdict {
        name: CACHES.into(),
        failure: problem.as_ref().zip(replay.as_ref()).map(|(why, command)| explain(why, command)),
        notes: notes.iter().map(|note| format!("reduced: {note}")).collect(),
    };
    let mut entry = json!(report);
    entry["replay"] = json!(replay);
    let details = format!(
        "reads: {reads}; writes: {writes}; cuts: {cuts}; stalls: {stalls}; cycles: {cycles}"
    );
    let text = text(&verdict, &details);
    Ok(Findings::new(json!({ "seed": args.seed, "cache_soak": entry }), text, vec![verdict]))
}

fn residual(args: &Args, design: &Design, rtl: &Rtl, messages: u64) -> Result<Findings, Failure> {
    let cycles = MOST_TRIAL_CYCLES.min(TRIAL_CYCLES * messages);
    let bar = progress_bar("damaging packets", 0);
    let report = residual::measure(design, rtl, args.seed, cycles, &mut |done, all| {
        bar.set_length(all);
        bar.set_position(done);
    })?;
    let replay = (!report.ok).then(|| command(args, design, RESIDUAL, messages));
    let mut entry = json!(report);
    entry["replay"] = json!(replay);
    let disagreements = report.measurements.iter().filter(|it| !it.agrees).map(|it| {
        format!("{}: {} passed, where {:.1} were expected", it.damage, it.passed, it.calculated)
    });
    let why = Vec::from_iter(disagreements).join("\n");
    let is_thin = report.measurements.iter().any(|it| 0.0 < it.calculated && it.calculated < 10.0);
    let note = "reduced: some kinds of damage had too few trials to show their rate";
    let verdict = Verdict {
        name: RESIDUAL.into(),
        failure: replay.map(|command| explain(&why, &command)),
        notes: Vec::from_iter(is_thin.then(|| note.into())),
    };
    let text = text(&verdict, &report.to_string());
    Ok(Findings::new(json!({ "seed": args.seed, "residual": entry }), text, vec![verdict]))
}

fn command(args: &Args, design: &Design, name: &str, messages: u64) -> String {
    format!("{} --soak {messages} --seed {} --only {name}", rerun::command(args, design), args.seed)
}

fn explain(why: &str, command: &str) -> String {
    format!("{why}\nget there again with:\n  {command}")
}

fn text(Verdict { name, failure, notes }: &Verdict, details: &str) -> String {
    let mut text = format!("{:<6} {name}\n", if failure.is_some() { "FAILED" } else { "ok" });
    notes.iter().for_each(|note| _ = writeln!(text, "{:7}{note}", ""));
    format!("{text}\n{details}\n{}", failure.as_deref().unwrap_or_default())
}
