//! A blind, seeded fuzzer for the tests.

use std::panic;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const MUTATIONS: usize = 200;

/// Every seed must be taken, and the mutations must fall on both sides.
pub fn run(check: fn(&[u8]) -> bool, seeds: &[Vec<u8>]) {
    let check = |input: &[u8]| {
        let verdict = panic::catch_unwind(|| check(input));
        verdict.unwrap_or_else(|_| panic!("the input was b\"{}\"", input.escape_ascii()))
    };
    for seed in seeds {
        assert!(check(seed), "a seed was refused: {}", seed.escape_ascii());
    }
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let taken = (0..MUTATIONS).filter(|_| check(&mutation(seeds, &mut random))).count();
    assert!(0 < taken && taken < MUTATIONS, "{taken} of {MUTATIONS} mutations were taken");
}

fn mutation(seeds: &[Vec<u8>], random: &mut impl Rng) -> Vec<u8> {
    let [mut bytes, other] = [0; 2].map(|_| seeds.choose(random).expect("there are seeds").clone());
    for _ in 0..random.random_range(1..4) {
        let [span, other_span] = [bytes.len(), other.len()].map(|length| {
            let start = random.random_range(0..=length);
            start..length.min(start + random.random_range(1..12))
        });
        match (random.random_range(0..5), bytes.get_mut(span.start)) {
            (0 | 1, Some(byte)) => *byte ^= 1 << random.random_range(0..8),
            (2, Some(byte)) => *byte = random.random(),
            (3, _) => drop(bytes.drain(span)),
            _ => drop(bytes.splice(span, other[other_span].iter().copied())),
        }
    }
    bytes
}
