//! The TLB grants what the table allows, and nothing else.

use scivia_spec::page_table::{Handle, PAGES, Rights};

use super::{
    harness::{CLIENTS, Harness, PAGES_IN_USE},
    table::Access,
};
use crate::prelude::*;

/// Pages that a program uses, from a base: a run of neighbours, and pages that differ from the
/// first in one bit, which crowd its set.
const POOL: usize = 30;

fn page(base: u64, index: usize) -> u64 {
    if index < 10 { (base + index as u64) % PAGES } else { base ^ 1 << (index - 10) }
}

#[derive(Clone, Debug)]
enum Step {
    /// With the entry's tag and key, or with one of their 24 bits flipped.
    Access {
        client: usize,
        page: usize,
        flip: Option<u32>,
        offset: u64,
        bytes: u64,
        remote: bool,
    },
    Map {
        page: usize,
        tag: u16,
        key: u16,
        rights: [bool; 3],
    },
    Unmap {
        page: usize,
    },
    Invalidate,
    Wait(u64),
}

fn access() -> impl Strategy<Value = Step> + Clone {
    let place = (prop_oneof![0..4096u64, 3840..4096u64], prop_oneof![1..=16u64, 1..=256u64]);
    let flip = prop::option::weighted(0.3, 0..24u32);
    (0..CLIENTS, pool_index(), flip, place, any::<bool>()).prop_map(
        |(client, page, flip, (offset, bytes), remote)| Step::Access {
            client,
            page,
            flip,
            offset,
            bytes,
            remote,
        },
    )
}

/// Favours a few pages, so that accesses and changes meet.
fn pool_index() -> impl Strategy<Value = usize> + Clone {
    prop_oneof![0..3usize, 0..POOL]
}

fn map() -> impl Strategy<Value = Step> {
    let rights = prop::array::uniform3(prop::bool::weighted(0.7));
    (pool_index(), 0..4096u16, 0..4096u16, rights).prop_map(|(page, tag, key, rights)| Step::Map {
        page,
        tag,
        key,
        rights,
    })
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => access(),
        3 => map(),
        1 => pool_index().prop_map(|page| Step::Unmap { page }),
        2 => Just(Step::Invalidate),
        4 => (0..60u64).prop_map(Step::Wait),
    ]
}

/// The base page, the host's latency and the share of stalled cycles.
type Setting = (u64, u64, u8);

fn setting() -> impl Strategy<Value = Setting> {
    (
        prop_oneof![4 => 0..PAGES, 1 => Just(PAGES_IN_USE - 2)],
        0..70u64,
        prop_oneof![Just(0), 0..70u8],
    )
}

fn run(rig: &Rig, (base, latency, stall): Setting, steps: &[Step]) -> Verdict {
    let mut tlb = Harness::new(rig, (0..POOL).map(|index| page(base, index)), latency, stall)?;
    for step in steps {
        match *step {
            Step::Access { client, page: index, flip, offset, bytes, remote } => {
                let good = tlb.access(page(base, index));
                let flaw = flip.map_or(0, |bit| 1u32 << bit);
                let access = Access {
                    address: good.address + offset,
                    handle: Handle(good.handle.0 ^ flaw >> 12 << 20),
                    tag: good.tag ^ (flaw % 4096) as u16,
                    // Only writes may try to leave their page.
                    bytes: if client < 2 { bytes.min(256 - offset % 256) } else { bytes },
                    lane: (offset + bytes) % 8,
                    remote,
                };
                tlb.ask(client, access);
            }
            Step::Map { page: index, tag, key, rights: [write, remote_write, remote_read] } => {
                if page(base, index) < PAGES_IN_USE {
                    tlb.map(
                        page(base, index),
                        tag,
                        key,
                        Rights { write, remote_write, remote_read },
                    );
                }
            }
            Step::Unmap { page: index } => tlb.unmap(page(base, index)),
            Step::Invalidate => tlb.invalidate()?,
            Step::Wait(cycles) => tlb.run(cycles)?,
        }
    }
    tlb.finish()?;
    let verdicts: Vec<_> = (0..CLIENTS).flat_map(|c| tlb.client(c).verdicts.clone()).collect();
    let refusals = verdicts.iter().filter(|&&allowed| !allowed).count();
    assert_eq!(tlb.counter("tlb_faults")?, refusals as u64);
    assert_eq!(tlb.counter("tlb_hits")? + tlb.counter("tlb_misses")?, verdicts.len() as u64);
    Ok(())
}

