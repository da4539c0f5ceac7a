//! Isospeed scalability: how much more work a larger cluster needs to keep each node's speed.
//! docs/scalability.md describes it.

mod kernel;
mod search;
#[cfg(test)]
mod tests;
mod work;

use std::collections::BTreeMap;

use serde::Serialize;

pub use kernel::Kernel;
use search::{Found, Search};
pub use work::Work;

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub work: Work,
    /// On the fewest nodes.
    pub size: u64,
    /// No larger size is simulated.
    pub largest: u64,
    /// The cycles that an operation takes.
    pub cost: f64,
}

/// A size on some nodes. Times are cycles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sample {
    pub size: u64,
    pub work: f64,
    /// T0, from the cost of an operation.
    pub computation: f64,
    /// T', from the Verilog.
    pub overhead: f64,
    /// Over one node, which has no overhead.
    pub speedup: f64,
    pub efficiency: f64,
    /// The overhead is not simulated at this size, but extended from smaller ones.
    pub fitted: bool,
}

/// What one count of nodes gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Step {
    pub nodes: usize,
    /// With the size that the fewest nodes had.
    pub same_size: Sample,
    /// With their speed for each node, unless no size keeps that.
    pub same_speed: Option<Sample>,
    /// P' W / (P W'), from the fewest nodes to these.
    pub psi: Option<f64>,
}

impl Problem {
    /// `simulate` gives the overhead of a size on so many nodes, which rise.
    pub fn analyse<E>(
        &self,
        nodes: &[usize],
        mut simulate: impl FnMut(usize, u64) -> Result<f64, E>,
    ) -> Result<Vec<Step>, E> {
        let mut steps = Vec::<Step>::new();
        for &count in nodes {
            let overhead = simulate(count, self.size)?;
            let same_size =
                self.sample(count, Found { size: self.size, overhead, is_fitted: false });
            let (fewest, base) =
                steps.first().map_or((count, same_size), |it| (it.nodes, it.same_size));
            let search = Search {
                work: self.work,
                nodes: count,
                burden: fewest as f64 * base.overhead / base.work,
                largest: self.largest,
                simulate: &mut |size| simulate(count, size),
                known: BTreeMap::from([(self.size, overhead)]),
            };
            let same_speed = search.run()?.map(|found| self.sample(count, found));
            let psi = same_speed.map(|it| count as f64 * base.work / (fewest as f64 * it.work));
            steps.push(Step { nodes: count, same_size, same_speed, psi });
        }
        Ok(steps)
    }

    fn sample(&self, nodes: usize, Found { size, overhead, is_fitted }: Found) -> Sample {
        let (work, nodes) = (self.work.of(size), nodes as f64);
        let computation = work * self.cost / nodes;
        let efficiency = computation / (computation + overhead);
        Sample {
            size,
            work,
            computation,
            overhead,
            speedup: nodes * efficiency,
            efficiency,
            fitted: is_fitted,
        }
    }
}
