//! MPI programs under `scivia run`. `./dev signoff mpi` runs them more ways, and on MPICH too.

use std::fs;
use std::process::Command;

use crate::workspace::{Outcome, SCIVIA, Workspace};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PROGRAMS: &str = "tests/cli/mpi/programs";
const PAIR: &str = "ring.yaml --set topology.ring=2";

fn build(source: &str) -> Workspace {
    let (workspace, mut cc) = (Workspace::new(), Command::new(SCIVIA));
    cc.args(["cc", "-Wall", "-Wextra", "-Werror", "-o", "program"]);
    workspace.run(cc.arg(format!("{ROOT}/{source}.c")).arg("-lmpi"), "").exits(0);
    workspace
}

/// `line` is the program's own, after any variables.
fn run(workspace: &Workspace, options: &str, line: &str) -> Outcome {
    workspace.scivia(&format!("run {options} -- env {line}"))
}

#[track_caller]
fn passes(program: &str, options: &str, variables: &str) {
    let workspace = build(&format!("{PROGRAMS}/{program}"));
    let outcome = run(&workspace, options, &format!("{variables} ./program")).exits(0);
    assert!(outcome.stdout.contains("cases passed"), "{}", outcome.stdout);
}

#[test]
fn messages_go_in_every_mode_under_bit_errors() {
    passes("messages", &format!("{PAIR} -n 3 --ber 1e-5"), "SCIVIA_MPI_PROTOCOL=rget");
}

#[test]
fn datatypes_choose_the_bytes() {
    passes("datatypes", PAIR, "");
}

#[test]
fn collectives_work_with_more_ranks_than_nodes() {
    passes("collectives", &format!("{PAIR} -n 5"), "");
}

#[test]
fn communicators_groups_attributes_and_topologies_work() {
    passes("communicators", &format!("{PAIR} -n 5"), "");
}

#[test]
fn errors_reach_their_handler() {
    passes("errors", PAIR, "");
}

#[test]
fn floods_spent_credits_and_remapped_buffers_give_right_results() {
    passes("pressure", PAIR, "SCIVIA_MPI_CREDITS=2");
}

#[test]
fn each_protocol_runs_when_it_should_and_sends_can_be_cancelled() {
    passes("protocols", &format!("{PAIR} -n 3"), "");
}

#[test]
fn two_jobs_on_the_same_nodes_keep_apart() {
    let workspace = build(&format!("{PROGRAMS}/jobs"));
    let script =
        "SCIVIA_JOB=$SCIVIA_RANK ./program & SCIVIA_JOB=$((1 - SCIVIA_RANK)) ./program && wait $!";
    workspace.write("both.sh", script);
    run(&workspace, PAIR, "sh both.sh").exits(0);
}

#[test]
fn a_job_that_ends_badly_says_why() {
    let workspace = build(&format!("{PROGRAMS}/endings"));
    for (line, message) in [
        ("./program early", "MPI_Barrier was called before MPI_Init"),
        ("./program short", "rank 1: MPI_ERR_OTHER in MPI_Bcast: only 4 of 8 bytes came"),
        (
            "./program skip",
            "MPI_Barrier to end; unmatched: a receive from rank 1 in a collective, a message from rank 1",
        ),
        ("./program leave", "MPI_Recv: cannot reach rank 1: it has ended"),
        (
            "./program truncate",
            "rank 0: MPI_ERR_TRUNCATE in MPI_Recv: 8 bytes came for a buffer of 4",
        ),
        ("./program", "waits for MPI_Recv to end; unmatched: a receive from rank 1 with tag 0"),
        ("SCIVIA_MPI_EAGER=1 ./program", "SCIVIA_MPI_EAGER: there is no such setting"),
    ] {
        let outcome = run(&workspace, PAIR, line).exits(1);
        assert!(outcome.stderr.contains(message), "{line}: {}", outcome.stderr);
    }
    let aborted =
        run(&workspace, &format!("{PAIR} --patience 0"), "./program abort").exits(1).stderr;
    let last = aborted.lines().last().unwrap();
    assert!(last.starts_with("error: rank 1 on node 1 exited with status 7"), "{aborted}");
}

#[test]
fn every_function_in_the_header_is_tested_and_no_other_links() {
    let files = fs::read_dir(format!("{ROOT}/{PROGRAMS}")).unwrap();
    let tests =
        String::from_iter(files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()));
    let words = Vec::from_iter(tests.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let header = fs::read_to_string(format!("{ROOT}/host/mpi/include/mpi.h")).unwrap();
    let names = header.lines().filter_map(|line| line.strip_prefix("MPI_X(")?.split(',').next());
    let (names, here) = (Vec::from_iter(names.map(|name| format!("MPI_{name}"))), Workspace::new());
    assert!(names.len() > 140);
    assert_eq!(
        Vec::from_iter(names.iter().filter(|name| !words.contains(&name.as_str()))),
        [""; 0]
    );

    here.write("later.c", "int MPI_Ibarrier(void);\nint main(void) { return MPI_Ibarrier(); }\n");
    assert!(here.scivia("cc later.c").exits(1).stderr.contains("MPI_Ibarrier"));
}

/// The last word but `from_end` of a run's output.
fn figure(workspace: &Workspace, line: &str, from_end: usize) -> f64 {
    let output = run(workspace, PAIR, line).exits(0).stdout;
    output.split_whitespace().nth_back(from_end).unwrap().parse().expect(&output)
}

#[test]
fn eight_bytes_take_at_most_a_quarter_longer_than_with_vipl_and_always_as_long() {
    let vipl = figure(&build("examples/c/latency"), "./program", 1);
    let mpi = build("examples/mpi/latency");
    let cycles = figure(&mpi, "./program 8", 1);
    assert!(cycles <= 1.25 * vipl, "{cycles} cycles against {vipl}");
    assert_eq!(figure(&mpi, "./program 8", 1), cycles);
}

#[test]
fn the_glider_of_the_halo_example_comes_home() {
    let output = run(&build("examples/mpi/halo"), PAIR, "./program").exits(0).stdout;
    assert_eq!(output, "on 2 by 1 tiles the glider is home after 48 steps\n");
}
