//! A manager that follows no rule: random values on every input of the port.

use super::lane::{Temper, any_temper};
use super::testbed::Testbed;
use crate::prelude::*;

const INPUTS: &str = "awid awaddr awlen awsize awburst awlock awcache awprot awqos awvalid \
    wdata wstrb wlast wvalid bready \
    arid araddr arlen arsize arburst arlock arcache arprot arqos arvalid rready";
const OUTPUTS: &str = "awready wready bid bresp bvalid arready rid rdata rresp rlast rvalid";
const NOISY_CYCLES: u64 = 1500;
const PATIENCE: u64 = 1_000_000;

/// What has passed the port.
#[derive(Debug, Default)]
struct Tally {
    /// Those that were asked for, and those that have passed.
    write_beats: [u64; 2],
    writes: [u64; 2],
    read_beats: [u64; 2],
    reads: [u64; 2],
}

impl Tally {
    fn count(&mut self, bench: &Bench) {
        let get = |name: &str| bench.get(&format!("s_axi_{name}"));
        let [aw, w, b, ar, r] = ["aw", "w", "b", "ar", "r"]
            .map(|channel| get(&format!("{channel}valid")) & get(&format!("{channel}ready")));
        let add = |sums: &mut [u64; 2], asked, passed| *sums = [sums[0] + asked, sums[1] + passed];
        add(&mut self.write_beats, aw * (get("awlen") + 1), w);
        add(&mut self.writes, aw, b);
        add(&mut self.read_beats, ar * (get("arlen") + 1), r);
        add(&mut self.reads, ar, r & get("rlast"));
    }

    fn is_even(&self) -> bool {
        [self.write_beats, self.writes, self.read_beats, self.reads].iter().all(|n| n[0] == n[1])
    }
}

fn noise_reaches_no_output_at_once_and_is_all_answered(rig: &Rig, temper: Temper) -> Verdict {
    let mut bed = Testbed::new(rig, Temper { delay: temper.delay.min(40), ..temper })?;
    let [inputs, outputs] = [INPUTS, OUTPUTS].map(|names| {
        Vec::from_iter(
            names.split_whitespace().map(|name| bed.bench.port(&format!("s_axi_{name}"))),
        )
    });
    let (mut tally, mut rng) = (Tally::default(), rig.rng());
    bed.bench.reset()?;
    let readies = ["s_axi_awready", "s_axi_wready", "s_axi_arready"];
    assert_eq!(readies.map(|ready| bed.bench.get(ready)), [0; 3], "it is ready during reset");
    for _ in 0..NOISY_CYCLES {
        let before: Vec<_> = outputs.iter().map(|&port| bed.bench.get(port)).collect();
        inputs.iter().for_each(|&port| bed.bench.set(port, rng.random()));
        for length in ["s_axi_awlen", "s_axi_arlen"] {
            bed.bench.set(length, rng.random_range(0..256) >> rng.random_range(0..16));
        }
        assert_eq!(Vec::from_iter(outputs.iter().map(|&port| bed.bench.get(port))), before);
        tally.count(&bed.bench);
        bed.tick()?;
    }
    for (name, value) in [("awlen", 0), ("arvalid", 0), ("bready", 1), ("rready", 1)] {
        bed.bench.set(&format!("s_axi_{name}"), value);
    }
    while !tally.is_even() || !bed.is_idle() {
        assert!(bed.bench.cycle() < PATIENCE, "it hangs: {tally:?}");
        let [asked, passed] = tally.write_beats;
        bed.bench.set("s_axi_awvalid", (asked < passed).into());
        bed.bench.set("s_axi_wvalid", (asked > passed).into());
        tally.count(&bed.bench);
        bed.tick()?;
    }
    Ok(())
}

properties! {
    design: super::EXAMPLE;
    needs: is_axi;
    noise_reaches_no_output_at_once_and_is_all_answered: 16 cases of any_temper();
}
