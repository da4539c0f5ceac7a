//! Runs z3 and ABC on a model that has been written, and reads their answers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use scivia_gen::synth::{self, Tool};

use super::Error;
use super::model::{GATES, NETLIST, WORDS};
use super::unroll::{Netlist, Unrolling};

pub const WAVE: &str = "wave.vcd";

/// z3's own strategy takes several times as long over a FIFO.
const SIMPLIFY: &str = "(using-params simplify :blast_select_store true) propagate-values \
    solve-eqs (using-params simplify :blast_select_store true)";
/// The first is the faster, but gives up on some RAMs.
const TACTICS: [&str; 2] = ["bvarray2uf ackermannize_bv simplify bit-blast sat", "smt"];

/// The most nodes in a decision diagram, whose building has no limit of time.
const DIAGRAM_NODES: u32 = 300_000;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Holds,
    /// z3 names the assertions and writes [`WAVE`]. ABC tells only the cycle.
    Fails {
        labels: Vec<String>,
        cycle: Option<u32>,
    },
    /// Why there is no answer.
    Open(String),
}

pub struct Solvers<'a> {
    pub folder: &'a Path,
    /// For each question.
    pub seconds: u32,
}

impl Solvers<'_> {
    /// Fails if a tool is missing.
    pub fn find(&self) -> Result<(), Error> {
        let tools = [Tool::yosys, Tool::abc, Tool::smtbmc, Tool::z3];
        Ok(tools.iter().try_for_each(|tool| tool(self.folder).map(drop))?)
    }

    /// Looks at the cycles from `first` to before `end`.
    pub fn search_words(&self, first: u32, end: u32) -> Result<Answer, Error> {
        self.z3(&["-t", &format!("{first}:{end}")])
    }

    pub fn induction_step(&self, depth: u32) -> Result<Answer, Error> {
        self.z3(&["-i", "-t", &format!("{depth}:{depth}")])
    }

    pub fn search_gates(&self, cycles: u32) -> Result<Answer, Error> {
        let command = format!("bmc3 -F {cycles} -T {}", self.seconds);
        self.abc(&command, &format!("No output asserted in {cycles} frames"))
    }

    /// A failure of a step has its label, and one from the start its cycle.
    pub fn search_netlist(&self, unrolling: Unrolling) -> Result<Answer, Error> {
        let text = fs::read_to_string(self.folder.join(NETLIST))?;
        let netlist = match Netlist::read(&text) {
            Ok(netlist) => netlist,
            Err(line) => return Ok(Answer::Open(format!("the netlist has no gates for `{line}`"))),
        };
        fs::write(self.folder.join(GATES), netlist.unroll(unrolling))?;
        let script = format!("read_aiger {GATES}; bmc3 -g -F 1 -T {}", self.seconds);
        let log = log_of(&Tool::abc(self.folder)?, &["-c", &script])?;
        Ok(match (number_after(&log, "Output "), unrolling) {
            (Some(cycle), Unrolling::Start(_)) => {
                Answer::Fails { labels: Vec::new(), cycle: Some(cycle) }
            }
            (Some(output), Unrolling::Step) => Answer::Fails {
                labels: vec![netlist.failures[output as usize].0.clone()],
                cycle: None,
            },
            (None, _)
                if log.contains("No output asserted in 1 frames") && !log.contains("timeout") =>
            {
                Answer::Holds
            }
            (None, _) => self.open("ABC", &log),
        })
    }

    pub fn reachability(&self) -> Result<Answer, Error> {
        self.abc(&format!("pdr -T {}", self.seconds), "Property proved")
    }

    /// Whether an assertion can fail in the second of any two cycles.
    pub fn diagrams(&self) -> Result<Answer, Error> {
        let second_cycle = "orpos; frames -F 2; comb; cone -O 1";
        self.abc(
            &format!("{second_cycle}; collapse -r -B {DIAGRAM_NODES}; strash; dsat"),
            "UNSATISFIABLE",
        )
    }

    /// Has Yosys simulate ABC's way to a failure, for its labels and a wave. That follows no free
    /// value, but is quick where z3 is lost in sums.
    pub fn replay(&self, cycle: u32) -> Result<Answer, Error> {
        self.abc(
            &format!("bmc3 -F {} -T {}; write_cex -a trace.aiw", cycle + 1, self.seconds),
            "",
        )?;
        let sim = format!("sim -r trace.aiw -map {GATES}.map -clock clk -vcd {WAVE}");
        let script = format!("read_rtlil flat.il; async2sync; {sim}");
        let log = log_of(&Tool::yosys(self.folder)?, &["-q", "-p", &script])?;
        let failures = log.lines().filter(|line| line.starts_with("Warning: Assert"));
        let labels = failures.filter_map(|line| line.split(' ').nth(2)?.split_once('.'));
        let labels = BTreeSet::from_iter(labels.map(|(_, label)| label.to_owned()));
        Ok(if labels.is_empty() {
            self.open("Yosys", &log)
        } else {
            Answer::Fails { labels: Vec::from_iter(labels), cycle: Some(cycle) }
        })
    }

    fn z3(&self, arguments: &[&str]) -> Result<Answer, Error> {
        let (smtbmc, seconds) = (Tool::smtbmc(self.folder)?, self.seconds.to_string());
        let mut log = String::new();
        for tactic in TACTICS {
            let tactic = format!("tactic.default_tactic=(then {SIMPLIFY} {tactic})");
            // z3 uses a tactic only for a question that stands alone.
            let solver = ["-s", "z3", "-S", &tactic, "--noincr", "--unroll", "--timeout", &seconds];
            let files = ["--noprogress", "--dump-vcd", WAVE, WORDS];
            log = log_of(&smtbmc, &[&solver, arguments, &files].concat())?;
            if !log.contains("solver: unknown") {
                break;
            }
        }
        Ok(self.answer_of_z3(&log))
    }

    fn answer_of_z3(&self, log: &str) -> Answer {
        let failures = log.lines().filter_map(|line| line.split_once("Assert failed in "));
        let labels = failures.filter_map(|(_, rest)| rest.split_whitespace().nth(1));
        if log.contains("Status: PASSED") {
            Answer::Holds
        } else if log.contains("Status: FAILED") && labels.clone().next().is_some() {
            let cycle = number_after(log, "Checking assertions in step ");
            Answer::Fails { labels: labels.map(str::to_owned).collect(), cycle }
        } else {
            self.open("z3", log)
        }
    }

    fn abc(&self, commands: &str, success: &str) -> Result<Answer, Error> {
        let script = format!("read_aiger {GATES}; fold; strash; {commands}");
        let log = log_of(&Tool::abc(self.folder)?, &["-c", &script])?;
        Ok(match number_after(&log, "was asserted in frame ") {
            Some(cycle) => Answer::Fails { labels: Vec::new(), cycle: Some(cycle) },
            None if log.contains(success) => Answer::Holds,
            None => self.open("ABC", &log),
        })
    }

    fn open(&self, solver: &str, log: &str) -> Answer {
        Answer::Open(if log.to_lowercase().contains("timeout") {
            format!("{solver} ran out of time after {} s", self.seconds)
        } else if log.lines().any(|line| line.starts_with("SATISFIABLE")) {
            "an assertion can fail, but the search from reset did not get there".into()
        } else {
            let last = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
            format!("{solver} found no proof: {}", last.trim())
        })
    }
}

/// A solver that finds a failure exits as if it had failed itself.
fn log_of(tool: &Tool, arguments: &[&str]) -> Result<String, Error> {
    match tool.run(arguments) {
        Ok(()) | Err(synth::Error::Failed { .. }) => Ok(tool.log()?),
        Err(other) => Err(other.into()),
    }
}

/// The number after the last `mark`.
fn number_after(log: &str, mark: &str) -> Option<u32> {
    log.rsplit_once(mark)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
