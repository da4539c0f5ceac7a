//! A peer reaches what was exported to it, for as long as it is, and nothing else.

use scivia_spec::export::{Span, offset, status};
use scivia_spec::page_table::{Entry, PAGE_BYTES, Rights, entry};
use scivia_spec::registers::{EXPORT_LIMITS, export_limits};

use super::grants::Grant;
use super::harness::Harness;
use super::host::{Pace, any_pace};
use super::packets::{Flaw, LOADS, Operation, Packet, STORES, any_flaw, any_operation, scramble};
use crate::prelude::*;

/// The slots and resident pages that a program uses, if the design has as many: the highest.
const POOL: u64 = 4;
/// Fewer than the pages, so that two exports often name one frame.
const FRAMES: u64 = 3;

#[derive(Clone, Debug)]
struct Offer {
    slot: u64,
    /// Its first and last byte, in either order.
    ends: [u64; 2],
    key: u16,
    tag: u16,
    writable: bool,
    node: Option<u16>,
}

#[derive(Clone, Debug)]
enum Step {
    Send {
        operation: Operation,
        slot: u64,
        /// Which end of the slot's latest export it aims at, and how far inside.
        aim: (bool, i64),
        source: u16,
        flipped_bit: Option<u32>,
        flaw: Option<Flaw>,
    },
    Export(Offer),
    Revoke(u64),
    /// Flips a bit of an entry's tag, key or flags.
    Alter(u64, usize),
    /// As a new driver does.
    DropSlots(u64),
    Fence,
    FailRead,
    Wait(u64),
}

fn any_offer() -> impl Strategy<Value = Offer> {
    let end =
        || (0..POOL * PAGE_BYTES, prop_oneof![Just(1), Just(256)]).prop_map(|(a, b)| a / b * b);
    let terms = (prop::bool::weighted(0.8), prop::option::weighted(0.3, 0..2u16));
    (0..POOL, [end(), end()], 0..4096u16, 0..4096u16, terms).prop_map(
        |(slot, ends, key, tag, (writable, node))| Offer { slot, ends, key, tag, writable, node },
    )
}

fn any_send() -> impl Strategy<Value = Step> {
    let aim = (any::<bool>(), prop_oneof![-20..40i64, 0..600i64, -5000..5000i64]);
    let mistakes =
        (prop::option::weighted(0.1, 12..48u32), prop::option::weighted(0.15, any_flaw()));
    (any_operation(), 0..POOL, aim, 0..2u16, mistakes).prop_map(
        |(operation, slot, aim, source, (flipped_bit, flaw))| Step::Send {
            operation,
            slot,
            aim,
            source,
            flipped_bit,
            flaw,
        },
    )
}

fn any_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        40 => any_send(),
        3 => any_offer().prop_map(Step::Export),
        1 => (0..POOL).prop_map(Step::Revoke),
        1 => (0..POOL, prop_oneof![entry::TAG.lsb..64, 60..64usize]).prop_map(|(p, b)| Step::Alter(p, b)),
        1 => prop_oneof![Just(0), 0..=POOL].prop_map(Step::DropSlots),
        3 => Just(Step::Fence),
        1 => Just(Step::FailRead),
        6 => (0..100u64).prop_map(Step::Wait),
    ]
}

/// Runs steps on the top of the export table and of the resident space.
struct Program {
    harness: Harness,
    slots: u64,
    pages: u64,
    /// The latest export of each slot of the pool, even if it has been revoked.
    spans: [Span; POOL as usize],
}

impl Program {
    fn new(rig: &Rig, pace: Pace) -> Result<Self, Box<dyn std::error::Error>> {
        let params = rig.design().params();
        let (slots, pages) = (params.exports as u64, params.export_pages as u64);
        let mut harness = Harness::new(rig, pace)?;
        harness.write(EXPORT_LIMITS, 0, |_| ())?;
        let limits = export_limits::EXPORTS.put(slots) | export_limits::PAGES.put(pages);
        assert_eq!(harness.export.get("register_reply_value"), limits);
        (0..slots).try_for_each(|slot| harness.revoke(slot))?;
        harness.use_slots(slots)?;
        harness.map(pages.saturating_sub(POOL), &vec![Entry::INVALID; pages.min(POOL) as usize])?;
        Ok(Self { harness, slots, pages, spans: [Span::new(0, 0, 0, 1); POOL as usize] })
    }

    fn slot(&self, index: u64) -> u64 {
        self.slots - 1 - index % self.slots
    }

    fn export(&mut self, offer: &Offer) -> Verdict {
        let Offer { key, tag, writable, node, .. } = *offer;
        let room = self.pages.min(POOL) * PAGE_BYTES;
        let [a, b] = offer.ends.map(|end| self.pages * PAGE_BYTES - room + end % room);
        let span = Span::new(self.slot(offer.slot) as u16, key, a.min(b), a.abs_diff(b) + 1);
        let pages = a.min(b) / PAGE_BYTES..=a.max(b) / PAGE_BYTES;
        let frame = |page| scramble((page + u64::from(key)) % FRAMES) & entry::FRAME.max();
        let entry = |page| Entry { frame: frame(page), tag, key, rights: Rights::ALL }.encode();
        self.harness.map(*pages.start(), &pages.map(entry).collect::<Vec<_>>())?;
        // Each export takes over the pages of those before it, so most requests aim at the newest.
        for index in [offer.slot, (offer.slot + 1) % POOL, (offer.slot + 2) % POOL] {
            self.spans[index as usize] = span;
        }
        self.harness.install(Grant { span, tag, writable, node })?;
        self.harness.use_slots(self.slots)
    }

