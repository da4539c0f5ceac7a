//! `scivia scale`.

use std::process::Command;

use crate::sweep::rows;
use crate::workspace::{Outcome, SCIVIA, Workspace};

const RINGS: &str = "scale ring.yaml --nodes 2,4 --topology ring";

/// The script's `$1` is the size.
fn of_script(here: &Workspace, options: &str, script: &str) -> Outcome {
    let mut scale = Command::new(SCIVIA);
    scale.args(RINGS.split(' ')).args(options.split(' '));
    here.run(scale.args(["--", "sh", "-c", script, "sh", "{}"]), "")
}

/// With T' = 2,000 P + n and W = n², the speed of n = 1,000 on 2 nodes needs n = 2,000 on 4.
#[test]
fn a_case_worked_by_hand_has_a_psi_of_one_half() {
    let (here, script) = (Workspace::new(), "echo overhead $((2000 * SCIVIA_SIZE + $1))e-9");
    for (options, is_fitted) in [("", "false"), (" --max-size 1500", "true")] {
        let text = of_script(&here, &format!("--work n^2 --size 1000 -o out{options}"), script)
            .exits(0)
            .stdout;
        let table = here.read("out/scale.csv");
        let row = &rows(&table)[1];
        assert!((row["psi"].parse::<f64>().unwrap() - 0.5).abs() < 0.001, "{table}");
        assert_eq!(row["same_speed.fitted"], is_fitted);
        assert_eq!(here.read("out/psi.svg").contains("fitted").to_string(), is_fitted);
        assert_eq!(text.contains("  fitted").to_string(), is_fitted, "{text}");
    }
    let text = of_script(&here, "--work n --size 1000", "echo overhead $1e-9").exits(0).stdout;
    assert!(text.contains("no size keeps the speed"), "{text}");
}

/// An all-reduce takes one exchange on 2 nodes and two on 4, whatever the size.
#[test]
fn the_kernels_run_and_an_allreduce_scales_as_its_exchanges_say() {
    let line = format!("{RINGS} --size 16 --max-size 64 --json");
    let report = Workspace::new().scivia(&line).exits(0).json();
    let [halo, allreduce, alltoall] = &report["results"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    let overhead = |curve: &serde_json::Value, step: usize| {
        curve["steps"][step]["same_size"]["overhead"].as_f64().unwrap()
    };
    let (psi, ratio) = (
        allreduce["steps"][1]["psi"].as_f64().unwrap(),
        overhead(allreduce, 0) / overhead(allreduce, 1),
    );
    assert!((0.25..0.55).contains(&psi) && (psi / ratio - 1.0).abs() < 0.02, "{allreduce}");
    for curve in [halo, alltoall] {
        assert!(overhead(curve, 0) > overhead(allreduce, 0), "{curve}");
    }
}

#[test]
fn a_program_that_fails_or_gives_no_time_is_named() {
    let here = Workspace::new();
    for (script, cause) in [
        ("exit 3", "sh at size 8 on a ring of 2: rank 0 on node 0 exited with status 3"),
        ("true", "it took no simulated time"),
        ("echo overhead 3 us", "print only a number of seconds"),
    ] {
        let errors = of_script(&here, "--work n --size 8", script).exits(1).stderr;
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn what_cannot_be_analysed_is_refused_before_anything_is_written() {
    let here = Workspace::new();
    let before = here.tree("");
    for (options, cause) in [
        ("ring.yaml --nodes 4", "two or more counts"),
        ("ring.yaml --nodes 4,7", "no torus has 7 nodes"),
        ("ring.yaml --size 100 --max-size 99", "cannot go from size 100 to 99"),
        ("ring.yaml --cost -1", "cannot cost -1.0 ns"),
        ("ring.yaml --size 8 -- true", "--work"),
        ("ring.yaml --size 8 --work n+1 -- true", "2n^3"),
        ("ring.yaml --size 8 --work n -- ./absent", "no such executable"),
        ("ring.yaml --memory 1MiB", "would need about"),
        ("axi.yaml", "AXI4"),
    ] {
        let errors = here.scivia(&format!("scale -o out {options}")).exits(2).stderr;
        assert!(errors.contains(cause), "{options}: {errors}");
    }
    assert_eq!(here.tree(""), before);
}
