//! Random values that favour edges and near misses.

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::Field;

use crate::prelude::*;

pub(super) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(rig: &Rig) -> Self {
        Self(rig.rng())
    }

    pub fn word(&mut self) -> u64 {
        self.0.random()
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.0.fill(&mut bytes[..]);
        bytes
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.random_range(0..limit)
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.0.random_range(0..length)
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())].clone()
    }

    /// From 0 to `most`, and half the time within a word of either.
    pub fn up_to(&mut self, most: u64) -> u64 {
        let margin = self.below(9).min(most);
        match self.below(4) {
            0 => margin,
            1 => most - margin,
            _ => self.below(most + 1),
        }
    }

    /// `word` with one of its low `bits` flipped.
    pub fn flip(&mut self, word: u64, bits: usize) -> u64 {
        word ^ 1 << self.index(bits)
    }

    /// `word` with one of its fields off by one or by a bit, at a limit, or random.
    pub fn spoil(&mut self, word: u64, fields: &[Field]) -> u64 {
        let field = self.pick(fields);
        let old = field.get(word);
        let new = match self.below(6) {
            0 => old.wrapping_add(1),
            1 => old.wrapping_sub(1),
            2 => self.pick(&[0, u64::MAX]),
            3 => self.word(),
            _ => self.flip(old, field.width),
        };
        field.with(word, new & field.max())
    }
}
