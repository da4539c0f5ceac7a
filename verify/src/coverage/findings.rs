//! What a measurement found.

use std::iter::Sum;

#[derive(Debug, Default)]
pub struct Coverage {
    pub modules: Vec<Module>,
}

/// All the instances of a module, in every model.
#[derive(Debug)]
pub struct Module {
    pub name: String,
    pub file: String,
    pub block: String,
    pub branches: Vec<Branch>,
    pub signals: Vec<Signal>,
    pub bins: Vec<Bin>,
}

/// A branch or a bit.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub hit: bool,
    /// As opposed to only on the bench of a block.
    pub hit_in_a_node: bool,
    /// Proved out of reach in every instance of every node, though a bench may have hit it.
    pub excluded: bool,
    /// Proved so, and yet a node reached it. It is not excluded.
    pub refuted: bool,
}

/// An `always` block, or one way through an `if` or a `case`.
#[derive(Debug)]
pub struct Branch {
    /// For an `else`, written or not, that of its `if`.
    pub line: usize,
    /// `block`, `if`, `else` or `case`.
    pub kind: String,
    pub source: String,
    pub item: Item,
}

#[derive(Debug)]
pub struct Signal {
    pub name: String,
    pub line: usize,
    /// The number of its first bit.
    pub lowest: i64,
    pub bits: Vec<Item>,
}

/// A `cover` statement.
#[derive(Debug)]
pub struct Bin {
    pub name: String,
    pub line: usize,
    pub hit: bool,
}

/// Counts of items, after exclusions and before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub hit: usize,
    pub hit_in_a_node: usize,
    pub total: usize,
    pub raw_hit: usize,
    pub raw_total: usize,
}

impl Coverage {
    /// Names each branch and run of bits whose exclusion a node has proved wrong.
    pub fn refuted(&self) -> Vec<String> {
        let mut names = Vec::new();
        for Module { file, branches, signals, .. } in &self.modules {
            let branches = branches.iter().filter(|branch| branch.item.refuted);
            names.extend(branches.map(|it| format!("{file}:{}: {}", it.line, it.kind)));
            for signal in signals {
                let runs = signal.runs(|item| item.refuted);
                names.extend(runs.iter().map(|run| format!("{file}:{}: {run}", signal.line)));
            }
        }
        names
    }
}

impl Item {
    pub fn is_gap(self) -> bool {
        !self.hit && !self.excluded
    }

    pub fn is_excluded(self) -> bool {
        self.excluded
    }

    fn score(self) -> Score {
        let (hit, counts) = (usize::from(self.hit), usize::from(!self.excluded));
        let hit_in_a_node = usize::from(self.hit_in_a_node) * counts;
        Score { hit: hit * counts, hit_in_a_node, total: counts, raw_hit: hit, raw_total: 1 }
    }
}

impl Module {
    pub fn line(&self) -> Score {
        self.branches.iter().map(|branch| branch.item.score()).sum()
    }

    pub fn toggle(&self) -> Score {
        self.signals.iter().flat_map(|signal| &signal.bits).map(|bit| bit.score()).sum()
    }
}

impl Signal {
    /// Each run of the chosen bits, as Verilog would name it.
    pub fn runs(&self, chosen: fn(Item) -> bool) -> Vec<String> {
        let (mut runs, mut low) = (Vec::new(), self.lowest);
        for run in self.bits.chunk_by(|&a, &b| chosen(a) == chosen(b)) {
            let high = low + run.len() as i64 - 1;
            if chosen(run[0]) {
                runs.push(match run.len() {
                    _ if self.bits.len() == 1 => self.name.clone(),
                    1 => format!("{}[{low}]", self.name),
                    _ => format!("{}[{high}:{low}]", self.name),
                });
            }
            low = high + 1;
        }
        runs
    }
}

impl Bin {
    /// Each group, after the word with which its covers' names begin. The last takes all others.
    pub const GROUPS: [(&str, &str); 8] = [
        ("packet_", "packet kinds"),
        ("mailbox_", "mailbox cases"),
        ("coherent_", "coherence"),
        ("busy_", "busy phases"),
        ("error_", "error statuses"),
        ("reroute_", "reroute cases"),
        ("host_", "host transactions"),
        ("", "other cases"),
    ];

    pub fn group(&self) -> &'static str {
        let group = Self::GROUPS.iter().find(|(start, _)| self.name.starts_with(start));
        group.expect("the last takes every name").1
    }
}

impl Score {
    pub fn fraction(self) -> f64 {
        fraction(self.hit, self.total)
    }

    pub fn fraction_in_nodes(self) -> f64 {
        fraction(self.hit_in_a_node, self.total)
    }

    pub fn raw_fraction(self) -> f64 {
        fraction(self.raw_hit, self.raw_total)
    }

    pub fn gaps(self) -> usize {
        self.total - self.hit
    }

    pub fn excluded(self) -> usize {
        self.raw_total - self.total
    }
}

/// Where there is nothing to hit, nothing is missed.
fn fraction(hit: usize, total: usize) -> f64 {
    if total == 0 { 1.0 } else { hit as f64 / total as f64 }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |a, b| Self {
            hit: a.hit + b.hit,
            hit_in_a_node: a.hit_in_a_node + b.hit_in_a_node,
            total: a.total + b.total,
            raw_hit: a.raw_hit + b.raw_hit,
            raw_total: a.raw_total + b.raw_total,
        })
    }
}
