//! The packets that a fabric drops, and how it counts them.

use scivia_spec::link::COUNTERS;
use scivia_spec::registers::{LINK_COUNTERS, LINK_SELECT, ROUTE, ROUTING_CONTROL, routing_control};
use scivia_spec::routing::Route;

use super::delivery::{Transfer, any_traffic};
use super::is_small_torus;
use super::torus::Torus;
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

const UNROUTABLE: [&str; 2] = ["requests_unroutable", "responses_unroutable"];

fn a_packet_for_no_node_is_dropped_and_counted(rig: &Rig, (bit, shape): (u32, Shape)) -> Verdict {
    let mut torus = Torus::running(rig)?;
    // The second has the low bits of a node's id.
    for nobody in [torus.nodes(), 1 << bit | 1] {
        torus.send(0, nobody, shape);
        torus.send(0, 1, shape);
    }
    torus.drain()?;
    assert_eq!((torus.missing(), torus.stations[1].received.len()), (2, 2));
    let kind = usize::from(torus.sent[0].is_response());
    assert_eq!(torus.counters(UNROUTABLE[kind])?[0], 2);
    assert_eq!(torus.total(&UNROUTABLE)?, 2);
    Ok(())
}

fn no_packet_goes_back_onto_the_ring_that_it_came_from(rig: &Rig, shape: Shape) -> Verdict {
    let mut torus = Torus::running(rig)?;
    let corner = torus.at(1, 1);
    let back = Route { destination: corner as u16, output: Some(0), taken: 1 };
    torus.write(1, ROUTING_CONTROL, routing_control::INSTALLED.mask())?;
    torus.write(1, ROUTE, back.encode().into())?;
    torus.send(0, corner, shape);
    torus.drain()?;
    assert!(torus.outlets[1].iter().all(|outlet| outlet.sends.is_empty()));
    assert_eq!(torus.total(&UNROUTABLE)?, 1);
    Ok(())
}

fn no_packet_outlives_its_rings_lifetimes(rig: &Rig, share: u64) -> Verdict {
    let mut torus = Torus::running(rig)?;
    let (params, corner) = (rig.design().params(), torus.at(1, 1));
    torus.run(torus.timing.age_tick * share / 100)?;
    torus.stations[corner].stall(100);
    // Enough to fill every queue on the way, and to keep the second ring's busy.
    let packets = 2 * (params.input_slots + params.output_slots);
    (0..packets).for_each(|_| torus.send(0, corner, Shape::LONGEST));
    torus.until("the fabric to take all", 2 * torus.timing.lifetime, |torus| {
        torus.stations[0].outgoing[0].pending() == 0
    })?;
    torus.run(torus.timing.lifetime + torus.timing.onward_lifetime)?;
    torus.stations[corner].stall(0);
    torus.drain()?;
    let arrived: Vec<_> = torus.stations[corner].received.iter().map(|got| &got.1).collect();
    assert_eq!(arrived, [&torus.sent[0]], "only the packet that was on offer all along may stay");
    assert_eq!(torus.total(&TOO_OLD)?, packets as u64 - 1);
    Ok(())
}

/// The node's own packet holds the exit, so the other is at the head of its queue all along.
fn a_packet_that_waits_too_long_for_its_exit_is_dropped(rig: &Rig, shape: Shape) -> Verdict {
    let mut torus = Torus::running(rig)?;
    torus.stations[1].stall(100);
    torus.send(1, 1, shape);
    torus.send(0, 1, shape);
    let name = ["requests_overdue", "responses_overdue"][usize::from(torus.sent[0].is_response())];
    torus.run((torus.timing.input_ticks - 1) * torus.timing.age_tick - 64)?;
    assert_eq!(torus.total(&[name])?, 0);
    torus.run(torus.timing.age_tick + torus.timing.longest_lap)?;
    assert_eq!(torus.counters(name)?[1], 1);
    torus.stations[1].stall(0);
    torus.drain()?;
    assert_eq!(torus.missing(), 1);
    Ok(())
}

fn bit_errors_lose_packets_but_change_none(
    rig: &Rig,
    (traffic, stall): (Vec<Transfer>, u8),
) -> Verdict {
    let mut torus = Torus::running(rig)?;
    torus.stations.iter().for_each(|station| station.stall(stall));
    torus.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(1e-4));
    torus.offer(&traffic);
    torus.drain()?;
    torus.outlets.iter_mut().flatten().for_each(|outlet| outlet.cable.set_error_rate(0.0));
    let missing = torus.missing();
    assert!((1..=torus.total(&TOO_OLD)?).contains(&missing), "{missing} are missing");
    torus.offer(&traffic[..traffic.len() / 4]);
    torus.drain()?;
    assert_eq!(torus.missing(), missing);
    Ok(())
}

fn each_link_has_its_own_counters_and_the_node_their_sum(rig: &Rig, bad: usize) -> Verdict {
    let mut torus = Torus::running(rig)?;
    let corner = torus.at(1, 1);
    let senders = [torus.at(0, 1), torus.at(1, 0)];
    torus.outlets[senders[bad]][bad].cable.set_error_rate(5e-4);
    for sender in senders {
        (0..20).for_each(|_| torus.send(sender, corner, Shape::LONG));
    }
    torus.drain()?;
    torus.outlets[senders[bad]][bad].cable.set_error_rate(0.0);
    for name in ["crc_errors", "packets_received"] {
        let index = COUNTERS.iter().position(|&known| known == name).expect("a counter") as u64;
        let mut counts = Vec::new();
        for link in 0..=torus.axes.len() as u64 {
            torus.write(corner, LINK_SELECT, link)?;
            assert_eq!(torus.read(LINK_SELECT)?[corner], link);
            counts.push(torus.read(LINK_COUNTERS + 4 * index)?[corner]);
        }
        assert_eq!(counts.iter().sum::<u64>(), torus.counters(name)?[corner]);
        assert_eq!(counts[bad] > counts[1 - bad], name == "crc_errors", "{name}: {counts:?}");
    }
    Ok(())
}

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_small_torus;
    a_packet_for_no_node_is_dropped_and_counted: 3 cases of (6..16_u32, any_shape());
    no_packet_goes_back_onto_the_ring_that_it_came_from: 2 cases of any_shape();
    no_packet_outlives_its_rings_lifetimes: 1 cases of 0..100_u64;
    a_packet_that_waits_too_long_for_its_exit_is_dropped: 2 cases of any_shape();
    bit_errors_lose_packets_but_change_none: 4 cases of (any_traffic(300), 0..40_u8);
    each_link_has_its_own_counters_and_the_node_their_sum: 2 cases of 0..2_usize;
}
