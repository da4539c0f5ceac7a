//! `scivia verify`.

use std::process::Command;

use serde_json::json;

use crate::workspace::{Outcome, SCIVIA, Workspace};

const CRC: &str = "my rtl/rtl/lab_crc.v";

/// A workspace with a `gen` output in `my rtl`.
fn generated() -> Workspace {
    let workspace = Workspace::new();
    shell(&workspace, "scivia gen ring.yaml -o 'my rtl'").exits(0);
    workspace
}

/// Runs a line as a user would paste it.
fn shell(workspace: &Workspace, line: &str) -> Outcome {
    let script = format!("scivia() {{ \"$0\" \"$@\"; }}; {line}");
    workspace.run(Command::new("sh").args(["-c", &script, SCIVIA]), "")
}

#[test]
fn damaged_crc_fails_and_the_printed_command_replays_it_with_a_wave() {
    let workspace = generated();
    let sound = workspace.read(CRC);
    let damaged = sound.replacen(" ^ ", " | ", 1);
    assert_ne!(damaged, sound);
    workspace.write(CRC, &damaged);

    let verify = "scivia verify ring.yaml --rtl 'my rtl' --only crc --shrink-time 1 --json";
    let report = shell(&workspace, &format!("{verify} --junit out.xml")).exits(1).json();
    assert_eq!(report["ok"], false);
    let properties = report["properties"].as_array().unwrap();
    let failure = properties.iter().find(|property| property["ok"] == false).unwrap();
    let replay = failure["replay"].as_str().unwrap();
    let mut problems =
        junit_cases(&workspace.read("out.xml")).into_iter().filter_map(|case| case.1);
    assert!(problems.any(|(tag, text)| tag == "failure" && text.contains(replay)));

    let again = shell(&workspace, &format!("{replay} --json")).exits(1).json();
    assert_eq!(again["properties"][0]["case"], failure["case"]);
    let wave = workspace.path(replay.rsplit(' ').next().unwrap());
    assert!(wave.metadata().unwrap().len() > 0);

    let piped = shell(&workspace, &format!("{} <ring.yaml", verify.replace("ring.yaml", "-")));
    let piped = piped.exits(1).json();
    let piped_replay = piped["properties"][0]["replay"].as_str().unwrap();
    shell(&workspace, piped_replay).exits(1);

    workspace.write(CRC, &sound);
    shell(&workspace, replay).exits(0);
    shell(&workspace, piped_replay).exits(0);
}

/// The name of each case in a JUnit file, with the tag and the text of what it holds.
fn junit_cases(xml: &str) -> Vec<(String, Option<(String, String)>)> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let suite = document.descendants().find(|node| node.has_tag_name("testsuite")).unwrap();
    for (attribute, tag) in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")] {
        let count = suite.descendants().filter(|node| node.has_tag_name(tag)).count();
        assert_eq!(suite.attribute(attribute), Some(&*count.to_string()));
    }
    let cases = suite.children().filter(roxmltree::Node::is_element).map(|case| {
        let name = ["classname", "name"].map(|key| case.attribute(key).unwrap()).join(".");
        let child = case.first_element_child();
        (name, child.map(|node| (node.tag_name().name().into(), node.text().unwrap().into())))
    });
    cases.collect()
}

#[test]
fn junit_names_each_check_and_a_run_that_cannot_finish_replaces_it() {
    let workspace = Workspace::new();
    let verify = "verify ring.yaml --junit out.xml --only";
    workspace.scivia(&format!("{verify} crc_equals")).exits(0);
    let passed = ("lab.link.leaves.crc_equals_the_bit_serial_one".to_owned(), None);
    assert_eq!(junit_cases(&workspace.read("out.xml")), [passed]);

    workspace.scivia(&format!("{verify} </error>&\u{1}")).exits(2);
    let (tag, text) = junit_cases(&workspace.read("out.xml")).remove(0).1.unwrap();
    assert!(tag == "error" && text.contains("</error>&"), "{tag}: {text}");

    workspace.scivia("verify ring.yaml --junit absent/out.xml").exits(2);
    workspace.scivia("verify ring.yaml --junit ring.yaml").exits(2);
}

#[test]
fn json_gives_the_seed_and_each_chosen_property() {
    let workspace = Workspace::new();
    let listed = workspace.scivia("verify ring.yaml --only crc --list").exits(0).stdout;
    let entry = |name| json!({ "name": name, "ok": true, "cases": 3, "replay": null });
    let expected =
        json!({ "ok": true, "seed": 7, "properties": Vec::from_iter(listed.lines().map(entry)) });
    let outcome = workspace.scivia("verify ring.yaml --only crc --cases 3 --seed 7 --json");
    assert_eq!(outcome.exits(0).json(), expected);
}

