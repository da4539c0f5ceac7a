//! Workloads under faults.

use scivia_sim::{Event, Floating, Op, Pattern, Script, Setup, Workload};

use crate::rig::{RING_OF_2, RING_OF_4, all_delivered, run};

#[test]
fn a_short_cut_is_only_a_pause_whatever_the_cable_reads() {
    let events = [(700, Event::Cut("x0".into())), (2700, Event::Mend("x0".into()))];
    for &floating in Floating::ALL {
        let mut cluster = RING_OF_4.start(Setup { floating, ..RING_OF_4.setup() });
        let report =
            run(&mut cluster, &Workload::new(Pattern::AllToAll, Op::Send, 700, 2), &events);
        assert_eq!(report.messages, all_delivered(24), "{floating}");
        assert!(report.longest_stall_cycles > 2000, "{report}");
    }
}

#[test]
fn traffic_resumes_when_a_cut_is_mended_just_after_the_timeout() {
    let mended = RING_OF_2.design.params().timeout + 2500;
    let events = [(1000, Event::Cut("x0".into())), (mended, Event::Mend("x0".into()))];
    let report = RING_OF_2.run(&Workload::new(Pattern::Stream, Op::Send, 512, 100), &events);
    // Only the window of 16 is lost.
    assert!((1..=16).contains(&report.messages.failed), "{report}");
    assert_eq!(report.messages.delivered + report.messages.failed, 100);
}

#[test]
fn after_a_kill_every_message_is_delivered_or_reported() {
    let report = RING_OF_2
        .run(&Workload::new(Pattern::Stream, Op::Send, 512, 50), &[(1000, Event::Kill(1))]);
    let messages = report.messages;
    assert_eq!((messages.sent, messages.delivered + messages.failed), (50, 50));
    assert!(messages.delivered > 0 && messages.failed > 0, "{report}");
    let timeout = RING_OF_2.design.params().timeout;
    assert!(report.longest_stall_cycles.abs_diff(timeout) < timeout / 20, "{report}");
    assert!(report.notes.iter().any(|note| note.contains("leave out node 1")), "{report}");
}

#[test]
fn traffic_resumes_with_a_node_that_was_reset() {
    let killed_first = [(900, Event::Kill(2)), (3000, Event::Reset(2))];
    for events in [&[(900, Event::Reset(2))][..], &killed_first] {
        let report = RING_OF_4.run(&Workload::new(Pattern::AllToAll, Op::Send, 64, 40), events);
        // Six flows touch the node, and each can lose its window of 16 once.
        assert_eq!(report.messages.sent, 480);
        assert!((1..=6 * 16).contains(&report.messages.failed), "{report}");
    }
}

#[test]
fn every_op_resumes_after_either_end_is_reset() {
    for (op, size) in [(Op::Store, 300), (Op::Load, 300), (Op::Atomic, 8), (Op::RdmaRead, 300)] {
        for node in 0..2 {
            let stream = Workload::new(Pattern::Stream, op, size, 60);
            let messages = RING_OF_2.run(&stream, &[(700, Event::Reset(node))]).messages;
            assert!(messages.sent == 60 && messages.delivered >= 44, "{op}: {messages:?}");
        }
    }
}

#[test]
fn a_short_stall_fails_nothing() {
    let events = [(500, Event::Stall(1)), (4500, Event::Resume(1))];
    let report = RING_OF_4.run(&Workload::new(Pattern::Uniform, Op::Send, 1000, 8), &events);
    assert_eq!(report.messages, all_delivered(32));
    assert!(report.longest_stall_cycles > 3900, "{report}");
}

#[test]
fn an_event_after_the_end_is_noted() {
    let report =
        RING_OF_2.run(&Workload::new(Pattern::Stream, Op::Send, 8, 1), &[(99_999, Event::Kill(0))]);
    assert!(report.notes[0].starts_with("kill 0@99999 never happened"), "{report}");
}

#[test]
fn the_watchdog_ends_a_hang_and_names_the_stuck_queue() {
    let mut cluster = RING_OF_2.cluster();
    // The node then cannot fetch what it should send, and no timeout covers that.
    cluster.host(0).set_bus_master(false);
    let report = Workload::new(Pattern::Stream, Op::Send, 800, 3).run(&mut cluster, &[]).unwrap();
    assert!(!report.ok && report.messages.lost == 3, "{report}");
    let hang = &report.problems[0];
    assert!(hang.contains("3 from 0 to 1") && hang.contains("node 0 holds work in"), "{hang}");
    assert!(hang.contains("tlb.send_data"), "{hang}");
}

#[test]
fn a_cut_excuses_no_failure_that_came_before_it() {
    let refused = "op: {kind: rdma-write, from: 0, to: 1, dst: 4KiB, size: 1}";
    let text = format!("buffer: 4KiB\nsteps: [{refused}, wait: 1, cut: x0, reset: 1]");
    let script = Script::parse(&text, &RING_OF_2.design).unwrap();
    let report = script.run(&mut RING_OF_2.cluster(), &[]).unwrap();
    assert!(!report.ok && report.events.len() == 2, "{report}");
}
