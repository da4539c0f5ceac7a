//! Watches every cable: what was sent, what arrived, and what a receiver makes of the difference.

mod judge;
mod wraps;

use scivia_spec::packet::{MAX_WORDS, Word, flags};

use crate::Fault;
pub(crate) use judge::{Crossing, Judge, Verdicts};
use wraps::Numbers;
pub use wraps::Wraps;

/// A receiver that is up ends its ring long before a stretch has this many words.
const LONGEST_STRETCH: usize = 4096;

pub(crate) struct Watcher {
    judge: Judge,
    /// For each cable, the words since its two ends were last sure to be between packets.
    stretches: Vec<Vec<Crossing>>,
    numbers: Numbers,
    pub verdicts: Verdicts,
    /// Packets and echoes that have entered a cable, by their words.
    pub packets: [u64; MAX_WORDS + 1],
    /// Words of each cable's present packet so far.
    lengths: Vec<usize>,
    /// Words that a running link has read from a cable of noise.
    pub noise_words: u64,
}

impl Watcher {
    pub fn new(judge: Judge, cables: usize) -> Self {
        Self {
            judge,
            stretches: vec![Vec::new(); cables],
            numbers: Numbers::default(),
            verdicts: Verdicts::default(),
            packets: [0; MAX_WORDS + 1],
            lengths: vec![0; cables],
            noise_words: 0,
        }
    }

    pub fn wraps(&self) -> Wraps {
        self.numbers.wraps()
    }

    /// Takes a word of the cable that leaves `node`. What an undriven cable reads as counts only
    /// while it `is_heeded`: a link that is down takes no packet.
    pub fn see(
        &mut self,
        [cable, node]: [usize; 2],
        crossing: Crossing,
        is_heeded: impl FnOnce() -> bool,
    ) -> Result<(), Fault> {
        if crossing.sent.is_none() {
            self.lengths[cable] = 0;
        }
        match crossing.sent {
            Some(sent) => self.count(cable, node, sent),
            None if is_heeded() => {
                self.noise_words += u64::from(![0, u64::MAX].contains(&crossing.arrived.data));
            }
            None => return self.end_stretch(cable),
        }
        self.stretches[cable].push(crossing);
        let is_boundary = crossing.is_intact() && u64::from(crossing.arrived.flag) == flags::NONE;
        if is_boundary || self.stretches[cable].len() == LONGEST_STRETCH {
            self.end_stretch(cable)?;
        }
        Ok(())
    }

    fn count(&mut self, cable: usize, node: usize, sent: Word) {
        let (length, flag) = (&mut self.lengths[cable], u64::from(sent.flag));
        if *length == 0 && flag == flags::SEND {
            self.numbers.see(node, sent.data);
        }
        if *length > 0 || flag != flags::NONE {
            *length += 1;
        }
        if *length > 0 && flag != flags::SEND {
            self.packets[std::mem::take(length).min(MAX_WORDS)] += 1;
        }
    }

    fn end_stretch(&mut self, cable: usize) -> Result<(), Fault> {
        let stretch = &mut self.stretches[cable];
        if !stretch.iter().all(|crossing| crossing.is_intact()) {
            self.judge.hear(stretch, &mut self.verdicts)?;
        }
        stretch.clear();
        Ok(())
    }
}
