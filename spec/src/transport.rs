//! The transport's fields, sizes and waits. docs/transport.md describes the protocol.
//!
//! A flow is what one node sends to one peer on one lane.

use crate::{fabric, layout, link};

/// The counters, in the order of `counter_select`.
pub const COUNTERS: &[&str] = &[
    "resends",
    "probes",
    "requests_failed",
    "requests_delivered",
    "duplicates",
    "requests_after_gaps",
    "conflicts",
    "acknowledgements",
];

/// The bits of `occupied`.
pub const QUEUES: &[&str] =
    &["slots", "transmitter", "outcomes", "arrival", "result", "owed", "replier"];

pub const LANES: usize = 4;

/// What travels on each lane.
pub mod lane {
    pub const VIA: u64 = 0;
    /// Window stores alone, so that they never wait for a host read.
    pub const STORES: u64 = 1;
    /// Window loads and locks.
    pub const LOADS: u64 = 2;
    /// And the mailboxes' messages.
    pub const DATAGRAMS: u64 = 3;

    /// On an AXI4 node: coherent steps to a home, and to a cache. A home whose memory stalls
    /// then holds up no step to its node's cache.
    pub const HOMES: u64 = VIA;
    pub const CACHES: u64 = DATAGRAMS;
}

/// Packets in the resend buffer, and so the most requests between their grants and their outcomes.
/// One is kept for each lane, and the rest are common.
pub const SLOTS: u64 = 56;

/// A flow gets a further slot only while the free common ones outnumber its own by more than this.
pub const SPARE_SLOTS: u64 = 25;

/// This many flows with several slots each are a crowd. A flow then gets a third slot only while
/// at most a window of common ones is taken: more would only lengthen its queue.
pub const CROWD: u64 = 4;

/// Ticks that a parked sender has to answer its call, before those behind it are called too.
pub const CALL_TICKS: u64 = 8;

/// Packets that a flow may have unacknowledged, and the statuses in an acknowledgement.
pub const WINDOW: u64 = 12;

/// Each packet takes three visits of three cycles to its flow: its grant, its commit and its end.
pub const UNPACED_SPACING: u64 = 9;

/// The status of an outcome. 1 to 7 are the target's own.
pub mod status {
    pub const DONE: u64 = 0;
    /// The flow made no progress for the timeout. The request took effect once or never.
    pub const TIMEOUT: u64 = 8;
    /// The id is no node's, or a switch's.
    pub const NO_SUCH_NODE: u64 = 9;
    /// The request took effect once, before the reset, or never.
    pub const PEER_RESET: u64 = 10;
}

layout! {
    /// The control symbol.
    pub mod control {
        LANE: 15..=14,
        /// A request's number. In a response, the number of the first request without a result.
        SEQUENCE: 13..=0,
    }

    /// A response's status, forwId and backId symbols.
    pub mod acknowledgement {
        /// The bridge had no room: send nothing more until called. Makes sStat 4.
        CONFLICT: 46,
        /// The response is the answer to the read or lock before `SEQUENCE`.
        ANSWER: 42,
        /// The receiver was reset, and this flow has not been opened since.
        CLOSED: 41,
        /// Every accepted request has its result: send on from `SEQUENCE`.
        RESEND: 40,
        /// Three bits for each of the requests before `SEQUENCE`, the newest lowest.
        STATUSES: 35..=0,
    }
}

/// The transport's waits. It counts them in ticks; each figure here is in cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// At least the round trip of a packet on idle rings.
    pub tick: u64,
    /// How long a request waits for room in the bridge before it gets a conflict.
    pub room_wait: u64,
    /// No packet is acted on later than this after the link took it.
    pub lifetime: u64,
    /// How long a node neither sends nor listens after a reset. A whole number of ticks.
    pub silence: u64,
    /// How long a flow sends nothing after a failure.
    pub rest: u64,
    /// The longest wait between two probes. A power of two of ticks.
    pub longest_probe_wait: u64,
    /// A shorter timeout could fail requests on an idle ring.
    pub least_timeout: u64,
    /// A node takes at least this long for each packet, so that no flow's sequence numbers come
    /// round while a request and its answer live. Beyond [`UNPACED_SPACING`] that needs a pacer.
    pub spacing: u64,
}

impl Timing {
    /// For a ring of `members` whose deepest link queue has `slots`.
    pub fn new(members: usize, cable: usize, slots: usize, timeout: u64) -> Self {
        Self::across(1, link::Timing::new(members, cable, slots), members, cable, timeout)
    }

