//! The target is as fast as it says, and no input reaches an output in the same cycle.

use scivia_sim::axi::Pace;

use super::harness::Harness;
use super::{has_writable_export, writable_base};
use crate::prelude::*;
use crate::properties::export::packets::{LOADS, Operation, STORES, any_operation, any_size};

/// 70 cycles there and back.
fn distant() -> Pace {
    Pace { latency: 35, ..Pace::default() }
}

fn a_store_is_on_the_bus_in_four_cycles_and_a_load_in_five(
    rig: &Rig,
    (bytes, at): (u64, u64),
) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    for (operation, channels, cycles) in [
        (Operation::Store { bytes }, &["m_axi_awvalid", "m_axi_wvalid"][..], 4),
        (Operation::Load { bytes }, &["m_axi_arvalid"], 5),
    ] {
        let mut harness = Harness::new(rig, Pace::default(), 0)?;
        harness.ram.borrow_mut().set_stalled(true);
        harness.tick()?;
        harness.ask(operation, base + at);
        for cycle in 1..=cycles {
            harness.tick()?;
            let is_due = u64::from(cycle == cycles);
            assert!(channels.iter().all(|&valid| harness.bench.get(valid) == is_due), "{cycle}");
        }
        harness.ram.borrow_mut().set_stalled(false);
        harness.finish()?;
    }
    Ok(())
}

/// The wire takes 35 cycles for such a packet.
fn streams_of_256_bytes_outrun_the_wire(rig: &Rig, lane: usize) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let (operation, cycles) =
        [(Operation::Store { bytes: 256 }, 32), (Operation::Load { bytes: 256 }, 33)][lane];
    let mut harness = Harness::new(rig, distant(), 0)?;
    (0..48).for_each(|_| harness.ask(operation, base));
    let times = Vec::from_iter(harness.finish()?[lane].iter().map(|outcome| outcome.cycle));
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] == cycles), "{times:?}");
    Ok(())
}

fn a_dozen_requests_wait_for_the_bus_at_once(rig: &Rig, (lane, bytes): (usize, u64)) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, Pace { latency: 500, ..Pace::default() }, 0)?;
    let addresses = harness.bench.monitor(["m_axi_aw*", "m_axi_ar*"][lane], ["addr"]);
    let operation = [Operation::Store { bytes }, Operation::Load { bytes }][lane];
    (0..20).for_each(|_| harness.ask(operation, base));
    harness.run(600)?;
    assert!(addresses.len() >= 12, "only {}", addresses.len());
    harness.finish().map(drop)
}

fn an_answer_follows_its_result_without_a_gap(rig: &Rig, operations: Vec<Operation>) -> Verdict {
    let base = writable_base(rig.design()).expect("there is one");
    let mut harness = Harness::new(rig, Pace { pause_percent: 60, ..Pace::default() }, 0)?;
    operations.into_iter().for_each(|operation| harness.ask(operation, base + 8));
    for outcome in &harness.finish()?[LOADS] {
        let cycles = outcome.answer.iter().map(|&(cycle, _)| cycle - outcome.cycle);
        assert!(cycles.zip(0..).all(|(cycle, word)| cycle <= word + 2), "{outcome:?}");
    }
    Ok(())
}

fn no_input_of_the_bus_reaches_an_output_in_the_same_cycle(rig: &Rig, cycles: u32) -> Verdict {
    let inputs = ["awready", "wready", "bvalid", "bresp", "arready", "rvalid", "rlast", "rresp"];
    let outputs = ["awvalid", "awaddr", "wvalid", "wdata", "bready", "arvalid", "araddr", "rready"];
    let mut bench = rig.bench("axi_target")?;
    let [inputs, outputs] =
        [inputs, outputs].map(|names| names.map(|name| bench.port(&format!("m_axi_{name}"))));
    let mut rng = rig.rng();
    // With no reset, the block wanders from a random state through others that it would never reach.
    for _ in 0..cycles {
        let before = outputs.map(|port| bench.get(port));
        inputs.iter().for_each(|&port| bench.set(port, rng.random()));
        assert_eq!(outputs.map(|port| bench.get(port)), before);
        bench.tick()?;
    }
    Ok(())
}

properties! {
    design: super::DESIGN;
    needs: has_writable_export;
    a_store_is_on_the_bus_in_four_cycles_and_a_load_in_five: 16 cases of (any_size(), 0..32u64);
    streams_of_256_bytes_outrun_the_wire: 16 cases of STORES..=LOADS;
    a_dozen_requests_wait_for_the_bus_at_once: 16 cases of (STORES..=LOADS, any_size());
    an_answer_follows_its_result_without_a_gap: 16 cases of vec(any_operation(), 1..30);
    no_input_of_the_bus_reaches_an_output_in_the_same_cycle: 32 cases of Just(16);
}
