//! `init`, `check`, `schema`, `completions`, and what every command shares.

use std::process::Command;

use serde_json::json;

use crate::workspace::{SCIVIA, Workspace, examples};

#[test]
fn init_writes_the_defaults() {
    let here = Workspace::new();
    here.scivia("init").exits(0);
    here.write("bare.yaml", "topology: {ring: 4}");
    let [started, bare] = ["check scivia.yaml", "check bare.yaml"].map(|c| here.scivia(c).exits(0));
    assert_eq!(started.stdout, bare.stdout);
    assert_eq!(here.scivia("init -").stdout, here.read("scivia.yaml"));
}

#[test]
fn init_never_overwrites() {
    let here = Workspace::new();
    here.write("mine.yaml", "precious");
    assert!(here.scivia("init mine.yaml").exits(2).stderr.contains("mine.yaml already exists"));
    assert_eq!(here.read("mine.yaml"), "precious");
}

#[test]
fn check_reads_standard_input_and_fills_in_the_defaults() {
    let mut check = Command::new(SCIVIA);
    check.args("check - --json --set link.cable=8 --set topology.torus=[1,3]".split(' '));
    let report = Workspace::new().run(&mut check, "topology: {ring: 4}").exits(0).json();
    let expected = json!({
        "ok": true,
        "config": {
            "name": "scivia",
            "clock": "125MHz",
            "topology": { "torus": [1, 3] },
            "link": {
                "cable": 8, "input_slots": 4, "output_slots": 4, "phy": "none", "go_bits": true,
            },
            "transport": { "timeout": "1ms" },
            "host": { "bus": "pcie", "latency": "250ns", "config_space": "own" },
            "via": { "contexts": 64, "mailboxes": 8, "tlb": { "entries": 64, "ways": 4 } },
            "window": {"imports": 127, "import_size": 4 << 20, "exports": 256, "export_size": 4 << 20},
        },
        "nodes": 3,
        "rings": { "y0": [0, 1, 2] },
        "cycles": { "timeout": 125_000, "host_latency": 32 },
    });
    assert_eq!(report, expected);
}

#[test]
fn what_check_prints_of_each_example_is_the_same_design() {
    let here = Workspace::new();
    assert!(examples().len() >= 3);
    for example in examples() {
        let printed = here.scivia(&format!("check {}", example.file_name().unwrap().display()));
        here.write("printed.yaml", &printed.exits(0).stdout);
        assert_eq!(here.scivia("check printed.yaml").exits(0).stdout, here.read("printed.yaml"));
    }
}

#[test]
fn a_refusal_exits_2_names_its_cause_and_writes_nothing() {
    let here = Workspace::new();
    here.write("bad.yaml", "topology:\n  rnig: 4\n");
    here.write("folder/file", "");
    let before = here.tree(".");
    for (line, cause) in [
        ("gen bad.yaml -o out", "bad.yaml:2:3"),
        ("gen ring.yaml -o out --set via.contexts=0", "--set:1:14"),
        ("gen ring.yaml -o ring.yaml", "cannot create the folder ring.yaml"),
        ("gen ring.yaml", "--output"),
        ("check absent.yaml", "cannot read absent.yaml"),
        ("check folder", "cannot read folder"),
        ("check /dev/zero", "larger than the limit"),
        ("check -", "<stdin>:1:1"),
        ("init absent/new.yaml", "cannot write absent/new.yaml"),
        ("chekc ring.yaml", "'check'"),
    ] {
        let plain = here.scivia(line).exits(2);
        assert!(plain.stdout.is_empty() && plain.stderr.contains(cause), "{plain:?}");
        let report = here.scivia(&format!("{line} --json")).exits(2).json();
        assert_eq!(report["ok"], false);
        assert!(report["error"].as_str().unwrap().contains(cause), "{report}");
        assert_eq!(here.tree("."), before, "{line}");
    }
}

#[test]
fn json_is_one_object_from_every_command() {
    let here = Workspace::new();
    for line in ["init", "init -", "check ring.yaml", "gen ring.yaml -o out", "completions zsh"] {
        assert_eq!(here.scivia(&format!("--json {line}")).exits(0).json()["ok"], true);
    }
    for line in ["schema", "schema --json"] {
        assert_eq!(here.scivia(line).exits(0).json(), scivia_gen::schema());
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let here = Workspace::new();
    here.write("scivia.bash", &here.scivia("completions bash").exits(0).stdout);
    let script = r#"source scivia.bash
        COMP_WORDS=(scivia sch) COMP_CWORD=1; _scivia scivia sch scivia; echo "${COMPREPLY[@]}"
        COMP_WORDS=(scivia gen --o) COMP_CWORD=2; _scivia scivia --o gen; echo "${COMPREPLY[@]}""#;
    assert_eq!(here.run(&mut Command::new("bash"), script).stdout, "schema\n--output\n");
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(SCIVIA).arg("schema").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn every_pair_delivers_on_a_torus_of_one_ring() {
    let here = Workspace::new();
    for (torus, pairs) in [("[1, 4]", 12), ("[2, 1]", 2)] {
        here.write("torus.yaml", &format!("topology: {{torus: {torus}}}"));
        let report = here.scivia("sim torus.yaml --workload alltoall --count 1 --json").exits(0);
        assert_eq!(report.json()["messages"]["delivered"], pairs);
    }
}
