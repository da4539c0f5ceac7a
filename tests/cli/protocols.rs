//! `scivia protocols`.

use crate::workspace::Workspace;

#[test]
fn each_protocol_is_measured_near_its_prediction_and_the_mailbox_takes_in_most() {
    let workspace = Workspace::new();
    let report = workspace.scivia("protocols ring.yaml --nodes 4 -o plots --json").exits(0).json();
    let rows = report["results"].as_array().unwrap();
    let names = Vec::from_iter(rows.iter().map(|row| row["protocol"].as_str().unwrap()));
    assert_eq!(names, ["slots", "packed", "ring", "mailbox", "send"]);
    let most = rows[3]["measured"]["fan_in"].as_f64().unwrap();
    for row in rows {
        let [measured, predicted] =
            ["measured", "predicted"].map(|side| row[side]["round_trip"].as_f64().unwrap());
        assert!((0.85..1.15).contains(&(measured / predicted)), "{row}");
        let is_behind = row["measured"]["fan_in"].as_f64().unwrap() < most;
        assert_eq!(is_behind, row["protocol"] != "mailbox", "{row}");
    }
    assert_eq!(workspace.read("plots/protocols.csv").lines().count(), 6);
    assert!(workspace.read("plots/fan_in.svg").contains("mailbox"));
}

#[test]
fn what_cannot_be_measured_is_refused_before_anything_is_written() {
    let workspace = Workspace::new();
    let before = workspace.tree("");
    for (options, cause) in [
        ("--size 97", "error: a message cannot have 97 bytes"),
        ("--nodes 1", "--nodes: a ring has at least 2"),
        ("--only post", "slots, packed, ring, mailbox, send"),
        ("--set via.mailboxes=0", "raise via.mailboxes"),
    ] {
        let line = format!("protocols ring.yaml -o plots {options}");
        let error = workspace.scivia(&line).exits(2).stderr;
        assert!(error.contains(cause), "{options}: {error}");
    }
    assert_eq!(workspace.tree(""), before);
}
