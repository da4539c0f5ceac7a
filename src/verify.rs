//! `scivia verify`.

use std::ffi::OsStr;
use std::fmt::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use scivia_gen::Design;
use scivia_verify::{Error, Outcome, Property, Replay, Suite, built_in};
use serde_json::{Value, json};

use crate::cli::{
    ConfigArgs, Failure, Report, RtlArgs, progress_bar, refuse_shared_files, spinner,
};

/// Run the property tests on this configuration's Verilog
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    rtl: RtlArgs,
    /// Cases for every property [default: each property's own number]
    #[arg(long, value_name = "N")]
    cases: Option<NonZero<u32>>,
    /// Decides every case
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run only the properties whose names hold this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// List the properties that apply to this configuration, and run none
    #[arg(long)]
    list: bool,
    /// How long a failure may shrink
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    shrink_time: u64,
    /// Run one case again, as a failure names it
    #[arg(long, value_name = "CASE", conflicts_with_all = ["cases", "seed", "only", "list"])]
    replay: Option<Replay>,
    /// Record the replay's signals
    #[arg(long, value_name = "FILE.fst", requires = "replay")]
    wave: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Report, Failure> {
    refuse_shared_files([("CONFIG", Some(&args.config.path)), ("--wave", args.wave.as_ref())])?;
    let design = args.config.load()?;
    let properties = select(&design, &args.only)?;
    if args.list {
        let names: Vec<_> = properties.iter().map(Property::name).collect();
        let entries: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
        return Ok(Report::done(&json!({ "properties": entries }), names.join("\n")));
    }
    let rtl = args.rtl.load(&design)?;
    let mut suite = Suite::new(&design, &rtl);
    suite.seed = args.replay.as_ref().map_or(args.seed, Replay::seed);
    suite.cases = args.cases;
    suite.shrink_time = Duration::from_secs(args.shrink_time);
    let outcomes = if let Some(replay) = &args.replay {
        let _spinner = spinner("replaying");
        vec![suite.replay(&built_in(), replay, args.wave.as_deref())?]
    } else {
        let total = properties.iter().map(|property| u64::from(suite.cases_of(property))).sum();
        let bar = progress_bar("verifying", total);
        suite.run(&properties, |property| {
            bar.set_message(property.name().to_owned());
            bar.inc(1);
        })?
    };
    let ok = outcomes.iter().all(|outcome| outcome.failure.is_none());
    let entries: Vec<_> = outcomes.iter().map(|outcome| args.entry(&design, outcome)).collect();
    let fields = json!({ "seed": suite.seed, "properties": entries });
    Ok(Report::verdict(ok, &fields, args.text(&design, &outcomes, suite.seed)))
}

/// The properties that apply to the design, and whose names hold any of the patterns.
fn select(design: &Design, patterns: &[String]) -> Result<Vec<Property>, Failure> {
    let mut properties = built_in();
    let matches = |property: &Property, pattern: &String| property.name().contains(pattern);
    if let Some(idle) = patterns.iter().find(|text| !properties.iter().any(|p| matches(p, text))) {
        return Err(Error::NoProperty(idle.clone()).into());
    }
    properties.retain(|property| property.applies_to(design));
    if let Some(idle) = patterns.iter().find(|text| !properties.iter().any(|p| matches(p, text))) {
        return Err(Error::DoesNotApply(idle.clone()).into());
    }
    properties.retain(|p| patterns.is_empty() || patterns.iter().any(|text| matches(p, text)));
    Ok(properties)
}

impl Args {
    fn entry(&self, design: &Design, outcome: &Outcome) -> Value {
        let failure = outcome.failure.as_ref();
        let mut entry = json!({
            "name": outcome.name,
            "ok": failure.is_none(),
            "cases": outcome.cases,
            "replay": failure.map(|failure| self.replay_command(design, &failure.replay)),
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

    fn text(&self, design: &Design, outcomes: &[Outcome], seed: u64) -> String {
        let (mut text, mut details, mut held) = (String::new(), String::new(), outcomes.len());
        for Outcome { name, cases, failure, notes, waves, .. } in outcomes {
            let verdict = if failure.is_some() { "FAILED" } else { "ok" };
            _ = writeln!(text, "{verdict:<6} {cases:>5}  {name}");
            for note in notes {
                _ = writeln!(text, "{:16}reduced: {note}", "");
            }
            if let Some(failure) = failure {
                held -= 1;
                let command = self.replay_command(design, &failure.replay);
                _ = writeln!(details, "\n{name}: {failure}\nreplay with a wave:\n  {command}");
            }
            for wave in waves {
                _ = writeln!(details, "wrote {}", wave.display());
            }
        }
        let cases: u64 = outcomes.iter().map(|outcome| u64::from(outcome.cases)).sum();
        let total = outcomes.len();
        format!(
            "{text}{details}\nproperties that hold: {held} of {total}; cases: {cases}; seed: {seed}"
        )
    }

    fn replay_command(&self, design: &Design, replay: &Replay) -> String {
        let mut command = format!("scivia verify {}", quote(&self.config.path));
        if self.config.path == Path::new("-") {
            // The input is gone, so the command carries the design, overrides included.
            command = format!("printf %s {} | {command}", quote(json!(design).to_string()));
        } else {
            for setting in &self.config.overrides {
                _ = write!(command, " --set {}", quote(setting));
            }
        }
        if let Some(folder) = &self.rtl.folder {
            _ = write!(command, " --rtl {}", quote(folder));
        }
        format!("{command} --replay {replay} --wave {}", replay.wave_name())
    }
}

/// One word for a POSIX shell.
fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::MissingTool(_) => Self::missing_tool(error),
            Error::NoProperty(_) => Self::bad_input(format_args!("{error}; --list names them all")),
            _ => Self::bad_input(error),
        }
    }
}
