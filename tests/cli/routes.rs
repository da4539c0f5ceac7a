//! `scivia routes`.

use serde_json::{Value, json};

use crate::workspace::Workspace;

fn routes(arguments: &str, status: i32) -> Value {
    Workspace::new().scivia(&format!("routes {arguments} --json")).exits(status).json()
}

/// The rings that a packet travels, by the printed tables alone.
fn way(report: &Value, from: u64, to: u64) -> Vec<&str> {
    let (mut at, mut rings) = (from, Vec::new());
    let node = |id: u64| &report["nodes"][id as usize];
    while at != to {
        let ring = node(at)["out"][to.to_string()].as_str().unwrap();
        let members = report["rings"][ring].as_array().unwrap().iter();
        let lap = members.len();
        let onward = members.map(|id| id.as_u64().unwrap()).cycle().skip_while(|&id| id != at);
        let takes = |&id: &u64| node(id)["take"][ring].as_array().unwrap().contains(&json!(to));
        at = onward.skip(1).take(lap).find(takes).unwrap();
        rings.push(ring);
        assert!(rings.len() < 9, "a loop: {rings:?}");
    }
    rings
}

#[test]
fn a_whole_torus_goes_along_x_and_then_y() {
    let report = routes("torus.yaml", 0);
    assert_eq!((&report["ok"], &report["deadlock_free"]), (&json!(true), &json!(true)));
    assert_eq!(
        (&report["rings"]["x0"], &report["rings"]["y2"]),
        (&json!([0, 1, 2]), &json!([2, 5, 8]))
    );
    let out = json!({
        "1": "x0", "2": "x0", "3": "y0", "4": "x0", "5": "x0", "6": "y0", "7": "x0", "8": "x0",
    });
    let take = json!({ "x0": [0, 3, 6], "y0": [0] });
    assert_eq!(report["nodes"][0], json!({ "id": 0, "out": out, "take": take }));
    assert_eq!(way(&report, 0, 7), ["x0", "y1"]);
    let presets = routes("torus.yaml --local", 0);
    assert_eq!(presets["nodes"][0]["out"], out);
    assert_eq!(presets["nodes"][0]["take"]["y0"], json!([0, 1, 2, 4, 5, 7, 8]));
}

#[test]
fn the_local_rules_go_round_one_dead_ring() {
    assert_eq!(way(&routes("torus.yaml --local --fail x0", 0), 0, 2), ["y0", "x1", "y2"]);
    assert_eq!(way(&routes("torus.yaml --local --fail y1", 0), 1, 7), ["x0", "y0", "x2"]);
}

#[test]
fn a_dead_node_defeats_the_local_rules_but_not_the_router() {
    let local = routes("torus.yaml --local --fail x0 --fail y0", 1);
    assert_eq!((&local["ok"], &local["deadlock_free"]), (&json!(false), &json!(false)));
    assert!(local["cycle"].as_array().unwrap().len() >= 8);

    let report = routes("torus.yaml --fail y0 --fail x0 --fail y0", 0);
    assert_eq!(report["failed"], json!(["x0", "y0"]));
    assert_eq!(
        report["pairs"],
        json!({ "delivered": 56, "lost": 0, "cut_off": 16, "too_long": 0 })
    );
    assert_eq!(report["nodes"][0], json!({ "id": 0, "out": {}, "take": {} }));
    let tables = json!([report["rings"], report["nodes"]]).to_string();
    assert!(!tables.contains("x0") && !tables.contains("y0") && !tables.contains("\"0\""));
    for (from, to) in (1..9).flat_map(|from| (1..9).map(move |to| (from, to))) {
        assert!(way(&report, from, to).len() <= 4);
    }
}

#[test]
fn the_text_gives_each_link_and_then_the_verdict() {
    let here = Workspace::new();
    let text = here.scivia("routes switched.yaml").exits(0).stdout;
    assert!(text.starts_with("node 0\n  a  out   1-4\n     take  0\n"), "{text}");
    let end = "switch 4\n  a  out   0, 1\n     take  2-4\n  b  out   2, 3\n     take  0, 1, 4\n\n\
        Deadlock-free: the queues form no cycle.\n\
        Pairs delivered: 20, over 1.40 rings on average and 2 at most.\n";
    assert!(text.ends_with(end), "{text}");
    let text = here.scivia("routes torus.yaml --local --fail y0 --fail y1").exits(1).stdout;
    assert!(text.contains("Pairs connected but lost: "), "{text}");
}

#[test]
fn a_plain_ring_has_routes_until_it_fails() {
    for local in ["", "--local"] {
        assert_eq!(way(&routes(&format!("ring.yaml {local}"), 0), 3, 1), ["x0"]);
        assert_eq!(routes(&format!("ring.yaml {local} --fail x0"), 0)["pairs"]["cut_off"], 12);
    }
}

#[test]
fn an_unknown_ring_is_refused_with_those_that_exist() {
    let error = &routes("torus.yaml --fail z0", 2)["error"];
    assert_eq!(error, "--fail: there is no ring \"z0\"; the rings are x0, x1, x2, y0, y1, y2");
}
