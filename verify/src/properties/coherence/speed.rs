//! The cycles of hits and misses, on a ring of 2 with a memory that answers at once.

use scivia_sim::sharing::{Costs, Trial};

use super::arena::brisk_cluster;
use crate::prelude::*;

const NEIGHBOUR: u64 = 1 << 48 | 0x10_0000;

fn a_hit_takes_4_cycles_and_a_miss_under_100(rig: &Rig, (): ()) -> Verdict {
    let costs = Trial::new(rig.design())?.measure(&mut brisk_cluster(rig)?, 1)?;
    let expected = Costs {
        read_hit: 4,
        write_hit: 8,
        read_miss: 86,
        write_miss: 90,
        read_of_dirty_line: 139,
        write_with_sharers: vec![90, 203],
    };
    assert_eq!(costs, expected);

    let first_of_all = brisk_cluster(rig)?.axi_read(0, NEIGHBOUR, 8)?;
    assert_eq!(first_of_all.ended - first_of_all.started, 86);
    Ok(())
}

fn a_burst_that_hits_takes_11_cycles_a_line(rig: &Rig, (): ()) -> Verdict {
    let mut cluster = brisk_cluster(rig)?;
    cluster.axi_write(0, NEIGHBOUR, &[1; 2048])?;
    let replies =
        [cluster.axi_write(0, NEIGHBOUR, &[2; 2048])?, cluster.axi_read(0, NEIGHBOUR, 2048)?];
    assert_eq!(replies.map(|reply| reply.ended - reply.started), [356, 354]);
    Ok(())
}

properties! {
    design: include_str!("../../../../examples/coherent.yaml").replace("ring: 4", "ring: 2");
    a_hit_takes_4_cycles_and_a_miss_under_100: 1 cases of Just(());
    a_burst_that_hits_takes_11_cycles_a_line: 1 cases of Just(());
}
