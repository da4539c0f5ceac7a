//! Two rings and the switch between them.

use scivia_sim::{Event, Op, Pattern, Script, Workload};

use crate::rig::{SWITCHED, all_delivered, run, size_for};

#[test]
fn every_op_and_every_workload_crosses_a_switch_that_sends_nothing() {
    let mut cluster = SWITCHED.cluster();
    for &op in Op::ALL {
        let size = size_for(op, 700);
        let report = run(&mut cluster, &Workload::new(Pattern::AllToAll, op, size, 2), &[]);
        assert_eq!(report.messages, all_delivered(24), "{op}");
    }
    for (&pattern, sent) in Pattern::ALL.iter().zip([12, 6, 12, 9, 36]) {
        let mut workload = Workload::new(pattern, Op::Send, 64, 3);
        if matches!(pattern, Pattern::PingPong | Pattern::Stream) {
            workload.flows = vec![[0, 3], [2, 0]];
        }
        let report = run(&mut cluster, &workload, &[]);
        assert_eq!(report.messages, all_delivered(sent), "{pattern}");
        assert!(report.flows.iter().all(|flow| flow.from < 4 && flow.to < 4), "{report}");
    }
}

#[test]
fn a_switch_that_is_reset_costs_only_a_pause() {
    let workload = Workload::new(Pattern::AllToAll, Op::RdmaWrite, 700, 6);
    let report = SWITCHED.run(&workload, &[(900, Event::Reset(4))]);
    assert_eq!(report.messages, all_delivered(72));
    assert!(report.counters.resends > 0, "{report}");
}

#[test]
fn a_cut_fails_the_pairs_that_it_parts_and_no_others() {
    let workload = Workload::new(Pattern::AllToAll, Op::Send, 64, 2);
    let report = SWITCHED.run(&workload, &[(0, Event::Cut("a".into()))]);
    assert_eq!(report.flows.len(), 12);
    for flow in &report.flows {
        let is_parted = flow.from < 2 || flow.to < 2;
        assert_eq!(flow.messages.failed, if is_parted { 2 } else { 0 }, "{flow:?}");
    }
}

#[test]
fn a_script_may_kill_a_switch_but_not_use_its_host() {
    let parse = |step: &str| Script::parse(&format!("steps: [{step}]"), &SWITCHED.design);
    assert!(parse("kill: 4, reset: 4").is_ok());
    for step in
        ["stall: 4", "write: {node: 4, hex: 01}", "op: {kind: send, from: 0, to: 4, size: 1}"]
    {
        let error = parse(step).unwrap_err().to_string();
        assert!(error.contains("node 4 is a switch") && error.contains("0, 1, 2, 3"), "{error}");
    }
}
