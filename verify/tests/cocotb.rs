//! The outside checks: hosts that others wrote drive the emitted Verilog, on Icarus.

use std::process::Command;

use scivia_gen::Design;

/// Icarus is slow, and a small node is less work.
const PCIE_DESIGN: &str = "
name: lab
topology: {ring: 2}
link: {input_slots: 1, output_slots: 1}
via: {contexts: 4}
";

#[test]
fn outside_root_complexes_enumerate_two_nodes_and_carry_their_traffic() {
    assert_bench_passes(PCIE_DESIGN);
}

#[test]
fn outside_axi_masters_and_memories_share_through_bit_errors_and_a_cut() {
    assert_bench_passes(include_str!("../cocotb/axi.yaml"));
}

#[test]
fn outside_axi_masters_count_under_a_coherent_lock_through_bit_errors_and_a_cut() {
    assert_bench_passes(include_str!("../cocotb/coherent.yaml"));
}

fn assert_bench_passes(yaml: &str) {
    let folder = tempfile::tempdir().unwrap();
    let design = Design::parse(yaml).unwrap();
    design.files().unwrap().write(&folder).unwrap();
    let output = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/cocotb/run.py"))
        .arg(folder.path())
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .expect("python3 is missing");
    let [log, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        output.status.success() && log.contains("FAIL=0 SKIP=0"),
        "{log}{errors}\nThis test needs Icarus and scripts/requirements.txt: run it by ./dev test."
    );
}
