//! What a campaign has found so far. A file of it, one JSON value a line, lets the campaign resume.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, mem};

use serde::{Deserialize, Serialize};

use super::Error;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The first line: a hash of the Verilog, the draw, the configuration and the seed.
    Campaign(u64),
    /// The build of scivia that wrote the following lines.
    Program(u64),
    /// The case passes with no mutant chosen.
    Sound {
        case: String,
        cost: Cost,
    },
    /// The case does not kill these mutants.
    Spared {
        case: String,
        mutants: Vec<u32>,
        activated: BTreeSet<u32>,
    },
    Stalled(u32),
    Killed {
        mutant: u32,
        case: String,
    },
    /// Of the proof that kills it, only the step of the induction is known to fail.
    FailsInStep(u32),
    Equivalent(u32),
    Unproved(u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cost {
    pub evaluations: u64,
    pub time: Duration,
}

/// The sum of the entries.
#[derive(Default)]
pub struct Facts {
    program: Option<u64>,
    pub costs: BTreeMap<String, Cost>,
    spared: BTreeMap<String, BTreeSet<u32>>,
    pub activated: BTreeSet<u32>,
    pub stalled: BTreeSet<u32>,
    pub killers: BTreeMap<u32, String>,
    /// Cases that killed in another build, whose properties may have been different.
    pub past_killers: BTreeMap<u32, String>,
    pub fail_in_step: BTreeSet<u32>,
    pub equivalent: BTreeSet<u32>,
    pub unproved: BTreeSet<u32>,
}

pub struct Journal {
    facts: Mutex<Facts>,
    file: Option<(PathBuf, File)>,
}

impl Journal {
    /// Refuses a file that holds anything but a journal of the same `campaign`.
    pub fn open(path: Option<&Path>, campaign: impl Hash) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self { facts: Mutex::default(), file: None }) };
        let opened = File::options().read(true).append(true).create(true).open(path);
        let (mut file, mut text) = (opened.map_err(Error::at(path))?, String::new());
        file.read_to_string(&mut text).map_err(Error::at(path))?;
        let heading = line(&Entry::Campaign(hash(campaign)));
        if !text.is_empty() && !text.starts_with(&heading) {
            return Err(Error::OtherJournal(path.into()));
        }
        let mut facts = Facts::default();
        // An interruption may have cut a line short.
        text.lines().flat_map(serde_json::from_str).for_each(|entry| facts.add(entry));
        let opening = if text.is_empty() { &heading } else { "\n" };
        file.write_all(opening.as_bytes()).map_err(Error::at(path))?;

        let journal = Self { facts: Mutex::new(facts), file: Some((path.into(), file)) };
        let program = env::current_exe().and_then(fs::read).map_err(Error::at(path))?;
        journal.record(Entry::Program(hash(program)))?;
        Ok(journal)
    }

    pub fn record(&self, entry: Entry) -> Result<(), Error> {
        let mut facts = self.facts();
        if let Some((path, file)) = &self.file {
            (&*file).write_all(line(&entry).as_bytes()).map_err(Error::at(path))?;
        }
        facts.add(entry);
        Ok(())
    }

    pub fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Facts {
    pub fn has_spared(&self, case: &str, mutant: u32) -> bool {
        self.spared.get(case).is_some_and(|mutants| mutants.contains(&mutant))
    }

    fn add(&mut self, entry: Entry) {
        match entry {
            Entry::Program(program) if self.program != Some(program) => {
                let Self { killers, mut past_killers, equivalent, .. } = mem::take(self);
                past_killers.extend(killers);
                *self = Self { program: Some(program), past_killers, equivalent, ..Self::default() }
            }
            Entry::Campaign(_) | Entry::Program(_) => {}
            Entry::Sound { case, cost } => _ = self.costs.insert(case, cost),
            Entry::Spared { case, mutants, activated } => {
                self.spared.entry(case).or_default().extend(mutants);
                self.activated.extend(activated);
            }
            Entry::Stalled(mutant) => _ = self.stalled.insert(mutant),
            Entry::Killed { mutant, case } => _ = self.killers.insert(mutant, case),
            Entry::FailsInStep(mutant) => _ = self.fail_in_step.insert(mutant),
            Entry::Equivalent(mutant) => _ = self.equivalent.insert(mutant),
            Entry::Unproved(mutant) => _ = self.unproved.insert(mutant),
        }
    }
}

fn line(entry: &Entry) -> String {
    serde_json::to_string(entry).expect("an entry is JSON") + "\n"
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
