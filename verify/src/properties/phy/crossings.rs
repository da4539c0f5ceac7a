//! Each crossing FIFO of the design alone, between two clocks that may do anything.

use std::error::Error;

use scivia_gen::{Design, PhyKind};

use crate::prelude::*;

const SIDES: [&str; 2] = ["push", "pop"];

/// A FIFO that is fed numbered entries.
struct Counted {
    bench: Bench,
    pushed: u64,
    popped: Vec<u64>,
}

impl Counted {
    fn all(rig: &Rig) -> Result<Vec<Self>, Box<dyn Error>> {
        let prefix = format!("{}_", rig.rtl().name());
        let modules = rig.rtl().files().filter_map(|(file, _)| file.strip_prefix(&prefix));
        let mut all = Vec::new();
        for module in modules.filter_map(|file| file.strip_suffix(".v")) {
            if module.ends_with("crossing_fifo") {
                all.push(Self::new(rig.bench(module)?));
            }
        }
        assert!(!all.is_empty(), "a PHY has a crossing FIFO");
        Ok(all)
    }

    fn new(bench: Bench) -> Self {
        let mut counted = Self { bench, pushed: 0, popped: Vec::new() };
        for resets in [1, 0] {
            SIDES.iter().for_each(|side| counted.bench.set(&format!("{side}_rst"), resets));
            counted.repeat(16, [false; 2]);
        }
        counted
    }

    /// Its number is in the low 16 bits, and every other bit changes too.
    fn entry(&self, number: u64) -> Vec<u64> {
        let width = self.bench.width("push_data");
        let noise = (number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let entry = (u128::from(noise) * 0x1_0000_0001) << 16 | u128::from(number);
        let entry = entry & u128::MAX >> (128 - width);
        [entry as u64, (entry >> 64) as u64][..width.div_ceil(64)].to_vec()
    }

    /// An edge of the clocks that are `ticking`, at which each side may be `willing` to move a word.
    fn edge(&mut self, ticking: [bool; 2], willing: [bool; 2]) {
        let bench = &self.bench;
        bench.set("push_valid", willing[0].into());
        bench.set_wide("push_data", &self.entry(self.pushed));
        bench.set("pop_ready", willing[1].into());
        self.pushed += u64::from(ticking[0] && willing[0]) & bench.get("push_ready");
        if ticking[1] && willing[1] && bench.get("pop_valid") == 1 {
            let entry = bench.get_wide("pop_data");
            let number = entry[0] & 0xFFFF;
            assert_eq!(entry, self.entry(number));
            self.popped.push(number);
        }
        for levels in [ticking, [false; 2]] {
            bench.set("push_clk", levels[0].into());
            bench.set("pop_clk", levels[1].into());
            bench.get("pop_valid");
        }
    }

    fn repeat(&mut self, edges: u64, willing: [bool; 2]) {
        (0..edges).for_each(|_| self.edge([true; 2], willing));
    }

    /// Clocks of these periods, with a stall now and then. A period of 0 stops its clock.
    fn run(&mut self, time: u64, periods: [u64; 2], rng: &mut impl Rng) {
        for now in 1..=time {
            let ticking = periods.map(|period| now.is_multiple_of(period));
            if ticking.contains(&true) {
                self.edge(ticking, [rng.random_ratio(7, 8), rng.random_ratio(7, 8)]);
            }
        }
    }

    fn drain(&mut self) {
        self.repeat(160, [false, true]);
    }

    /// Fills it, and gives the entries that its RAM then holds.
    fn fill(&mut self) -> u64 {
        self.repeat(160, [true, false]);
        self.pushed - self.popped.len() as u64 - 1
    }
}

fn nothing_is_lost_between_unequal_clocks(rig: &Rig, periods: [u64; 2]) -> Verdict {
    for mut fifo in Counted::all(rig)? {
        let depth = fifo.fill();
        fifo.run(400 * periods[0].max(periods[1]), periods, &mut rig.rng());
        fifo.drain();
        assert!(fifo.pushed > 8 * depth, "the counts must wrap several times");
        assert!(fifo.popped.iter().copied().eq(0..fifo.pushed), "at a depth of {depth}");
    }
    Ok(())
}

fn one_cycle_of_either_reset_never_repeats_or_invents_an_entry(
    rig: &Rig,
    (periods, stops): ([u64; 2], bool),
) -> Verdict {
    let (slow, mut rng) = (periods[0].max(periods[1]), rig.rng());
    for mut fifo in Counted::all(rig)? {
        for _ in 0..40 {
            // Often so soon that the last reset's handshake is still going on.
            fifo.run(rng.random_range(0..24 * slow), periods, &mut rng);
            let side = rng.random_range(0..2);
            fifo.bench.set(&format!("{}_rst", SIDES[side]), 1);
            fifo.edge([side == 0, side == 1], [true; 2]);
            fifo.bench.set(&format!("{}_rst", SIDES[side]), 0);
            if stops {
                let running = rng.random_range(0..2);
                fifo.run(20, [u64::from(running == 0), u64::from(running == 1)], &mut rng);
            }
            assert!(fifo.popped.is_sorted_by(|a, b| a < b), "{:?}", fifo.popped);
            assert!(fifo.popped.last() < Some(&fifo.pushed), "{:?}", fifo.popped);
        }
        fifo.drain();
        let (first, earlier) = (fifo.pushed, fifo.popped.len());
        fifo.run(100 * slow, periods, &mut rng);
        fifo.drain();
        assert!(fifo.pushed > first + 10, "the FIFO does not recover");
        assert!(fifo.popped[earlier..].iter().copied().eq(first..fifo.pushed));
    }
    Ok(())
}

fn both_levels_settle_on_the_entries_in_the_ram(rig: &Rig, (): ()) -> Verdict {
    let mut rng = rig.rng();
    for mut fifo in Counted::all(rig)? {
        let depth = fifo.fill();
        assert!(depth.is_power_of_two(), "it holds {depth} entries, and one on offer");
        for _ in 0..200 {
            let pushes = rng.random();
            fifo.repeat(rng.random_range(1..=depth), [pushes, !pushes]);
            fifo.repeat(10, [false; 2]);
            let stored = (fifo.pushed - fifo.popped.len() as u64).saturating_sub(1);
            assert_eq!(["push_level", "pop_level"].map(|port| fifo.bench.get(port)), [stored; 2]);
            assert_eq!(fifo.bench.get("push_ready") == 1, stored < depth);
            assert_eq!(fifo.bench.get("flushing"), 0);
        }
    }
    Ok(())
}

fn a_fifo_of_eight_or_more_keeps_the_full_rate(rig: &Rig, (): ()) -> Verdict {
    for mut fifo in Counted::all(rig)? {
        let depth = fifo.fill();
        fifo.repeat(100, [true; 2]);
        assert_eq!(fifo.popped.len() == 100, depth >= 8, "at a depth of {depth}");
    }
    Ok(())
}

fn has_a_phy(design: &Design) -> bool {
    design.params().phy != PhyKind::None
}

properties! {
    design: "topology: {ring: 2}\nlink: {phy: narrow}";
    needs: has_a_phy;
    nothing_is_lost_between_unequal_clocks: 12 cases of [1..24u64, 1..24u64];
    one_cycle_of_either_reset_never_repeats_or_invents_an_entry:
        16 cases of ([1..12u64, 1..12u64], any::<bool>());
    both_levels_settle_on_the_entries_in_the_ram: 1 cases of Just(());
    a_fifo_of_eight_or_more_keeps_the_full_rate: 1 cases of Just(());
}
