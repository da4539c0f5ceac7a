//! Cache coherence: its sizes, packets and tables. docs/coherence.md describes the protocol.
//!
//! The caches that share a line form a doubly linked list, and the line's home keeps the head's id.
//! A cache does all the work for its own accesses, one [`Step`] at a time.

#[doc(hidden)]
pub mod cache;
#[doc(hidden)]
pub mod home;
mod states;
mod steps;

use std::ops::Range;

pub use states::{CacheState, HomeState};
#[doc(hidden)]
pub use steps::{Party, Step, Verdict, answer, offset};

pub const LINE_BYTES: u64 = 64;
/// The most bytes of one node that can be coherent.
pub const MAX_BYTES: u64 = LINE_BYTES << offset::LINE.width;
pub const MAX_CACHE_LINES: usize = 4096;

/// Exclusive reads of different ids that a node watches at once.
pub const MONITORS: usize = 4;
/// After an exclusive read has missed, other nodes wait this long for the line, or until it is written.
pub const HOLD_CYCLES: u64 = 256;

/// A cache gives a line up when its step has been refused for so many cycles. A newcomer may rightly
/// wait for every other node, each of which takes a few round trips and a hold.
pub fn patience(nodes: usize, timeout: u64, tick: u64) -> u64 {
    const TICKS_A_NODE: u64 = 16;
    (2 * timeout).max(TICKS_A_NODE * nodes as u64 * tick)
}

/// The status of an access to a line whose list is broken. The others are those of any request.
pub const LOST: u64 = 2;

pub const COUNTERS: &[&str] =
    &["cache_misses", "cache_steps", "cache_refusals", "cache_write_backs", "cache_faults"];

/// The bits of `occupied`.
pub const QUEUES: &[&str] = &["roll_call", "access", "cache", "directory"];

/// The coherent range of every node's memory, and the size of every node's cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Both are multiples of [`WINDOW_GRAIN`](crate::axi::WINDOW_GRAIN).
    pub base: u64,
    pub size: u64,
    /// A power of two.
    pub cache_lines: usize,
}

impl Config {
    /// Of one home.
    pub fn lines(&self) -> usize {
        (self.size / LINE_BYTES) as usize
    }

    pub fn holds(&self, offset: u64) -> bool {
        (self.base..self.base + self.size).contains(&offset)
    }

    pub fn overlaps(&self, offsets: &Range<u64>) -> bool {
        self.base < offsets.end && offsets.start < self.base + self.size
    }

    /// The one place in a cache for a home's line. The home's id enters from the top, so that the
    /// first lines of different homes do not displace each other.
    pub fn slot(&self, home: usize, line: usize) -> usize {
        let turned = home.reverse_bits() >> (usize::BITS - self.cache_lines.ilog2());
        (line ^ turned) % self.cache_lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_lines_of_four_homes_lie_a_quarter_of_the_cache_apart() {
        let config = Config { base: 0, size: 1 << 16, cache_lines: 64 };
        assert_eq!([0, 1, 2, 3].map(|home| config.slot(home, 65)), [1, 33, 17, 49]);
    }
}
