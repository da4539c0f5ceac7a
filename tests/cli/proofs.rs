//! `scivia verify --formal`, on a few small modules. `./dev signoff proofs` has them all.

use std::fs;
use std::process::Command;

use scivia_gen::Design;
use scivia_verify::formal;
use serde_json::{Value, json};

use crate::workspace::{SCIVIA, Workspace};

const VERIFY: &str = "verify axi.yaml --formal --json";

#[test]
fn each_method_proves_its_module_and_rejects_the_broken_variant() {
    let only = "--only axi_results_fifo:: --only output_arbiter:: --only proof::crc::";
    let report =
        Workspace::new().scivia(&format!("{VERIFY} --broken-variants {only}")).exits(0).json();
    let proofs = report["proofs"].as_array().unwrap();
    assert_eq!((proofs.len(), &report["properties"]), (4, &json!([])), "{report}");
    assert!(proofs.iter().all(|proof| proof["ok"] == true));
    // The FIFO's proof brings its cursor's along.
    let cursor = proofs[0]["name"].as_str().unwrap();
    assert!(cursor.ends_with("::visits_each_address_once"), "{report}");
    assert!(proofs[1]["notes"].to_string().contains(cursor), "{report}");
}

#[test]
fn edit_of_the_verilog_fails_with_the_claim_and_a_wave() {
    let here = Workspace::new();
    here.scivia("gen axi.yaml -o out").exits(0);
    let name = Design::load(here.path("axi.yaml"), &[]).unwrap().name().to_owned();
    let edit = |module: &str, sound: &str, damaged: &str| {
        let path = format!("out/rtl/{name}_{module}.v");
        let text = here.read(&path);
        assert!(text.contains(sound), "{module} lacks `{sound}`");
        here.write(&path, &text.replacen(sound, damaged, 1));
    };
    edit("axi_results_fifo", ".pops(pop_valid && pop_ready)", ".pops(pop_ready)");
    edit("crc", "of_word_bits_out ^", "of_word_bits_out |");
    edit("output_arbiter", "(!valid || last)", "!valid");
    edit(
        "rota_stage",
        "  always @* if (!rst) begin",
        "  always @* assume (rst);\n  always @* if (!rst) begin",
    );

    let only = "--only axi_results_fifo:: --only output_arbiter:: --only rota_stage:: \
                --only proof::crc::";
    let report = here.scivia(&format!("{VERIFY} --rtl out {only}")).exits(1).json();
    let proofs = report["proofs"].as_array().unwrap();
    let causes = [
        "`occupancy.assume_pops_only_with_data` fails in cycle 1",
        "nothing reaches `cover_order_entry_leaves`",
        "`assert_alone_equals_the_serial_crc` fails in cycle 2",
        "`assert_client_never_starves` fails",
    ];
    for cause in causes {
        let has_cause = |proof: &&Value| proof["reason"].to_string().contains(cause);
        let proof = proofs.iter().find(has_cause).unwrap_or_else(|| panic!("{cause}: {report}"));
        if cause.contains("fails") {
            let wave = proof["wave"].as_str().unwrap();
            assert!(fs::read_to_string(wave).unwrap().contains(" rst $end"));
            fs::remove_file(wave).unwrap();
        }
    }
}

#[test]
fn large_induction_proves_a_port_and_finds_an_edit_of_it() {
    let here = Workspace::new();
    here.scivia("gen axi.yaml -o out").exits(0);
    let verify = format!("{VERIFY} --rtl out --only proof::axi_target::");
    here.scivia(&format!("{verify} --broken-variants")).exits(0);

    let name = Design::load(here.path("axi.yaml"), &[]).unwrap().name().to_owned();
    let path = format!("out/rtl/{name}_axi_target.v");
    let (text, sound) = (here.read(&path), "assign m_axi_awburst = ");
    assert!(text.contains(sound));
    here.write(&path, &text.replacen(sound, "assign m_axi_awburst = ~", 1));
    let report = here.scivia(&verify).exits(1).json();
    let proof = report["proofs"].as_array().unwrap().iter().find(|it| it["ok"] == false).unwrap();
    assert!(proof["reason"].to_string().contains("`assert_writes_increment` fails"), "{proof}");
    fs::remove_file(proof["wave"].as_str().unwrap()).unwrap();
}

#[test]
fn every_proof_has_a_module() {
    let (here, mut idle) = (Workspace::new(), formal::built_in());
    let designs: [(_, &[_]); 4] = [
        ("coherent.yaml", &[]),
        ("axi.yaml", &["host.register_port=true", "link.phy=narrow"]),
        ("axi.yaml", &["link.phy=stream"]),
        ("torus.yaml", &["link.phy=ddr16"]),
    ];
    for (example, keys) in designs {
        let goals = formal::goals(&Design::load(here.path(example), keys).unwrap(), &idle).unwrap();
        let found = Vec::from_iter(goals.iter().map(|goal| (goal.proof.block, goal.proof.promise)));
        idle.retain(|proof| !found.contains(&(proof.block, proof.promise)));
    }
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn proofs_are_listed_without_the_tools_and_exit_3_when_run() {
    let here = Workspace::new();
    let without_tools = |more: &[&str]| {
        let mut command = Command::new(SCIVIA);
        command.args(VERIFY.split(' ')).args(["--only", "proof::crc::"]).args(more);
        here.run(command.env("PATH", ""), "")
    };
    let listed = json!([{ "name": "proof::crc::equals_the_bit_serial_one" }]);
    assert_eq!(without_tools(&["--list"]).exits(0).json()["proofs"], listed);
    assert!(without_tools(&[]).exits(3).json()["error"].as_str().unwrap().contains("yosys"));
    here.scivia("verify axi.yaml --broken-variants").exits(2);
}
