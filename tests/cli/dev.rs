//! How `./dev` gets its tools, on a make-believe system whose commands only say that they ran;
//! what it packs; and how it signs off.

use std::process::Command;

use crate::workspace::{Outcome, Workspace};

/// `commands` are shell functions. They are all that the system has, apart from `sort`.
fn need(tools: &str, commands: &str) -> Outcome {
    let script = format!(
        r#"set -euo pipefail
        {}
        sort=$(command -v sort) PATH=/nonexistent
        sort() {{ "$sort" "$@"; }}
        env() {{ [[ $1 != *=* ]] || shift; "$@"; }}
        {commands}
        need {tools}"#,
        include_str!("../../scripts/tools.sh")
    );
    Workspace::new().run(&mut Command::new("bash"), &script)
}

const RUST: &str = "cargo() { :; };";
const APT: &str = r#"apt-get() { echo "apt-get $*"; };"#;
const SUDO: &str = r#"sudo() { echo -n "sudo "; "$@"; };"#;
const ROOT: &str = "id() { echo 0; };";
const USER: &str = "id() { echo 1000; };";

#[test]
fn only_what_is_missing_is_installed_with_or_without_sudo() {
    for (who, prefix) in [(ROOT.to_owned(), ""), ([USER, SUDO].concat(), "sudo ")] {
        let log =
            need("make c++ zlib", &[RUST, APT, &who, "make() { :; }"].concat()).exits(0).stderr;
        let install = log.lines().last().unwrap();
        assert!(install.starts_with(&format!("{prefix}apt-get install")), "{log}");
        assert!(install.ends_with("recommends g++ zlib1g-dev"), "{log}");
    }
    assert_eq!(need("cargo", &[RUST, APT, ROOT].concat()).exits(0).stderr, "");
}

#[test]
fn what_cannot_be_installed_is_named() {
    let old = "verilator() { echo Verilator 4.038 2020-07-11; }";
    for (tool, system, advice) in [
        ("yosys", [RUST, APT, USER].concat(), "as root, run: apt-get install yosys"),
        ("yosys", [RUST, ROOT].concat(), "equivalents of these Debian packages: yosys"),
        ("yosys", [APT, ROOT].concat(), "install Rust"),
        ("verilator", [RUST, old].concat(), "Verilator 4.038 is too old"),
    ] {
        let error = need(tool, &system).exits(3).stderr;
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn the_archive_holds_what_its_docs_use_and_its_check_names_what_is_missing() {
    let here = Workspace::new();
    let bash = |line: &str| {
        let root = env!("CARGO_MANIFEST_DIR");
        let script = format!("here=$PWD; cd '{root}'; source scripts/common.sh; {line}");
        here.run(&mut Command::new("bash"), &script)
    };
    bash(r#"mkdir "$here/packed"; pack_docs "$here/packed"; check_docs "$here/packed""#).exits(0);
    // The docs only name the first, and link to the second.
    let lost = ["examples/scripts/hello.yaml", "tests/cli/cluster_bench.v"];
    lost.iter().for_each(|path| std::fs::remove_file(here.path("packed").join(path)).unwrap());
    let complaints = lost.map(|path| format!("the docs use {path}, which is missing\n"));
    assert_eq!(bash(r#"check_docs "$here/packed""#).exits(1).stderr, complaints.concat());
}

#[test]
fn signoff_resumes_where_it_stopped_and_starts_again_when_the_sources_change() {
    let here = Workspace::new();
    here.write("scripts/common.sh", include_str!("../../scripts/common.sh"));
    here.write("scripts/signoff.sh", include_str!("../../scripts/signoff.sh"));
    let check = |name: &str, body: &str| {
        let script = format!("#!/usr/bin/env bash\nsource scripts/common.sh\n{body}");
        here.write(&format!("scripts/signoff/{name}.sh"), &script);
    };
    check("quick", "echo quick >>out/ran; figure Errors 0 == 0");
    check(
        "slow",
        r#"step() { echo "$1" >>out/ran; cat "out/$1"; echo; }
        first=$(once step a); second=$(once step b); figure Sum $((first + second)) '>=' 5"#,
    );
    let signoff = |words: &str, status| {
        here.write("out/ran", "");
        let script = format!("chmod +x scripts/signoff/*; bash scripts/signoff.sh {words}");
        let table = here.run(&mut Command::new("bash"), &script).exits(status).stdout;
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        (words(&here.read("out/ran")), words(&table))
    };
    here.write("out/a", "2");
    assert_eq!(signoff("", 1).0, "quick a b");

    here.write("out/b", "3");
    let (ran, table) = signoff("", 0);
    assert_eq!(ran, "b");
    assert!(
        table.ends_with("quick passed Errors 0 == 0 met slow passed Sum 5 >= 5 met"),
        "{table}"
    );
    here.write("docs/plot.svg", "5");
    assert_eq!(signoff("", 0), (String::new(), table));
    check("quick", "echo quick >>out/ran; figure Errors 0 '<' 1");
    assert_eq!(signoff("", 0).0, "quick");
    assert_eq!(signoff("--fresh quick", 0).0, "quick");

    here.write("out/b", "2");
    here.write("rtl/target/edited.rs", "");
    let (ran, table) = signoff("", 1);
    assert_eq!(ran, "quick a b");
    assert!(table.contains("slow FAILED") && table.ends_with("Sum 4 >= 5 MISSED"), "{table}");
    signoff("absent", 2);

    let steps = "once sh -c 'echo command >>out/ran'; f() { echo function >>out/ran; }; once f";
    check("edited", &format!("{steps}; figure Errors 1 == 0"));
    assert_eq!(signoff("edited", 1).0, "command function");
    check("edited", &format!("{steps}; figure Errors 0 == 0"));
    assert_eq!(signoff("edited", 0).0, "function");

    check("routed", "# Runs no property and no test.\necho routed >>out/ran");
    assert_eq!(signoff("quick routed", 0).0, "routed");
    here.write("verify/src/property.rs", "");
    assert_eq!(signoff("quick routed", 0).0, "quick");
    here.write("rtl/src/block.rs", "");
    assert_eq!(signoff("quick routed", 0).0, "quick routed");
}
