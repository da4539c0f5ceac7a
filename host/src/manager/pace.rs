//! How long a manager waits for each thing.

use std::time::Duration;

use scivia_routes::Topology;

/// What a manager needs to know of its design's speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Speeds {
    pub clock_hz: u64,
    /// The most cycles from a packet's leaving one crossbar to its leaving the next.
    pub hop_lifetime: u64,
    /// `transport.timeout`, in cycles.
    pub timeout: u64,
    /// Cycles one way between the CPU and its node.
    pub host_latency: u64,
}

impl Speeds {
    /// With a host that is 32 cycles away.
    pub fn new(clock_hz: u64, hop_lifetime: u64, timeout: u64) -> Self {
        Self { clock_hz, hop_lifetime, timeout, host_latency: 32 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// Between the leader's rounds, and between a follower's looks.
    pub pause: Duration,
    /// The silence after which the first follower takes over.
    pub lease: Duration,
    /// How much longer each further follower waits.
    pub stagger: Duration,
    /// What a short errand is allowed for each hop before it is sent again.
    pub hop: Duration,
    /// Outlasts every packet that was routed before the last node froze.
    pub drain: Duration,
}

impl Pace {
    pub fn new(topology: &Topology, speeds: Speeds) -> Self {
        const LONGEST_PAUSE: u64 = 8192;
        // The loads and stores of one poll, without their flight.
        const POLL_CYCLES: u64 = 160;

        let Speeds { clock_hz, hop_lifetime, timeout, host_latency } = speeds;
        let nodes = topology.nodes() as u64;
        let pause = (timeout / 32).min(LONGEST_PAUSE);
        let hop = hop_lifetime / 12;
        let poll = POLL_CYCLES + 8 * host_latency;
        // Each ring that lies further out is polled only once the one before it has answered.
        let round = nodes * poll + topology.most_rings() as u64 * hop;
        let time = |cycles: u64| {
            let nanoseconds = u128::from(cycles) * 1_000_000_000;
            Duration::from_nanos_u128(nanoseconds.div_ceil(clock_hz.max(1).into()))
        };
        Self {
            pause: time(pause),
            lease: time(pause + 2 * round + 4 * hop),
            stagger: time(2 * poll),
            hop: time(hop),
            // The packet may still have been in its first crossbar, and presets come back by a sweep.
            drain: time(hop_lifetime + hop_lifetime / 3 + 2 * nodes),
        }
    }
}
