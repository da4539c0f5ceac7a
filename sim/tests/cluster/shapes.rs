//! Other configurations. `./dev signoff simulation` tries each key alone, at a build apiece.

use scivia_sim::{Error, Event, Op, Pattern, Workload};

use crate::rig::{RING_OF_2, Rig, all_delivered};

const SMALLEST: &str = include_str!("../../../examples/smallest.yaml");

#[test]
fn every_pair_delivers_on_rings_of_odd_sizes_and_orders() {
    for (topology, pairs) in
        [("ring: 3", 6), ("rings: {a: [0, 2, 4, 3, 1]}", 20), ("ring: 13", 156)]
    {
        let rig = Rig::new(&format!("topology: {{{topology}}}"));
        let report = rig.run(&Workload::new(Pattern::AllToAll, Op::Send, 40, 1), &[]);
        assert_eq!(report.messages, all_delivered(pairs), "{topology}");
    }
}

#[test]
fn a_torus_with_one_long_axis_is_a_ring_on_which_every_pair_delivers() {
    for (lengths, ring, pairs) in [("[1, 4]", "y0", 12), ("[2, 1]", "x0", 2)] {
        let rig = Rig::new(&format!("topology: {{torus: {lengths}}}"));
        let events = [(100, Event::Cut(ring.into())), (600, Event::Mend(ring.into()))];
        let report = rig.run(&Workload::new(Pattern::AllToAll, Op::Send, 40, 1), &events);
        assert_eq!(report.messages, all_delivered(pairs), "{lengths}");
    }
}

#[test]
fn one_context_one_tlb_entry_and_one_slot_carry_traffic_through_errors_and_a_reset() {
    let rig = Rig::new(SMALLEST);
    for &op in Op::ALL {
        // Its one exported page must hold all of a node's messages, and those end sooner.
        let (size, reset) = match op {
            Op::Store | Op::Load => (250, 1500),
            Op::Atomic => (8, 1000),
            Op::Mailbox => (96, 700),
            _ => (5000, 3000),
        };
        let events = [(0, Event::BitErrors(1e-5)), (reset, Event::Reset(1))];
        let report = rig.run(&Workload::new(Pattern::AllToAll, op, size, 6), &events);
        assert!(report.messages.sent == 12 && report.messages.delivered >= 6, "{op}\n{report}");
    }
}

#[test]
fn the_smallest_sizes_show_in_what_a_node_does() {
    let smallest = Rig::new(SMALLEST);
    let stream = Workload::new(Pattern::Stream, Op::RdmaWrite, 4096, 8);
    let (small, plain) = (smallest.run(&stream, &[]), RING_OF_2.run(&stream, &[]));
    assert!(small.counters.tlb_misses > 2 * plain.counters.tlb_misses, "{small}{plain}");
    assert!(small.bytes_per_cycle < 0.7 * plain.bytes_per_cycle, "{small}{plain}");

    let mut cluster = smallest.cluster();
    cluster.connect(0, 1).unwrap();
    assert!(matches!(cluster.connect(0, 1), Err(Error::Driver { node: 0, .. })));
}
