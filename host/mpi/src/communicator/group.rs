//! Ordered sets of processes.

use std::collections::BTreeMap;

use crate::error::{Class, Result};

/// With the standard ABI's values, from most alike to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Identical = 201,
    Congruent,
    Similar,
    Unequal,
}

#[derive(Debug, Default)]
pub struct Group {
    /// Their ranks in the world.
    members: Vec<usize>,
    ranks: BTreeMap<usize, usize>,
}

impl Group {
    pub fn new(members: Vec<usize>) -> Self {
        Self { ranks: members.iter().copied().zip(0..).collect(), members }
    }

    pub fn members(&self) -> &[usize] {
        &self.members
    }

    pub fn size(&self) -> usize {
        self.members.len()
    }

    pub fn rank_of(&self, process: usize) -> Option<usize> {
        self.ranks.get(&process).copied()
    }

    pub fn check_rank(&self, rank: i32) -> Result<usize> {
        let outside =
            || Class::RANK.because(format!("there is no rank {rank} among {}", self.size()));
        usize::try_from(rank).ok().filter(|&rank| rank < self.size()).ok_or_else(outside)
    }

    pub fn compare(&self, other: &Self) -> Likeness {
        if self.members == other.members {
            Likeness::Identical
        } else if self.ranks.keys().eq(other.ranks.keys()) {
            Likeness::Similar
        } else {
            Likeness::Unequal
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::new([&self.members[..], &other.difference(self).members].concat())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.keeping(|member| other.ranks.contains_key(member))
    }

    pub fn difference(&self, other: &Self) -> Self {
        self.keeping(|member| !other.ranks.contains_key(member))
    }

    fn keeping(&self, stays: impl Fn(&usize) -> bool) -> Self {
        Self::new(self.members.iter().copied().filter(stays).collect())
    }

    /// Those of these ranks, in their order.
    pub fn select(&self, ranks: impl IntoIterator<Item = i32>) -> Result<Self> {
        let mut chosen = Self::default();
        for rank in ranks {
            let member = self.members[self.check_rank(rank)?];
            let is_new = chosen.ranks.insert(member, chosen.members.len()).is_none();
            Class::RANK.unless(is_new, || format!("rank {rank} is named twice"))?;
            chosen.members.push(member);
        }
        Ok(chosen)
    }

    /// Likewise, for ranges of a first, a last and a stride.
    pub fn select_ranges(&self, ranges: &[[i32; 3]]) -> Result<Self> {
        for range @ &[first, last, stride] in ranges {
            let leads_there = stride != 0 && (first == last || (first < last) == (stride > 0));
            Class::ARG.unless(leads_there, || {
                format!("the range {range:?} never gets to its last rank")
            })?;
        }
        self.select(ranges.iter().flat_map(|range| {
            let [first, last, stride] = range.map(i64::from);
            (0..=(last - first) / stride).map(move |step| (first + step * stride) as i32)
        }))
    }
}
