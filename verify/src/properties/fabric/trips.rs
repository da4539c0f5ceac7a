//! The ways that packets take between hosts, by the router's tables.

use proptest::sample::select;
use scivia_routes::local;

use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct Trip {
    pub from: usize,
    pub to: usize,
    /// The node and link at which it enters each ring.
    pub legs: Vec<(usize, usize)>,
}

fn trips(design: &Design, rings: usize) -> Vec<Trip> {
    let topology = design.topology();
    let tables = local(topology, &[]);
    let trip = |from, to| {
        let (mut at, mut legs) = (from, Vec::new());
        while at != to {
            let mut link = tables.out(at, to).expect("every host is in reach");
            let ring = topology.links(at)[link];
            legs.push((at, link));
            loop {
                at = topology.downstream(at, link);
                link = topology.link_on(at, ring).expect("a member has a link");
                if tables.takes(at, link, to) {
                    break;
                }
            }
        }
        Trip { from, to, legs }
    };
    let pairs = topology.hosts().flat_map(|from| topology.hosts().map(move |to| (from, to)));
    pairs.map(|(from, to)| trip(from, to)).filter(|trip| trip.legs.len() == rings).collect()
}

/// Some hosts reach each other on one ring.
pub fn has_a_straight(design: &Design) -> bool {
    !trips(design, 1).is_empty()
}

/// Some do so on two.
pub fn has_a_bend(design: &Design) -> bool {
    !trips(design, 2).is_empty()
}

pub fn any_straight(design: &Design) -> impl Strategy<Value = Trip> + use<> {
    select(trips(design, 1))
}

pub fn any_bend(design: &Design) -> impl Strategy<Value = Trip> + use<> {
    select(trips(design, 2))
}
