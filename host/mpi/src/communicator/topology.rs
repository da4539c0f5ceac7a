//! Grids and graphs of ranks. Ranks are never reordered.

use crate::error::{Class, Result};

#[derive(Clone, Debug)]
pub enum Topology {
    Grid(Grid),
    Graph(Graph),
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub length: i32,
    pub is_periodic: bool,
}

/// Ranks count along the last axis first.
#[derive(Clone, Debug)]
pub struct Grid(pub Vec<Axis>);

impl Grid {
    pub fn new(axes: Vec<Axis>, most: usize) -> Result<Self> {
        let lengths = || Vec::from_iter(axes.iter().map(|axis| axis.length));
        let is_positive = axes.iter().all(|axis| axis.length > 0);
        Class::DIMS.unless(is_positive, || format!("{:?} has an empty dimension", lengths()))?;
        let size =
            lengths().iter().fold(1usize, |size, &length| size.saturating_mul(length as usize));
        Class::ARG
            .unless(size <= most, || format!("{:?} needs more than {most} ranks", lengths()))?;
        Ok(Self(axes))
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|axis| axis.length as usize).product()
    }

    pub fn coordinates(&self, rank: usize) -> Vec<i32> {
        let (mut rest, mut coordinates) = (rank as i32, vec![0; self.0.len()]);
        for (coordinate, axis) in coordinates.iter_mut().zip(&self.0).rev() {
            (*coordinate, rest) = (rest % axis.length, rest / axis.length);
        }
        coordinates
    }

    /// `None` beyond the end of an axis that is not periodic.
    pub fn rank(&self, coordinates: impl IntoIterator<Item = i64>) -> Option<i32> {
        self.0.iter().zip(coordinates).try_fold(0, |rank, (axis, coordinate)| {
            let wrapped = coordinate.rem_euclid(axis.length.into());
            (axis.is_periodic || wrapped == coordinate)
                .then_some(rank * axis.length + wrapped as i32)
        })
    }

    pub fn shifted(&self, rank: usize, axis: usize, steps: i64) -> Option<i32> {
        let mut coordinates = Vec::from_iter(self.coordinates(rank).into_iter().map(i64::from));
        coordinates[axis] += steps;
        self.rank(coordinates)
    }

    /// The grid of the axes that stay, and the lowest rank of the one that holds `rank`.
    pub fn slice(&self, rank: usize, stays: &[bool]) -> (Self, i32) {
        let axes = self.0.iter().zip(stays).filter(|(_, stays)| **stays).map(|(axis, _)| *axis);
        let corner = self.coordinates(rank).into_iter().zip(stays);
        let corner = self.rank(corner.map(|(at, stays)| if *stays { 0 } else { at.into() }));
        (Self(axes.collect()), corner.expect("it is in the grid"))
    }
}

/// The neighbours of each rank end in `edges` where its entry of `ends` says.
#[derive(Clone, Debug)]
pub struct Graph {
    pub ends: Vec<i32>,
    pub edges: Vec<i32>,
}

impl Graph {
    pub fn new(ends: &[i32], edges: &[i32], most: usize) -> Result<Self> {
        let size = ends.len();
        Class::ARG
            .unless(size <= most, || format!("a graph of {size} needs more than {most} ranks"))?;
        let rises = [0].iter().chain(ends).is_sorted();
        Class::ARG.unless(rises, || "the graph's index must never fall".into())?;
        match edges.iter().find(|&&edge| !(0..size as i32).contains(&edge)) {
            Some(edge) => Err(Class::ARG.because(format!("a graph of {size} has no node {edge}"))),
            None => Ok(Self { ends: ends.into(), edges: edges.into() }),
        }
    }

    pub fn neighbours(&self, rank: usize) -> &[i32] {
        let start = rank.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[rank] as usize]
    }
}

/// Fills the zeros of `lengths` with falling factors of `size`, each as small as it can be.
pub fn balance(size: i32, lengths: &mut [i32]) -> Result {
    let unfit = || Class::DIMS.because(format!("{size} ranks do not fill a grid of {lengths:?}"));
    let divide = |rest: i32, &length: &i32| match length {
        0 => Some(rest),
        _ => (length > 0 && rest % length == 0).then(|| rest / length),
    };
    let rest = lengths.iter().try_fold(size, divide).filter(|&rest| rest > 0).ok_or_else(unfit)?;
    let small = (1..=rest.isqrt()).filter(|divisor| rest % divisor == 0);
    let divisors = Vec::from_iter(small.clone().chain(small.rev().map(|divisor| rest / divisor)));
    let free = lengths.iter().filter(|&&length| length == 0).count();
    let mut factors = factors(rest, free, &divisors).ok_or_else(unfit)?;
    for length in lengths.iter_mut().filter(|length| **length == 0) {
        *length = factors.pop().unwrap_or(1);
    }
    Ok(())
}

/// At most `count` of the rising `divisors`, the largest last.
fn factors(product: i32, count: usize, divisors: &[i32]) -> Option<Vec<i32>> {
    if product == 1 {
        return Some(Vec::new());
    }
    let suffices = |largest: i32| largest.saturating_pow(count.min(32) as u32) >= product;
    divisors.iter().enumerate().find_map(|(index, &largest)| {
        (suffices(largest) && product % largest == 0).then_some(())?;
        let mut others = factors(product / largest, count - 1, &divisors[..=index])?;
        others.push(largest);
        Some(others)
    })
}

#[cfg(test)]
mod tests {
    use super::balance;

    #[test]
    fn a_grid_is_as_square_as_its_fixed_lengths_allow() {
        let cases: [(i32, &[i32], &[i32]); 6] = [
            (72, &[0, 0], &[9, 8]),
            (7, &[0, 0], &[7, 1]),
            (6, &[0, 3, 0], &[2, 3, 1]),
            (360, &[0, 0, 0], &[9, 8, 5]),
            (i32::MAX, &[0, 0], &[i32::MAX, 1]),
            (1, &[], &[]),
        ];
        for (size, given, expected) in cases {
            let mut lengths = given.to_vec();
            balance(size, &mut lengths).unwrap();
            assert_eq!(lengths, expected);
        }
        for (size, mut lengths) in [(7, [0, 3]), (12, [2, 3]), (0, [0, 0]), (4, [-2, 0])] {
            assert!(balance(size, &mut lengths).is_err());
        }
    }
}
