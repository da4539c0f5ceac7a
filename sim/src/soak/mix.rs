//! Draws a channel's messages: their ops, sizes and places.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::mailbox;

use super::layout::{Channel, WORDS};
use crate::Op;

/// The largest size of each class, and its share in percent: of other channels, and of busy ones.
/// Small messages cost least to simulate, and large ones use up sequence numbers.
const SIZES: [(usize, [u32; 2]); 4] =
    [(64, [75, 35]), (512, [21, 35]), (2048, [3, 25]), (8192, [1, 5])];
/// A message's source and destination each start this far into its span, at most.
const MOST_SKEW: usize = 8;

/// A message that is yet to be posted, or to settle.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub op: Op,
    pub size: usize,
    /// Its source and its destination.
    pub places: [usize; 2],
    /// Its start and end in the channel's regions, counted as if they never wrapped.
    pub span: [usize; 2],
    /// The cycle in which it was posted, unless it has failed since.
    pub posted_at: Option<u64>,
}

pub(super) struct Mix {
    pub channel: Channel,
    is_busy: bool,
    random: Xoshiro256PlusPlus,
    op: Op,
    cursor: usize,
    atomics: usize,
}

impl Mix {
    pub fn new(channel: Channel, is_busy: bool, seed: u64) -> Self {
        let (random, op) = (Xoshiro256PlusPlus::seed_from_u64(seed), channel.ops[0]);
        Self { channel, is_busy, random, op, cursor: 0, atomics: 0 }
    }

    /// Ops come in runs, so that those which wait for other kinds also get to overlap.
    pub fn draw(&mut self) -> Draft {
        let Channel { region_bytes, near, far, words, .. } = self.channel;
        // A VI has one read open at a time, so runs of them would slow the busy pair down.
        let comes_alone = self.op == Op::Atomic || (self.is_busy && self.op == Op::RdmaRead);
        if comes_alone || self.random.random_ratio(1, 6) {
            self.op = *self.channel.ops.choose(&mut self.random).expect("a channel has an op");
        }
        let (op, size) = (self.op, self.draw_size().min(region_bytes / 2 - MOST_SKEW));
        let length = size + MOST_SKEW;
        if self.cursor % region_bytes + length > region_bytes {
            self.cursor = self.cursor.next_multiple_of(region_bytes);
        }
        let span = [self.cursor, self.cursor + length];
        self.cursor = span[1];
        let regions = if op.pulls() { [far[1], near[1]] } else { [near[0], far[0]] };
        let mut places = regions
            .map(|start| start + span[0] % region_bytes + self.random.random_range(0..MOST_SKEW));
        if op == Op::Atomic {
            self.atomics += 1;
            places[1] =
                words + self.atomics % WORDS * 8 + self.random.random_range(0..8 / size) * size;
        }
        Draft { op, size, places, span, posted_at: None }
    }

    fn draw_size(&mut self) -> usize {
        match self.op {
            Op::Atomic => 4 << self.random.random_range(0..2),
            Op::Mailbox => self.random.random_range(8..=mailbox::MAX_BYTES),
            Op::Send if self.random.random_ratio(1, 50) => 0,
            _ => {
                let class = SIZES.choose_weighted(&mut self.random, |(_, shares)| {
                    shares[usize::from(self.is_busy)]
                });
                let &(most, _) = class.expect("the shares are positive");
                let smaller = SIZES.iter().map(|&(size, _)| size).rfind(|&size| size < most);
                spread(&mut self.random, smaller.unwrap_or(0) as u64 + 1, most as u64) as usize
            }
        }
    }
}

/// A number from `least` to `most`, whose logarithm is uniform.
pub(super) fn spread(random: &mut impl Rng, least: u64, most: u64) -> u64 {
    // In whole numbers, so that every machine draws the same: a magnitude, then a number of it.
    loop {
        let bits = random.random_range(least.ilog2()..=most.ilog2());
        let number = random.random_range(1 << bits..2 << bits);
        if (least..=most).contains(&number) {
            return number;
        }
    }
}
