//! The TLB is as fast as it says, and starves nobody.

use std::error::Error;
use std::iter::repeat_n;

use scivia_spec::page_table::Rights;

use super::harness::{CLIENTS, Harness, PAGES_IN_USE};
use crate::prelude::*;

/// What earns a walk the rest of its line.
const HITS_A_LINE: usize = 32;

/// A TLB whose table maps `pages`.
fn mapping(
    rig: &Rig,
    pages: impl IntoIterator<Item = u64> + Clone,
    latency: u64,
) -> Result<Harness, Box<dyn Error>> {
    let mut tlb = Harness::new(rig, pages.clone(), latency, 0)?;
    pages.into_iter().for_each(|page| tlb.map(page, 7, 9, Rights::ALL));
    Ok(tlb)
}

fn cache_judges_a_lookup_a_cycle_in_three_cycles(
    rig: &Rig,
    (page, claims): (u64, Vec<(u64, bool)>),
) -> Verdict {
    const CHECK: u64 = 0;
    const FILL: u64 = 2;
    let mut cache = rig.bench("entry_cache")?;
    let lookups = cache.sender("lookup", ["purpose", "page", "client"]);
    cache.set("entry_tag", 1);
    cache.set("entry_frame", 0x1234);
    cache.reset()?;
    lookups.send([FILL, page, 0]);
    cache.until("the fill", 5000, |_| lookups.pending() == 0)?;
    cache.tick()?;
    lookups.send_all(claims.iter().map(|&(client, _)| [CHECK, page, 1 << client]));
    cache.run(2)?;
    for (client, good) in claims {
        assert_eq!(cache.get("claimant"), 1 << client);
        cache.set("claim_tag", good.into());
        cache.tick()?;
        let seen = ["answered", "verdict_allowed", "verdict_frame"].map(|port| cache.get(port));
        assert_eq!(seen, [1 << client, good.into(), 0x1234]);
    }
    Ok(())
}

/// While another client waits for a walk that the host does not answer.
fn hit_reaches_the_host_in_five_cycles_despite_a_miss(
    rig: &Rig,
    (client, other): (usize, usize),
) -> Verdict {
    let mut tlb = mapping(rig, [0, 64], 5)?;
    tlb.touch(client, 0)?;
    tlb.walker.words.set_stall(100);
    tlb.ask((client + other) % CLIENTS, tlb.access(64));
    tlb.run(30)?;
    let asked = tlb.bench.cycle();
    tlb.ask(client, tlb.access(0));
    tlb.run(30)?;
    match client {
        0 | 1 => assert_eq!(tlb.readers[client].host.latest - asked, 5),
        _ => assert_eq!(tlb.writes.writers[client - 2].latest - asked, 5),
    }
    assert_eq!(tlb.client(client).verdicts, [true; 2]);
    assert!(tlb.client((client + other) % CLIENTS).verdicts.is_empty());
    tlb.walker.words.set_stall(0);
    tlb.finish()
}

fn stream_misses_once_a_line_and_the_cache_holds_all_its_entries(
    rig: &Rig,
    (client, block): (usize, u64),
) -> Verdict {
    let entries = rig.design().params().tlb_entries as u64;
    let line = 1 << (entries / 4).clamp(1, 8).ilog2();
    let first = (block * 8).next_multiple_of(entries.next_power_of_two());
    let pages = first..first + entries;
    let mut tlb = mapping(rig, pages.clone(), 0)?;
    let stream =
        pages.clone().flat_map(|page| repeat_n(page, 1 + HITS_A_LINE.div_ceil(line as usize)));
    for page in stream.chain(pages) {
        assert!(tlb.touch(client, page)?);
    }
    assert_eq!(tlb.counter("tlb_misses")?, entries.div_ceil(line));
    Ok(())
}

/// They take turns, packet by packet, and each has a page at the start of a line.
fn streams_a_power_of_two_apart_do_not_thrash(rig: &Rig, (client, apart): (usize, u32)) -> Verdict {
    let streams = rig.design().params().tlb_entries.min(64) as u64 / 4;
    let stride = 8 << apart;
    let mut tlb = mapping(rig, (0..streams * 8).map(|n| n / 8 * stride + n % 8), 0)?;
    for page in (0..16).flat_map(|_| 0..streams).map(|stream| stream * stride) {
        assert!(tlb.touch(client, page)?);
    }
    let misses = tlb.counter("tlb_misses")?;
    assert!(misses <= 4 * streams, "{streams} streams missed {misses} times");
    Ok(())
}

/// Every client is always asking, and a new invalidation begins whenever one ends.
fn invalidations_and_clients_never_starve_one_another(
    rig: &Rig,
    ([walks, latency], pause, misses): ([u64; 2], u64, bool),
) -> Verdict {
    let pages: [u64; CLIENTS] =
        std::array::from_fn(|client| if misses { 1024 * client as u64 } else { 0 });
    let mut tlb = mapping(rig, pages, latency)?;
    tlb.walker.latency = walks;
    for _ in 0..40 {
        tlb.invalidate()?;
        let mut idle = 0;
        tlb.until("an invalidation", |tlb| {
            for (client, page) in pages.into_iter().enumerate() {
                if tlb.client(client).open.len() < 12 {
                    tlb.ask(client, tlb.access(page));
                }
            }
            idle += u64::from(!tlb.is_invalidating());
            idle > pause
        })?;
    }
    let served: Vec<_> = (0..CLIENTS).map(|client| tlb.client(client).verdicts.len()).collect();
    assert!(served.iter().all(|&accesses| accesses >= 5), "served {served:?}");
    tlb.finish()
}

properties! {
    cache_judges_a_lookup_a_cycle_in_three_cycles:
        16 cases of (0..PAGES_IN_USE, vec((0..CLIENTS as u64, any::<bool>()), 1..30));
    hit_reaches_the_host_in_five_cycles_despite_a_miss: 16 cases of (0..CLIENTS, 1..CLIENTS);
    stream_misses_once_a_line_and_the_cache_holds_all_its_entries:
        16 cases of (0..CLIENTS, 0..100_000u64);
    streams_a_power_of_two_apart_do_not_thrash: 16 cases of (0..CLIENTS, 0..9u32);
    invalidations_and_clients_never_starve_one_another:
        6 cases of ([0..20u64, 0..120u64], prop_oneof![Just(0), 0..200u64], any::<bool>());
}
