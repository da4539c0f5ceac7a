//! What is checked: the requests, the faults, and the safeguard that is left out, if any.

use super::wire::{Id, SILENCE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Write,
    Read,
    Lock,
}

/// A rule of the protocol that a scenario can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safeguard {
    /// A receiver delivers only the sequence number that it expects.
    SequenceCheck,
    /// An acknowledgement repeats the statuses of a whole window.
    SavedStatuses,
    /// A sender keeps within that window.
    Window,
    /// A request is acknowledged when its result is in, not when it is accepted.
    ResultFirst,
    /// A lock's result is saved, and the lock is not run again.
    SavedResult,
    /// Reads and writes wait for each other.
    Fence,
    /// A lock travels alone.
    LoneLock,
    /// Each lane has its own sequence numbers at the receiver.
    SeparateLanes,
    /// A sender that hears nothing asks.
    Probe,
    /// A receiver that refused a request calls for it again.
    Recall,
    /// No packet outlives its lifetime.
    Lifetime,
    /// A sender that was reset or gave up keeps silent for two lifetimes.
    SenderSilence,
    /// So does a receiver that was reset.
    ReceiverSilence,
    /// A receiver that was reset delivers nothing until it is opened.
    ClosedState,
    /// A receiver names the next sequence number only when all its results are in.
    Settling,
    /// Requests survive the answer "closed" only if they are too young to have run.
    Freshness,
    /// A receiver does not open while its answer "closed" may be on the way.
    Hush,
}

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub name: &'static str,
    /// The lane and kind of each request, in order.
    pub requests: &'static [(u8, Kind)],
    /// Packets on the way at once.
    pub packets: usize,
    /// Resets of either node, and timeouts, in all.
    pub upsets: u8,
    pub without: Option<Safeguard>,
}

impl Scenario {
    pub fn has(&self, safeguard: Safeguard) -> bool {
        self.without != Some(safeguard)
    }

    pub fn kind(&self, id: Id) -> Kind {
        self.requests[usize::from(id)].1
    }

    pub fn ids(&self, lane: u8) -> impl Iterator<Item = Id> {
        (0..).zip(self.requests).filter(move |(_, request)| request.0 == lane).map(|(id, _)| id)
    }

    /// Without the safeguard it is one tick short, which shows that none of it is spare.
    pub fn silence(&self, safeguard: Safeguard) -> u8 {
        SILENCE - u8::from(!self.has(safeguard))
    }
}

const WRITE: (u8, Kind) = (0, Kind::Write);
const READ: (u8, Kind) = (0, Kind::Read);
const LOCK: (u8, Kind) = (0, Kind::Lock);

const fn scenario(name: &'static str, requests: &'static [(u8, Kind)], upsets: u8) -> Scenario {
    Scenario { name, requests, packets: 2, upsets, without: None }
}

pub const WRITES: Scenario = scenario("writes", &[WRITE, WRITE, WRITE], 0);
pub const READS: Scenario = scenario("reads", &[WRITE, READ, READ, WRITE], 0);
pub const LOCKS: Scenario = scenario("locks", &[LOCK, LOCK, WRITE], 0);
pub const LANES: Scenario = scenario("lanes", &[WRITE, (1, Kind::Lock)], 0);
pub const UPSET_WRITES: Scenario = scenario("writes, upset", &[WRITE, WRITE], 1);
pub const UPSET_ANSWERS: Scenario = scenario("lock and read, upset", &[LOCK, READ], 1);

pub const ALL: [Scenario; 6] = [WRITES, READS, LOCKS, LANES, UPSET_WRITES, UPSET_ANSWERS];
