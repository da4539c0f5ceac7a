//! Every bank of event counters in the design, alone.

use crate::prelude::*;

/// The counters that a bank can have.
const MOST: usize = 16;

/// Each of the bank's first counters has events in its share of the cycles, and must count them all.
pub fn bank_misses_no_event(rig: &Rig, module: &str, loads: &[f64]) -> Verdict {
    let (mut bench, mut rng) = (rig.bench(module)?, rig.rng());
    bench.reset()?;
    let mut totals = [0; MOST];
    for _ in 0..300 {
        let mut events = 0;
        for (index, (total, &load)) in totals.iter_mut().zip(loads).enumerate() {
            let happens = u64::from(rng.random_bool(load));
            *total += happens;
            events |= happens << index;
        }
        bench.set("events", events);
        bench.tick()?;
    }
    bench.set("events", 0);
    bench.run(20)?;
    for (select, total) in (0..).zip(totals) {
        bench.set("select", select);
        bench.run(20)?;
        assert_eq!(bench.get("value"), total, "counter {select} of {module}");
    }
    Ok(())
}

/// A bank is known by its tallies, of which it has one for each counter.
fn no_bank_misses_an_event(rig: &Rig, loads: Vec<f64>) -> Verdict {
    let (prefix, mut banks) = (format!("{}_", rig.rtl().name()), 0);
    for (file, text) in rig.rtl().files().filter(|(file, _)| file.ends_with("_counters.v")) {
        let counters = (0..MOST).take_while(|i| text.contains(&format!(" tallies{i};"))).count();
        if counters > 0 {
            let module = file.strip_prefix(&prefix).unwrap_or(file).trim_end_matches(".v");
            bank_misses_no_event(rig, module, &loads[..counters])?;
            banks += 1;
        }
    }
    assert!(banks > 0, "not even the link's bank was found");
    Ok(())
}

properties! {
    design: "{topology: {ring: 4}, host: {bus: axi4}}";
    no_bank_misses_an_event: 8 cases of vec(prop_oneof![Just(1.0), 0.0..1.0], MOST);
}
