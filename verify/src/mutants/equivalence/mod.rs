//! Proves that a mutant cannot be told from the sound design at the pins.
//!
//! Each step widens what the hardware may do, so a proof holds, and a counterexample means nothing.

mod circuit;
mod levels;
mod miter;
mod pair;
mod special;

use std::fs;
use std::sync::OnceLock;

use scivia_gen::synth::{self, Tool};

use super::journal::{Entry, Journal};
use super::stages::run_stage;
use super::workshop::Workshop;
use super::{Error, Progress};
use crate::aig::Literal;
use circuit::Circuit;
use levels::Sound;
use miter::Joined;
use pair::Pair;

/// Leaves one module of `$dff`, `$mem_v2`, switches, and cells that have models in AND gates.
const FLATTEN: &str = "async2sync
    dffunmap
    techmap t:$sh* t:$ssh* t:$lt t:$le t:$gt t:$ge t:$pmux t:$mul t:$neg
    setattr -unset keep -unset src
    flatten
    opt_clean -purge";

/// Tried in turn: a miter's shared registers, how often it may gain a twin, and ABC's seconds for
/// each try.
const WINDOWS: [(usize, usize, u32); 3] = [(64, 24, 1), (256, 8, 1), (2048, 1, 2)];

/// Records of each of `mutants` whether it is proved equivalent, unless the journal says already.
pub fn prove(
    workshop: &Workshop,
    mutants: &[u32],
    journal: &Journal,
    progress: Progress,
) -> Result<(), Error> {
    let mut mutants = mutants.to_vec();
    mutants.retain(|mutant| !journal.facts().unproved.contains(mutant));
    if mutants.is_empty() {
        return Ok(());
    }
    progress("flattening", 0, 1);
    let mut tops = Vec::new();
    for top in &workshop.tops {
        let script = format!("read_rtlil mutated.il\nhierarchy -top {top}\n{FLATTEN}");
        tops.push((top, workshop.netlist(&script, "-aig")?, OnceLock::new()));
    }
    run_stage(("proving survivors", progress), &mutants, |&mutant| {
        for (top, netlist, sound) in &tops {
            let sound = sound.get_or_init(|| Sound::new(Circuit::read(workshop, netlist, top)));
            if !is_equivalent(workshop, sound, mutant)? {
                return journal.record(Entry::Unproved(mutant));
            }
        }
        journal.record(Entry::Equivalent(mutant))
    })
}

fn is_equivalent(workshop: &Workshop, sound: &Sound, mutant: u32) -> Result<bool, Error> {
    if sound.circuit.has_loop {
        return Ok(false);
    }
    let pair = Pair::new(sound, mutant);
    let folder = tempfile::tempdir_in(workshop.path()).map_err(Error::at(workshop.path()))?;
    let (abc, path) = (Tool::abc(folder.path())?, folder.path().join("miter.aig"));
    let mut twins = pair.unlike_after_reset();
    for (context, tries, seconds) in WINDOWS {
        for _ in 0..tries {
            let Joined { graph, outputs, shared } = miter::build(&pair, &twins, context);
            if outputs.iter().all(|&output| output == Literal::FALSE) {
                return Ok(true);
            }
            fs::write(&path, graph.aiger(&outputs)).map_err(Error::at(&path))?;
            abc.run(&["-c", &format!("read miter.aig; pdr -T {seconds}")])?;
            match Answer::read(abc.log()?)? {
                Answer::Proved => return Ok(true),
                Answer::Undecided | Answer::Fails(0) => break,
                Answer::Fails(output) => twins[shared[output - 1]] = true,
            }
        }
    }
    Ok(false)
}

enum Answer {
    Proved,
    Undecided,
    /// This output can be 1.
    Fails(usize),
}

impl Answer {
    /// ABC exits with 0 whatever happens.
    fn read(log: String) -> Result<Self, synth::Error> {
        let failure = log.lines().find(|line| line.contains("was asserted"));
        match failure.and_then(|line| line.split_whitespace().nth(1)?.parse().ok()) {
            Some(output) => Ok(Self::Fails(output)),
            None if log.contains("Property proved") => Ok(Self::Proved),
            None if log.contains("UNDECIDED") => Ok(Self::Undecided),
            None => Err(synth::Error::Failed { tool: "yosys-abc", complaint: log }),
        }
    }
}
