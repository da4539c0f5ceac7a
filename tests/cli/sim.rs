//! `scivia sim`.

use std::fs;

use crate::workspace::Workspace;

fn keys(object: &serde_json::Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_json_report_has_its_documented_keys() {
    let line = "sim smallest.yaml --workload stream --op rdma-write --size 1KiB --count 3 --json";
    let report = Workspace::new().scivia(line).exits(0).json();
    assert_eq!(
        keys(&report),
        "ok nodes cycles digest messages latency_cycles bytes_per_cycle fairness \
         longest_stall_cycles counters bit_errors node_cycles_per_second problems notes \
         events rings flows"
    );
    assert_eq!(
        keys(&report["messages"]),
        "sent delivered failed lost duplicated corrupted reordered"
    );
    assert_eq!(keys(&report["latency_cycles"]), "min p50 p99 max");
    assert_eq!(keys(&report["counters"]), "crc_errors busy_retries resends tlb_misses");
    let [rate, cycles] = ["bytes_per_cycle", "cycles"].map(|key| report[key].as_f64().unwrap());
    assert_eq!((rate * cycles).round(), 3072.0);
}

#[test]
fn each_fault_option_happens_at_its_cycle() {
    let workspace = Workspace::new();
    workspace.write("idle.yaml", "steps: [wait: 2000]");
    let faults = "--ber 1e-6 --mend x0@20 --cut x0@10 --stall 1@0x20 --resume 1@40 --kill 0@1e3 --reset 0@1K";
    workspace
        .scivia(&format!("sim smallest.yaml --script idle.yaml --trace t.txt {faults}"))
        .exits(0);
    let trace = workspace.read("t.txt");
    let events: Vec<&str> =
        trace.lines().filter(|line| line.contains('#')).map(str::trim).collect();
    assert_eq!(
        events.join(", "),
        "0 # ber 1e-6, 10 # cut x0, 20 # mend x0, 32 # stall 1, 40 # resume 1, 1000 # kill 0, 1024 # reset 0"
    );
}

#[test]
fn a_run_that_is_too_large_is_refused_with_what_it_needs() {
    let large =
        "torus.yaml --set topology.torus=[10,10,10] --set via.contexts=1024 --workload uniform";
    let errors =
        Workspace::new().scivia(&format!("sim {large} --count 9000 --memory 4GiB")).exits(2).stderr;
    assert!(errors.contains(" GiB of memory, and --memory allows 4.00 GiB"), "{errors}");
    let errors = Workspace::new().scivia(&format!("sim {large} --size 16MiB")).exits(2).stderr;
    assert!(errors.contains(" TiB of memory, and this machine has free only"), "{errors}");
    let here = Workspace::new();
    here.write("fill.yaml", "{buffer: 256MiB, steps: [write: {node: 0, hex: 01, repeat: 256MiB}]}");
    here.scivia("sim ring.yaml --script fill.yaml --memory 600MiB").exits(2);
}

#[test]
fn an_unmet_expectation_exits_1_and_says_why() {
    let workspace = Workspace::new();
    workspace.write("wrong.yaml", "steps: [expect: {node: 1, hex: 01}]");
    let table = workspace.scivia("sim smallest.yaml --script wrong.yaml").exits(1).stdout;
    assert!(table.contains("step 1: node 1 holds 00") && table.ends_with("FAILED\n"), "{table}");
}

#[test]
fn waves_are_written_and_change_no_result() {
    let workspace = Workspace::new();
    let digest = |options: &str| {
        let line = format!("sim smallest.yaml --count 1 --json {options}");
        workspace.scivia(&line).exits(0).json()["digest"].clone()
    };
    assert_eq!(digest("--wave w.fst"), digest(""));
    assert!(fs::metadata(workspace.path("w.fst")).unwrap().len() > 10_000);
}

#[test]
fn rtl_takes_the_folders_verilog_and_only_its_own_configuration() {
    let workspace = Workspace::new();
    workspace.scivia("gen smallest.yaml -o out").exits(0);
    workspace.scivia("sim smallest.yaml --rtl out --count 1").exits(0);
    let foreign = workspace.scivia("sim ring.yaml --rtl out").exits(2).stderr;
    assert!(foreign.contains("another configuration"), "{foreign}");

    let node = "out/rtl/tiny_node.v";
    workspace.write(node, &workspace.read(node).replace("endmodule", "an edit; endmodule"));
    let edited = workspace.scivia("sim smallest.yaml --rtl out").exits(2).stderr;
    assert!(edited.contains("tiny_node.v"), "{edited}");
}

#[test]
fn bad_options_are_refused_by_name_before_anything_is_built_or_written() {
    let workspace = Workspace::new();
    let before = workspace.tree("");
    for (options, cause) in [
        ("--op mailbox --size 97", "use at most 96"),
        ("--op atomic --size 2", "use 4 or 8"),
        ("--workload ring", "pingpong, stream, uniform, hotspot, alltoall"),
        ("--to 4 --trace t.txt", "there is no node 4"),
        ("--size 1GiB", "too large"),
        ("--count 0", "0 messages"),
        ("--rate -1", "offers nothing"),
        ("--ber 1.5", "no probability"),
        ("--cut x0", "write x0@5000"),
        ("--mend y0@5", "the design has x0"),
        ("--kill one@5", "`one` is no node id"),
        ("--flow 0-1", "write 0:7"),
        ("--flow 0:1 --to 2", "cannot be used with"),
        ("--flow 0:1 --workload uniform", "use stream or pingpong"),
        ("--reroute software", "both, hardware, manager, none"),
        ("--workload alltoall --op store --size 1MiB", "a window shows"),
        ("--set topology.torus=[3,3] --cut z0@5", "x0, x1, x2, y0, y1, y2"),
        ("--threads 0", "--threads"),
        ("--workload uniform --set via.contexts=2", "raise it to 3"),
        ("--script none.yaml", "none.yaml"),
        ("--script smallest.yaml --count 5", "cannot be used with"),
        ("--trace ./ring.yaml", "CONFIG and --trace both name the same file"),
        ("--trace no/such/folder", "cannot write the trace"),
    ] {
        let refusal = workspace.scivia(&format!("sim ring.yaml --json {options}")).exits(2).json();
        assert!(refusal["error"].as_str().unwrap().contains(cause), "{options}: {refusal}");
    }
    assert_eq!(workspace.tree(""), before);
}

#[test]
fn a_switch_is_refused_wherever_a_host_is_needed() {
    let workspace = Workspace::new();
    workspace.write("two.yaml", include_str!("../../examples/switched.yaml"));
    for options in ["--from 4", "--flow 0:4", "--workload hotspot --to 4", "--stall 4@10"] {
        let refusal = workspace.scivia(&format!("sim two.yaml {options}")).exits(2).stderr;
        assert!(refusal.contains("node 4 is a switch"), "{options}: {refusal}");
    }
}

#[test]
fn axi_nodes_store_by_default_and_refuse_what_needs_via() {
    let workspace = Workspace::new();
    let report = workspace.scivia("sim axi.yaml --count 3 --json").exits(0).json();
    assert_eq!(report["messages"]["delivered"], 6);
    assert_eq!(keys(&report["counters"]), "crc_errors busy_retries resends tlb_misses");
    for (line, reason) in [
        ("sim axi.yaml --op send", "use store, load or atomic"),
        ("sweep axi.yaml --vary op=store,rdma-read -o out", "needs VIA"),
        ("run axi.yaml -- true", "needs PCI Express nodes"),
        ("verify axi.yaml --only via::", "this design does not have"),
        ("verify ring.yaml --only axi_cluster::", "this design does not have"),
    ] {
        let refusal = workspace.scivia(line).exits(2).stderr;
        assert!(refusal.contains(reason), "{line}: {refusal}");
    }
}
