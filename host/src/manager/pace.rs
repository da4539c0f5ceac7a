//! How long a manager waits for each thing.

use std::time::Duration;

use scivia_routes::Topology;
use scivia_spec::manager::{Scale, Timing};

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
    /// Cycles of flight in each cable.
    pub cable: u64,
}

impl Speeds {
    /// With a host that is 32 cycles away, and cables of 2.
    pub fn new(clock_hz: u64, hop_lifetime: u64, timeout: u64) -> Self {
        Self { clock_hz, hop_lifetime, timeout, host_latency: 32, cable: 2 }
    }
}

/// The waits of a [`Timing`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    pub pause: Duration,
    pub lease: Duration,
    pub stagger: Duration,
    pub hop: Duration,
    pub drain: Duration,
    /// A load of a register that takes longer has waited for stores to time out.
    pub patience: Duration,
}

impl Pace {
    pub fn new(topology: &Topology, speeds: Speeds) -> Self {
        let Timing { pause, lease, stagger, hop, drain, .. } = timing(topology, speeds);
        let time = |cycles: u64| {
            let nanoseconds = u128::from(cycles) * 1_000_000_000;
            Duration::from_nanos_u128(nanoseconds.div_ceil(speeds.clock_hz.max(1).into()))
        };
        Self {
            pause: time(pause),
            lease: time(lease),
            stagger: time(stagger),
            hop: time(hop),
            drain: time(drain),
            patience: time((speeds.timeout / 2).max(longest_look(speeds))),
        }
    }
}

/// The cycles that a look into the inbox can take while no window store is in its way. Its loads
/// follow the stores of the open errands, and each errand may have to wait for its link.
fn longest_look(speeds: Speeds) -> u64 {
    const LOADS: u64 = 4;
    2 * speeds.hop_lifetime + LOADS * 2 * speeds.host_latency
}

pub(super) fn timing(topology: &Topology, speeds: Speeds) -> Timing {
    let Speeds { hop_lifetime, timeout, host_latency, cable, .. } = speeds;
    let (nodes, rings, members) =
        (topology.nodes(), topology.most_rings(), topology.longest_ring());
    Timing::new(Scale { nodes, rings, members, cable, hop_lifetime, host_latency }, timeout)
}
