//! Tori under load and faults. No manager runs unless a test says so: this is the hardware's work.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::{Cluster, Event, Op, Pattern, Report, Reroute, Script, Workload};

use crate::rig::{Rig, TORUS_2X2X2, TORUS_3X3, TORUS_4X4, all_delivered, run, size_for};

/// After a mend, a ring has started and its hold-down is over within this many cycles.
const RECOVERY: u64 = 7000;
const LONGEST_STALL: u64 = 10_000;

/// Cuts and mends each ring in turn, at random cycles, under one long all-to-all.
fn cut_every_ring(rig: &Rig) -> Report {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut events, mut cycle) = (Vec::new(), 0);
    for ring in rig.design.rings() {
        cycle += random.random_range(1..1000);
        events.push((cycle, Event::Cut(ring.name.clone())));
        cycle += random.random_range(1..5000);
        events.push((cycle, Event::Mend(ring.name.clone())));
        cycle += RECOVERY;
    }
    // Each sender offers a byte and a half in every cycle until then.
    let (peers, size) = (rig.design.nodes() as u64 - 1, 600);
    let count = (3 * cycle / 2).div_ceil(peers * size);
    let mut workload = Workload::new(Pattern::AllToAll, Op::Send, size as usize, count);
    workload.rate = Some(1.5);
    let report = run(&mut rig.rerouted_by(Reroute::Hardware), &workload, &events);
    assert_eq!(report.events.len(), events.len(), "{report}");
    assert_eq!(report.messages, all_delivered((peers + 1) * peers * count));
    assert!(report.counters.resends > 0, "no cut cost a packet\n{report}");
    report
}

#[test]
fn every_ring_of_a_3x3_torus_is_cut_and_mended_with_nothing_failed() {
    let report = cut_every_ring(&TORUS_3X3);
    assert!(report.longest_stall_cycles <= LONGEST_STALL, "{report}");
}

#[test]
fn every_ring_of_a_2x2x2_torus_is_cut_and_mended_with_nothing_failed() {
    cut_every_ring(&TORUS_2X2X2);
}

/// Every node sends flat out. Then no queue may hold anything.
fn saturate(cluster: &mut Cluster, op: Op) -> Report {
    let nodes = cluster.design().nodes();
    let report = run(cluster, &Workload::new(Pattern::AllToAll, op, 1024, 1), &[]);
    assert_eq!(report.messages, all_delivered((nodes * (nodes - 1)) as u64));
    let is_empty = |cluster: &mut Cluster| (0..nodes).all(|node| cluster.occupied(node).is_empty());
    cluster.until("every queue to drain", is_empty).unwrap();
    report
}

#[test]
fn a_saturated_torus_drains_with_and_without_a_dead_ring() {
    let mut cluster = TORUS_4X4.rerouted_by(Reroute::Hardware);
    // A cycle of queues would be broken only by dropping packets, which are then resent.
    let whole = saturate(&mut cluster, Op::RdmaWrite);
    assert!(whole.counters.busy_retries > 0 && whole.counters.resends == 0, "{whole}");
    for (ring, op) in [("x1", Op::RdmaRead), ("y2", Op::RdmaWrite)] {
        cluster.inject(Event::Cut(ring.into())).unwrap();
        cluster.run(RECOVERY).unwrap();
        let report = saturate(&mut cluster, op);
        let idle = report.rings.iter().filter(|ring| ring.load < 0.02).map(|ring| &ring.name);
        assert_eq!(Vec::from_iter(idle), [ring], "{report}");
        assert_eq!(report.counters.resends, 0, "{report}");
        cluster.inject(Event::Mend(ring.into())).unwrap();
        cluster.run(RECOVERY).unwrap();
    }
}

#[test]
fn a_hot_spot_on_a_4x4_torus_drops_nothing_and_starves_nobody() {
    let workload = Workload::new(Pattern::Hotspot, Op::RdmaWrite, 4096, 2);
    let report = run(&mut TORUS_4X4.rerouted_by(Reroute::Hardware), &workload, &[]);
    assert_eq!((report.messages, report.counters.resends), (all_delivered(30), 0), "{report}");
    assert!(report.longest_stall_cycles < 5000, "{report}");
}

