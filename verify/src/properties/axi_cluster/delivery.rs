//! Each byte lands once and in order, a read sees what is there, and B comes last.

use scivia_sim::{Event, Floating, Reroute, Setup};

use super::requests::{Load, any_load};
use super::traffic::Traffic;
use crate::prelude::*;
use crate::properties::cluster::noise;

/// As users run a cluster: with both kinds of rerouting.
pub(in crate::properties) fn managed(rig: &Rig) -> Setup {
    Setup { reroute: Reroute::Both, ..rig.setup() }
}

fn bursts_of_every_kind_from_all_nodes_take_effect(rig: &Rig, load: Load) -> Verdict {
    Ok(Traffic::start(rig, managed(rig), &load)?.finish()?)
}

/// The memories' responses take longer than a packet's way back, so an early B would show.
fn write_response_follows_the_remote_one(rig: &Rig, mut load: Load) -> Verdict {
    load.ram.latency = 200 + 2 * rig.design().params().link_timing().longest_lap.min(200);
    load.ram.outstanding = 256;
    for request in load.requests.iter_mut().flatten() {
        (request.is_write, request.beats) = (true, request.beats.min(8));
        request.holes_percent = request.holes_percent.min(3);
    }
    Ok(Traffic::start(rig, managed(rig), &load)?.finish()?)
}

fn exactly_once_and_in_order_under_bit_errors(rig: &Rig, (load, damage): (Load, u8)) -> Verdict {
    let mut traffic = Traffic::start(rig, managed(rig), &load)?;
    traffic.cluster.inject(noise(rig.design(), damage))?;
    Ok(traffic.finish()?)
}

/// Each outage is the cycles before a cut, and the cycles until it is mended.
fn exactly_once_and_in_order_across_cut_cables(
    rig: &Rig,
    (load, ring, outages, floating): (Load, usize, Vec<[u64; 2]>, Floating),
) -> Verdict {
    let mut traffic = Traffic::start(rig, Setup { floating, ..managed(rig) }, &load)?;
    let ring = &rig.design().rings()[ring].name;
    for [before, length] in outages {
        traffic.run(before)?;
        traffic.cluster.inject(Event::Cut(ring.clone()))?;
        traffic.run(length)?;
        traffic.cluster.inject(Event::Mend(ring.clone()))?;
    }
    Ok(traffic.finish()?)
}

properties! {
    design: super::RING;
    bursts_of_every_kind_from_all_nodes_take_effect(design): 8 cases of any_load(design, 40);
    write_response_follows_the_remote_one(design): 2 cases of any_load(design, 8);
    exactly_once_and_in_order_under_bit_errors(design): 4 cases of (any_load(design, 30), 5..40u8);
    exactly_once_and_in_order_across_cut_cables(design): 4 cases of (
        any_load(design, 30),
        0..design.rings().len(),
        vec([20..600u64, 1..2000u64], 1..3),
        prop::sample::select(Floating::ALL),
    );
}
