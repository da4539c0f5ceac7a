//! What a ring with sound cables does with packets.

use scivia_spec::crc::Check;
use scivia_spec::packet::{Decoded, Echo, phase};

use super::member::Member;
use super::ring::{Ring, sizes};
use super::traffic::{Shape, Transfer, any_shape, any_traffic};
use crate::prelude::*;

const LOSSES: [&str; 4] =
    ["requests_dropped", "responses_dropped", "requests_expired", "responses_expired"];

/// An id that no member has.
const NOBODY: u16 = 0x7777;

/// With few transactionIds, as when the transport resends, many slots await the same echo.
fn packets_arrive_once_and_in_order(
    rig: &Rig,
    (members, traffic, stall, pause, transactions): (usize, Vec<Transfer>, u8, u8, u16),
) -> Verdict {
    let mut ring = Ring::running(rig, members)?;
    for member in &ring.members {
        member.stall(stall);
        member.outgoing.iter().for_each(|queue| queue.set_stall(pause));
        if pause == 0 {
            member.promise_steady();
        }
    }
    for (from, to, shape) in traffic {
        let (from, to) = (from % members, to % members);
        let packet = ring.packet(ring.members[from].id, ring.members[to].id, shape);
        let sent = &mut ring.sent[packet.offset as usize];
        sent.control %= transactions;
        ring.members[from].send(sent);
    }
    ring.drain()?;
    assert_eq!(ring.missing(), 0);
    ring.assert_order();
    let sent = ring.sent.len() as u64;
    assert_eq!(ring.total(&["packets_sent"])?, sent);
    assert_eq!(ring.total(&["packets_received"])?, sent);
    assert_eq!(ring.total(&["busy_retries"])?, ring.total(&["busy_echoes"])?);
    let faults = ["crc_errors", "bad_words", "packets_scrubbed", "go_bits_restored", "ring_downs"];
    for name in faults.into_iter().chain(LOSSES) {
        assert_eq!(ring.total(&[name])?, 0, "{name}");
    }
    Ok(())
}

/// The target frees a slot at random moments, so a later packet often finds room first.
fn refused_packets_are_not_overtaken(rig: &Rig, (shapes, stall): (Vec<Shape>, u8)) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    let slots = rig.design().params().input_slots;
    ring.members[0].stall(100);
    ring.members.iter().step_by(2).for_each(Member::promise_steady);
    (0..=slots).for_each(|_| ring.send(1, 0, Shape::SHORT));
    for (index, &shape) in shapes.iter().enumerate() {
        ring.send(index % ring.len(), 0, shape);
    }
    ring.run(ring.timing.age_tick / 2)?;
    ring.members[0].stall(stall);
    ring.drain()?;
    // The slowest targets outlast the lifetime, and a packet given up in flight may still arrive.
    assert!(ring.missing() as u64 <= ring.total(&LOSSES)?);
    ring.assert_order();
    assert!(ring.total(&["busy_retries"])? > 0);
    Ok(())
}

fn full_queue_delays_only_its_own_packets(rig: &Rig, shape: Shape) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    let params = rig.design().params();
    ring.members[0].incoming[0].set_stall(100);
    // All but one of the sender's slots end up retrying.
    (1..params.input_slots + params.output_slots).for_each(|_| ring.send(1, 0, Shape::SHORT));
    ring.send(1, 0, Shape::RESPONSE);
    ring.send(1, 1, shape);
    let past = |ring: &Ring| ring.members[..2].iter().all(|member| member.received.len() == 1);
    ring.until("the packets behind the full queue", 3 * ring.timing.age_tick, past)
}

/// Without ageing, whoever's retry happens to come just after a slot frees would always win.
fn no_sender_starves_at_a_slow_target(rig: &Rig, period: u64) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    let senders: Vec<_> = (0..ring.len()).collect();
    let mut served = vec![0; senders.len()];
    let lap = ring.len() as u64 * (rig.design().params().cable as u64 + 3);
    for _ in 0..12 * senders.len() + rig.design().params().input_slots {
        // The target takes one packet in each period.
        for (stall, cycles) in [(100, lap + period), (0, Shape::SHORT.words())] {
            ring.members[0].stall(stall);
            let arrived = ring.saturate(&senders, Shape::SHORT, cycles, |_, _| 0)?;
            served.iter_mut().zip(arrived).for_each(|(sum, count)| *sum += count);
        }
    }
    assert!(served.iter().all(|&count| count >= 4), "the senders got {served:?}");
    Ok(())
}

fn no_packet_outlives_the_lifetime(rig: &Rig, share: u64) -> Verdict {
    let mut ring = Ring::running(rig, 2)?;
    let params = rig.design().params();
    ring.run(ring.timing.age_tick * share / 100)?;
    ring.members[0].stall(100);
    // Enough to fill an input queue and an output queue, and none left waiting outside the link.
    (0..params.input_slots + params.output_slots).for_each(|_| ring.send(1, 0, Shape::LONGEST));
    ring.until("the link to take all", ring.timing.lifetime, |ring| {
        ring.members[1].outgoing[0].pending() == 0
    })?;
    ring.run(ring.timing.lifetime)?;
    assert!(ring.members[1].is_idle(), "the sender still holds packets");
    ring.members[0].stall(0);
    ring.drain()?;
    let arrived: Vec<_> = ring.members[0].received.iter().map(|(_, packet)| packet).collect();
    assert_eq!(arrived, [&ring.sent[0]], "only the packet that was on offer all along may stay");
    assert_eq!(ring.counters("requests_expired")?, [params.input_slots as u64 - 1, 0]);
    assert_eq!(ring.counters("requests_dropped")?, [0, params.output_slots as u64]);
    ring.assert_works()
}

fn packet_for_nobody_is_scrubbed_and_answered(rig: &Rig, (from, shape): (usize, Shape)) -> Verdict {
    let mut ring = Ring::whole(rig)?;
    let from = from % ring.len();
    let packet = ring.packet(ring.members[from].id, NOBODY, shape);
    ring.members[from].send(&packet);
    ring.drain()?;
    let scrubber = ring.members.iter().min_by_key(|member| member.id).expect("a member");
    let none = Echo { phase: phase::NONE, ..packet.echo() };
    let answer = scrubber.transmitted.last().map(|(_, decoded)| decoded);
    assert_eq!(answer, Some(&Decoded::Echo(none, Check::Good)));
    // The sender has removed the echo, or the scrubber would count that too.
    ring.run(2 * ring.timing.longest_lap)?;
    assert_eq!(ring.total(&["packets_scrubbed"])?, 1);
    assert_eq!(ring.total(&LOSSES)?, 1);
    ring.assert_works()
}

properties! {
    packets_arrive_once_and_in_order(design): 16 cases of
        (sizes(design), any_traffic(100), 0..50_u8, prop_oneof![Just(0), 1..30_u8], prop_oneof![1..3_u16, Just(64)]);
    refused_packets_are_not_overtaken: 12 cases of (vec(any_shape(), 30..60), 40..85_u8);
    full_queue_delays_only_its_own_packets: 16 cases of any_shape();
    no_sender_starves_at_a_slow_target: 8 cases of 10..40_u64;
    no_packet_outlives_the_lifetime: 12 cases of 0..100_u64;
    packet_for_nobody_is_scrubbed_and_answered: 16 cases of (0..8_usize, any_shape());
}
