//! Finds the size at which a larger cluster keeps each node's speed.
//!
//! That speed is 1 / (c + P T' / W), where c is the cost of an operation. So it is kept where
//! the *burden* P T' / W is, whatever c.

use std::collections::BTreeMap;

use super::Work;

/// A simulated burden may be so far from the wanted one.
const TOLERANCE: f64 = 0.005;
/// After so many runs the overhead is taken not to be smooth, and the range is only halved.
const GUESSES: usize = 6;
/// A fitted power this near a multiple of a half is taken to be that.
const SNAP: f64 = 0.1;
const LEAST_POWER: f64 = 0.1;
const LARGEST_FITTED: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Found {
    pub size: u64,
    pub overhead: f64,
    pub is_fitted: bool,
}

pub(super) struct Search<'a, E> {
    pub work: Work,
    pub nodes: usize,
    /// The one to keep.
    pub burden: f64,
    /// No larger size is simulated.
    pub largest: u64,
    pub simulate: &'a mut dyn FnMut(u64) -> Result<f64, E>,
    /// The overhead at each size that has been simulated. It starts with one.
    pub known: BTreeMap<u64, f64>,
}

impl<E> Search<'_, E> {
    /// `None` if no size keeps the speed.
    pub fn run(mut self) -> Result<Option<Found>, E> {
        loop {
            let excess = |&(&size, &overhead): &(&u64, &f64)| self.excess(size, overhead);
            let simulated =
                |(&size, &overhead)| Ok(Some(Found { size, overhead, is_fitted: false }));
            if let Some(hit) = self.known.iter().find(|it| (excess(it) - 1.0).abs() <= TOLERANCE) {
                return simulated(hit);
            }
            let slow = self.known.iter().rfind(|it| excess(it) > 1.0).map_or(0, |it| *it.0);
            let next = match self.known.range(slow + 1..).next() {
                Some(fast) if *fast.0 <= slow + 1 + slow / 1000 => return simulated(fast),
                Some((&fast, _)) if self.known.len() > GUESSES => slow.midpoint(fast),
                Some((&fast, _)) => self.guess(slow, fast).unwrap_or(fast).min(fast - 1),
                None if slow >= self.largest => return self.fit(),
                None if self.known.len() > GUESSES => self.largest.min(2 * slow),
                None => self.guess(slow, self.largest).unwrap_or(self.largest),
            };
            self.overhead(next)?;
        }
    }

    fn overhead(&mut self, size: u64) -> Result<f64, E> {
        if !self.known.contains_key(&size) {
            self.known.insert(size, (self.simulate)(size)?);
        }
        Ok(self.known[&size])
    }

    /// Above 1 the nodes are too slow.
    fn excess(&self, size: u64, overhead: f64) -> f64 {
        self.nodes as f64 * overhead / self.work.of(size) / self.burden
    }

    /// Takes the overhead to be a straight line through the two runs nearest the range.
    fn guess(&self, slow: u64, end: u64) -> Option<u64> {
        let (below, above) = (self.known.range(..=slow).rev(), self.known.range(slow + 1..));
        let mut nearest = above.clone().take(1).chain(below).chain(above.skip(1));
        let (&size, &overhead) = nearest.next()?;
        let slope = nearest
            .next()
            .map_or(0.0, |(&other, its)| (its - overhead) / (other as f64 - size as f64));
        self.first_fast(slow, end, |at| overhead + slope * (at as f64 - size as f64))
    }

    /// Extends the three largest runs as a + b nᵖ.
    fn fit(&mut self) -> Result<Option<Found>, E> {
        let largest = self.largest;
        let [quarter, half, whole] = [4, 2, 1].map(|part| self.overhead(largest.div_ceil(part)));
        let (quarter, half, whole) = (quarter?, half?, whole?);
        let power = ((whole - half) / (half - quarter)).log2();
        // Noise must not decide whether an overhead grows as fast as the work.
        let power = match (2.0 * power).round() / 2.0 {
            _ if !power.is_finite() => 1.0,
            round if (power - round).abs() <= SNAP => round,
            _ => power,
        }
        .max(LEAST_POWER);
        let rise = if whole > half * (1.0 + TOLERANCE) {
            (whole - half) / (1.0 - 0.5_f64.powf(power))
        } else {
            0.0
        };
        let model = |size: u64| whole + rise * ((size as f64 / largest as f64).powf(power) - 1.0);
        let size = self.first_fast(largest, LARGEST_FITTED, model);
        Ok(size.map(|size| Found { size, overhead: model(size), is_fitted: true }))
    }

    /// The least size above `slow`, and up to `end`, that is fast enough with this overhead.
    fn first_fast(&self, mut slow: u64, end: u64, overhead: impl Fn(u64) -> f64) -> Option<u64> {
        let is_fast = |size| self.excess(size, overhead(size)) <= 1.0;
        let mut fast = (2 * slow).clamp(1, end);
        while !is_fast(fast) {
            (slow, fast) = (Some(fast).filter(|&size| size < end)?, end.min(2 * fast));
        }
        while fast - slow > 1 {
            let middle = slow.midpoint(fast);
            *if is_fast(middle) { &mut fast } else { &mut slow } = middle;
        }
        Some(fast)
    }
}
