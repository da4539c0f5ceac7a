//! One message, as the scoreboard follows it.

use std::ops::Range;

use super::Op;
use super::report::Messages;

/// What the sender's completion said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Done { cycle: u64 },
    Failed,
}

pub(super) struct Message {
    pub op: Op,
    /// Where it should land: in the receiver's memory, or if it pulls in the sender's.
    pub address: u64,
    pub payload: Vec<u8>,
    /// What an atomic should find there.
    pub old: Vec<u8>,
    /// The cycle from which its latency counts.
    pub since: u64,
    /// The program itself made the bytes uncertain, so only the sender's completion can be judged.
    pub raced: bool,
    /// The parts of the payload that have landed.
    landed: Vec<Range<usize>>,
    pub arrived: bool,
    /// The receiver went down with the message under way, so a send may never get its completion.
    pub interrupted: bool,
    pub ending: Option<Ending>,
    /// The sender was told of success before all the bytes were in the receiver's memory.
    pub ended_early: bool,
    /// A send that landed in a buffer which was posted for another.
    pub misplaced: bool,
    pub duplicated: bool,
    pub corrupted: bool,
    pub reordered: bool,
}

impl Message {
    pub fn new(op: Op, address: u64, payload: Vec<u8>, since: u64) -> Self {
        Self {
            op,
            address,
            payload,
            old: Vec::new(),
            since,
            raced: false,
            landed: Vec::new(),
            arrived: false,
            interrupted: false,
            ending: None,
            ended_early: false,
            misplaced: false,
            duplicated: false,
            corrupted: false,
            reordered: false,
        }
    }

    pub fn is_under_way(&self) -> bool {
        !self.arrived && self.ending.is_none()
    }

    pub fn has_failed(&self) -> bool {
        self.ending == Some(Ending::Failed)
    }

    /// The part of the payload that belongs at these addresses, if they are all its own.
    pub fn part_at(&self, address: u64, bytes: usize) -> Option<Range<usize>> {
        let start = usize::try_from(address.checked_sub(self.address)?).ok()?;
        (start + bytes <= self.payload.len()).then_some(start..start + bytes)
    }

    pub fn holds(&self, part: &Range<usize>, bytes: &[u8]) -> bool {
        self.payload.get(part.clone()).is_some_and(|own| self.raced || own == bytes)
    }

    pub fn has_landed(&self, part: &Range<usize>) -> bool {
        self.landed.iter().any(|landed| landed.start < part.end && part.start < landed.end)
    }

    pub fn is_whole(&self) -> bool {
        self.landed.iter().map(Range::len).sum::<usize>() == self.payload.len()
    }

    /// Records a part of which no byte has landed before.
    pub fn land(&mut self, part: Range<usize>) {
        match self.landed.last_mut() {
            Some(last) if last.end == part.start => last.end = part.end,
            _ => self.landed.push(part),
        }
    }

    /// Adds it to its flow's counts. Returns what no fault excuses about it, if anything.
    pub fn count(&self, tally: &mut Tally) -> Option<&'static str> {
        let (before, misplaced) = (tally.messages.mishaps(), tally.misplaced);
        self.add_to(tally);
        let mut grown = tally.messages.mishaps().into_iter().zip(before);
        let mishap = grown.find_map(|(now, before)| (now != before).then_some(now.1));
        mishap.or((tally.misplaced > misplaced).then_some("put in another's buffer"))
    }

    fn add_to(&self, tally: &mut Tally) {
        let (failed, counts) = (self.has_failed(), &mut tally.messages);
        counts.sent += 1;
        counts.failed += u64::from(failed);
        if self.raced {
            counts.delivered += u64::from(self.ending.is_some() && !failed);
            counts.lost += u64::from(self.ending.is_none());
            return;
        }
        let is_owed_a_completion = self.interrupted && self.ending.is_some() && self.is_whole();
        let arrived = self.arrived || is_owed_a_completion;
        let corrupted = self.corrupted || (self.ended_early && arrived);
        let delivered = arrived && !corrupted && !failed;
        counts.delivered += u64::from(delivered);
        counts.lost += u64::from(!arrived && !corrupted && !failed);
        counts.duplicated += u64::from(self.duplicated);
        counts.corrupted += u64::from(corrupted);
        counts.reordered += u64::from(self.reordered);
        tally.misplaced += u64::from(delivered && self.misplaced);
    }
}

/// How reports name a message: by its number among those of its flow.
pub(crate) fn name(number: u64, [from, to]: [usize; 2], op: Op, size: usize) -> String {
    format!("message {number} from node {from} to {to} ({op}, {size} bytes)")
}

/// The counts of one flow.
#[derive(Default)]
pub(super) struct Tally {
    pub messages: Messages,
    /// Deliveries into the wrong receive buffer.
    misplaced: u64,
}

impl Tally {
    /// A loss, a duplicate or an overtaking shifts later sends into other buffers, and is not held
    /// against them. Without one, a send in the wrong buffer is corrupted.
    pub fn add_to(&self, total: &mut Messages) {
        let Messages { sent, delivered, failed, lost, duplicated, corrupted, reordered } =
            self.messages;
        let unexplained = if lost + duplicated + reordered == 0 { self.misplaced } else { 0 };
        total.sent += sent;
        total.delivered += delivered - unexplained;
        total.failed += failed;
        total.lost += lost;
        total.duplicated += duplicated;
        total.corrupted += corrupted + unexplained;
        total.reordered += reordered;
    }
}
