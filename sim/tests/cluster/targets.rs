//! The project's targets in cycles, on default configurations.

use scivia_sim::{Event, Op, Pattern, Workload};

use crate::rig::{RING_OF_2, RING_OF_8, TORUS_4X4, all_delivered, run, size_for};

#[test]
fn a_short_store_takes_at_most_112_cycles_and_a_send_150() {
    for (op, most) in [(Op::Store, 112), (Op::Send, 150)] {
        let report = RING_OF_2.run(&Workload::new(Pattern::PingPong, op, 8, 20), &[]);
        assert_eq!(report.messages, all_delivered(40));
        assert!(report.latency_cycles.p50 <= most, "{op}\n{report}");
    }
}

#[test]
fn mail_of_32_bytes_takes_at_most_128_cycles() {
    let report = RING_OF_2.run(&Workload::new(Pattern::PingPong, Op::Mailbox, 32, 20), &[]);
    assert_eq!(report.messages, all_delivered(40));
    assert!(report.latency_cycles.p50 <= 128, "{report}");
}

#[test]
fn short_sends_stream_at_one_in_32_cycles() {
    let report = RING_OF_2.run(&Workload::new(Pattern::Stream, Op::Send, 8, 100), &[]);
    assert!(report.cycles <= 32 * 100, "{report}");
}

#[test]
fn sends_reads_and_stores_stream_at_6_bytes_a_cycle() {
    for op in [Op::Store, Op::Send, Op::RdmaRead] {
        let report = RING_OF_2.run(&Workload::new(Pattern::Stream, op, 64 << 10, 3), &[]);
        assert!(report.bytes_per_cycle >= 6.0, "{op}\n{report}");
    }
}

#[test]
fn a_stream_between_neighbours_carries_6_5_bytes_a_cycle() {
    let report = RING_OF_8.run(&Workload::new(Pattern::Stream, Op::RdmaWrite, 64 << 10, 2), &[]);
    assert!((6.5..7.31).contains(&report.bytes_per_cycle), "{report}");
}

#[test]
fn uniform_traffic_carries_8_bytes_a_cycle() {
    let report = RING_OF_8.run(&Workload::new(Pattern::Uniform, Op::RdmaWrite, 4096, 12), &[]);
    assert!(report.bytes_per_cycle >= 8.0, "{report}");
}

#[test]
fn a_hotspot_takes_6_3_bytes_a_cycle_in_fair_shares() {
    let report = RING_OF_8.run(&Workload::new(Pattern::Hotspot, Op::RdmaWrite, 4096, 6), &[]);
    assert!(report.bytes_per_cycle >= 6.3 && report.fairness >= 0.95, "{report}");
}

#[test]
fn the_others_keep_7_bytes_a_cycle_while_they_send_to_a_stalled_host() {
    let uniform = Workload::new(Pattern::Uniform, Op::RdmaWrite, 4096, 12);
    let report = RING_OF_8.run(&uniform, &[(0, Event::Stall(3))]);
    assert!(report.bytes_per_cycle >= 7.0 && report.messages.failed > 0, "{report}");
}

#[test]
fn every_workload_survives_a_bit_error_rate_of_1e_5() {
    let [mut crc_errors, mut resends] = [0; 2];
    for &pattern in Pattern::ALL {
        // Each run leaves its VIs open, and a node has only so many.
        let mut cluster = RING_OF_8.cluster();
        for &op in Op::ALL {
            let (size, count) = if pattern == Pattern::AllToAll { (300, 1) } else { (1500, 3) };
            let workload = Workload::new(pattern, op, size_for(op, size), count);
            let report = run(&mut cluster, &workload, &[(0, Event::BitErrors(1e-5))]);
            assert_eq!(report.messages, all_delivered(report.messages.sent), "{workload:?}");
        }
        let counted = cluster.counters(["crc_errors", "resends"]).unwrap();
        [crc_errors, resends] = [crc_errors + counted[0], resends + counted[1]];
    }
    assert!(crc_errors > 20 && resends > 20, "{crc_errors} CRC errors, {resends} resends");
}

#[test]
fn uniform_writes_carry_30_bytes_a_cycle_on_a_4x4_torus() {
    let report = TORUS_4X4.run(&Workload::new(Pattern::Uniform, Op::RdmaWrite, 4096, 8), &[]);
    assert_eq!(report.messages, all_delivered(128));
    assert!(report.bytes_per_cycle >= 30.0, "{report}");
}
