//! Traffic of every kind between two hosts, both ways, that fits any configuration.

mod axi;
mod pcie;

use std::collections::BTreeSet;

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::Cluster;
use scivia_spec::lock::{Lock, Width};
use scivia_spec::window::Atomic;

use crate::Verdict;
use crate::designs::is_axi;

pub struct Exchange<'a> {
    pub cluster: &'a mut Cluster,
    /// What the configuration left no room for.
    pub notes: BTreeSet<String>,
    /// Whether any bytes have gone from one host to another.
    pub has_delivered: bool,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Exchange<'a> {
    pub fn new(cluster: &'a mut Cluster, rng: Xoshiro256PlusPlus) -> Self {
        Self { cluster, notes: BTreeSet::new(), has_delivered: false, rng }
    }

    /// A longest packet or a few, in the fewest cycles.
    pub fn packets(&mut self, pair: [usize; 2]) -> Verdict {
        if is_axi(self.cluster.design()) { self.bursts(pair) } else { self.windows(pair, false) }
    }

    /// All other kinds of traffic, with a refusal of each. It gives back all that it takes.
    pub fn everything(&mut self, pair: [usize; 2]) -> Verdict {
        if is_axi(self.cluster.design()) {
            self.odd_bursts(pair)?;
            self.cached_lines(pair)?;
            self.locks_by_registers(pair)
        } else {
            self.messages(pair)?;
            self.datagrams(pair)?;
            if self.cluster.design().params().mailboxes > 0 {
                self.mail(pair)?;
            }
            self.windows(pair, true)
        }
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.rng.random()).collect()
    }

    /// All six toward the first of a pair, of both widths, and one from it. Each comes with the
    /// side that starts it.
    fn locks(&mut self, offset: u64) -> Vec<(usize, Atomic)> {
        let locks = Lock::ALL.map(|lock| (1, lock)).into_iter().chain([(0, Lock::LittleAdd)]);
        let widths = [Width::Eight, Width::Four].into_iter().cycle();
        let atomic = |((side, lock), width)| {
            (side, Atomic { lock, width, offset, data: self.rng.random(), arg: self.rng.random() })
        };
        locks.zip(widths).map(atomic).collect()
    }
}

/// The sender and the receiver, in each direction.
fn both_ways<T: Copy>([a, b]: [T; 2]) -> [[T; 2]; 2] {
    [[a, b], [b, a]]
}

fn ensure(holds: bool, [from, to]: [usize; 2], what: &str) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(format!("{what} from node {from} to node {to} went wrong").into())
    }
}

/// Whether a lock that gave `old` was right to turn the 8 bytes `before` into `after`.
fn is_applied(atomic: Atomic, old: u64, before: &[u8], after: &[u8]) -> bool {
    let Atomic { lock, width, data, arg, .. } = atomic;
    let value = |bytes: &[u8]| width.pick(0, u64::from_le_bytes(std::array::from_fn(|n| bytes[n])));
    old == value(before) && value(after) == lock.apply(width, old, data, arg)
}
