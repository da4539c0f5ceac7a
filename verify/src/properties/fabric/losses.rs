//! The packets that a fabric drops, and how it counts them.

use scivia_spec::fabric::HOST_TICKS;
use scivia_spec::link::COUNTERS;
use scivia_spec::registers::{
    LINK_COUNTERS, LINK_SELECT, ROUTE, ROUTING_CONTROL, link_select, routing_control,
};
use scivia_spec::routing::Route;

use super::delivery::{Transfer, any_traffic};
use super::network::Network;
use super::trips::{Trip, any_bend, any_straight, has_a_bend, has_a_straight};
use super::{is_small_fabric, is_small_torus};
use crate::prelude::*;
use crate::properties::link::{Shape, any_shape};

/// The counters of packets that waited too long, or lost their echo.
pub const TOO_OLD: [&str; 6] = [
    "requests_dropped",
    "responses_dropped",
    "requests_expired",
    "responses_expired",
    "requests_overdue",
    "responses_overdue",
];

const OVERDUE: [&str; 2] = ["requests_overdue", "responses_overdue"];
const UNROUTABLE: [&str; 2] = ["requests_unroutable", "responses_unroutable"];

fn a_packet_for_no_node_is_dropped_and_counted(rig: &Rig, (bit, shape): (u32, Shape)) -> Verdict {
    let mut network = Network::running(rig)?;
    // The second has the low bits of a node's id.
    for nobody in [network.nodes(), 1 << bit | 1] {
        network.send(0, nobody, shape);
        network.send(0, 1, shape);
    }
    network.drain()?;
    assert_eq!((network.missing(), network.stations[1].received.len()), (2, 2));
    let kind = usize::from(network.sent[0].is_response());
    assert_eq!(network.counter(0, UNROUTABLE[kind])?, 2);
    assert_eq!(network.total(&UNROUTABLE)?, 2);
    Ok(())
}

fn no_packet_goes_back_onto_the_ring_that_it_came_from(
    rig: &Rig,
    (Trip { from, to, legs }, shape): (Trip, Shape),
) -> Verdict {
    let (mut network, topology) = (Network::running(rig)?, rig.design().topology());
    let (corner, ring) = (legs[1].0, topology.links(from)[legs[0].1]);
    let link = topology.link_on(corner, ring).expect("it took the packet there") as u8;
    let back = Route { destination: to as u16, output: Some(link), taken: 1 << link };
    network.write(corner, ROUTING_CONTROL, routing_control::INSTALLED.mask())?;
    network.write(corner, ROUTE, back.encode().into())?;
    network.send(from, to, shape);
    network.drain()?;
    assert!(network.outlets[corner].iter().all(|outlet| outlet.sends.is_empty()));
    let kind = usize::from(network.sent[0].is_response());
    assert_eq!([network.counter(corner, UNROUTABLE[kind])?, network.total(&UNROUTABLE)?], [1, 1]);
    Ok(())
}

fn no_packet_outlives_its_rings_lifetimes(
    rig: &Rig,
    (Trip { from, to, .. }, share, is_response): (Trip, u64, bool),
) -> Verdict {
    let (mut network, params) = (Network::running(rig)?, rig.design().params());
    network.run(network.timing.age_tick * share / 100)?;
    network.stations[to].stall(100);
    // Enough to fill every queue on the way, and to keep the second ring's busy.
    let packets = 2 * (params.input_slots + params.output_slots);
    let shape = if is_response { Shape::RESPONSE } else { Shape::LONGEST };
    (0..packets).for_each(|_| network.send(from, to, shape));
    network.until("the fabric to take all", 2 * network.timing.lifetime, |network| {
        network.stations[from].outgoing.iter().all(|queue| queue.pending() == 0)
    })?;
    network.run(network.timing.lifetime + network.timing.onward_lifetime)?;
    network.stations[to].stall(0);
    network.drain()?;
    let arrived: Vec<_> = network.stations[to].received.iter().map(|got| &got.1).collect();
    assert_eq!(arrived, [&network.sent[0]], "only the packet that was on offer all along may stay");
    assert_eq!(network.total(&TOO_OLD)?, packets as u64 - 1);
    Ok(())
}

