//! Builds errands.

use super::{LONG_DWORDS, SHORT_DWORDS, StepKind, heading, step};

/// A trip from the sender's own node, which ends in the inbox of the node that it has come to.
///
/// ```
/// use scivia_spec::steward::Errand;
///
/// // From node 0 to node 1 and back, on the ring of their first links.
/// let mut errand = Errand::new(7);
/// errand.hop(0, 1).write(0x604, 1).read(0x600).hop(0, 0);
/// assert_eq!(errand.encode().map(|dwords| dwords.len()), Some(16));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errand {
    tag: u16,
    carried: Vec<u32>,
    reads: usize,
    steps: Vec<u32>,
    /// Where in `steps` the latest step is.
    latest: usize,
}

/// What an errand leaves in an inbox.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    pub tag: u16,
    /// Those that it carried, then those that it read.
    pub values: Vec<u32>,
}

impl Answer {
    pub fn new(tag: u16, values: Vec<u32>) -> Self {
        Self { tag, values }
    }
}

impl Errand {
    pub fn new(tag: u16) -> Self {
        Self { tag, carried: Vec::new(), reads: 0, steps: Vec::new(), latest: 0 }
    }

    /// Leaves the present node by `link`, for a member of that ring. Takes one doubleword.
    ///
    /// # Panics
    /// If the link or the node is too large for a step.
    pub fn hop(&mut self, link: usize, node: usize) -> &mut Self {
        self.push(StepKind::Hop, link as u64, node as u64);
        self
    }

    /// Reads a register of the present node's fabric. Takes one doubleword, and one more unless
    /// the last step read the same register.
    ///
    /// # Panics
    /// If the offset is too large for a step.
    pub fn read(&mut self, offset: u64) -> &mut Self {
        self.repeat(StepKind::Read, offset);
        self.reads += 1;
        self
    }

    /// Writes one. Otherwise as [`read`](Self::read).
    pub fn write(&mut self, offset: u64, value: u32) -> &mut Self {
        self.repeat(StepKind::Write, offset);
        self.steps.push(value);
        self
    }

    /// Takes a value along to the inbox, in one doubleword.
    pub fn carry(&mut self, value: u32) -> &mut Self {
        self.carried.push(value);
        self
    }

    /// Doublewords so far, with the heading and the step that delivers it.
    pub fn dwords(&self) -> usize {
        2 + self.carried.len() + self.reads + self.steps.len()
    }

    /// How many more fit.
    pub fn room(&self) -> usize {
        LONG_DWORDS.saturating_sub(self.dwords())
    }

    /// The 16 or 64 doublewords that a steward takes, or `None` if it has outgrown those.
    pub fn encode(&self) -> Option<Vec<u32>> {
        let size = [SHORT_DWORDS, LONG_DWORDS].into_iter().find(|&size| self.dwords() <= size)?;
        let first_step = 1 + self.carried.len() + self.reads;
        let first = heading::TAG.put(self.tag.into())
            | heading::CURSOR.put(first_step as u64)
            | heading::VALUES.put(self.carried.len() as u64);
        let mut dwords = vec![first as u32];
        dwords.extend(&self.carried);
        dwords.resize(first_step, 0);
        dwords.extend(&self.steps);
        dwords.push(step::KIND.put(StepKind::Deliver as u64) as u32);
        dwords.resize(size, 0);
        Some(dwords)
    }

    fn push(&mut self, kind: StepKind, count: u64, place: u64) {
        self.latest = self.steps.len();
        let word = step::KIND.put(kind as u64) | step::COUNT.put(count) | step::PLACE.put(place);
        self.steps.push(word as u32);
    }

    /// Lengthens the latest step if it is the same access.
    fn repeat(&mut self, kind: StepKind, offset: u64) {
        let access = step::KIND.put(kind as u64) | step::PLACE.put(offset);
        let has_room = |word: u64| step::COUNT.get(word) < step::COUNT.max();
        let extends = |word: u64| step::COUNT.with(word, 0) == access && has_room(word);
        match self.steps.get_mut(self.latest) {
            Some(word) if extends((*word).into()) => *word += step::COUNT.put(1) as u32,
            _ => self.push(kind, 1, offset),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_first_and_repeats_merge_into_runs() {
        let mut errand = Errand::new(0xABCD);
        errand.hop(1, 3).write(0x604, 7).write(0x604, 0x3001_0604).write(0x604, 9);
        errand.read(0x604).read(0x604).carry(5).hop(1, 0);
        let values = [0xABCD_0401, 5, 0, 0];
        let steps = [0x1001_0003, 0x3003_0604, 7, 0x3001_0604, 9, 0x2002_0604, 0x1001_0000];
        let end = [0x4000_0000, 0, 0, 0, 0];
        assert_eq!(errand.encode(), Some([&values[..], &steps, &end].concat()));
    }

    #[test]
    fn an_errand_takes_the_smallest_size_that_holds_it_or_none() {
        let mut errand = Errand::new(0);
        for reads in 1..200 {
            errand.read(0x600);
            let size = [(13, 16), (61, 64)].into_iter().find(|&(most, _)| reads <= most);
            assert_eq!(errand.encode().map(|dwords| dwords.len()), size.map(|(_, size)| size));
            assert_eq!(errand.room(), 61usize.saturating_sub(reads));
        }
    }
}
