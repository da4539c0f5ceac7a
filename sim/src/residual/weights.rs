//! Counts the patterns of wrong bits that change a packet's remainder by a given amount.
//!
//! The code has far too many words to list, but its dual has 65,536. MacWilliams' identity turns
//! their weights into the counts.

use std::collections::BTreeMap;

use scivia_spec::crc::{self, HEADER_MASK, STOMP};
use scivia_spec::packet::header;

/// The counts are exact up to this many wrong bits.
pub(super) const EXACT: usize = 6;

pub(super) struct Weights {
    /// The bits that nothing but the CRC checks.
    pub bits: usize,
    /// The bits of a header that tell its kind and its length, which the framing checks.
    pub guarded: usize,
    /// By their number of wrong bits: patterns that leave a good packet good.
    pub unseen: [f64; EXACT + 1],
    /// Likewise those that make a stomped packet good.
    pub unstomping: [f64; EXACT + 1],
}

impl Weights {
    /// For an echo, or for message data in so many words.
    pub fn of(words: usize) -> Self {
        let size = header::EXTENDED.mask() | header::COMMAND.put(0b11);
        let guarded = header::ECHO.mask()
            | match words {
                1 => 0,
                2 => size,
                // Without its top bit the command is a read, which has no data.
                _ => size | header::COMMAND.put(0x40),
            };
        let (mut signs, mut change, mut bits) = (vec![0_i32; 1 << 16], 1, 0);
        for place in 0..64 * words {
            if place / 64 + 1 < words || (HEADER_MASK & !guarded) >> (place % 64) & 1 == 1 {
                signs[usize::from(change)] += 1;
                bits += 1;
            }
            change = crc::advance(change, 0, 1);
        }
        transform(&mut signs);
        let [unseen, unstomping] = [0, STOMP].map(|remainder| count(&signs, bits, remainder));
        Self { bits, guarded: guarded.count_ones() as usize, unseen, unstomping }
    }
}

/// Walsh and Hadamard's. From how many bits change the remainder by each amount, it gives for each
/// word of the dual code its zeros less its ones.
fn transform(values: &mut [i32]) {
    for half in (0..16).map(|stage| 1 << stage) {
        for block in values.chunks_mut(2 * half) {
            let (low, high) = block.split_at_mut(half);
            for (a, b) in low.iter_mut().zip(high) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}

fn count(signs: &[i32], bits: usize, remainder: u64) -> [f64; EXACT + 1] {
    let mut duals = BTreeMap::<i32, i128>::new();
    for (word, &sign) in (0_u64..).zip(signs) {
        *duals.entry(sign).or_default() += 1 - 2 * i128::from((word & remainder).count_ones() % 2);
    }
    let mut sums = [0; EXACT + 1];
    for (sign, times) in duals {
        // Krawtchouk's polynomials, by their recurrence.
        let (mut before, mut value) = (0, 1);
        for (wrong, sum) in (0..).zip(&mut sums) {
            *sum += times * value;
            let next = i128::from(sign) * value - (bits as i128 - wrong + 1) * before;
            (before, value) = (value, next / (wrong + 1));
        }
    }
    sums.map(|sum| (sum >> 16) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From trying every pair of bits.
    #[test]
    fn two_bits_can_undo_the_stomp_of_a_long_packet_and_fewer_than_four_do_nothing_else() {
        for (words, pairs) in [(1, 0.0), (2, 0.0), (4, 0.0), (10, 6.0), (34, 57.0), (36, 67.0)] {
            let Weights { unseen, unstomping, .. } = Weights::of(words);
            assert_eq!(unseen[..4], [1.0, 0.0, 0.0, 0.0]);
            assert_eq!(unstomping[..4], [0.0, 0.0, pairs, 0.0], "{words} words");
        }
    }
}