/// The node's own packet holds the exit, so the other is at the head of its queue all along.
fn a_packet_that_waits_too_long_for_its_exit_is_dropped(
    rig: &Rig,
    (Trip { from, to, .. }, shape): (Trip, Shape),
) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations[to].stall(100);
    network.send(to, to, shape);
    network.send(from, to, shape);
    let name = OVERDUE[usize::from(network.sent[0].is_response())];
    network.run((network.timing.input_ticks - 1) * network.timing.age_tick - 64)?;
    assert_eq!(network.counter(to, name)?, 0);
    network.run(network.timing.age_tick + network.timing.longest_lap)?;
    assert_eq!(network.counter(to, name)?, 1);
    network.stations[to].stall(0);
    network.drain()?;
    assert_eq!((network.missing(), network.total(&TOO_OLD)?), (1, 1));
    Ok(())
}

/// The first holds the exit.
fn the_hosts_packet_waits_only_so_long_for_its_exit(
    rig: &Rig,
    (Trip { from, to, .. }, is_response): (Trip, bool),
) -> Verdict {
    let (mut network, kind) = (Network::running(rig)?, usize::from(is_response));
    let shape = [Shape::SHORT, Shape::RESPONSE][kind];
    network.stations[to].stall(100);
    network.send(from, to, shape);
    network.run(network.timing.longest_lap)?;
    network.send(to, to, shape);
    network.run((HOST_TICKS - 1) * network.timing.age_tick)?;
    assert!(network.stations[to].outgoing[kind].pending() > 0);
    network.run(network.timing.age_tick + 16)?;
    assert_eq!(network.stations[to].outgoing[kind].pending(), 0);
    assert_eq!(network.counter(to, OVERDUE[kind])?, 1);
    Ok(())
}

fn bit_errors_lose_packets_but_change_none(
    rig: &Rig,
    (traffic, stall): (Vec<Transfer>, u8),
) -> Verdict {
    let mut network = Network::running(rig)?;
    network.stations.iter().for_each(|station| station.stall(stall));
    network.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(1e-4));
    network.offer(&traffic);
    network.drain()?;
    network.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(0.0));
    let missing = network.missing();
    assert!((1..=network.total(&TOO_OLD)?).contains(&missing), "{missing} are missing");
    network.offer(&traffic[..traffic.len() / 4]);
    network.drain()?;
    assert_eq!(network.missing(), missing);
    Ok(())
}

/// Only the cable by which a trip reaches its corner is noisy.
fn each_link_has_its_own_counters_and_the_node_their_sum(
    rig: &Rig,
    Trip { from, to, legs }: Trip,
) -> Verdict {
    let (mut network, topology) = (Network::running(rig)?, rig.design().topology());
    let (corner, ring) = (legs[1].0, topology.links(from)[legs[0].1]);
    let link_of = |node| topology.link_on(node, ring).expect("it is a member");
    let mut members = topology.rings()[ring].members.iter().copied();
    let upstream = members.find(|&node| topology.downstream(node, link_of(node)) == corner);
    let upstream = upstream.expect("a ring is closed");
    network.outlets[upstream][link_of(upstream)].cable.set_error_rate(5e-4);
    (0..20).for_each(|_| network.send(from, to, Shape::LONG));
    network.drain()?;
    network.outlets[upstream][link_of(upstream)].cable.set_error_rate(0.0);
    network.run(2 * network.timing.longest_lap)?;

    let index = COUNTERS.iter().position(|&name| name == "crc_errors").expect("a counter") as u64;
    let all = network.counter(corner, "crc_errors")?;
    assert!(all > 0);
    for link in 0..=link_select::LINK.max() {
        network.write(corner, LINK_SELECT, link)?;
        assert_eq!(network.read(corner, LINK_SELECT)?, link);
        let expected = if link == link_of(corner) as u64 { all } else { 0 };
        assert_eq!(network.read(corner, LINK_COUNTERS + 4 * index)?, expected, "on link {link}");
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_fabric;
    a_packet_for_no_node_is_dropped_and_counted if is_small_torus: 8 cases of (6..16_u32, any_shape());
    no_packet_goes_back_onto_the_ring_that_it_came_from(design) if has_a_bend:
        8 cases of (any_bend(design), any_shape());
    no_packet_outlives_its_rings_lifetimes(design) if has_a_bend:
        4 cases of (any_bend(design), 0..100_u64, any::<bool>());
    a_packet_that_waits_too_long_for_its_exit_is_dropped(design) if has_a_straight:
        4 cases of (any_straight(design), any_shape());
    the_hosts_packet_waits_only_so_long_for_its_exit(design) if has_a_straight:
        4 cases of (any_straight(design), any::<bool>());
    bit_errors_lose_packets_but_change_none: 4 cases of (any_traffic(300), 0..40_u8);
    each_link_has_its_own_counters_and_the_node_their_sum(design) if has_a_bend: 4 cases of any_bend(design);
}
