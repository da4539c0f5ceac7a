//! How stores become packets, on the window block alone.

use scivia_spec::packet::command::{NWRITE16, NWRITE64, NWRITE256, WRITESB};
use scivia_spec::transport::status::{DONE, TIMEOUT};
use scivia_spec::window::GATHER_CYCLES;

use super::testbed::{BYTES, Packet, Testbed};
use crate::prelude::*;

/// From a store to its request, if the grant takes two cycles.
const LATENCY: u64 = 5;
/// From a failure's outcome until no grant is used for that import's stores.
const STOPPING_CYCLES: u64 = 2;

/// How the transport behaves: its share of stalls, and its answers to reservations.
type Transport = (u8, Vec<(u64, bool)>);

fn any_transport() -> impl Strategy<Value = Transport> {
    (prop_oneof![Just(0), 1..70u8], vec((2..12u64, prop::bool::weighted(0.7)), 0..100))
}

fn testbed(rig: &Rig, (stall, verdicts): Transport) -> Result<Testbed, Box<dyn std::error::Error>> {
    let mut testbed = Testbed::new(rig, stall)?;
    testbed.verdicts = verdicts.into();
    Ok(testbed)
}

/// Each word lies some words after the last. It has its enables, may end a TLP, and a pause.
type Word = (u64, u8, bool, u64);

fn any_word() -> impl Strategy<Value = Word> {
    let step = prop_oneof![8 => Just(1), 3 => Just(0), 1 => 0..BYTES / 8];
    let span = (0..8u8, 0..8u8).prop_map(|(low, high)| 0xff << low & 0xff >> high);
    let enables = prop_oneof![6 => Just(0xff), 3 => span, 2 => any::<u8>()];
    (step, enables, any::<bool>(), prop_oneof![8 => Just(0), 1 => 0..2 * GATHER_CYCLES])
}

fn every_enabled_byte_leaves_once_and_in_order(
    rig: &Rig,
    (transport, words): (Transport, Vec<Word>),
) -> Verdict {
    let (mut testbed, mut rng) = (testbed(rig, transport)?, rig.rng());
    let (mut offset, mut due) = (4096 - 200, Vec::new());
    for (step, enables, ends_tlp, pause) in words {
        offset = (offset + 8 * step) % BYTES;
        let data: u64 = rng.random();
        let bytes = (offset..).zip(data.to_le_bytes());
        due.extend(bytes.filter(|(at, _)| enables >> (at % 8) & 1 == 1));
        testbed.store(offset, data, enables, ends_tlp);
        testbed.run(pause + 1)?;
    }
    testbed.finish()?;
    assert_eq!(testbed.packets.iter().flat_map(Packet::bytes).collect::<Vec<_>>(), due);
    Ok(())
}

/// The bytes come `stride` at a time, without a pause.
fn adjacent_bytes_take_the_largest_packets(
    rig: &Rig,
    (transport, start, length, stride): (Transport, u64, u64, u64),
) -> Verdict {
    let (mut testbed, end) = (testbed(rig, transport)?, start + length);
    for part in (start / stride * stride..end).step_by(stride as usize) {
        let bytes = part.max(start)..end.min(part + stride);
        let enables = bytes.fold(0, |enables, at| enables | 1 << (at % 8));
        testbed.store(part / 8 * 8, part, enables, part + stride >= end);
    }
    testbed.finish()?;

    let (mut at, mut due) = (start, Vec::new());
    while at < end {
        let blocks = [(NWRITE256, 256), (NWRITE64, 64), (NWRITE16, 16)];
        let block = blocks.into_iter().find(|(_, size)| at % size == 0 && at + size <= end);
        let part = (end - at).min(16 - at % 16);
        let (command, size) = block.unwrap_or((WRITESB + (at + part - 1) % 16, part));
        due.push((command, at));
        at += size;
    }
    let packets = testbed.packets.iter().map(|packet| (packet.command, packet.offset));
    assert_eq!(packets.collect::<Vec<_>>(), due);
    Ok(())
}

fn only_a_stream_waits_to_be_gathered(rig: &Rig, (): ()) -> Verdict {
    let mut testbed = Testbed::new(rig, 0)?;
    // Each store's offset, the pause after it, and whether it goes on from the one before.
    let stores = [(0, 50, false), (8, 6, false), (512, 6, false), (520, 50, true), (528, 9, false)];
    let mut due = Vec::new();
    for (offset, pause, streams) in stores {
        due.push(testbed.bench.cycle() + if streams { GATHER_CYCLES + 3 } else { LATENCY });
        testbed.store(offset, 0, 0xff, true);
        testbed.run(pause)?;
    }
    assert_eq!(testbed.packets.iter().map(|packet| packet.requested).collect::<Vec<_>>(), due);
    Ok(())
}

fn nothing_granted_after_a_failure_carries_data(
    rig: &Rig,
    (transport, delay): (Transport, u64),
) -> Verdict {
    let mut testbed = testbed(rig, transport)?;
    testbed.store(0, 0, 0xff, true);
    testbed.finish()?;
    (0..60).for_each(|word| testbed.store(32 * word, 0, 0xff, true));
    testbed.run(delay)?;
    let failure = testbed.bench.cycle();
    testbed.outcomes.send([testbed.packets[0].cookie, TIMEOUT, 0]);
    testbed.finish()?;
    for packet in &testbed.packets[1..] {
        let is_late = packet.granted >= failure + STOPPING_CYCLES;
        assert!(!is_late || packet.bytes().count() == 0, "{packet:?} after cycle {failure}");
        testbed.outcomes.send([packet.cookie, u64::from(packet.bytes().count() == 0), 0]);
    }
    testbed.start_barrier();
    testbed.run(200)?;
    assert_eq!(testbed.answers.take_all(), [[TIMEOUT, 0]]);
    Ok(())
}

/// Outcomes of different peers may come in any order.
fn a_barrier_waits_for_earlier_stores_alone(rig: &Rig, slow: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, 0)?;
    for round in 0..3 {
        for later in [false, true] {
            (0..4).for_each(|word| testbed.store(32 * word, 0, 0xff, true));
            testbed.run(60)?;
            if !later {
                testbed.start_barrier();
            }
        }
        let cookies: Vec<_> = testbed.packets.drain(..).map(|packet| packet.cookie).collect();
        assert_eq!(cookies.len(), 8, "a barrier held up stores");
        // One later store is still open when the barrier ends.
        let first = (0..7).filter(|&index| index != slow);
        testbed.outcomes.send_all(first.map(|index| [cookies[index], DONE, 0]));
        testbed.run(60)?;
        assert!(testbed.answers.is_empty(), "barrier {round} passed a store");
        testbed.outcomes.send([cookies[slow], DONE, 0]);
        testbed.run(20)?;
        assert_eq!(testbed.answers.take_all(), [[DONE, 0]]);
        testbed.outcomes.send([cookies[7], DONE, 0]);
    }
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    every_enabled_byte_leaves_once_and_in_order: 64 cases of
        (any_transport(), vec(any_word(), 1..200));
    adjacent_bytes_take_the_largest_packets: 64 cases of
        (any_transport(), 3500..4200u64, 1..900u64, prop::sample::select(&[8, 4, 1]));
    only_a_stream_waits_to_be_gathered: 1 cases of Just(());
    nothing_granted_after_a_failure_carries_data: 32 cases of (any_transport(), 0..100u64);
    a_barrier_waits_for_earlier_stores_alone: 16 cases of 0..4usize;
}
