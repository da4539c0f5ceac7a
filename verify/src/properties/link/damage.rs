//! Bit errors.

use scivia_spec::crc::Check;
use scivia_spec::link::PASS_CYCLES;
use scivia_spec::packet::{Decoded, Word, flags, idle};

use super::ring::{Ring, sizes};
use super::traffic::{Shape, Transfer, any_shape, any_traffic};
use crate::prelude::*;

/// Flips one of a cable's wires: 64 of data, then 4 of flags.
fn flip(word: &mut Word, wire: u32) {
    match wire.checked_sub(64) {
        None => word.data ^= 1 << wire,
        Some(flag) => word.flag ^= 1 << flag,
    }
}

impl Ring {
    /// Runs until a word with these flags has entered a cable, and flips one wire `later` words on.
    fn spoil(&mut self, cable: usize, flag: u64, later: u64, wire: u32) -> Verdict {
        let mut due = None;
        for cycle in 0..4 * self.timing.longest_lap {
            self.tick_with(|index, word| {
                if index == cable && u64::from(word.flag) == flag {
                    due.get_or_insert(cycle + later);
                }
                if index == cable && due == Some(cycle) {
                    flip(word, wire);
                }
            })?;
            if due == Some(cycle) {
                return Ok(());
            }
        }
        Err("the word to spoil never came".into())
    }
}

fn bad_packet_is_counted_once_behind_the_bad_cable(
    rig: &Rig,
    (shape, cable, later, wire): (Shape, usize, u64, u32),
) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    let (members, cable) = (ring.len(), cable % ring.len());
    ring.send(0, 0, shape);
    ring.spoil(cable, flags::SEND, 1 + later % (shape.words() - 1), wire)?;
    ring.drain()?;
    assert_eq!(ring.missing(), 1);
    let counted: Vec<_> =
        (0..members).map(|index| u64::from(index == (cable + 1) % members)).collect();
    assert_eq!(ring.counters("crc_errors")?, counted);
    let stomped_echo = Decoded::Echo(ring.sent[0].echo(), Check::Stomped);
    assert_eq!(ring.members[0].transmitted.last().map(|last| &last.1), Some(&stomped_echo));
    assert_eq!(ring.total(&["requests_dropped", "responses_dropped"])?, 1);
    ring.assert_works()
}

/// It hits an idle, or one of the three flags that vote in a packet or an echo.
fn bad_word_is_counted_once_and_costs_nothing(
    rig: &Rig,
    (shape, (flag, wire)): (Shape, (u64, u32)),
) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    // Its echo then enters the last cable, and the packet the first.
    let cable = if flag == flags::ECHO { ring.len() - 1 } else { 0 };
    ring.send(0, 1, shape);
    ring.spoil(cable, flag, 0, wire)?;
    ring.drain()?;
    assert_eq!(ring.missing(), 0);
    assert_eq!(ring.counters("bad_words")?[(cable + 1) % ring.len()], 1);
    assert_eq!(ring.total(&["crc_errors", "ring_downs"])?, 0);
    Ok(())
}

/// The echo's ids are spoilt, so nobody claims it.
fn lost_echo_times_out_and_is_scrubbed(rig: &Rig, (shape, wire): (Shape, u32)) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    ring.send(0, 1, shape);
    ring.spoil(1, flags::ECHO, 0, wire)?;
    let lap = ring.len() as u64 * (rig.design().params().cable as u64 + PASS_CYCLES);
    ring.until("the slot to time out", 5 * lap + 40, |ring| ring.members[0].is_idle())?;
    ring.drain()?;
    assert_eq!(ring.missing(), 0);
    assert_eq!(ring.total(&["requests_dropped", "responses_dropped"])?, 1);
    assert_eq!(ring.total(&["packets_scrubbed"])?, 1);
    ring.assert_works()
}

