//! Cycle counts.

use scivia_spec::fabric::CHANGE_CYCLES;
use scivia_spec::link::PASS_CYCLES;

use super::is_small_torus;
use super::network::Network;
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// The cycles from a node's receive pins to its transmit pins, for the only packet sent.
fn cycles_between(rig: &Rig, network: &Network, [into, out]: [(usize, usize); 2]) -> u64 {
    let end = |(node, link): (usize, usize)| network.outlets[node][link].sends[0].0;
    end(out) - end(into) - rig.design().params().cable as u64
}

fn cycles_to_change_rings(rig: &Rig, shape: Shape) -> Result<u64, Box<dyn std::error::Error>> {
    let mut network = Network::running(rig)?;
    network.send(0, network.at(1, 1), shape);
    network.drain()?;
    assert_eq!(network.missing(), 0);
    Ok(cycles_between(rig, &network, [(0, 0), (1, 1)]))
}

fn a_packet_of_32_bytes_changes_rings_within_16_cycles(rig: &Rig, (): ()) -> Verdict {
    assert_eq!(8 * Shape::SHORT.words(), 32);
    let cycles = cycles_to_change_rings(rig, Shape::SHORT)?;
    assert!(cycles == CHANGE_CYCLES && cycles <= 16, "it took {cycles}");
    Ok(())
}

fn the_hosts_packet_reaches_the_pins_in_five_cycles(rig: &Rig, shape: Shape) -> Verdict {
    let mut network = Network::running(rig)?;
    let start = network.cycle;
    network.send(0, 1, shape);
    network.drain()?;
    assert_eq!(network.outlets[0][0].sends[0].0 - (shape.words() - 1), start + 5);
    Ok(())
}

fn each_further_word_adds_a_cycle_to_a_change(rig: &Rig, shape: Shape) -> Verdict {
    assert_eq!(cycles_to_change_rings(rig, shape)?, CHANGE_CYCLES + shape.words().max(3) - 4);
    Ok(())
}

fn has_a_node_to_pass(design: &Design) -> bool {
    is_small_torus(design) && design.topology().axes()[0] > 2
}

fn a_table_lookup_adds_no_cycle_to_passing(rig: &Rig, shape: Shape) -> Verdict {
    let mut network = Network::running(rig)?;
    network.send(0, network.at(2, 1), shape);
    network.drain()?;
    assert_eq!(network.missing(), 0);
    let cycles = cycles_between(rig, &network, [(0, 0), (1, 0)]);
    assert!(cycles == PASS_CYCLES && cycles <= 4, "it took {cycles}");
    Ok(())
}

/// The crossbar needs two cycles between packets, of which the ring's idle hides one.
fn a_stream_changes_rings_at_a_packet_in_36_cycles(rig: &Rig, (): ()) -> Verdict {
    let mut network = Network::running(rig)?;
    let corner = network.at(1, 1);
    (0..24).for_each(|_| network.send(0, corner, Shape::LONG));
    network.drain()?;
    let ends: Vec<_> = network.stations[corner].received.iter().map(|got| got.0).collect();
    // The first few may find a link idle, and go past its queue.
    assert_eq!(ends[4..], Vec::from_iter((0..20).map(|index| ends[4] + 36 * index)));
    Ok(())
}

/// A slot must not be needed again before its echo is back.
fn has_slots_for_a_stream(design: &Design) -> bool {
    let params = design.params();
    let lap = params.ring_members * (params.cable + PASS_CYCLES as usize);
    is_small_torus(design) && params.output_slots * 36 >= 84 + lap && params.input_slots > 2
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_torus;
    a_packet_of_32_bytes_changes_rings_within_16_cycles: 1 cases of Just(());
    the_hosts_packet_reaches_the_pins_in_five_cycles: 2 cases of any_shape();
    each_further_word_adds_a_cycle_to_a_change: 4 cases of any_shape();
    a_table_lookup_adds_no_cycle_to_passing if has_a_node_to_pass: 2 cases of any_shape();
    a_stream_changes_rings_at_a_packet_in_36_cycles if has_slots_for_a_stream: 1 cases of Just(());
}
