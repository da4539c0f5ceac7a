//! Many nodes add to one counter, on a noisy ring.

use scivia_sim::Event;

use super::shared::{Shared, add, wait};
use crate::prelude::*;

const ADDERS: usize = 5;
const ADDS: u64 = 100;

/// The first host holds the counter, and adds to it through the ring like the rest.
fn five_nodes_add_to_one_counter_exactly(rig: &Rig, (): ()) -> Verdict {
    let hosts = hosts(rig.design());
    let adders = hosts.len().min(ADDERS);
    if adders < ADDERS {
        rig.note("fewer than five nodes added");
    }
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let shared = Shared::page(rig, cluster, [hosts[0]; 2])?;
    cluster.write(shared.pages, &[0; 8]);
    let mut windows = vec![shared.window];
    for &node in &hosts[1..adders] {
        windows.push(cluster.import(node, shared.exported)?);
    }
    cluster.inject(Event::BitErrors(1e-5))?;

    let mut open = Vec::new();
    for window in windows {
        open.push((window, cluster.start_atomic(window, add(0, 1))?, 1));
    }
    let (total, mut olds) = (adders as u64 * ADDS, Vec::new());
    while !open.is_empty() {
        let (adder, old) = wait(cluster, "a lock", |cluster| {
            let mut polls = open.iter_mut().enumerate();
            polls
                .find_map(|(adder, (_, atomic, _))| {
                    cluster.poll_atomic(atomic).map(|old| Some((adder, old?))).transpose()
                })
                .transpose()
        })?;
        olds.push(old?);
        let (window, _, started) = open.remove(adder);
        if started < ADDS {
            open.push((window, cluster.start_atomic(window, add(0, 1))?, started + 1));
        }
    }
    olds.sort_unstable();
    assert!(olds.iter().copied().eq(0..total), "two locks saw the same value");
    assert_eq!(cluster.load(shared.window, 0, 8)?, total.to_le_bytes());
    assert!(cluster.bit_errors() > 0, "no bit was damaged");
    Ok(())
}

properties! {
    design: "topology: {ring: 8}";
    five_nodes_add_to_one_counter_exactly: 1 cases of Just(());
}
