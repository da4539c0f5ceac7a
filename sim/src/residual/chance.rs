//! The chance that each kind of damage passes a link receiver.

use scivia_spec::packet::command::{self, DATA_SIZES, EXTENDED_BYTES};
use scivia_spec::packet::{MAX_WORDS, header};

use super::weights::{EXACT, Weights};

/// That random bits have the right CRC.
pub(super) const LUCK: f64 = 1.0 / 65_536.0;
/// At the rates here, more wrong bits than this in a packet add nothing.
const MOST_WRONG: usize = 64;

/// Echoes, or packets of one length.
pub(super) struct Packets {
    words: usize,
    weights: Weights,
}

impl Packets {
    pub fn of(words: usize) -> Self {
        Self { words, weights: Weights::of(words) }
    }

    /// That one is corrupt and passes, after so many cables with this bit error rate: by wrong bits
    /// that the CRC missed, and by wrong bits that undid a stomp.
    pub fn errors(&self, rate: f64, hops: usize) -> [f64; 2] {
        let Weights { bits, guarded, unseen, unstomping } = &self.weights;
        let [unseen, unstomping] = [unseen, unstomping].map(|counts| sum(counts, *bits, rate));
        let hit = -(*bits as f64 * (-rate).ln_1p()).exp_m1();
        // An echo also needs its fourth flag.
        let single_bits = guarded + usize::from(self.words == 1);
        let keeps_shape =
            (1.0 - rate).powi(single_bits as i32) * (1.0 - outvoted(rate)).powi(self.words as i32);
        let (mut clean, mut stomped, mut by_data, mut by_stomp) = (1.0, 0.0, 0.0, 0.0);
        for _ in 0..hops {
            let (good, stays_good) = (clean + by_data + by_stomp, 1.0 - hit + unseen);
            [clean, stomped, by_data, by_stomp] = [
                clean * (1.0 - hit),
                good * (hit - unseen) + stomped * (1.0 - unstomping),
                clean * unseen + by_data * stays_good,
                stomped * unstomping + by_stomp * stays_good,
            ]
            .map(|share| share * keeps_shape);
        }
        [by_data, by_stomp]
    }

    /// That one passes, good or `is_stomped`, when exactly so many of its data bits are wrong.
    pub fn wrong_bits(&self, wrong: usize, is_stomped: bool) -> f64 {
        let counts = if is_stomped { &self.weights.unstomping } else { &self.weights.unseen };
        counts[wrong] / choices(64 * self.words, wrong)
    }

    /// That two wrong wires on one of so many cables make a part of one pass for a whole: flags
    /// that end it early, or a flag and the `ech` bit that make its header an echo.
    pub fn flags(&self, rate: f64, hops: usize) -> f64 {
        let tails: f64 = (2..self.words.saturating_sub(1)).map(tail).sum();
        let as_echo = if self.words > 1 { rate * rate * LUCK } else { 0.0 };
        hops as f64 * (outvoted(rate) * tails + as_echo)
    }
}

/// That so many random words, the end of a packet that was cut in two, pass for a packet.
pub(super) fn tail(words: usize) -> f64 {
    announces(words) * LUCK
}

/// That a word of noise ends an echo or a packet that passes.
pub(super) fn noise() -> f64 {
    // Between packets, one word in 8 is an echo and 3 start a packet. Within one, 4 end it.
    let between = 4.0 / 7.0;
    let packet = |words| 0.5 * announces(words) * 0.5_f64.powi(words as i32 - 1);
    between * (1.0 / 8.0 + (2..=MAX_WORDS).map(packet).sum::<f64>()) * LUCK
}

/// That a random word is the header of a send with so many words.
fn announces(words: usize) -> f64 {
    let bytes = |code| command::data_bytes(code).unwrap_or(DATA_SIZES[code as usize % 4]);
    let headers = (0..=header::COMMAND.max())
        .flat_map(|code| [0, EXTENDED_BYTES].map(|more| bytes(code) + more));
    // The `ech` bit doubles the 256 commands.
    headers.filter(|bytes| 2 + bytes / 8 == words).count() as f64 / 512.0
}

/// That two or three of a word's three voting flags are wrong.
fn outvoted(rate: f64) -> f64 {
    rate * rate * (3.0 - 2.0 * rate)
}

/// That the wrong ones among `bits` are one of the patterns that `counts` begins to count. Beyond
/// those, patterns spread evenly over the remainders of their parity.
fn sum(counts: &[f64], bits: usize, rate: f64) -> f64 {
    let term = |wrong: usize| {
        let count = if wrong <= EXACT { counts[wrong] } else { 2.0 * LUCK * choices(bits, wrong) };
        count * rate.powi(wrong as i32) * (1.0 - rate).powi((bits - wrong) as i32)
    };
    (2..=MOST_WRONG.min(bits)).step_by(2).map(term).sum()
}

fn choices(of: usize, taken: usize) -> f64 {
    (0..taken).map(|step| (of - step) as f64 / (step + 1) as f64).product()
}
