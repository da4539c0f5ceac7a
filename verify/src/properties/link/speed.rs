//! Cycle counts, and shares of the ring.

use scivia_spec::link::PASS_CYCLES;
use scivia_spec::packet::Decoded;

use super::member::Checked;
use super::ring::Ring;
use super::traffic::{Shape, any_shape};
use crate::prelude::*;

/// The cycles in which the sends that a member put out ended.
fn send_ends(ring: &Ring, member: usize) -> Vec<u64> {
    let log = ring.members[member].transmitted.iter();
    log.filter(|(_, decoded)| matches!(decoded, Decoded::Send(..))).map(|sent| sent.0).collect()
}

/// A ring whose go bits have had a lap to fill it.
fn quiet_ring(rig: &Rig) -> Checked<Ring> {
    let mut ring = Ring::whole(rig)?;
    ring.run(ring.timing.longest_lap)?;
    Ok(ring)
}

fn packet_passes_an_idle_node_in_three_cycles(rig: &Rig, shape: Shape) -> Verdict {
    let mut ring = quiet_ring(rig)?;
    ring.send(0, 0, shape);
    ring.drain()?;
    let hop = rig.design().params().cable as u64 + PASS_CYCLES;
    for member in 1..ring.len() {
        assert_eq!(send_ends(&ring, member), [send_ends(&ring, member - 1)[0] + hop]);
    }
    Ok(())
}

/// From the first word in to the first word out: store and forward, and little else.
fn queues_add_few_cycles(rig: &Rig, shape: Shape) -> Verdict {
    let mut ring = quiet_ring(rig)?;
    let (start, words) = (ring.cycle, shape.words());
    ring.send(0, 1, shape);
    ring.drain()?;
    let (left, arrived) = (send_ends(&ring, 0)[0], ring.members[1].received[0].0);
    assert_eq!(left - (words - 1) - start, words.max(3) + 3, "cycles in the output queue");
    let cable = rig.design().params().cable as u64;
    assert_eq!(arrived - left - cable, words.max(3) + 1, "cycles in the input queue");
    Ok(())
}

fn a_steady_packet_leaves_an_idle_node_in_two_cycles(rig: &Rig, shape: Shape) -> Verdict {
    let mut ring = quiet_ring(rig)?;
    let start = ring.cycle;
    ring.members[0].promise_steady();
    ring.send(0, 1, shape);
    ring.drain()?;
    assert_eq!(send_ends(&ring, 0), [start + 2 + shape.words() - 1]);
    assert_eq!(ring.missing(), 0);
    Ok(())
}

fn one_stream_fills_the_wire(rig: &Rig, shape: Shape) -> Verdict {
    let mut ring = quiet_ring(rig)?;
    let params = rig.design().params();
    // A slot is filled, sent and echoed; a target's is filled and emptied.
    let lap = ring.len() as u64 * (params.cable as u64 + PASS_CYCLES);
    let (spacing, slots) = (shape.words() + 1, params.output_slots as u64);
    let enough = slots * spacing >= 2 * spacing + lap + 12 && params.input_slots > 2;
    let count = if enough { 24 } else { slots.min(params.input_slots as u64) };
    (0..count).for_each(|_| ring.send(0, 1, shape));
    ring.drain()?;
    let ends = send_ends(&ring, 0);
    assert_eq!(ends, (0..count).map(|index| ends[0] + index * spacing).collect::<Vec<_>>());
    Ok(())
}

/// Packets delivered for each member but the first, all of which send to that one.
fn hotspot(ring: &mut Ring, cycles: u64) -> Checked<Vec<u64>> {
    let senders: Vec<_> = (1..ring.len()).collect();
    ring.saturate(&senders, Shape::LONG, 2 * ring.timing.longest_lap, |_, _| 0)?;
    ring.saturate(&senders, Shape::LONG, cycles, |_, _| 0)
}

/// A run of go bits can start two packets at one member, and only one at another: shares differ.
fn go_bits_let_no_sender_starve(rig: &Rig, (): ()) -> Verdict {
    let mut ring = quiet_ring(rig)?;
    let params = rig.design().params();
    let cycles = 12 * ring.timing.longest_lap / params.ring_members as u64 * ring.len() as u64;
    let shares = hotspot(&mut ring, cycles)?;
    let (least, most) = (shares.iter().min().unwrap(), shares.iter().max().unwrap());
    let fair = *least > 0 && 3 * least >= *most;
    assert!(fair || !params.go_bits, "the senders got {shares:?}");
    Ok(())
}

properties! {
    packet_passes_an_idle_node_in_three_cycles: 16 cases of any_shape();
    queues_add_few_cycles: 16 cases of any_shape();
    a_steady_packet_leaves_an_idle_node_in_two_cycles: 16 cases of any_shape();
    one_stream_fills_the_wire: 16 cases of prop_oneof![Just(Shape::LONG), any_shape()];
    go_bits_let_no_sender_starve: 1 cases of Just(());
}

#[cfg(test)]
mod ring_of_eight {
    use super::*;

    const CYCLES: u64 = 6000;

    fn bytes_per_cycle(packets: &[u64]) -> f64 {
        (256 * packets.iter().sum::<u64>()) as f64 / CYCLES as f64
    }

    fn hotspot_shares_the_whole_wire_fairly(rig: &Rig, (): ()) -> Verdict {
        let shares = hotspot(&mut quiet_ring(rig)?, CYCLES)?;
        println!("hotspot: {:.2} bytes a cycle, shares {shares:?}", bytes_per_cycle(&shares));
        assert!(bytes_per_cycle(&shares) >= 7.3);
        let squares: u64 = shares.iter().map(|share| share * share).sum();
        let jain = shares.iter().sum::<u64>().pow(2) as f64 / (7 * squares) as f64;
        assert!(jain >= 0.97, "Jain's index is {jain}");
        Ok(())
    }

    fn uniform_traffic_carries_eleven_bytes_a_cycle(rig: &Rig, (): ()) -> Verdict {
        let mut ring = quiet_ring(rig)?;
        let senders: Vec<_> = (0..8).collect();
        let other = |ring: &mut Ring, from: usize| (from + ring.rng.random_range(1..8)) % 8;
        ring.saturate(&senders, Shape::LONG, 500, other)?;
        let shares = ring.saturate(&senders, Shape::LONG, CYCLES, other)?;
        println!("uniform: {:.2} bytes a cycle, shares {shares:?}", bytes_per_cycle(&shares));
        assert!(bytes_per_cycle(&shares) >= 11.0);
        Ok(())
    }

    properties! {
        design: "topology: {ring: 8}";
        hotspot_shares_the_whole_wire_fairly: 1 cases of Just(());
        uniform_traffic_carries_eleven_bytes_a_cycle: 1 cases of Just(());
    }
}

#[cfg(test)]
mod without_go_bits {
    use super::super::start_up::a_stream_that_ends_a_pause_holds_up_no_lap;
    use super::*;

    fn hotspot_starves_the_last_sender(rig: &Rig, (): ()) -> Verdict {
        let shares = hotspot(&mut quiet_ring(rig)?, 2000)?;
        assert!(shares[0] > 20 && shares[2] == 0, "the senders got {shares:?}");
        Ok(())
    }

    properties! {
        design: "topology: {ring: 4}\nlink: {go_bits: false}";
        a_stream_that_ends_a_pause_holds_up_no_lap: 1 cases of Just(());
        hotspot_starves_the_last_sender: 1 cases of Just(());
    }
}
