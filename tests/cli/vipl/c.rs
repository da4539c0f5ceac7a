//! The C programs. Each is built once, and then meets both devices.

use std::process::Command;

use super::{CARD, LOOPBACK, Setting, run};
use crate::workspace::{SCIVIA, Workspace};

fn build(source: &str) -> Workspace {
    let (workspace, mut command) = (Workspace::new(), Command::new(SCIVIA));
    command.args(["cc", "-O1", "-Wall", "-Wextra", "-Werror", "-o", "program"]);
    command.arg(format!("{}/{source}.c", env!("CARGO_MANIFEST_DIR")));
    workspace.run(&mut command, "").exits(0);
    workspace
}

#[track_caller]
fn passes(program: &str, processes: usize, settings: &[Setting]) {
    let workspace = build(&format!("tests/cli/vipl/programs/{program}"));
    for &setting in settings {
        assert_eq!(run(&workspace, setting, &["./program"]), "passed\n".repeat(processes));
    }
}

#[track_caller]
fn example_prints(example: &str, expected: &[(Setting, &str)]) {
    let workspace = build(&format!("examples/c/{example}"));
    for &(setting, line) in expected {
        assert_eq!(run(&workspace, setting, &["./program"]).trim_end(), line);
    }
}

#[test]
fn each_call_gives_the_right_code() {
    passes("calls", 1, &[("/dev/via_eth0", 2, 1), ("loopback", 2, 1)]);
}

#[test]
fn connections_are_made_refused_and_lost() {
    passes("connections", 2, &[CARD, LOOPBACK]);
}

#[test]
fn what_is_given_back_is_left_alone() {
    passes("cleanup", 1, &[("scivia0", 2, 1), ("loopback", 2, 1)]);
}

#[test]
fn habits_of_real_programs_work() {
    passes("habits", 2, &[CARD, LOOPBACK]);
}

#[test]
fn each_reliability_level_keeps_its_promises() {
    passes("reliability", 2, &[CARD, LOOPBACK]);
}

#[test]
fn completions_reach_queues_handlers_and_threads() {
    passes("queues", 2, &[CARD, LOOPBACK]);
}

#[test]
fn imported_memory_takes_loads_stores_and_locks() {
    passes("windows", 2, &[CARD, LOOPBACK]);
}

#[test]
fn two_processes_ring_one_doorbell() {
    passes("doorbell", 3, &[("scivia0", 2, 3)]);
}

#[test]
fn mailboxes_deliver_refuse_and_outlast_their_owners() {
    passes("mailboxes", 2, &[CARD]);
}

#[test]
fn graph_example() {
    let line = "230 vertices reached, 21 edges deep at most and 1198 in all";
    example_prints("graph", &[(("scivia0", 2, 3), line), (("scivia0", 2, 1), line)]);
}

#[test]
fn pingpong_example() {
    example_prints("pingpong", &[(CARD, "20 round trips"), (LOOPBACK, "20 round trips")]);
}

#[test]
fn rdma_example() {
    let line = "16384 bytes written and read back";
    example_prints("rdma", &[(CARD, line), (LOOPBACK, line)]);
}

#[test]
fn counter_example() {
    let alone = ("loopback", 2, 1);
    example_prints(
        "counter",
        &[(("scivia0", 4, 4), "the counter is 100"), (alone, "the counter is 25")],
    );
}

#[test]
fn program_started_by_hand_is_told_how_to_start() {
    let workspace = build("examples/c/pingpong");
    let mut command = Command::new(workspace.path("program"));
    let outcome = workspace.run(command.envs([("SCIVIA_RANK", "0"), ("SCIVIA_SIZE", "2")]), "");
    assert!(outcome.exits(1).stderr.contains("start it with `scivia run"));
}
