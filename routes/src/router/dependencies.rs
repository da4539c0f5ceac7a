//! Which queues may wait for which, kept free of cycles as it grows.
//!
//! An output queue waits for each input queue that takes from it: a *crossing* of a ring. An input
//! queue waits for each output queue that it forwards to: a *turn* in a node.
//!
//! The queues are held in an order in which every wait points forward. A new wait that points back
//! needs a search only among the queues between its ends, as in Pearce and Kelly's algorithm.

use crate::{Topology, ports::Ports};

/// Waits are only ever added, so an answer stands.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Unasked,
    Allowed,
    Refused,
}

pub(super) struct Dependencies<'a> {
    ports: &'a Ports,
    /// By input port and output link.
    turns: Vec<[Answer; Topology::MOST_SWITCH_LINKS]>,
    /// By the taking port and the sender's position.
    crossings: Vec<Vec<Answer>>,
    /// The rest are by queue: outputs have their ports' numbers, and inputs follow.
    rank: Vec<usize>,
    waits_for: Vec<Vec<u32>>,
    awaited_by: Vec<Vec<u32>>,
}

impl<'a> Dependencies<'a> {
    pub fn new(ports: &'a Ports) -> Self {
        let count = ports.all.len();
        // Ring by ring, outputs before inputs, so that routes in the order of links need no search.
        let ring_of = |port: usize| &ports.on_ring[ports.all[port].ring];
        let outputs = (0..count).map(|port| ring_of(port).start + port);
        let inputs = (0..count).map(|port| ring_of(port).end + port);
        Self {
            ports,
            turns: vec![[Answer::Unasked; _]; count],
            crossings: (0..count).map(|port| vec![Answer::Unasked; ring_of(port).len()]).collect(),
            rank: outputs.chain(inputs).collect(),
            waits_for: vec![Vec::new(); 2 * count],
            awaited_by: vec![Vec::new(); 2 * count],
        }
    }

    pub fn has_turn(&self, taker: usize, onward: usize) -> bool {
        self.turns[taker][self.ports.all[onward].link] == Answer::Allowed
    }

    /// Adds the turn between two ports of a node, unless it would close a cycle.
    pub fn allow_turn(&mut self, taker: usize, onward: usize) -> bool {
        let link = self.ports.all[onward].link;
        if self.turns[taker][link] == Answer::Unasked {
            self.turns[taker][link] = self.add(self.ports.all.len() + taker, onward);
        }
        self.has_turn(taker, onward)
    }

    /// Likewise the crossing between two ports of a ring.
    pub fn allow_crossing(&mut self, sender: usize, taker: usize) -> bool {
        let ports = self.ports;
        let position = ports.all[sender].position;
        if self.crossings[taker][position] == Answer::Unasked {
            // No cycle passes through a node that cannot forward.
            let forwards = |port: usize| ports.of_node[ports.all[port].node].len() > 1;
            self.crossings[taker][position] = if forwards(sender) && forwards(taker) {
                self.add(sender, ports.all.len() + taker)
            } else {
                Answer::Allowed
            };
        }
        self.crossings[taker][position] == Answer::Allowed
    }

    fn add(&mut self, waiter: usize, awaited: usize) -> Answer {
        if self.rank[waiter] > self.rank[awaited] {
            let Some(ahead) = self.between(awaited, waiter, &self.waits_for) else {
                return Answer::Refused;
            };
            let behind =
                self.between(waiter, awaited, &self.awaited_by).expect("there is no cycle");
            let moved = [behind, ahead].concat();
            let mut ranks: Vec<usize> = moved.iter().map(|&queue| self.rank[queue]).collect();
            ranks.sort_unstable();
            moved.into_iter().zip(ranks).for_each(|(queue, rank)| self.rank[queue] = rank);
        }
        self.waits_for[waiter].push(awaited as u32);
        self.awaited_by[awaited].push(waiter as u32);
        Answer::Allowed
    }

    /// The queues that `start` reaches and that rank between it and `end`, in order. None if it
    /// reaches `end`.
    fn between(&self, start: usize, end: usize, edges: &[Vec<u32>]) -> Option<Vec<usize>> {
        let ranks = self.rank[start].min(self.rank[end])..=self.rank[start].max(self.rank[end]);
        let mut seen = vec![false; self.rank.len()];
        let (mut found, mut unexplored) = (Vec::new(), vec![start]);
        while let Some(queue) = unexplored.pop() {
            found.push(queue);
            for next in edges[queue].iter().map(|&next| next as usize) {
                if next == end {
                    return None;
                }
                if ranks.contains(&self.rank[next]) && !std::mem::replace(&mut seen[next], true) {
                    unexplored.push(next);
                }
            }
        }
        found.sort_unstable_by_key(|&queue| self.rank[queue]);
        Some(found)
    }
}
