//! The mutants' part of `verify`.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::num::NonZero;
use std::path::PathBuf;

use scivia_gen::{Design, synth};
use scivia_sim::Rtl;
use scivia_verify::Property;
use scivia_verify::formal::Goal;
use scivia_verify::mutants::{Campaign, Error, Fate, Mutant, Plan};
use serde::Serialize;
use serde_json::{Value, json};

use super::findings::{Findings, Verdict};
use super::{Args, properties, rerun};
use crate::cli::{Failure, progress_bar, spinner};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Draw this many faults from the netlist, and count those that the properties find
    #[arg(long, value_name = "N", conflicts_with_all = ["list", "replay"], value_parser = crate::cli::at_least_one::<NonZero<u32>>)]
    mutants: Option<NonZero<u32>>,
    /// Draw the mutants from this block only; may be repeated
    #[arg(long, value_name = "BLOCK", requires = "mutants")]
    mutants_in: Vec<String>,
    /// Try only this mutant of the draw; may be repeated
    #[arg(long, value_name = "NUMBER", requires = "mutants")]
    mutant: Vec<u32>,
    /// Record the mutants' fates as they are found, and go on from those recorded
    #[arg(long, value_name = "FILE", requires = "mutants")]
    pub journal: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct Counts {
    drawn: usize,
    equivalent: usize,
    killed: usize,
    survived: usize,
}

/// Draws the mutants, if any are asked for.
pub fn draw<'a>(
    args: &Args,
    design: &'a Design,
    rtl: &'a Rtl,
) -> Result<Option<Campaign<'a>>, Failure> {
    let options = &args.mutants;
    let Some(count) = options.mutants else { return Ok(None) };
    let plan = Plan {
        tops: (0..design.topology().nodes()).map(|id| rtl.module_of(id).to_owned()).collect(),
        blocks: options.mutants_in.clone(),
        count: count.get(),
        chosen: options.mutant.clone(),
        journal: options.journal.clone(),
    };
    let _spinner = spinner("drawing mutants");
    Ok(Some(Campaign::new(properties::suite(args, design, rtl), &plan)?))
}

/// `sound` is what the checks found with no mutant.
pub fn check(
    args: &Args,
    design: &Design,
    campaign: &Campaign,
    (properties, goals): (&[Property], &[Goal]),
    sound: &[Findings],
) -> Result<Findings, Failure> {
    if sound.iter().flat_map(|found| &found.verdicts).any(|verdict| verdict.failure.is_some()) {
        let text = "no mutant was tried, as a check fails without one";
        return Ok(Findings::new(json!({ "mutants": null }), text.into(), Vec::new()));
    }
    let bar = progress_bar("mutants", 0);
    let fates =
        campaign.run(properties, (goals, args.formal.proof_time), &|stage, done, all| {
            bar.set_message(stage.to_owned());
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        })?;

    let (mut total, mut blocks) = (Counts::default(), BTreeMap::<&str, Counts>::new());
    let (command, mut text) = (command(args, design, campaign.suite.cases), String::new());
    for (mutant, fate) in &fates {
        total.add(fate);
        blocks.entry(&mutant.block).or_default().add(fate);
        if matches!(fate, Fate::Survived { .. }) || !args.mutants.mutant.is_empty() {
            _ = writeln!(text, "{}\n", describe(mutant, fate, &command));
        }
    }
    _ = writeln!(text, "{:<18} drawn  equivalent  killed  survived", "block");
    for (block, Counts { drawn, equivalent, killed, survived }) in &blocks {
        _ = writeln!(text, "{block:<18} {drawn:>5} {equivalent:>11} {killed:>7} {survived:>9}");
    }
    _ = write!(text, "\n{total}; seed: {}", args.seed);

    let mut fields = json!(total);
    fields["score"] = json!(total.score());
    fields["blocks"] = json!(blocks);
    fields["fates"] = fates.iter().map(|(mutant, fate)| entry(mutant, fate, &command)).collect();
    let verdict =
        Verdict { name: "mutants::score".into(), failure: None, notes: vec![text.clone()] };
    Ok(Findings::new(json!({ "mutants": fields }), text, vec![verdict]))
}

