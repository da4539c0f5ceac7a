//! `scivia sim` on several threads, and under `mpirun`.

use std::process::Command;

use crate::workspace::{Outcome, SCIVIA, Workspace};

fn mpirun(here: &Workspace, ranks: &str, words: &[&str]) -> Outcome {
    here.run(Command::new("mpiexec.mpich").args(["-n", ranks]).args(words), "")
}

fn sim(here: &Workspace, ranks: &str, options: &str) -> Outcome {
    mpirun(here, ranks, &Vec::from_iter([SCIVIA, "sim"].into_iter().chain(options.split(' '))))
}

#[test]
fn one_thread_two_threads_and_three_ranks_give_one_report_under_faults() {
    let here = Workspace::new();
    for run in [
        "torus.yaml --workload uniform --size 300 --count 6 --ber 1e-5 --cut x0@301",
        "switched.yaml --workload alltoall --count 8 --stall 1@100 --resume 1@200 --reset 2@302",
        "axi.yaml --workload uniform --size 300 --count 6 --ber 1e-4",
    ] {
        let run = format!("{run} --json");
        let threads = |count| here.scivia(&format!("sim {run} --threads {count}"));
        let [one, two, three] = [threads(1), threads(2), sim(&here, "3", &run)].map(|outcome| {
            let mut report = outcome.exits(0).json();
            report["node_cycles_per_second"].take();
            report
        });
        assert!(one["bit_errors"] != 0 || run.contains("reset"), "{run}");
        assert_eq!((&two, &three), (&one, &one), "{run}");
    }
}

#[test]
fn a_refusal_is_said_once_and_lets_every_rank_go() {
    let here = Workspace::new();
    for (options, cause) in [("--to 9", "no node 9"), ("--set link.phy=elastic", "with one rank")] {
        let errors = sim(&here, "2", &format!("ring.yaml {options}")).exits(2).stderr;
        assert_eq!(errors.matches(cause).count(), 1, "{errors}");
    }
    let sweep = [SCIVIA, "sweep", "ring.yaml", "--vary", "size=8", "-o", "out"];
    assert!(mpirun(&here, "2", &sweep).exits(2).stderr.contains("start one process"));
}

#[test]
fn a_rank_that_dies_ends_the_run_with_an_error() {
    let here = Workspace::new();
    here.write("long.yaml", "steps: [wait: 1000000000]");
    // The trace is made once the ranks have met.
    let script = r#"[ $PMI_RANK = 1 ] && (until [ -e t.txt ]; do sleep 0.1; done; kill -9 $$) &
        exec "$0" sim smallest.yaml --script long.yaml --trace t.txt"#;
    assert_ne!(mpirun(&here, "2", &["sh", "-c", script, SCIVIA]).status, 0);
    assert!(here.path("t.txt").exists());
}
