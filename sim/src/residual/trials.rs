//! Feeds a link receiver one kind of damage at a time, and counts what it lets pass.

use std::fmt;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::chance::{self, LUCK, Packets};
use super::rig::Rig;
use crate::watcher::{Judge, Verdicts};
use crate::{Fault, Floating};

/// Long enough that its two ends make little difference.
pub(super) const NOISE_WORDS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) enum Damage {
    /// Each wire of each of so many cables errs at this rate.
    Errors {
        words: usize,
        rate: f64,
        hops: usize,
    },
    /// Exactly so many bits are wrong: the commonest damage that can pass at a low rate.
    Bits {
        words: usize,
        wrong: usize,
        is_stomped: bool,
    },
    /// One wire of one word, among echoes, idles, init packets and sends, some of them stomped.
    OneWire,
    /// Two bits make one packet of two busy echoes and a retry. Their phases lie outside their own
    /// CRCs but inside its, and stand in for two more wrong bits.
    Merge,
    /// Two flags end a packet of four words after two.
    Flags,
    /// A cable is cut before the last word of a packet of two.
    Cut(Floating),
    Noise,
}

const KINDS: [Damage; 16] = [
    Damage::Errors { words: 1, rate: 5e-2, hops: 1 },
    Damage::Errors { words: 2, rate: 2e-2, hops: 1 },
    Damage::Errors { words: 4, rate: 1e-2, hops: 1 },
    Damage::Errors { words: 34, rate: 3e-3, hops: 1 },
    Damage::Errors { words: 34, rate: 1e-3, hops: 1 },
    Damage::Errors { words: 34, rate: 1e-3, hops: 2 },
    Damage::Errors { words: 10, rate: 2e-3, hops: 3 },
    Damage::Bits { words: 1, wrong: 4, is_stomped: false },
    Damage::Bits { words: 34, wrong: 4, is_stomped: false },
    Damage::Bits { words: 34, wrong: 2, is_stomped: true },
    Damage::OneWire,
    Damage::Merge,
    Damage::Flags,
    Damage::Cut(Floating::Zeros),
    Damage::Cut(Floating::Noise),
    Damage::Noise,
];

/// One kind of damage, as the receiver judged it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    pub damage: String,
    pub trials: u64,
    pub passed: u64,
    /// The mean of `passed`, by calculation.
    pub calculated: f64,
    /// Chance alone parts the two further in under one run of a million.
    pub agrees: bool,
}

pub(super) fn run(
    judge: &mut Judge,
    seed: u64,
    cycles: u64,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Vec<Measurement>, Fault> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let measure = |(done, damage): (u64, Damage)| {
        progress(done, KINDS.len() as u64);
        let mut rig = Rig::new(damage, random.random());
        let chance = damage.chance();
        let (mut verdicts, mut trials, mut spent) = (Verdicts::default(), 0, 0);
        // What is certain needs few trials.
        while spent < cycles && (chance < 1.0 || trials < 100) {
            let hops = rig.prepare(judge)?;
            judge.hear(&rig.words, &mut verdicts)?;
            trials += 1;
            spent += (hops * (rig.words.len() + 1)) as u64;
        }
        let (passed, calculated) = (verdicts.passed, trials as f64 * chance);
        let agrees = is_plausible(passed as f64, calculated);
        Ok(Measurement { damage: damage.to_string(), trials, passed, calculated, agrees })
    };
    (0..).zip(KINDS).map(measure).collect()
}

/// By Chernoff's bound on a Poisson count.
fn is_plausible(count: f64, mean: f64) -> bool {
    let surprise = if count == 0.0 { mean } else { mean - count + count * (count / mean).ln() };
    surprise < 1e6_f64.ln()
}

impl Damage {
    fn chance(self) -> f64 {
        match self {
            Self::Errors { words, rate, hops } => {
                Packets::of(words).errors(rate, hops).iter().sum()
            }
            Self::Bits { words, wrong, is_stomped } => {
                Packets::of(words).wrong_bits(wrong, is_stomped)
            }
            Self::OneWire => 0.0,
            Self::Merge => 1.0,
            Self::Flags => chance::tail(2),
            // Half of all random flags go on with the packet.
            Self::Cut(Floating::Noise) => LUCK / 2.0,
            Self::Cut(_) => LUCK,
            Self::Noise => NOISE_WORDS as f64 * chance::noise(),
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = |words| if words == 1 { "an echo".into() } else { format!("{words} words") };
        match *self {
            Self::Errors { words, rate, hops: 1 } => write!(f, "{} at {rate:e}", what(words)),
            Self::Errors { words, rate, hops } => {
                write!(f, "{} at {rate:e}, over {hops} cables", what(words))
            }
            Self::Bits { words, wrong, is_stomped } => {
                let stomp = if is_stomped { ", stomped" } else { "" };
                write!(f, "{wrong} wrong bits in {}{stomp}", what(words))
            }
            Self::OneWire => f.write_str("1 wrong bit among echoes, idles and packets"),
            Self::Merge => f.write_str("2 chosen bits in two busy echoes and a retry"),
            Self::Flags => f.write_str("2 wrong flags that halve 4 words"),
            Self::Cut(floating) => write!(f, "a cut at the last word, to {floating}"),
            Self::Noise => write!(f, "{NOISE_WORDS} words of noise"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_far_from_its_mean_disagrees_and_so_does_any_where_none_can_pass() {
        assert!([(0.0, 0.0), (0.0, 5.0), (130.0, 100.0)].iter().all(|&(n, m)| is_plausible(n, m)));
        assert!(
            ![(1.0, 0.0), (0.0, 20.0), (160.0, 100.0)].iter().any(|&(n, m)| is_plausible(n, m))
        );
    }
}
