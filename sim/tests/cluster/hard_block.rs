//! Nodes whose configuration space is a hard block's.

use scivia_sim::{Event, Op, Pattern, Workload};

use crate::rig::{Rig, all_delivered, size_for};

#[test]
fn every_operation_is_delivered_and_a_reset_harms_no_other_pair() {
    let rig = Rig::new(include_str!("../../../examples/xilinx7.yaml"));
    for &op in Op::ALL {
        let size = size_for(op, 1000);
        let report = rig.run(&Workload::new(Pattern::AllToAll, op, size, 1), &[]);
        assert_eq!(report.messages, all_delivered(12), "{op}");
    }
    let workload = Workload::new(Pattern::AllToAll, Op::Send, 1000, 6);
    let report = rig.run(&workload, &[(1000, Event::Reset(1))]);
    assert!(report.messages.delivered >= 36, "{report}");
}
