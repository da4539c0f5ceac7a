//! Cycle counts.

use scivia_spec::fabric::CHANGE_CYCLES;
use scivia_spec::link::PASS_CYCLES;

use super::network::Network;
use super::{is_small_fabric, is_small_torus};
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// Alone in the network, a packet reaches its host's pins in five cycles. It then passes a node in
/// three, and changes rings in 10 if it has 32 bytes, and in one more for each further word.
fn a_packet_takes_the_same_few_cycles_in_every_node(
    rig: &Rig,
    transfers: Vec<([usize; 2], Shape)>,
) -> Verdict {
    const { assert!(CHANGE_CYCLES <= 16 && PASS_CYCLES <= 4) };
    assert_eq!(8 * Shape::SHORT.words(), 32);
    let (mut network, topology) = (Network::running(rig)?, rig.design().topology());
    for ([from, to], shape) in transfers {
        network.run(network.timing.longest_lap)?;
        let start = network.cycle;
        network.send(from, to, shape);
        network.drain()?;
        // The cycle in which its last word entered each cable, and that cable's ring.
        let mut cables = Vec::new();
        for (node, outlets) in network.outlets.iter_mut().enumerate() {
            for (outlet, &ring) in outlets.iter_mut().zip(topology.links(node)) {
                cables.extend(outlet.sends.drain(..).map(|(cycle, _)| (cycle, ring)));
            }
        }
        cables.sort();
        assert_eq!(cables[0].0 - (shape.words() - 1), start + 5, "from {from} to {to}");
        for (&(before, old), &(after, new)) in cables.iter().zip(&cables[1..]) {
            let change = CHANGE_CYCLES + shape.words().max(3) - 4;
            let cycles = after - before - rig.design().params().cable as u64;
            assert_eq!(cycles, if old == new { PASS_CYCLES } else { change }, "{from} to {to}");
        }
    }
    assert_eq!(network.missing(), 0);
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
    needs: is_small_fabric;
    a_packet_takes_the_same_few_cycles_in_every_node(design):
        4 cases of vec((any_pair(design), prop_oneof![Just(Shape::SHORT), any_shape()]), 1..24);
    a_stream_changes_rings_at_a_packet_in_36_cycles if has_slots_for_a_stream: 1 cases of Just(());
}
