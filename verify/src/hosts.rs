//! The hosts that properties put a node in.

use proptest::prelude::*;
use proptest::sample::select;
use scivia_gen::Design;
use scivia_sim::axi::Pace;
use scivia_sim::pcie::{Placement, Settings};

/// More than any check makes a driver take, so that events without end are no hang.
pub(crate) const MOST_EVENTS: usize = 4096;

/// Hosts with any payload, completion, store and load sizes, CPU limits, latency, jitter and back-pressure.
/// They shrink toward the default host with the design's latency.
pub fn any_host(design: &Design) -> impl Strategy<Value = Settings> + use<> {
    let sizes = (
        select(&[256, 128, 512]),
        select(&[512, 128, 256, 1024, 2048, 4096]),
        select(&[256, 128, 64]),
        select(&[64, 8, 16]),
    );
    let percent = || prop_oneof![Just(0), 1..60u8];
    let latency = prop_oneof![Just(design.host_latency()), 1..150u64];
    let timing = (latency, prop_oneof![Just(0), 1..100u64], percent(), percent());
    let placement = select(&[Placement::Mixed, Placement::Low, Placement::High]);
    let cpu = (select(&[64, 8]), select(&[32, 4, 256]), select(&[32, 1, 256]));
    (sizes, timing, placement, cpu).prop_map(|(sizes, timing, placement, cpu)| {
        let (load_bytes, open_loads, backlog) = cpu;
        let (max_payload, max_read_request, completion_bytes, store_bytes) = sizes;
        let (latency, completion_jitter, busy_percent, pause_percent) = timing;
        Settings {
            latency,
            max_payload,
            max_read_request,
            completion_bytes,
            store_bytes,
            load_bytes,
            open_loads,
            backlog,
            completion_jitter,
            busy_percent,
            pause_percent,
            placement,
            ..Settings::default()
        }
    })
}

/// Either end of an AXI4 bus, which holds each channel up in less than `limit` percent of cycles.
pub(crate) fn any_pace(limit: u8) -> impl Strategy<Value = Pace> {
    let percent = || prop_oneof![Just(0), 1..limit];
    let delay = || prop_oneof![2 => Just(0), 1 => 1..3u64, 2 => 1..40u64];
    let manners = (prop::bool::weighted(0.4), prop_oneof![2 => Just(256), 1 => 1..=4usize]);
    (delay(), delay(), percent(), percent(), manners).prop_map(
        |(latency, jitter, busy_percent, pause_percent, (waits_for_valid, outstanding))| Pace {
            latency,
            jitter,
            busy_percent,
            pause_percent,
            waits_for_valid,
            outstanding,
        },
    )
}
