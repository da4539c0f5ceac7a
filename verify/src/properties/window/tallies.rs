//! The windows' and the exports' counters are exact.

use super::shared::{Shared, add};
use crate::prelude::*;

const NAMES: [&str; 10] = [
    "window_stores",
    "window_loads",
    "window_locks",
    "window_stores_failed",
    "window_stores_dropped",
    "window_loads_failed",
    "export_stores",
    "export_loads",
    "export_locks",
    "export_faults",
];

/// The importer and the exporter, and how many stores, loads and locks.
type Case = ([usize; 2], [u64; 3]);

/// Each access is one packet, and has ended before the next begins.
fn count(rig: &Rig, (nodes, [stores, loads, locks]): Case, writable: bool) -> Verdict {
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let window = Shared::new(rig, cluster, nodes, (1, 0), writable)?.window;
    for _ in 0..stores {
        cluster.store(window, 0, &[1; 8])?;
        assert_eq!(cluster.barrier(window)?.is_ok(), writable);
    }
    for _ in 0..loads {
        cluster.load(window, 0, 8)?;
    }
    for _ in 0..locks {
        assert_eq!(cluster.atomic(window, add(0, 1))?.is_ok(), writable);
    }
    let due = match writable {
        true => [stores, loads, locks, 0, 0, 0, stores, loads, locks, 0],
        false => [stores, loads, locks, stores, 0, locks, 0, loads, 0, stores + locks],
    };
    assert_eq!(cluster.counters(NAMES)?, due, "{NAMES:?}");
    Ok(())
}

fn accesses_that_are_served_are_counted(rig: &Rig, case: Case) -> Verdict {
    count(rig, case, true)
}

fn accesses_that_are_refused_are_counted(rig: &Rig, case: Case) -> Verdict {
    count(rig, case, false)
}

fn any_case(design: &Design) -> impl Strategy<Value = Case> + use<> {
    (any_pair(design), prop::array::uniform3(1..6u64))
}

properties! {
    design: "topology: {ring: 2}";
    accesses_that_are_served_are_counted(design): 1 cases of any_case(design);
    accesses_that_are_refused_are_counted(design): 1 cases of any_case(design);
}