fn nothing_is_granted_against_tag_key_or_rights(
    rig: &Rig,
    (setting, maps, accesses): (Setting, Vec<Step>, Vec<Step>),
) -> Verdict {
    // The entries change only before the first access, so the invalidation leaves one answer.
    run(rig, setting, &[maps, vec![Step::Invalidate, Step::Wait(20)], accesses].concat())
}

fn no_dma_reaches_a_page_after_its_invalidation(
    rig: &Rig,
    (setting, steps): (Setting, Vec<Step>),
) -> Verdict {
    run(rig, setting, &steps)
}

/// The page is withdrawn at each cycle of a walk that fetches it, for itself or as a neighbour.
fn fill_that_races_an_invalidation_is_not_kept(
    rig: &Rig,
    (client, victim, stall): (usize, u64, u8),
) -> Verdict {
    let mut tlb = Harness::new(rig, [0], 10, stall)?;
    for delay in 0..50 {
        for page in 0..8 {
            tlb.map(page, 1, 1, Rights::ALL);
        }
        tlb.invalidate()?;
        tlb.finish()?;
        tlb.ask(client, tlb.access(0));
        tlb.run(delay)?;
        tlb.unmap(victim);
        tlb.invalidate()?;
        tlb.finish()?;
        assert!(!tlb.touch(client, victim)?);
    }
    Ok(())
}

/// The host takes more reads than the TLB can count, and is slow to answer.
fn invalidation_waits_for_every_read_in_flight(rig: &Rig, reader: usize) -> Verdict {
    let mut tlb = Harness::new(rig, [0], 5, 0)?;
    tlb.readers[reader].host.latency = 400;
    tlb.map(0, 0, 0, Rights::ALL);
    (0..20).for_each(|_| tlb.ask(reader, tlb.access(0)));
    tlb.run(200)?;
    tlb.unmap(0);
    tlb.invalidate()?;
    tlb.finish()
}

fn invalid_entry_faults_every_time_and_works_once_made_valid(
    rig: &Rig,
    (client, page): (usize, u64),
) -> Verdict {
    let line = page / 8 * 8;
    let mut tlb = Harness::new(rig, [page], 5, 0)?;
    // A neighbour's walk passes over the invalid entry first.
    (line..line + 8).filter(|&other| other != page).for_each(|p| tlb.map(p, 0, 0, Rights::ALL));
    tlb.touch(client, line)?;
    assert!(!tlb.touch(client, page)? && !tlb.touch(client, page)?);
    tlb.map(page, 0, 0, Rights::ALL);
    assert!(tlb.touch(client, page)?);
    Ok(())
}

fn failed_host_read_spoils_only_its_own_access(rig: &Rig, (reader, stall): (usize, u8)) -> Verdict {
    let mut tlb = Harness::new(rig, [0], 5, stall)?;
    // The harness cannot foresee a failed walk, so the entry becomes valid only behind it.
    tlb.walker.failures = 1;
    tlb.ask(reader, tlb.access(0));
    tlb.run(1)?;
    tlb.map(0, 0, 0, Rights::ALL);
    tlb.readers[reader].host.failures = 20;
    (0..21).for_each(|_| tlb.ask(reader, tlb.access(0)));
    tlb.finish()?;
    assert_eq!(tlb.client(reader).verdicts, [&[false][..], &[true; 21]].concat());
    assert_eq!(tlb.counter("tlb_walk_errors")?, 1);
    Ok(())
}

fn a_walk_never_reads_the_slot_that_is_being_installed(rig: &Rig, client: usize) -> Verdict {
    let mut harness = Harness::new(rig, [0], 10, 0)?;
    harness.map(0, 1, 1, Rights::ALL);
    harness.keep_installing(true);
    harness.ask(client, harness.access(0));
    harness.run(50)?;
    harness.keep_installing(false);
    harness.finish()?;
    assert!(harness.client(client).verdicts.ends_with(&[true]));
    Ok(())
}

properties! {
    a_walk_never_reads_the_slot_that_is_being_installed: 16 cases of 0..CLIENTS;
    nothing_is_granted_against_tag_key_or_rights:
        24 cases of (setting(), vec(map(), 0..60), vec(access(), 1..100));
    no_dma_reaches_a_page_after_its_invalidation: 48 cases of (setting(), vec(any_step(), 1..150));
    fill_that_races_an_invalidation_is_not_kept:
        16 cases of (0..CLIENTS, prop_oneof![Just(0), 0..8u64], prop_oneof![Just(0), 0..50u8]);
    invalid_entry_faults_every_time_and_works_once_made_valid:
        16 cases of (0..CLIENTS, 0..PAGES_IN_USE);
    invalidation_waits_for_every_read_in_flight: 16 cases of 0..2usize;
    failed_host_read_spoils_only_its_own_access: 16 cases of (0..2usize, 0..50u8);
}
