//! The coverage part of `verify`.

mod folder;
mod summary;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use scivia_gen::{Design, synth};
use scivia_sim::Rtl;
use scivia_verify::coverage::{Error, Measurement};
use scivia_verify::{Outcome, Property};

use super::findings::{Findings, Verdict};
use super::{Args, properties};
use crate::cli::{Failure, spinner};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Also measure the lines, bits and covers that the properties reach; needs Yosys
    #[arg(long = "coverage", id = "coverage", conflicts_with_all = ["list", "replay"])]
    pub wanted: bool,
    /// Write every gap, every exclusion and an lcov file into this folder
    #[arg(long = "coverage-dir", id = "coverage_dir", value_name = "DIR", requires = "coverage")]
    folder: Option<PathBuf>,
}

/// Does all that can fail for want of a tool or a folder, so it comes before the long runs.
pub fn begin(args: &Args, design: &Design, rtl: &Rtl) -> Result<Measurement, Failure> {
    args.coverage.folder.as_deref().map(folder::create).transpose()?;
    let _spinner = spinner("proving exclusions");
    let nodes = BTreeSet::from_iter((0..design.nodes()).map(|node| rtl.module_of(node)));
    Ok(Measurement::begin(rtl, &Vec::from_iter(nodes))?)
}

/// Runs the properties again: they were checked from random state, and are measured from zeros.
pub fn check(
    args: &Args,
    design: &Design,
    measurement: Measurement,
    properties: &[Property],
) -> Result<Findings, Failure> {
    let mut suite = properties::suite(args, design, measurement.rtl());
    // The smaller cases would count too.
    suite.shrink_time = Duration::ZERO;
    // A measured model is slow, and later cases reach little that is new.
    let properties = Vec::from_iter(properties.iter().map(Property::abridged));
    let outcomes = properties::explore("measuring", &suite, &properties)?;
    let coverage = {
        let _spinner = spinner("merging");
        measurement.finish()?
    };

    let mut text = summary::text(&coverage);
    match &args.coverage.folder {
        Some(path) => {
            folder::write(path, &coverage)?;
            text += &format!("\nevery gap and exclusion is listed in {}", path.display());
        }
        None => text += "\n--coverage-dir DIR or --json lists every gap and exclusion",
    }
    let failures = Vec::from_iter(outcomes.iter().filter_map(failure));
    let refuted = coverage.refuted().into_iter();
    let refuted = Vec::from_iter(refuted.map(|it| format!("FAILED: {it} was proved out of reach")));
    let verdict = |name: &str, failures: &[String], notes| {
        let failure = (!failures.is_empty()).then(|| failures.join("\n"));
        Verdict { name: format!("coverage::{name}"), failure, notes }
    };
    let notes = summary::headline(&coverage).lines().map(str::to_owned).collect();
    let verdicts = vec![
        verdict("properties_hold_from_zeros", &failures, notes),
        verdict("no_node_reaches_an_exclusion", &refuted, Vec::new()),
    ];
    text.extend(failures.iter().chain(&refuted).map(|failure| format!("\n{failure}")));
    let mut fields = summary::json(&coverage);
    fields["coverage"]["failures"] = failures.into();
    Ok(Findings::new(fields, text, verdicts))
}

fn failure(Outcome { name, failure, .. }: &Outcome) -> Option<String> {
    Some(format!("FAILED while it was measured: {name}: {}", failure.as_ref()?.reason))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Model(cause) => scivia_verify::Error::from(cause).into(),
            Error::Tool(synth::Error::MissingTool { .. }) => Self::missing_tool(error),
            _ => Self::bad_input(error),
        }
    }
}