/// Each node sends to eight buffers and fills eight more, which must all stay in its TLB.
#[test]
fn long_writes_between_all_pairs_keep_their_pace_through_a_cut() {
    let workload = Workload::new(Pattern::AllToAll, Op::RdmaWrite, 4096, 1);
    let cut = [(3000, Event::Cut("y1".into()))];
    let report = run(&mut TORUS_3X3.rerouted_by(Reroute::Hardware), &workload, &cut);
    assert_eq!(report.messages, all_delivered(72));
    assert!(report.longest_stall_cycles <= LONGEST_STALL, "{report}");
    assert!(report.counters.tlb_misses < 72 * 8, "{report}");
}

/// A read queues twice, as a request and as an answer, so it needs the flows' queues to be short.
#[test]
fn long_reads_between_all_pairs_keep_their_pace_through_a_cut() {
    let workload = Workload::new(Pattern::AllToAll, Op::RdmaRead, 4096, 3);
    let cut = [(1000, Event::Cut("y2".into()))];
    let report = run(&mut TORUS_3X3.rerouted_by(Reroute::Hardware), &workload, &cut);
    assert_eq!(report.messages, all_delivered(216));
    assert!(report.longest_stall_cycles <= LONGEST_STALL, "{report}");
}

#[test]
fn every_op_crosses_a_torus_with_bit_errors() {
    let mut cluster = TORUS_3X3.cluster();
    cluster.inject(Event::BitErrors(1e-5)).unwrap();
    for &op in Op::ALL {
        let size = size_for(op, 700);
        let report = run(&mut cluster, &Workload::new(Pattern::AllToAll, op, size, 1), &[]);
        assert_eq!(report.messages, all_delivered(72), "{op}");
    }
    let counts = cluster.counters(["crc_errors", "resends"]).unwrap();
    assert!(!counts.contains(&0), "{counts:?}");
}

#[test]
fn several_streams_are_reported_apart_and_load_only_their_own_rings() {
    let mut streams = Workload::new(Pattern::Stream, Op::RdmaWrite, 1024, 4);
    streams.flows = vec![[0, 2], [3, 7]];
    let report = run(&mut TORUS_3X3.rerouted_by(Reroute::Hardware), &streams, &[]);
    for (flow, nodes) in report.flows.iter().zip(&streams.flows) {
        assert_eq!(([flow.from, flow.to], flow.messages), (*nodes, all_delivered(4)));
        assert_eq!(flow.landed.iter().map(|(_, bytes)| bytes).sum::<u64>(), 4096);
    }
    let busy = report.rings.iter().filter(|ring| ring.load > 0.1).map(|ring| &ring.name);
    assert_eq!(Vec::from_iter(busy), ["x0", "x1", "y1"], "{:?}", report.rings);
    let loads = Vec::from_iter(report.rings[0].cables.iter().map(|cable| cable.load));
    assert!(loads[0] > 3.0 * loads[2] && loads[2] > 0.0, "only answers go from 2 to 0: {loads:?}");
}

#[test]
fn a_cut_ring_excuses_no_failure_unless_it_parts_the_pair() {
    let mut cluster = TORUS_3X3.rerouted_by(Reroute::Hardware);
    for (cuts, is_ok) in
        [("cut: x0, mend: x0", false), ("cut: x0, cut: y1, mend: x0, mend: y1", true)]
    {
        let refused = "op: {kind: rdma-write, from: 0, to: 1, dst: 4KiB, size: 1}";
        let text = format!("buffer: 4KiB\nsteps: [{cuts}, {refused}]");
        let script = Script::parse(&text, &TORUS_3X3.design).unwrap();
        let report = script.run(&mut cluster, &[]).unwrap();
        assert_eq!((report.ok, report.messages.failed), (is_ok, 1), "{report}");
    }
}
