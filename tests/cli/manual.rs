//! The commands and pictures of the docs. `./dev signoff manual` also runs those that simulate.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::workspace::{Outcome, SCIVIA, Workspace};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn follow(here: &Workspace, pages: &str) -> Outcome {
    let folder = Path::new(SCIVIA).parent().unwrap().display();
    let script = format!("python3 '{ROOT}/scripts/manual.py' --quick {pages}");
    let path = format!("{folder}:{}", env::var("PATH").unwrap());
    here.run(Command::new("bash").env("PATH", path), &script)
}

#[test]
fn every_command_is_accepted_and_those_that_simulate_nothing_work() {
    let pages = format!("'{ROOT}/README.md' '{ROOT}'/docs/*.md");
    let log = follow(&Workspace::new(), &pages).exits(0).stdout;
    assert!(log.contains("$ scivia init lab.yaml") && log.contains("$ scivia sweep"), "{log}");
}

#[test]
fn a_stale_option_key_or_property_is_found() {
    let here = Workspace::new();
    let commands = [
        "scivia sim ring.yaml --workloads uniform",
        "scivia check ring.yaml --set link.cables=2",
        "scivia verify ring.yaml --only links::",
    ];
    here.write("page.md", &format!("```sh\n{}\n```\n", commands.join("\n")));
    let log = follow(&here, "page.md").exits(1).stdout;
    assert!(log.ends_with("commands that work: 0 of 3\n"), "{log}");
}

#[test]
fn the_readme_shows_the_picture_that_gen_draws() {
    let here = Workspace::new();
    here.scivia("gen torus.yaml -o lab").exits(0);
    let shown = fs::read_to_string(format!("{ROOT}/docs/topology.svg")).unwrap();
    assert!(here.read("lab/lab_topology.svg") == shown, "copy it to docs/topology.svg");
}
