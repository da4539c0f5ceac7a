//! Traffic only pauses when a ring of a torus is cut.

use scivia_sim::{Cluster, Event, Floating, Op, Pattern, Reroute, Setup, Workload};

use crate::prelude::*;

const LONGEST_STALL: u64 = 10_000;

/// The bound is for this design. Longer rings and deeper queues have longer waits.
fn is_the_nine_node_torus(design: &Design) -> bool {
    let plain = Design::parse("topology: {torus: [3, 3]}").expect("a sound design");
    design.params() == plain.params()
}

fn no_flow_stalls_for_long(rig: &Rig, floating: Floating, (ring, cycle): (usize, u64)) -> Verdict {
    let setup = Setup { floating, reroute: Reroute::Hardware, ..rig.setup() };
    let workload = Workload::new(Pattern::AllToAll, Op::RdmaWrite, 512, 4);
    if pauses_briefly(rig, setup, &workload, (ring, cycle))? == 0 {
        rig.note("a cut caught no packet");
    }
    Ok(())
}

/// Gives the packets that were sent again.
fn pauses_briefly(
    rig: &Rig,
    setup: Setup,
    workload: &Workload,
    (ring, cycle): (usize, u64),
) -> Result<u64, scivia_sim::Error> {
    let mut cluster = Cluster::new(rig.design(), rig.rtl(), setup)?;
    let cut = Event::Cut(rig.design().rings()[ring].name.clone());
    let report = workload.run(&mut cluster, &[(cycle, cut)])?;
    assert!(report.ok && report.messages.delivered == report.messages.sent, "{report}");
    assert!(report.longest_stall_cycles <= LONGEST_STALL, "{report}");
    Ok(report.counters.resends)
}

fn cable_of_zeros_is_a_short_pause(rig: &Rig, cut: (usize, u64)) -> Verdict {
    no_flow_stalls_for_long(rig, Floating::Zeros, cut)
}

fn cable_of_ones_is_a_short_pause(rig: &Rig, cut: (usize, u64)) -> Verdict {
    no_flow_stalls_for_long(rig, Floating::Ones, cut)
}

fn cable_of_noise_is_a_short_pause(rig: &Rig, cut: (usize, u64)) -> Verdict {
    no_flow_stalls_for_long(rig, Floating::Noise, cut)
}

/// This cut takes the first packet of several flows on a saturated torus. They must go back as soon
/// as the receiver tells of the gap, since a probe comes too late.
fn flow_that_loses_its_first_packet_is_no_slower(rig: &Rig, (): ()) -> Verdict {
    let workload = Workload::new(Pattern::AllToAll, Op::RdmaWrite, 1024, 8);
    for floating in [Floating::Zeros, Floating::Ones, Floating::Noise] {
        let setup = Setup { seed: 2345, scattered: false, floating, ..rig.setup() };
        assert!(pauses_briefly(rig, setup, &workload, (5, 2345))? > 0, "the cut caught nothing");
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_the_nine_node_torus;
    flow_that_loses_its_first_packet_is_no_slower: 1 cases of Just(());
    cable_of_zeros_is_a_short_pause: 1 cases of (0..6usize, 1_000..3_000u64);
    cable_of_ones_is_a_short_pause: 1 cases of (0..6usize, 1_000..3_000u64);
    cable_of_noise_is_a_short_pause: 1 cases of (0..6usize, 1_000..3_000u64);
}
