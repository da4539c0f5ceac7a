//! Scripts, played.

use std::fs;

use scivia_sim::{Report, Script};

use crate::rig::{RING_OF_2, RING_OF_4, Rig, all_delivered};

fn play(rig: &Rig, text: &str) -> Report {
    Script::parse(text, &rig.design).unwrap().run(&mut rig.cluster(), &[]).unwrap()
}

#[test]
fn every_example_passes() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/scripts")).unwrap();
    let played = folder.map(|entry| entry.unwrap().path()).map(|path| {
        let report = play(&RING_OF_4, &fs::read_to_string(&path).unwrap());
        assert!(report.ok && report.messages.delivered > 0, "{}\n{report}", path.display());
    });
    assert_eq!(played.count(), 5);
}

#[test]
fn each_unmet_expectation_is_a_problem_with_its_step() {
    let report = play(
        &RING_OF_2,
        "buffer: 4KiB
steps:
  - write: {node: 0, hex: 0102}
  - op: {kind: send, from: 0, to: 1, dst: 0x10, size: 2, status: error}
  - expect: {node: 1, addr: 0x10, hex: 0103}
  - op: {kind: rdma-write, from: 0, to: 1, dst: 4KiB, size: 1, status: ok}
  - op: {kind: rdma-write, from: 0, to: 1, dst: 4KiB, size: 1}",
    );
    assert!(!report.ok);
    let problems = report.problems.iter().map(|line| line.split(" at cycle ").next().unwrap());
    assert_eq!(
        Vec::from_iter(problems),
        [
            "step 2: the send from 0 to 1 ended with status ok, but error was expected",
            "step 3: node 1 holds 02 at 0x11, but 03 was expected",
            "step 4: the rdma-write from 0 to 1 ended with status rdma-protection, but ok was expected",
            "messages failed: 1, such as one from 0 to 1 with status rdma-protection",
        ]
    );
}

#[test]
fn only_a_fault_of_this_run_that_touches_a_pair_excuses_its_failure() {
    let mut cluster = RING_OF_4.cluster();
    for (stalled, is_ok) in [(1, true), (2, false)] {
        let op = "op: {kind: rdma-write, from: 0, to: 1, dst: 4KiB, size: 1}";
        let text = format!("buffer: 4KiB\nsteps: [stall: {stalled}, resume: {stalled}, {op}]");
        let report =
            Script::parse(&text, &RING_OF_4.design).unwrap().run(&mut cluster, &[]).unwrap();
        assert_eq!((report.ok, report.messages.failed), (is_ok, 1), "{report}");
    }
}

#[test]
fn an_awkward_transfer_arrives_whole_between_untouched_bytes() {
    let report = play(
        &RING_OF_2,
        "steps:
  - write: {node: 0, addr: 0x6E76A, hex: 0102030405060708090a0b, repeat: 178}
  - op: {kind: rdma-write, from: 0, to: 1, src: 0x6E76A, dst: 0x1F9C03, size: 1958, status: ok}
  - expect: {node: 1, addr: 0x1F9C03, hex: 0102030405060708090a0b, repeat: 178}
  - op: {kind: rdma-write, from: 0, to: 1, size: 0, status: ok}",
    );
    assert_eq!((report.ok, report.messages), (true, all_delivered(2)), "{report}");
}

#[test]
fn a_window_refuses_what_is_not_exported_and_then_works_again() {
    let report = play(
        &RING_OF_2,
        "buffer: 4KiB
steps:
  - write: {node: 1, hex: ff, repeat: 16}
  - op: {kind: store, from: 0, to: 1, dst: 4KiB, size: 1, status: rdma-protection}
  - op: {kind: load, from: 0, to: 1, src: 4KiB, size: 8, status: rdma-protection}
  - op: {kind: atomic, from: 0, to: 1, dst: 4KiB, size: 8, status: rdma-protection}
  - op: {kind: store, from: 0, to: 1, dst: 1GiB, size: 1, status: rdma-protection}
  - op: {kind: store, from: 0, to: 1, src: 4KiB, size: 1, status: protection}
  - op: {kind: load, from: 0, to: 1, size: 16, status: ok}
  - op: {kind: atomic, lock: compare-swap, from: 0, to: 1, size: 8, result: 0x20, status: ok}
  - expect: {node: 0, hex: ff, repeat: 16}
  - expect: {node: 0, addr: 0x20, hex: ff, repeat: 8}",
    );
    assert_eq!((report.ok, report.messages.delivered), (true, 2), "{report}");
}

#[test]
fn neighbouring_stores_are_each_delivered_though_they_travel_together() {
    let store = |at| {
        format!(
            "- op: {{kind: store, from: 0, to: 1, src: {at}, dst: {at}, size: 64, async: true}}\n"
        )
    };
    let stores: String = (0..2048).step_by(64).map(store).collect();
    let text = format!("steps:\n- write: {{node: 0, hex: 010203, repeat: 700}}\n{stores}");
    let report = play(&RING_OF_2, &text);
    assert_eq!((report.ok, report.messages), (true, all_delivered(32)), "{report}");
}

#[test]
fn more_async_operations_than_a_queue_holds_wait_their_turn() {
    let step = "- op: {kind: send, from: 1, to: 0, size: 40, status: ok, async: true}\n";
    let report = play(&RING_OF_2, &format!("steps:\n{}", step.repeat(100)));
    assert_eq!((report.ok, report.messages), (true, all_delivered(100)), "{report}");
}

#[test]
fn a_scripts_own_race_is_not_blamed_on_the_hardware() {
    let report = play(
        &RING_OF_2,
        "steps:
  - op: {kind: rdma-write, from: 0, to: 1, size: 8KiB, async: true}
  - wait: 500
  - write: {node: 0, hex: ff, repeat: 8KiB}
  - op: {kind: rdma-write, from: 1, to: 0, size: 8KiB, async: true}
  - op: {kind: send, from: 1, to: 0, src: 0x30, dst: 0x11, size: 999}",
    );
    assert_eq!((report.ok, report.messages), (true, all_delivered(3)), "{report}");
}

#[test]
fn a_node_that_stays_down_fails_its_own_operations() {
    let report = play(
        &RING_OF_2,
        "steps:
  - stall: 1
  - op: {kind: send, from: 1, to: 0, size: 1, status: flushed, async: true}
  - kill: 0
  - op: {kind: send, from: 0, to: 1, size: 1, status: error}",
    );
    assert_eq!((report.ok, report.messages.sent, report.messages.failed), (true, 2, 2), "{report}");
}
