//! Carries a packet between every pair of nodes, cable by cable, in the plainest way.
//!
//! It reads only each ring's members and the tables' entries. Links, connectivity, distances and
//! cycles it works out for itself.

use std::collections::{BTreeMap, BTreeSet};

use scivia_routes::{Tables, Topology};

/// A node, a ring, and whether the queue is the output.
pub type Queue = (usize, usize, bool);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trip {
    pub rings: Vec<usize>,
    pub cables: usize,
}

#[derive(Default)]
pub struct Walk {
    /// By source and destination.
    pub delivered: BTreeMap<(usize, usize), Trip>,
    /// The fewest rings that join each connected pair.
    pub distance: BTreeMap<(usize, usize), usize>,
    pub waits: BTreeSet<(Queue, Queue)>,
}

impl Walk {
    pub fn new(topology: &Topology, failed: &[usize], tables: &Tables) -> Self {
        let rings: Vec<_> = topology.rings().iter().map(|ring| ring.members.clone()).collect();
        let on = |node| Vec::from_iter((0..rings.len()).filter(|&r| rings[r].contains(&node)));
        let links: Vec<_> = (0..topology.nodes()).map(on).collect();
        let fabric = Fabric { rings, links, failed, tables };
        let mut walk = Self::default();
        for from in 0..topology.nodes() {
            walk.distance.extend(fabric.distances(from).into_iter().map(|(to, n)| ((from, to), n)));
            for to in (0..topology.nodes()).filter(|&to| to != from) {
                if let Some(trip) = fabric.carry(from, to, &mut walk.waits) {
                    walk.delivered.insert((from, to), trip);
                }
            }
        }
        walk
    }

    pub fn lost(&self) -> usize {
        self.distance.len() - self.delivered.len()
    }

    pub fn longest(&self) -> usize {
        self.delivered.values().map(|trip| trip.rings.len()).max().unwrap_or(0)
    }

    pub fn total_rings(&self) -> usize {
        self.delivered.values().map(|trip| trip.rings.len()).sum()
    }

    pub fn least_total_rings(&self) -> usize {
        self.distance.values().sum()
    }

    /// Fills every queue, and lets each drain once all that it waits for have.
    pub fn can_deadlock(&self) -> bool {
        let mut waits = Vec::from_iter(&self.waits);
        loop {
            let stuck: BTreeSet<_> = waits.iter().map(|(waiter, _)| waiter).collect();
            let before = waits.len();
            waits.retain(|(_, awaited)| stuck.contains(awaited));
            if waits.len() == before {
                return before > 0;
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.lost() == 0 && !self.can_deadlock()
    }
}

struct Fabric<'a> {
    rings: Vec<Vec<usize>>,
    links: Vec<Vec<usize>>,
    failed: &'a [usize],
    tables: &'a Tables,
}

impl Fabric<'_> {
    fn carry(&self, from: usize, to: usize, waits: &mut BTreeSet<(Queue, Queue)>) -> Option<Trip> {
        let (mut at, mut trip) = (from, Trip::default());
        while at != to {
            let ring = self.links[at][self.tables.out(at, to)?];
            let came_on = trip.rings.last().copied();
            let is_looping = trip.rings.len() > self.links.len();
            if self.failed.contains(&ring) || came_on == Some(ring) || is_looping {
                return None;
            }
            let output = (at, ring, true);
            waits.extend(came_on.map(|came_on| ((at, came_on, false), output)));
            let members = &self.rings[ring];
            let start = members.iter().position(|&member| member == at)?;
            let member = |cables: usize| members[(start + cables) % members.len()];
            let cables =
                (1..=members.len()).find(|&cables| self.takes(member(cables), ring, to))?;
            at = member(cables);
            waits.insert((output, (at, ring, false)));
            trip.rings.push(ring);
            trip.cables += cables;
        }
        Some(trip)
    }

    fn takes(&self, node: usize, ring: usize, to: usize) -> bool {
        let link = self.links[node].iter().position(|&own| own == ring).unwrap();
        self.tables.takes(node, link, to)
    }

    fn distances(&self, from: usize) -> BTreeMap<usize, usize> {
        let mut known = BTreeMap::from([(from, 0)]);
        for rings in 1.. {
            let living = (0..self.rings.len()).filter(|ring| !self.failed.contains(ring));
            let touched = living.filter(|&r| self.rings[r].iter().any(|n| known.contains_key(n)));
            let members = touched.flat_map(|ring| self.rings[ring].iter().copied());
            let new = Vec::from_iter(members.filter(|node| !known.contains_key(node)));
            if new.is_empty() {
                break;
            }
            known.extend(new.into_iter().map(|node| (node, rings)));
        }
        known.remove(&from);
        known
    }
}
