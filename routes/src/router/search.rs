//! The routes to one destination: Dijkstra's search, outward from it, that takes no step whose
//! waits would close a cycle.
//!
//! A route is better if it has fewer rings, then if it needs no new turn, then if it has fewer
//! cables. Every step adds one ring, so the priority queue is a list for each count of rings.

use super::{Step, dependencies::Dependencies, escape::Escape};
use crate::ports::Ports;

pub(super) struct Search<'a, 'b> {
    ports: &'a Ports,
    dependencies: &'b mut Dependencies<'a>,
    /// By node.
    steps: Vec<Option<Step>>,
    /// Nodes whose steps can no longer improve.
    settled: Vec<bool>,
    /// Rings that have their one taker, or need none.
    closed: Vec<bool>,
    /// The port that a node must send on, and that must take from a ring, to keep to the tree.
    pinned_senders: Vec<Option<usize>>,
    pinned_takers: Vec<Option<usize>>,
    met_refusal: bool,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(ports: &'a Ports, dependencies: &'b mut Dependencies<'a>) -> Self {
        let (nodes, rings) = (ports.of_node.len(), ports.on_ring.len());
        Self {
            ports,
            dependencies,
            steps: vec![None; nodes],
            settled: vec![false; nodes],
            closed: vec![false; rings],
            pinned_senders: vec![None; nodes],
            pinned_takers: vec![None; rings],
            met_refusal: false,
        }
    }

    /// Whether any route so far may be longer than the shortest.
    pub fn met_refusal(&self) -> bool {
        self.met_refusal
    }

    /// A step for every node that is connected to `destination`. A route has more than `most_rings`
    /// only if the tree's has too.
    pub fn toward(
        &mut self,
        destination: usize,
        escape: &Escape,
        most_rings: usize,
    ) -> &[Option<Step>] {
        self.pinned_senders.fill(None);
        self.pinned_takers.fill(None);
        self.spread(destination);
        let fits = |step: &Option<Step>| step.is_some_and(|step| step.rings <= most_rings);
        if !self.met_refusal || self.steps.iter().all(fits) {
            return &self.steps;
        }
        let tree = escape.toward(destination);
        // A pinned node never falls short again, so this ends, at worst with the tree itself.
        loop {
            let falls_short = |&node: &usize| match self.steps[node] {
                None => tree[node].is_some(),
                step => !fits(&step) && fits(&tree[node]),
            };
            let short: Vec<usize> = (0..tree.len()).filter(falls_short).collect();
            if short.is_empty() {
                return &self.steps;
            }
            short.into_iter().for_each(|node| self.pin(node, &tree));
            self.spread(destination);
        }
    }

    /// Holds the whole route from `node` to the tree.
    fn pin(&mut self, mut node: usize, tree: &[Option<Step>]) {
        while let Some(step) = tree[node].filter(|step| step.rings > 0)
            && self.pinned_senders[node].replace(step.sender).is_none()
        {
            let taker = self.ports.all[step.taker];
            self.pinned_takers[taker.ring] = Some(step.taker);
            node = taker.node;
        }
    }

    fn spread(&mut self, destination: usize) {
        let ports = self.ports;
        self.steps.fill(None);
        self.settled.fill(false);
        self.closed.fill(false);
        (self.steps[destination], self.settled[destination]) = (Some(Step::ARRIVED), true);
        let mut nearer = vec![(destination, Step::ARRIVED)];
        while !nearer.is_empty() {
            let mut found = Vec::new();
            for may_add_turns in [false, true] {
                for &(node, onward) in &nearer {
                    for &taker in &ports.of_node[node] {
                        let ring = ports.all[taker].ring;
                        if !self.closed[ring]
                            && self.pinned_takers[ring].is_none_or(|pinned| pinned == taker)
                            && (may_add_turns
                                || onward.rings == 0
                                || self.dependencies.has_turn(taker, onward.sender))
                        {
                            self.closed[ring] = self.offer(taker, onward, &mut found);
                        }
                    }
                }
                found.iter().for_each(|&node| self.settled[node] = true);
            }
            nearer = found.iter().filter_map(|&node| Some((node, self.steps[node]?))).collect();
            nearer.sort_by_key(|(_, step)| step.rank());
        }
    }

    /// Offers the other members of a ring the route through `taker`. False if another taker might
    /// do better.
    fn offer(&mut self, taker: usize, onward: Step, found: &mut Vec<usize>) -> bool {
        let ports = self.ports;
        let (mut is_used, mut is_refused) = (false, false);
        for sender in ports.on_ring[ports.all[taker].ring].clone() {
            let node = ports.all[sender].node;
            if self.settled[node] || self.pinned_senders[node].is_some_and(|port| port != sender) {
                continue;
            }
            let step = onward.after(ports, sender, taker);
            if self.steps[node].is_some_and(|other| other.rank() <= step.rank()) {
                continue;
            }
            if onward.rings > 0 && !self.dependencies.allow_turn(taker, onward.sender) {
                is_refused = true;
                break;
            }
            if self.dependencies.allow_crossing(sender, taker) {
                is_used = true;
                found.extend(self.steps[node].replace(step).is_none().then_some(node));
            } else {
                is_refused = true;
            }
        }
        self.met_refusal |= is_refused;
        is_used || !is_refused
    }
}
