//! The nine-node experiment, as it is shipped.

use std::process::Command;

use crate::sweep::rows;
use crate::workspace::{SCIVIA, Workspace};

const STREAMS: [[&str; 2]; 3] = [["0", "7"], ["0", "2"], ["2", "6"]];

#[test]
fn hardware_rerouting_pauses_far_less_than_the_manager_and_no_program_sees_an_error() {
    let here = Workspace::new();
    let mut script =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nine-nodes/run.sh"));
    let outcome = here.run(script.arg("out").env("SCIVIA", SCIVIA), "").exits(0);

    for measure in ["bandwidth", "latency"] {
        let table = here.read(&format!("out/{measure}/sweep.csv"));
        let [hardware, manager] = &rows(&table)[..] else { panic!("{table}") };
        assert_eq!([hardware["messages.failed"], manager["messages.failed"]], ["0", "0"]);
        let stalls =
            [hardware, manager].map(|row| row["longest_stall_cycles"].parse::<u64>().unwrap());
        assert!(stalls[0] <= 10_000 && stalls[0] < stalls[1], "{table}");
    }
    for stream in STREAMS {
        let phases = |measure: &str, column: &str| {
            let table = here.read(&format!("out/{measure}/flows.csv"));
            let wanted = ["hardware", stream[0], stream[1]];
            let rows = rows(&table).into_iter();
            let rows =
                rows.filter(|row| [row["reroute"], row["sender"], row["receiver"]] == wanted);
            let figures = Vec::from_iter(rows.map(|row| row[column].parse::<f64>().unwrap()));
            <[f64; 3]>::try_from(figures).unwrap()
        };
        let [before, during, after] = phases("bandwidth", "bytes_per_cycle");
        assert!(during.min(after) > 0.8 * before, "{stream:?}: {before} {during} {after}");
        // The detour is longer, and the routes return after the repair.
        let [before, during, after] = phases("latency", "latency_cycles.p50");
        assert!(during > before && after < during, "{stream:?}: {before} {during} {after}");
    }

    assert_eq!(outcome.stderr.matches("checked 96 records").count(), 9, "{}", outcome.stderr);
    let program: serde_json::Value =
        serde_json::from_str(&here.read("out/all-to-all.json")).unwrap();
    assert!(program["cycles"].as_u64() > Some(65_000), "it ended before the repair: {program}");
    assert!(program["counters"]["resends"].as_u64() > Some(0), "the cut met no traffic: {program}");
}