#[test]
fn verilog_that_does_not_compile_is_bad_input() {
    let workspace = generated();
    workspace.write(CRC, "module lab_crc (;");
    let outcome = shell(&workspace, "scivia verify ring.yaml --rtl 'my rtl' --only crc").exits(2);
    assert!(outcome.stderr.contains("rtl/lab_crc.v:1"), "{}", outcome.stderr);
}

#[test]
fn wave_cannot_overwrite_the_configuration() {
    let outcome = Workspace::new().scivia("verify ring.yaml --replay x/1/0/0 --wave ./ring.yaml");
    assert!(outcome.exits(2).stderr.contains("both name the same file"));
}

#[test]
fn folder_of_another_configuration_is_refused() {
    let workspace = generated();
    for command in ["verify", "synth"] {
        let outcome = shell(&workspace, &format!("scivia {command} smallest.yaml --rtl 'my rtl'"));
        assert!(outcome.exits(2).stderr.contains("another configuration"));
    }
}

#[test]
fn report_says_when_a_property_ran_reduced() {
    let outcome =
        Workspace::new().scivia("verify smallest.yaml --only only_its_own_traffic --cases 1");
    assert!(outcome.exits(0).stdout.contains("reduced: flows were left out"));
}

#[test]
fn missing_verilator_exits_3() {
    let outcome = shell(&Workspace::new(), "PATH= scivia verify ring.yaml --json").exits(3);
    assert!(outcome.json()["error"].as_str().unwrap().contains("verilator"));
}

#[test]
fn senseless_requests_are_refused() {
    let workspace = Workspace::new();
    for options in
        ["--cases 0", "--only absent", "--replay x", "--replay x/1/0/0", "--wave x.fst", "--rtl ."]
    {
        workspace.scivia(&format!("verify ring.yaml {options}")).exits(2);
    }
}

#[test]
fn an_option_that_only_leaves_idle_is_refused() {
    let workspace = Workspace::new();
    for options in
        ["--formal --only leaves::", "--gates --only leaves::", "--coverage --soak 1 --only soak::"]
    {
        let refusal = workspace.scivia(&format!("verify axi.yaml {options}")).exits(2).stderr;
        assert!(refusal.contains(options.split(' ').next().unwrap()), "{refusal}");
    }
}

#[test]
fn a_property_that_does_not_apply_is_neither_listed_nor_run() {
    let workspace = Workspace::new();
    let (name, torus) =
        ("window::faults::resent_atomic", "verify ring.yaml --set topology.torus=[3,3]");
    assert!(workspace.scivia("verify ring.yaml --list").exits(0).stdout.contains(name));
    assert!(!workspace.scivia(&format!("{torus} --list")).exits(0).stdout.contains(name));
    let refusal = workspace.scivia(&format!("{torus} --only {name}")).exits(2).stderr;
    assert!(refusal.contains("this design does not have"), "{refusal}");
}

#[test]
fn gates_has_two_checks_for_each_kind_of_node_and_needs_icarus() {
    let workspace = Workspace::new();
    let verify = "scivia verify switched.yaml --set host.bus=axi4 --gates --only gates:: --json";
    let listed = shell(&workspace, &format!("{verify} --list")).exits(0).json();
    assert_eq!(listed["gates"].as_array().unwrap().len(), 4, "{listed}");
    assert_eq!(listed["properties"], json!([]));
    let refusal = shell(&workspace, &format!("PATH= {verify}")).exits(3).json();
    assert!(refusal["error"].as_str().unwrap().contains("iverilog"));
}

#[test]
fn test_plan_names_only_checks_that_exist() {
    let workspace = Workspace::new();
    let mut names = String::new();
    for design in [
        "torus.yaml",
        "coherent.yaml",
        "axi-windows.yaml --set link.phy=elastic",
        "axi.yaml --set link.phy=narrow --set topology.torus=[2,2]",
    ] {
        let list = format!("verify {design} --list --formal --gates --soak 1");
        names += &workspace.scivia(&list).exits(0).stdout;
    }
    let quoted = include_str!("../../docs/test-plan.md").split('`').skip(1).step_by(2);
    let cited =
        Vec::from_iter(quoted.filter(|text| text.contains("::") || text.split('_').count() > 3));
    assert!(cited.len() > 80, "{cited:?}");
    let absent = Vec::from_iter(cited.iter().filter(|name| !names.contains(**name)));
    assert!(absent.is_empty(), "{absent:?}");
}
