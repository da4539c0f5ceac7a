//! Records what a node's pins do in Verilator, and repeats that: in four logic values, and on the
//! synthesised netlist.

mod bench;
pub(crate) mod exchange;
mod icarus;
mod netlist;
mod pins;
mod run;
#[cfg(test)]
mod tests;
mod traffic;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use scivia_gen::Design;
use scivia_gen::synth::{self, Tool};
use scivia_sim::Rtl;

use crate::Error;
use icarus::Icarus;
use run::{Repeat, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    FourState,
    Netlist,
}

/// One of the two checks, on one kind of node.
#[derive(Clone, Debug)]
pub struct Check {
    /// Such as `gates::node::no_output_is_unknown`.
    pub name: String,
    /// The first node of its kind.
    node: usize,
    level: Level,
}

/// What became of a check.
#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    /// Cycles of `clk` in which every output was right.
    pub cycles: u64,
    pub failure: Option<String>,
    /// The folder and the command that repeat a failure, and write its wave.
    pub replay: Option<(PathBuf, String)>,
    /// The ways in which the check was weaker than usual.
    pub notes: Vec<String>,
}

/// Both checks of each kind of node.
pub fn checks(design: &Design, rtl: &Rtl) -> Vec<Check> {
    let levels =
        [(Level::FourState, "no_output_is_unknown"), (Level::Netlist, "netlist_equals_the_rtl")];
    let of_node = |node| {
        levels.map(|(level, promise)| Check {
            name: format!("gates::{}::{promise}", rtl.module_of(node)),
            node,
            level,
        })
    };
    first_of_each_kind(design, rtl).into_iter().flat_map(of_node).collect()
}

fn first_of_each_kind(design: &Design, rtl: &Rtl) -> Vec<usize> {
    let mut kinds = BTreeSet::new();
    (0..design.nodes()).filter(|&node| kinds.insert(rtl.module_of(node))).collect()
}

/// Fails at once if [`run`] would later lack a tool.
pub fn need_tools(checks: &[Check]) -> Result<(), Error> {
    let folder = Path::new("");
    for check in checks {
        Tool::iverilog(folder).and(Tool::vvp(folder)).map_err(from_tool)?;
        if check.level == Level::Netlist {
            Tool::yosys(folder).map_err(from_tool)?;
        }
    }
    Ok(())
}

/// Leaves the files of each check in a folder of its own under `folder`. `stage` hears of each
/// step as it starts.
pub fn run(
    design: &Design,
    rtl: &Rtl,
    checks: &[Check],
    seed: u64,
    folder: &Path,
    stage: impl Fn(&str),
) -> Result<Vec<Outcome>, Error> {
    if checks.is_empty() {
        return Ok(Vec::new());
    }
    stage("recording traffic in Verilator");
    // A check meets the same traffic whichever others run.
    let nodes = first_of_each_kind(design, rtl);
    let alone = nodes.iter().map(|&node| traffic::record_alone(design, rtl, node, seed));
    let alone = alone.collect::<Result<Vec<_>, _>>()?;
    let traffic = traffic::record(design, rtl, &nodes, seed);
    let mut outcomes = Vec::new();
    for (node, alone) in nodes.into_iter().zip(&alone) {
        for check in checks.iter().filter(|check| check.node == node) {
            stage(&check.name);
            let mut runs = Vec::from_iter((check.level == Level::FourState).then_some(alone));
            runs.extend(traffic.iter().map(|traffic| &traffic.runs[&node]));
            let mut outcome =
                check.repeat(rtl, &runs, &folder.join(check.name.replace("::", "-")))?;
            match &traffic {
                Ok(traffic) => outcome.notes.extend(traffic.notes.iter().cloned()),
                Err(cause) => _ = outcome.failure.get_or_insert(format!("in Verilator, {cause}")),
            }
            outcomes.push(outcome);
        }
    }
    Ok(outcomes)
}

impl Check {
    /// Stops at the first run that fails.
    fn repeat(&self, rtl: &Rtl, runs: &[&Run], folder: &Path) -> Result<Outcome, Error> {
        let (name, notes) = (self.name.clone(), Vec::new());
        let mut outcome = Outcome { name, cycles: 0, failure: None, replay: None, notes };
        let Some(first) = runs.first() else { return Ok(outcome) };
        fs::create_dir_all(folder).map_err(unusable(folder))?;
        let module = rtl.module_of(self.node);
        let top = format!("{}_{module}", rtl.name());
        let sources = rtl.sources_of(module).map_err(|error| Error::from(&error))?;
        let is_four_state = self.level == Level::FourState;
        let design = match self.level {
            Level::FourState => sources.join("\n"),
            Level::Netlist => netlist::synthesise(&top, sources, folder)?,
        };
        let bench = bench::text(&top, &first.recording.pins, is_four_state);
        let icarus = Icarus::new(folder, &bench, &design)?;
        is_four_state.then(|| icarus.compile()).transpose()?;
        for run in runs {
            let Repeat { cycles, fault } = match self.level {
                Level::FourState => icarus.repeat(run)?,
                Level::Netlist => netlist::repeat(rtl.name(), module, &design, run)
                    .map_err(|error| Error::from(&error))?,
            };
            outcome.cycles += cycles;
            if let Some(fault) =
                fault.or_else(|| (cycles == 0).then(|| "nothing was checked".into()))
            {
                outcome.failure =
                    Some(format!("after {cycles} cycles of the run `{}`, {fault}", run.name));
                outcome.replay = Some((folder.to_owned(), icarus.command_with_wave(run)?));
                break;
            }
        }
        Ok(outcome)
    }
}

fn from_tool(error: synth::Error) -> Error {
    match error {
        synth::Error::MissingTool { .. } => Error::MissingTool(error.to_string()),
        _ => Error::Model(error.to_string()),
    }
}

fn unusable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Model(format!("cannot use {}: {cause}", path.display()))
}