    fn step(&mut self, noise: u64, step: &Step) -> Verdict {
        match *step {
            Step::Send { operation, slot, aim: (at_end, inside), source, flipped_bit, flaw } => {
                let span = self.spans[slot as usize];
                let from_start = if at_end { span.length as i64 - 1 - inside } else { inside };
                let address =
                    span.address().wrapping_add_signed(from_start) & offset::ADDRESS.max();
                let flip = flipped_bit.map_or(0, |bit| 1 << bit);
                let offset = offset::ADDRESS.with(span.offset, address) ^ flip;
                let packet = Packet::new(operation, offset, source, noise);
                self.harness.send(flaw.into_iter().fold(packet, Packet::spoil));
                self.harness.run(noise % 16)
            }
            Step::Export(ref offer) => self.export(offer),
            Step::Revoke(slot) => self.harness.revoke(self.slot(slot)),
            Step::Alter(page, bit) => {
                let page = self.pages - 1 - page % self.pages;
                self.harness.map(page, &[self.harness.grants.entries[&page] ^ 1 << bit])
            }
            Step::DropSlots(count) => self.harness.use_slots(self.slots.saturating_sub(count)),
            Step::Fence => self.harness.fence(|_| ()),
            Step::FailRead => {
                self.harness.host.failures += 1;
                Ok(())
            }
            Step::Wait(cycles) => self.harness.run(cycles),
        }
    }
}

fn every_access_does_just_what_its_export_allowed_when_it_came(
    rig: &Rig,
    (pace, first, steps): (Pace, Offer, Vec<Step>),
) -> Verdict {
    let mut program = Program::new(rig, pace)?;
    program.export(&first)?;
    for (index, step) in (0..).zip(&steps) {
        program.step(scramble(rig.seed() ^ index), step)?;
    }
    let harness = &mut program.harness;
    harness.finish()?;
    let allowed = |lane: usize| {
        let results = harness.oracle.results[lane].iter();
        results.filter(|result| matches!(result.0, status::DONE | status::DATA_ERROR)).count()
    };
    let [stores, loads, locks, faults] = harness.counted;
    assert_eq!([stores, loads + locks], [STORES, LOADS].map(allowed));
    assert_eq!(
        stores + loads + locks + faults,
        harness.oracle.results.iter().map(Vec::len).sum::<usize>()
    );
    Ok(())
}

fn table_grants_nothing_after_reset(rig: &Rig, offsets: Vec<u64>) -> Verdict {
    let pace = Pace { reads: 5, writes: 5, stall: 0 };
    let (mut harness, page) = Harness::with_one_page(rig, pace)?;
    harness.export.reset()?;
    harness.tlb.reset()?;
    harness.grants.slots_in_use = 0;
    for &offset in offsets.iter().chain([&page]) {
        harness.ask(Operation::Store { bytes: 8 }, offset);
    }
    harness.finish()?;
    assert_eq!(harness.counted, [0, 0, 0, offsets.len() + 1]);
    Ok(())
}

/// Both lanes are full from before the revocation until after the fence.
fn nothing_lands_after_a_revocation_and_later_traffic_cannot_prolong_it(
    rig: &Rig,
    (pace, operations, delay): (Pace, Vec<Operation>, u64),
) -> Verdict {
    let (mut harness, page) = Harness::with_one_page(rig, pace)?;
    let mut operations = (0..).zip(operations.iter().cycle());
    let mut flood = |harness: &mut Harness| {
        if harness.lanes.iter().map(|lane| lane.waiting.len()).sum::<usize>() < 8 {
            let (index, &operation) = operations.next().expect("they go round");
            harness.ask(operation, page + scramble(index) % PAGE_BYTES);
        }
    };
    harness.until("the flood", |harness| {
        flood(harness);
        harness.export.cycle() > delay
    })?;
    harness.fence(&mut flood)?;
    harness.revoke(0)?;
    harness.fence(&mut flood)?;
    let writes = harness.host.write_times.len();
    harness.finish()?;
    assert_eq!(harness.host.write_times.len(), writes);
    Ok(())
}

properties! {
    every_access_does_just_what_its_export_allowed_when_it_came:
        32 cases of (any_pace(), any_offer(), vec(any_step(), 1..200));
    table_grants_nothing_after_reset: 16 cases of vec(0..1u64 << 48, 20);
    nothing_lands_after_a_revocation_and_later_traffic_cannot_prolong_it:
        12 cases of (any_pace(), vec(any_operation(), 1..10), 50..400u64);
}
