//! Names a shrunk case in one shell word.

use std::fmt;
use std::str::FromStr;

use proptest::strategy::ValueTree;

const RADIX: u32 = 36;
/// This digit is a run of simplifications that the next digit continues.
const FULL_RUN: u32 = RADIX - 1;

/// The moves from a drawn case to a shrunk one. Each digit counts simplifications, and one step
/// back comes between two digits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Trail(Vec<u32>);

impl Trail {
    pub fn new() -> Self {
        Self(vec![0])
    }

    pub fn digits(&self) -> usize {
        self.0.len()
    }

    pub fn simplify(&mut self, tree: &mut impl ValueTree) -> bool {
        let run = self.0.last_mut().expect("a trail has a digit");
        *run += 1;
        if *run == FULL_RUN {
            self.0.push(0);
        }
        tree.simplify()
    }

    pub fn complicate(&mut self, tree: &mut impl ValueTree) -> bool {
        self.0.push(0);
        tree.complicate()
    }

    /// Repeats the moves. False if the tree cannot make them, so that they came from another.
    pub fn follow(&self, tree: &mut impl ValueTree) -> bool {
        self.0.iter().enumerate().all(|(index, &run)| {
            let continues = index == 0 || self.0[index - 1] == FULL_RUN;
            (continues || tree.complicate()) && (0..run).all(|_| tree.simplify())
        })
    }
}

/// One case of one property, written `PROPERTY/SEED/CASE/SHRINKING`.
///
/// It does not depend on the Verilog, so it gives the same case after a repair.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    pub(super) property: String,
    pub(super) seed: u64,
    pub(super) index: u32,
    pub(super) trail: Trail,
}

impl Replay {
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// A name for the case's wave file.
    pub fn wave_name(&self) -> String {
        format!("{}.fst", self.property.replace("::", "-"))
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let trail: String = self.trail.0.iter().flat_map(|&d| char::from_digit(d, RADIX)).collect();
        write!(formatter, "{}/{}/{}/{trail}", self.property, self.seed, self.index)
    }
}

impl FromStr for Replay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let [property, seed, index, trail] = text.split('/').collect::<Vec<_>>()[..] else {
                return None;
            };
            let trail = Trail(trail.chars().map(|c| c.to_digit(RADIX)).collect::<Option<_>>()?);
            let (seed, index) = (seed.parse().ok()?, index.parse().ok()?);
            (trail.digits() > 0).then(|| Self { property: property.to_owned(), seed, index, trail })
        };
        parse().ok_or("expected PROPERTY/SEED/CASE/SHRINKING, as a failure prints it")
    }
}