    /// For routes over as many as `rings` rings of `members`, whose links have these times.
    pub fn across(
        rings: usize,
        link: link::Timing,
        members: usize,
        cable: usize,
        timeout: u64,
    ) -> Self {
        // A packet's way through both nodes, without the ring.
        const NODE_CYCLES: u64 = 200;
        // A packet's wait for the flow tables.
        const TABLE_CYCLES: u64 = 128;
        // Enough for a bridge's TLB misses. The ring fills with busy retries meanwhile.
        const LONGEST_ROOM_WAIT: u64 = 1024;
        // Time stamps have 16 bits; the other half of their range is for late looks at them.
        const MOST_TICKS: u64 = 1 << 15;
        // So many probes fit in the timeout that bit errors alone never fail a request.
        const PROBES: u64 = 32;
        // The grants that a flow needs before an old number can pass for a new one. The old one
        // may be a window behind, the new one a window ahead, and some slots are granted already.
        const GRANTS_TO_WRAP: u64 = control::SEQUENCE.max() - 2 * WINDOW - SLOTS;

        let rings = rings as u64;
        // Any longer, and the link would drop the packets behind.
        let room_wait = link.age_tick.min(LONGEST_ROOM_WAIT);
        // A request can wait for room behind another that does.
        let on_one_ring = link.lifetime + 2 * room_wait + TABLE_CYCLES;
        // An acknowledgement may be written before a crossbar has let it in.
        let entry = if rings == 1 { 0 } else { (fabric::HOST_TICKS + 1) * link.age_tick };
        let lifetime = entry + on_one_ring + (rings - 1) * link.onward_lifetime;
        // A request and its response. But a reset empties the node's own output queues, which one
        // of the two has to pass, and responses do not wait for room.
        let silence = 2 * lifetime - entry - link.own_ticks * link.age_tick - 2 * room_wait;
        // Up to three packets may still be waiting for the link when a flow falls silent.
        let rest = 2 * lifetime + 3 * if rings == 1 { lifetime } else { entry };
        let lap = members as u64 * (cable as u64 + link::PASS_CYCLES);
        let round_trip = NODE_CYCLES + rings * lap + (rings - 1) * 2 * fabric::CHANGE_CYCLES;
        let tick = round_trip.max(timeout.max(rest).div_ceil(MOST_TICKS));
        Self {
            tick,
            room_wait,
            lifetime,
            silence: silence.next_multiple_of(tick),
            rest,
            longest_probe_wait: tick << (timeout / PROBES / tick).clamp(2, 64).ilog2(),
            least_timeout: 4 * round_trip,
            // A stale read is answered again, under its old number.
            spacing: (2 * lifetime).div_ceil(GRANTS_TO_WRAP).max(UNPACED_SPACING),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_acknowledgement_has_a_status_for_each_packet_of_the_window() {
        assert_eq!(acknowledgement::STATUSES.width as u64, 3 * WINDOW);
    }

    #[test]
    fn a_small_ring_starts_within_a_few_thousand_cycles() {
        assert!(Timing::new(4, 2, 4, 125_000).silence < 6_000);
    }

    /// Nodes, members of the longest ring, and rings on the longest route: plain rings, tori, and
    /// named rings in a chain.
    const SHAPES: [(usize, usize, usize); 11] = [
        (2, 2, 1),
        (96, 96, 1),
        (4096, 4096, 1),
        (9, 3, 5),
        (676, 26, 5),
        (4096, 64, 5),
        (4096, 2048, 5),
        (4096, 16, 7),
        (4096, 1024, 7),
        (1024, 2, 1023),
        (1024, 512, 513),
    ];

    fn at_the_limits(check: impl Fn(usize, u64, Timing)) {
        for (nodes, members, rings) in SHAPES {
            for (cable, slots) in [(1, 1), (2, 4), (600, 4), (1, 16), (4096, 1), (4096, 16)] {
                for timeout in [1_000, u32::MAX.into()] {
                    let ring = link::Timing::new(members, cable, slots);
                    let link = if rings == 1 { ring } else { ring.among(nodes, slots) };
                    check(nodes, timeout, Timing::across(rings, link, members, cable, timeout));
                }
            }
        }
    }

    #[test]
    fn at_the_limits_waits_fit_their_counters() {
        at_the_limits(|nodes, timeout, timing| {
            assert!(timing.tick.max(timing.spacing) < 1 << 32, "{timing:?}");
            assert!(timing.rest.max(timeout) <= timing.tick << 15, "{timing:?}");
            assert!(timing.silence > (nodes.next_power_of_two() * LANES) as u64, "{timing:?}");
        });
    }

    #[test]
    fn at_the_limits_sequence_numbers_outlast_a_request_and_its_answer() {
        at_the_limits(|_, _, timing| {
            let fresh_numbers = (1 << control::SEQUENCE.width) - 2 * WINDOW - SLOTS;
            assert!(fresh_numbers * timing.spacing > 2 * timing.lifetime, "{timing:?}");
        });
    }
}
