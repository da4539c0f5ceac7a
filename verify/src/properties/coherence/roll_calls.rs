//! A node that is reset while others run on always finds that out.

use scivia_sim::{Cluster, Error, Event};
use scivia_spec::registers::{COHERENCE_STATUS, coherence_status};

use super::arena::{Plot, any_plot, brisk_cluster, players};
use super::losses::{can_lose, is_small_ring, load, store};
use crate::prelude::*;

/// Resets these nodes together, and tells of each whether it finds that out.
fn reset(cluster: &mut Cluster, nodes: &[usize]) -> Result<Vec<bool>, Error> {
    nodes.iter().try_for_each(|&node| cluster.inject(Event::Reset(node)))?;
    cluster.run(100)?;
    cluster.await_roll_calls()?;
    nodes.iter().map(|&node| was_reset(cluster, node)).collect()
}

fn was_reset(cluster: &mut Cluster, node: usize) -> Result<bool, Error> {
    Ok(coherence_status::WAS_RESET.is_set(cluster.axi_register(node, COHERENCE_STATUS)?))
}

/// By the last, no node is left that has heard its first roll call.
fn each_node_in_turn_knows_that_it_was_reset(rig: &Rig, first: usize) -> Verdict {
    let (cluster, mut nodes) = (&mut brisk_cluster(rig)?, players(rig.design()));
    nodes.rotate_left(first % players(rig.design()).len());
    for node in nodes {
        assert_eq!(reset(cluster, &[node])?, [true], "node {node}");
        cluster.recover_lines()?;
    }
    Ok(())
}

/// All but the holder are reset with the home, so they answer that they never knew it. The ring
/// comes back during the home's call to the holder, or after it.
fn holder_is_called_again_once_the_ring_is_back(rig: &Rig, (plot, late): (Plot, u64)) -> Verdict {
    let (cluster, mut victims) = (&mut brisk_cluster(rig)?, players(rig.design()));
    let holder = victims.remove(usize::from(victims[0] == plot.home));
    store(cluster, holder, plot.address, 6)?;
    let (ring, params) = (&rig.design().rings()[0].name, rig.design().params());
    let timing = params.transport_timing();
    cluster.inject(Event::Cut(ring.clone()))?;
    let mending = cluster.cycle() + timing.silence + params.timeout + timing.rest * late / 100;
    cluster.schedule(mending, Event::Mend(ring.clone()))?;
    assert_eq!(reset(cluster, &victims)?, vec![true; victims.len()]);
    assert_eq!(load(cluster, plot.home, plot.address)?, None);
    Ok(())
}

properties! {
    design: super::RING;
    needs: can_lose;
    each_node_in_turn_knows_that_it_was_reset if is_small_ring: 1 cases of 0..8usize;
    holder_is_called_again_once_the_ring_is_back(design) if is_small_ring: 1 cases of (any_plot(design), 10..150u64);
}