/// The command that makes the same draw, and runs the same cases.
fn command(args: &Args, design: &Design, cases: Option<NonZero<u32>>) -> String {
    let mut command = format!("{} --seed {}", rerun::command(args, design), args.seed);
    command.extend(cases.map(|cases| format!(" --cases {cases}")));
    command.extend(
        args.formal.wanted.then(|| format!(" --formal --proof-time {}", args.formal.proof_time)),
    );
    command.extend(args.only.iter().map(|text| format!(" --only {}", rerun::quote(text))));
    command.extend(args.mutants.mutants.map(|count| format!(" --mutants {count}")));
    let blocks = args.mutants.mutants_in.iter();
    command.extend(blocks.map(|block| format!(" --mutants-in {}", rerun::quote(block))));
    command
}

fn describe(mutant: &Mutant, fate: &Fate, command: &str) -> String {
    let Mutant { number, block, module, line, signal, change, .. } = mutant;
    let fate = match fate {
        Fate::Killed(case) => format!("is killed by {case}"),
        Fate::KilledInStep(proof) => format!("is killed by the step of {proof}"),
        Fate::Equivalent => "is equivalent".into(),
        Fate::Survived { stalled: true, .. } => "survives, but a case did not end".into(),
        Fate::Survived { activated: true, .. } => "survives".into(),
        Fate::Survived { .. } => "survives, and was never activated".into(),
    };
    format!(
        "mutant {number} {fate}\n  {block}: {module}, line {line}, `{signal}`\n  {change}\n  \
         {command} --mutant {number}"
    )
}

fn entry(mutant: &Mutant, fate: &Fate, command: &str) -> Value {
    let Mutant { number, block, module, line, signal, change, .. } = mutant;
    let mut entry = match fate {
        Fate::Killed(case) => json!({ "fate": "killed", "case": case }),
        Fate::KilledInStep(case) => json!({ "fate": "killed", "case": case, "in_step": true }),
        Fate::Equivalent => json!({ "fate": "equivalent" }),
        Fate::Survived { activated, stalled } => {
            let rerun = format!("{command} --mutant {number}");
            json!({ "fate": "survived", "activated": activated, "stalled": stalled, "rerun": rerun })
        }
    };
    (entry["number"], entry["line"]) = (json!(number), json!(line));
    let words = [("block", block), ("module", module), ("signal", signal), ("change", change)];
    words.into_iter().for_each(|(key, text)| entry[key] = json!(text));
    entry
}

impl Counts {
    fn add(&mut self, fate: &Fate) {
        self.drawn += 1;
        match fate {
            Fate::Killed(_) | Fate::KilledInStep(_) => self.killed += 1,
            Fate::Equivalent => self.equivalent += 1,
            Fate::Survived { .. } => self.survived += 1,
        }
    }

    /// The percentage of those that are not equivalent, rounded down to a tenth.
    fn score(&self) -> Option<f64> {
        let tenths = (1000 * self.killed).checked_div(self.killed + self.survived)?;
        Some(tenths as f64 / 10.0)
    }
}

impl Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { drawn, equivalent, killed, survived } = self;
        write!(formatter, "mutants killed: {killed} of {}", killed + survived)?;
        if let Some(score) = self.score() {
            write!(formatter, " ({score:.1}%)")?;
        }
        write!(formatter, "; drawn: {drawn}; proved equivalent: {equivalent}")
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Suite(error) => error.into(),
            Error::Proof(error) => error.into(),
            Error::Tool(synth::Error::MissingTool { .. }) => Self::missing_tool(error),
            Error::Unmutated { .. } => Self::failed(error),
            _ => Self::bad_input(error),
        }
    }
}
