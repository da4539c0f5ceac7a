//! `scivia sweep`, and `sim --report`.

use std::collections::BTreeMap;
use std::process::Command;

use crate::picture::names;
use crate::workspace::{SCIVIA, Workspace};

/// The rows of a table whose cells hold no comma, by column name.
pub fn rows(csv: &str) -> Vec<BTreeMap<&str, &str>> {
    let mut lines = csv.lines().map(|line| line.split(','));
    let columns = lines.next().unwrap();
    lines.map(|cells| columns.clone().zip(cells).collect()).collect()
}

/// All the text of a picture, which must be well formed.
fn words(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.is_text());
    texts.map(|node| node.text().unwrap().trim().to_owned()).collect()
}

#[track_caller]
fn assert_self_contained(page: &str) {
    let page = page.replace(r#"xmlns="http://www.w3.org/2000/svg""#, "").replace("href=\"#", "");
    for outside in ["<script", "<img", "<link", "href=", "src=", "url(", "@import", "://"] {
        assert!(!page.contains(outside), "the page holds {outside}");
    }
}

#[test]
fn each_point_gives_what_sim_gives_in_the_table_and_the_plots() {
    let here = Workspace::new();
    let common = "smallest.yaml --workload stream --op rdma-write --count 4 --json";
    let line = format!("sweep {common} --size 8 --vary size=64,1KiB --vary rate=0.25,4 -o out");
    let sweep = here.scivia(&line).exits(0).json();
    let alone = here.scivia(&format!("sim {common} --size 1KiB --rate 0.25")).exits(0).json();
    assert_eq!(sweep["points"][2]["values"], serde_json::json!({ "size": "1KiB", "rate": "0.25" }));
    assert_eq!(sweep["points"][2]["digest"], alone["digest"]);

    let table = here.read("out/sweep.csv");
    let rows = rows(&table);
    let points =
        Vec::from_iter(rows.iter().map(|row| [row["size"], row["rate"], row["ok"]].join(" ")));
    assert_eq!(points, ["64 0.25 true", "64 4 true", "1KiB 0.25 true", "1KiB 4 true"]);
    let rate: serde_json::Value = rows[2]["bytes_per_cycle"].parse().unwrap();
    assert_eq!(rate, alone["bytes_per_cycle"]);
    assert_eq!(rows[2]["latency_cycles.p50"], alone["latency_cycles"]["p50"].to_string());

    let page = here.read("out/report.html");
    assert_self_contained(&page);
    for (file, title, curve) in [
        ("latency-vs-rate", "Latency against offered load", "size=1KiB"),
        ("latency-vs-size", "Latency against message size", "99th percentile"),
        ("bandwidth-vs-size", "Bandwidth against message size", "rate=0.25"),
        ("points/3-throughput", "Throughput over time", "Time (cycles)"),
    ] {
        let svg = here.read(&format!("out/{file}.svg"));
        assert!([title, curve].iter().all(|text| words(&svg).contains(&text.to_string())), "{svg}");
        assert!(page.contains(&svg));
    }
    let load = alone["rings"][0]["load"].as_f64().unwrap();
    assert_eq!(
        names(&here.read("out/points/3-topology.svg"), "ring"),
        format!("x0 {:.0}%", 100.0 * load)
    );
}

#[test]
fn keys_of_a_configuration_on_standard_input_take_values_with_commas() {
    let here = Workspace::new();
    let mut sweep = Command::new(SCIVIA);
    sweep.args(["sweep", "-", "--count", "2", "-o", "out", "--json"]);
    sweep.args(["--vary", "topology.torus=[2, 1]", "--vary", "host.latency=80ns,160ns"]);
    let sweep = here.run(&mut sweep, &here.read("smallest.yaml")).exits(0).json();
    let latency = |point: usize| sweep["points"][point]["latency_cycles"]["min"].as_u64().unwrap();
    assert!(latency(1) > latency(0));
    assert!(here.read("out/sweep.csv").contains("\n\"[2, 1]\",160ns,true,2,"));
}

#[test]
fn a_failed_point_keeps_the_others_and_its_name_stays_text() {
    let here = Workspace::new();
    let hostile = "=1+1<script>&\u{1}.yaml";
    here.write(hostile, "steps: [op: {kind: send, from: 0, to: 1, size: 8}, cut: x0]");
    here.write("@wrong.yaml", "steps: [expect: {node: 1, hex: 01}]");
    let line = format!("sweep smallest.yaml --vary script=@wrong.yaml,{hostile} -o out");
    let text = here.scivia(&line).exits(1).stdout;
    assert!(text.contains("FAILED: step 1: node 1 holds 00"), "{text}");

    let table = here.read("out/sweep.csv");
    assert!(
        table.contains("\n\"'@wrong.yaml\",false,")
            && table.contains(&format!("\n\"'{hostile}\",true,")),
        "{table}"
    );
    let page = here.read("out/report.html");
    assert_self_contained(&page);
    assert!(page.contains("1 of 2 points failed") && page.contains("=1+1&lt;script&gt;&amp;"));
    let legend = words(&here.read("out/throughput-over-time.svg"));
    assert!(legend.contains(&"script==1+1<script>&\u{fffd}.yaml".to_owned()), "{legend:?}");
}

#[test]
fn sim_writes_the_page_with_its_faults_marked() {
    let here = Workspace::new();
    here.scivia("sim smallest.yaml --count 10 --cut x0@1000 --mend x0@1500 --report r.html")
        .exits(0);
    let page = here.read("r.html");
    assert_self_contained(&page);
    let pictures =
        page.split("<figure>").skip(1).map(|rest| rest.split("<figcaption").next().unwrap());
    let [topology, throughput, latency] = Vec::from_iter(pictures)[..] else { panic!("{page}") };
    assert!(topology.contains(r#"class="cut""#));
    for plot in [throughput, latency] {
        assert!(
            ["cut x0", "mend x0", "0 → 1"]
                .iter()
                .all(|text| words(plot).contains(&text.to_string()))
        );
    }
    assert!(page.contains("“during” begins at cycle 1,000, and “after” begins at cycle 1,500"));
}

#[test]
fn a_second_sweep_replaces_its_own_files_and_no_others() {
    let here = Workspace::new();
    here.write("out/notes.txt", "mine");
    here.scivia("sweep smallest.yaml --count 1 --vary size=8,16 -o out").exits(0);
    here.scivia("sweep smallest.yaml --count 1 --vary cut=none -o out").exits(0);
    let exists = |file: &str| here.path("out").join(file).exists();
    assert!(exists("notes.txt") && exists("points/1-topology.svg"));
    assert!(!exists("latency-vs-size.svg") && !exists("points/2-topology.svg"));

    let before = here.tree("out");
    let mut sweep = Command::new(SCIVIA);
    sweep.args("sweep smallest.yaml --vary seed=1,2 -o out".split(' ')).env("PATH", "");
    here.run(sweep.env("SCIVIA_CACHE", here.path("cache")), "").exits(3);
    assert!(here.tree("out") == before);
}

#[test]
fn a_killed_sweep_goes_on_from_the_points_that_are_still_right() {
    let here = Workspace::new();
    let script =
        |steps: &str| format!("steps: [op: {{kind: send, from: 0, to: 1, size: 8}}, {steps}]");
    for (name, steps) in [("a", "cut: x0"), ("b", "ber: 1e-9, kill: 1"), ("c", "wait: 1000000000")]
    {
        here.write(name, &script(steps));
    }
    here.write("d", &script("wait: 1"));
    // The last point can end only beside the endless one.
    let line = "sweep smallest.yaml --vary script=a,b,c,d --jobs 2 --json -o";
    let mut sweep = Command::new(SCIVIA)
        .args(line.split(' '))
        .arg("out")
        .current_dir(here.path("."))
        .spawn()
        .unwrap();
    let rows =
        || std::fs::read_to_string(here.path("out/sweep.csv")).unwrap_or_default().lines().count();
    while rows() < 4 {
        assert_eq!(sweep.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    sweep.kill().and_then(|()| sweep.wait()).unwrap();

    here.write("out/sweep.journal", &(here.read("out/sweep.journal") + "\n[1,{\"cut sh"));
    ["c", "d"].into_iter().for_each(|name| here.write(name, &script("wait: 2")));
    assert_eq!(here.scivia(&format!("{line} out")).exits(0).json()["resumed"], 2);
    std::fs::rename(here.path("out"), here.path("resumed")).unwrap();
    assert_eq!(here.scivia(&format!("{line} out")).exits(0).json()["resumed"], 0);
    assert!(here.tree("out") == here.tree("resumed") && !here.path("out/sweep.journal").exists());
}

#[test]
fn a_bad_point_anywhere_is_refused_before_any_runs() {
    let here = Workspace::new();
    here.write("taken/report.html", "mine");
    let before = here.tree("");
    let many = Vec::from_iter((1..=33).map(|number| number.to_string())).join(",");
    for (options, cause) in [
        ("sweep --vary link.cable=2,-1 -o out", "at link.cable=-1: "),
        ("sweep --vary link.cabel=2 -o out", "cable"),
        ("sweep --vary sise=8 -o out", "`sise` cannot be varied"),
        ("sweep --vary size=8,big -o out", "at size=big: "),
        ("sweep --vary op=send,atomic --vary size=8,2 -o out", "at op=atomic, size=2: "),
        ("sweep --vary topology.ring=4,2 --to 3 -o out", "there is no node 3"),
        ("sweep --vary cut=x0@5,y0@5 -o out", "there is no ring `y0`"),
        ("sweep --vary size=8 --vary size=16 -o out", "varied twice"),
        ("sweep --vary size=8,8 -o out", "given twice"),
        ("sweep --vary size=8, -o out", "a value is empty"),
        ("sweep --vary size -o out", "write a key and its values"),
        ("sweep --vary topology.torus=[3,3 -o out", "a closing ] is missing"),
        (&format!("sweep --vary size={many} --vary seed={many} -o out"), "33 × 33 points"),
        ("sweep --vary size=8 --trace t.txt -o out", "records one run"),
        ("sweep --vary size=8 --report r.html -o out", "always writes DIR/report.html"),
        ("sweep --vary size=8 -o taken", "report.html was not written by scivia"),
        ("sweep --vary size=8 -o ring.yaml/out", "cannot create the folder"),
        ("sim --report ./ring.yaml", "CONFIG and --report both name the same file"),
        ("sim --report no/such/r.html", "cannot write the report"),
    ] {
        let refusal = here.scivia(&format!("{options} ring.yaml --json")).exits(2).json();
        assert!(refusal["error"].as_str().unwrap().contains(cause), "{options}: {refusal}");
    }
    assert!(here.tree("") == before);
}
