//! The network manager's reach and waits. docs/manager.md describes the protocol.
//!
//! The manager keeps this pace, and the default `transport.timeout` allows for it.

use crate::link::PASS_CYCLES;
use crate::steward::{LONG_DWORDS, SHORT_DWORDS};

/// With more rings each way, an errand would have little room for routes.
pub const REACH: usize = 24;

/// How often an errand is sent before its silence ends a round, unless errands have been lost.
pub const FEWEST_TRIES: u32 = 3;

/// How many errands are on their way at once. A steward queues four long ones, and a late one may
/// still be about.
pub const MOST_OPEN: usize = 3;

/// How many routes fit in an errand, beside its other steps and so many hops, out and back.
pub fn routes_in_errand(hops: usize) -> usize {
    const OTHER_DWORDS: usize = 9;
    LONG_DWORDS - OTHER_DWORDS - hops.min(2 * REACH)
}

/// What decides the pace. The times are in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub nodes: usize,
    /// The most that a packet may travel.
    pub rings: usize,
    /// Of the longest ring.
    pub members: usize,
    pub cable: u64,
    /// From a packet's leaving one crossbar to its leaving the next, at most.
    pub hop_lifetime: u64,
    /// One way between a CPU and its node.
    pub host_latency: u64,
}

/// A manager's waits, in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// Between the leader's rounds, and between a follower's looks.
    pub pause: u64,
    /// The silence after which the first follower takes over.
    pub lease: u64,
    /// How much longer each further follower waits.
    pub stagger: u64,
    /// What a short errand is allowed for each hop before it is sent again.
    pub hop: u64,
    /// Outlasts every packet that was routed before the last node froze.
    pub drain: u64,
    /// From a fault, which may kill the leader, until the flows that it stopped run again.
    pub repair: u64,
}

impl Timing {
    /// For a transport with this `timeout`. No wait grows with it beyond 2^18 cycles.
    pub fn new(scale: Scale, timeout: u64) -> Self {
        const LONGEST_PAUSE: u64 = 8192;

        let (nodes, rings) = (scale.nodes as u64, scale.rings.min(REACH) as u64);
        let pause = (timeout / 32).min(LONGEST_PAUSE);
        let hop = scale.hop_lifetime / 12;
        // Each ring that lies further out is polled only once the one before it has answered.
        let round = nodes * scale.errand(SHORT_DWORDS) + rings * hop;
        let pass = nodes * scale.errand(LONG_DWORDS);
        // Beats are a pause and a round apart, or a pass during an installation.
        let lease = pause + (2 * round).max(pass) + 4 * hop;
        // The packet may still have been in its first crossbar, and presets come back by a sweep.
        let drain = scale.hop_lifetime + scale.hop_lifetime / 3 + 2 * nodes;

        // A follower of higher rank waits longer, but then has fewer nodes to repair.
        let take_over = pause + lease;
        let lost_round = round + u64::from(FEWEST_TRIES) * hop * (2 * rings + 2);
        let loads = nodes.div_ceil(routes_in_errand(2 * scale.rings) as u64);
        let work = take_over.max(lost_round) + round + 2 * pass + (loads * pass).max(drain);
        // Traffic delays the leader's accesses, and each flow has yet to probe.
        let repair = work + work / 4;
        Self { pause, lease, stagger: 2 * scale.errand(SHORT_DWORDS), hop, drain, repair }
    }
}

impl Scale {
    /// The cycles that each of a series of errands takes, by the leader's accesses or by its flight.
    fn errand(self, dwords: usize) -> u64 {
        const STORE_CYCLES: u64 = 10;
        /// A steward's time for each doubleword that it passes on.
        const RELAY_CYCLES: u64 = 4;
        const LOADS: u64 = 4;

        let accesses = dwords as u64 * STORE_CYCLES + LOADS * 2 * self.host_latency;
        let lap = self.members as u64 * (self.cable + PASS_CYCLES);
        // The average trip goes half as far as the longest, and comes back.
        let flight = self.rings.min(REACH) as u64 * (dwords as u64 * RELAY_CYCLES + lap);
        accesses.max(flight / MOST_OPEN as u64)
    }
}
