//! Judges whether one order of all accesses explains every value that was read.
//!
//! The order must keep each node's own, which makes it sequentially consistent, and also that of
//! accesses which did not overlap in time. No byte is ever written with the same value twice, so each
//! read names its write. The judge adds the orderings that this forces, and looks for a cycle.

use std::collections::BTreeMap;

/// An address and its value.
pub(super) type Byte = (u64, u8);

/// Something that happens at one moment. If it both reads and writes, nothing comes between.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    /// For the message of a failure.
    #[expect(dead_code)]
    pub node: usize,
    pub start: u64,
    /// Without one, it may happen at any later time, or never.
    pub end: Option<u64>,
    /// The numbers of accesses that its node's bus orders before it.
    pub after: Vec<usize>,
    pub reads: Vec<Byte>,
    pub writes: Vec<Byte>,
}

#[derive(Default)]
pub(super) struct History {
    pub accesses: Vec<Access>,
    /// The values that each byte has been promised.
    written: BTreeMap<u64, u8>,
}

/// What a byte holds until it is written.
pub(super) fn first_value(address: u64) -> u8 {
    (address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8
}

impl History {
    /// One that the byte has never had.
    pub fn new_value(&mut self, address: u64) -> Byte {
        let count = self.written.entry(address).or_default();
        *count = count.checked_add(1).expect("no byte is written 256 times");
        (address, first_value(address).wrapping_add(count.wrapping_mul(101)))
    }

    /// Gives its number.
    pub fn push(&mut self, access: Access) -> usize {
        self.accesses.push(access);
        self.accesses.len() - 1
    }

    pub fn judge(&self) -> Result<(), String> {
        let mut order = Order::of(&self.accesses);
        let mut writers = BTreeMap::<u64, BTreeMap<u8, usize>>::new();
        for (number, access) in self.accesses.iter().enumerate() {
            for &earlier in access.after.iter().filter(|&&it| self.accesses[it].end.is_some()) {
                order.add(earlier, number)?;
            }
            for &(address, value) in &access.writes {
                writers.entry(address).or_default().insert(value, number);
            }
        }

        // Each read, the write that it saw, and another write of the same byte.
        let mut triples = Vec::new();
        for (reader, access) in self.accesses.iter().enumerate() {
            for &(address, value) in &access.reads {
                let rivals = writers.entry(address).or_default();
                let source = rivals.get(&value).copied();
                match source {
                    Some(source) => order.add(source, reader)?,
                    None if value == first_value(address) => {}
                    None => {
                        return Err(format!(
                            "nobody wrote {value:#x} at {address:#x}: {access:x?}"
                        ));
                    }
                }
                let rivals = rivals.values().filter(|&&it| Some(it) != source && it != reader);
                triples.extend(rivals.map(|&rival| (reader, source, rival)));
            }
        }
        triples.sort_unstable();
        triples.dedup();
        loop {
            let known = order.added;
            for &(reader, source, rival) in &triples {
                match source {
                    Some(source) if order.has(rival, reader) => order.add(rival, source)?,
                    Some(source) if !order.has(source, rival) => {}
                    _ => order.add(reader, rival)?,
                }
            }
            if order.added == known {
                return Ok(());
            }
        }
    }
}

/// For each access, a bit for each that must come later.
struct Order<'a> {
    accesses: &'a [Access],
    later: Vec<Vec<u64>>,
    added: usize,
}

impl<'a> Order<'a> {
    fn of(accesses: &'a [Access]) -> Self {
        let follow = |first: &Access| {
            let is_later = |other: &Access| first.end.is_some_and(|end| end < other.start);
            let word = |some: &[Access]| {
                some.iter().rfold(0, |bits, it| bits << 1 | u64::from(is_later(it)))
            };
            accesses.chunks(64).map(word).collect()
        };
        Self { accesses, later: accesses.iter().map(follow).collect(), added: 0 }
    }

    fn has(&self, first: usize, second: usize) -> bool {
        self.later[first][second / 64] >> (second % 64) & 1 == 1
    }

    fn add(&mut self, first: usize, second: usize) -> Result<(), String> {
        if first == second || self.has(second, first) {
            let [first, second] = [first, second].map(|number| &self.accesses[number]);
            return Err(format!(
                "each of these must come before the other:\n{first:x?}\n{second:x?}"
            ));
        }
        if !self.has(first, second) {
            let mut gained = self.later[second].clone();
            gained[second / 64] |= 1 << (second % 64);
            for number in 0..self.later.len() {
                if number == first || self.has(number, first) {
                    self.later[number].iter_mut().zip(&gained).for_each(|(own, more)| *own |= more);
                }
            }
            self.added += 1;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const X: u64 = 8;
    const Y: u64 = 16;

    /// Each node's accesses in order, as what they read and write. All overlap in time.
    fn judge(nodes: &[&[(&[Byte], &[Byte])]]) -> bool {
        let mut history = History::default();
        for accesses in nodes {
            let mut after = Vec::new();
            for &(reads, writes) in *accesses {
                let (reads, writes) = (reads.to_vec(), writes.to_vec());
                after = vec![history.push(Access {
                    end: Some(9),
                    after,
                    reads,
                    writes,
                    ..Access::default()
                })];
            }
        }
        history.judge().is_ok()
    }

    #[test]
    fn only_sequentially_consistent_outcomes_pass() {
        let [old_x, old_y] = [X, Y].map(|address| [(address, first_value(address))]);
        let [new_x, new_y] = [[(X, 1)], [(Y, 1)]];
        let buffered = |seen: &[Byte]| {
            judge(&[&[(&[], &new_x), (&old_y, &[])], &[(&[], &new_y), (seen, &[])]])
        };
        assert!(buffered(&new_x) && !buffered(&old_x));
        let independent = |seen: &[Byte]| {
            judge(&[
                &[(&[], &new_x)],
                &[(&[], &new_y)],
                &[(&new_x, &[]), (&old_y, &[])],
                &[(&new_y, &[]), (seen, &[])],
            ])
        };
        assert!(independent(&new_x) && !independent(&old_x));
        let swaps = |seen: &[Byte]| judge(&[&[(&old_x, &new_x)], &[(seen, &[(X, 2)])]]);
        assert!(swaps(&new_x) && !swaps(&old_x) && !swaps(&[(X, 3)]));
    }

    #[test]
    fn a_read_that_starts_after_a_write_has_ended_must_see_it() {
        let mut history = History::default();
        let written = history.new_value(X);
        history.push(Access { end: Some(5), writes: vec![written], ..Access::default() });
        let reads = vec![(X, first_value(X))];
        history.push(Access { start: 5, end: Some(9), reads, ..Access::default() });
        assert_eq!(history.judge(), Ok(()));
        history.accesses[1].start = 6;
        assert!(history.judge().is_err());
    }
}