/// Each error hits a header, an echo or any word, and a flag as often as data.
fn lone_bit_errors_cost_little_and_never_the_ring(
    rig: &Rig,
    (traffic, errors): (Vec<Transfer>, Vec<(u64, u64, u32)>),
) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    for (round, &(flag, later, wire)) in traffic.chunks(6).cycle().zip(&errors) {
        let missing = ring.missing();
        ring.offer(round);
        ring.send(0, 0, Shape::SHORT);
        ring.spoil(0, flag, later, wire)?;
        ring.drain()?;
        // A damaged echo can swallow the packet behind it, but no error costs more.
        assert!(ring.missing() <= missing + 1, "wire {wire} cost {}", ring.missing() - missing);
    }
    assert_eq!(ring.total(&["ring_downs"])?, 0);
    ring.assert_works()
}

fn noisy_cables_deliver_nothing_corrupt(
    rig: &Rig,
    (members, traffic, rate, stall): (usize, Vec<Transfer>, f64, u8),
) -> Verdict {
    let mut ring = Ring::running(rig, members)?;
    ring.cables.iter_mut().for_each(|cable| cable.set_error_rate(rate));
    ring.members.iter().for_each(|member| member.stall(stall));
    // An echo tells only 64 packets of a flow apart, so one that is lost must not meet its twin.
    for round in traffic.chunks(64) {
        ring.offer(round);
        ring.drain()?;
    }
    ring.cables.iter_mut().for_each(|cable| cable.set_error_rate(0.0));
    let flipped: u64 = ring.cables.iter().map(|cable| cable.flipped_bits).sum();
    assert!(ring.missing() as u64 <= flipped);
    assert!(ring.total(&["crc_errors", "bad_words"])? <= 2 * flipped);
    assert_eq!(ring.total(&["ring_downs"])?, 0);
    ring.run(ring.timing.longest_lap)?;
    ring.assert_works()
}

fn scrubber_restores_lost_go_bits(rig: &Rig, members: usize) -> Verdict {
    let mut ring = Ring::running(rig, members)?;
    // Each member repeats its last go bit until a packet passes, so one must go all round.
    ring.run(ring.timing.longest_lap)?;
    ring.send(0, 0, Shape::SHORT);
    while !ring.members[0].is_idle() {
        assert!(ring.cycle < 30 * ring.timing.longest_lap, "the packet never came back");
        ring.tick_with(|_, word| {
            *word = word.as_idle().map_or(*word, |fields| Word::idle(idle::GO.with(fields, 0)));
        })?;
    }
    ring.assert_works()?;
    assert_eq!(ring.total(&["go_bits_restored"])?, 1);
    Ok(())
}

fn any_error() -> impl Strategy<Value = (u64, u64, u32)> {
    let place =
        prop_oneof![Just((flags::ECHO, 0)), (Just(flags::SEND), prop_oneof![0..2_u64, 0..40_u64])];
    let wire = prop_oneof![64..68_u32, 32..48_u32, 0..64_u32];
    (place, wire).prop_map(|((flag, later), wire)| (flag, later, wire))
}

properties! {
    bad_packet_is_counted_once_behind_the_bad_cable: 16 cases of
        (any_shape(), 0..8_usize, 0..36_u64, 0..64_u32);
    bad_word_is_counted_once_and_costs_nothing: 16 cases of (any_shape(), prop_oneof![
        (Just(flags::NONE), 0..68_u32), (Just(flags::SEND), 65..68_u32), (Just(flags::ECHO), 65..68_u32)
    ]);
    lost_echo_times_out_and_is_scrubbed: 16 cases of (any_shape(), 48..64_u32);
    lone_bit_errors_cost_little_and_never_the_ring: 8 cases of
        (any_traffic(60), vec(any_error(), 20..30));
    noisy_cables_deliver_nothing_corrupt(design): 12 cases of
        (sizes(design), any_traffic(256), prop_oneof![Just(1e-5), Just(2e-4)], 0..40_u8);
    scrubber_restores_lost_go_bits(design): 16 cases of sizes(design);
}
