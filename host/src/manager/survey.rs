//! Finds the part of the cluster that a node is connected to, by polling outwards from it.
//!
//! Only the links judge a ring: it works if all its members call it usable. A poll that gets no
//! answer proves nothing, and ends the survey.

use std::collections::{BTreeMap, BTreeSet};

use scivia_routes::Topology;
use scivia_spec::manager::REACH;

use super::courier::{Courier, Setback};
use super::orders::{Hop, Letter, Order, Post, State, Trip};

pub(super) struct Member {
    pub state: State,
    pub trip: Trip,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The nodes that working rings join to the surveyor.
    pub members: BTreeMap<usize, Member>,
    /// Those rings.
    pub rings: BTreeSet<usize>,
    /// Nodes that answered over a ring which some member still holds down.
    pub outsiders: BTreeSet<usize>,
    /// Usable rings lead on beyond an errand's reach, so what is missing may be alive.
    pub is_partial: bool,
}

impl Survey {
    /// Each poll is a heartbeat too, for the nodes that `beats`.
    pub fn take(
        topology: &Topology,
        home: usize,
        beats: impl Fn(usize) -> bool,
        courier: &mut Courier,
        post: &mut impl Post,
    ) -> Result<Self, Setback> {
        let mut survey = Self::default();
        let mut states = BTreeMap::new();
        let mut poll = |states: &mut BTreeMap<usize, State>, trips: BTreeMap<usize, Trip>| {
            let letter = |(&node, trip)| Letter { trip, order: Order::Poll, beats: beats(node) };
            let answers = courier.deliver(post, &Vec::from_iter(trips.iter().map(letter)))?;
            states.extend(trips.into_keys().zip(answers));
            Ok::<_, Setback>(())
        };
        poll(&mut states, [(home, Trip::default())].into())?;
        survey.members.insert(home, Member { state: states[&home], trip: Trip::default() });

        let (mut frontier, mut tried) = (vec![home], BTreeSet::new());
        for _ in 0..REACH {
            // The rings one step further out, each with the member from which it is entered.
            let mut gates = Vec::new();
            for node in frontier.drain(..) {
                let usable = |ring: &usize| is_usable(topology, node, &states[&node], *ring);
                let rings = topology.links(node).iter().copied().filter(usable);
                gates.extend(rings.filter(|&ring| tried.insert(ring)).map(|ring| (ring, node)));
            }
            let mut trips = BTreeMap::new();
            for &(ring, gate) in &gates {
                for &node in &topology.rings()[ring].members {
                    if !states.contains_key(&node) {
                        trips.entry(node).or_insert_with(|| survey.via(topology, gate, ring, node));
                    }
                }
            }
            poll(&mut states, trips)?;
            for (ring, gate) in gates {
                let members = &topology.rings()[ring].members;
                if members.iter().all(|&node| is_usable(topology, node, &states[&node], ring)) {
                    frontier.extend(survey.admit(topology, gate, ring, &states));
                }
            }
        }
        survey.is_partial = frontier.iter().any(|&node| {
            let mut untried = topology.links(node).iter().filter(|ring| !tried.contains(*ring));
            untried.any(|&ring| is_usable(topology, node, &states[&node], ring))
        });
        survey.outsiders = states.into_keys().filter(|node| !survey.has(*node)).collect();
        Ok(survey)
    }

    pub fn has(&self, node: usize) -> bool {
        self.members.contains_key(&node)
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.members.values().map(|member| &member.state)
    }

    /// A bit for each of the node's links whose ring does not work.
    pub fn dead_links(&self, topology: &Topology, node: usize) -> u8 {
        let links = topology.links(node).iter().enumerate();
        links.map(|(link, ring)| u8::from(!self.rings.contains(ring)) << link).sum()
    }

    /// Adds a working ring, and gives its members that are new.
    fn admit(
        &mut self,
        topology: &Topology,
        gate: usize,
        ring: usize,
        states: &BTreeMap<usize, State>,
    ) -> Vec<usize> {
        self.rings.insert(ring);
        let mut new = topology.rings()[ring].members.clone();
        new.retain(|&node| !self.has(node));
        for &node in &new {
            let trip = self.via(topology, gate, ring, node);
            self.members.insert(node, Member { state: states[&node], trip });
        }
        new
    }

    /// The trip to `gate`, continued along `ring` to `node`.
    fn via(&self, topology: &Topology, gate: usize, ring: usize, node: usize) -> Trip {
        let mut trip = self.members[&gate].trip.clone();
        trip.out.push(Hop { link: link(topology, gate, ring), node });
        trip.back.insert(0, Hop { link: link(topology, node, ring), node: gate });
        trip
    }
}

fn link(topology: &Topology, node: usize, ring: usize) -> usize {
    topology.link_on(node, ring).expect("the node is a member")
}

fn is_usable(topology: &Topology, node: usize, state: &State, ring: usize) -> bool {
    state.usable >> link(topology, node, ring) & 1 == 1
}
