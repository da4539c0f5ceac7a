//! Routes that always exist: up a spanning tree of rings and nodes, then down it.
//!
//! A cycle of queues would be a closed walk that never turns straight back, and a tree has none.
//! The search starts with the tree's waits in place, so it can fall back on them at any time.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Step, dependencies::Dependencies};
use crate::ports::Ports;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Branches from earlier links to later ones where it can, which suits a torus.
    InLinkOrder,
    Shallow,
}

pub(super) struct Escape<'a> {
    ports: &'a Ports,
    /// By port.
    in_tree: Vec<bool>,
}

impl<'a> Escape<'a> {
    /// `roots` has a ring from each connected part.
    pub fn new(ports: &'a Ports, roots: impl Iterator<Item = usize>, shape: Shape) -> Self {
        let mut in_tree = vec![false; ports.all.len()];
        let mut reached = vec![false; ports.of_node.len()];
        // Branches against the order of links, depth, ring, and the port that the ring hangs from.
        let mut rings: BinaryHeap<_> = roots.map(|root| Reverse((0, 0, root, None))).collect();
        while let Some(Reverse((reversals, depth, ring, parent))) = rings.pop() {
            for port in ports.on_ring[ring].clone() {
                let node = ports.all[port].node;
                if std::mem::replace(&mut reached[node], true) {
                    continue;
                }
                parent.into_iter().chain([port]).for_each(|port: usize| in_tree[port] = true);
                for &branch in ports.of_node[node].iter().filter(|&&branch| branch != port) {
                    let reversals =
                        reversals + u32::from(shape == Shape::InLinkOrder && branch < port);
                    rings.push(Reverse((
                        reversals,
                        depth + 1,
                        ports.all[branch].ring,
                        Some(branch),
                    )));
                }
            }
        }
        Self { ports, in_tree }
    }

    /// The waits of every route on the tree.
    pub fn dependencies(&self) -> Dependencies<'a> {
        let mut dependencies = Dependencies::new(self.ports);
        for (first, port) in self.ports.all.iter().enumerate().filter(|&(at, _)| self.in_tree[at]) {
            for onward in self.others(self.ports.of_node[port.node].iter().copied(), first) {
                assert!(dependencies.allow_turn(first, onward), "a tree has no cycle");
            }
            for taker in self.others(self.ports.on_ring[port.ring].clone(), first) {
                assert!(dependencies.allow_crossing(first, taker), "a tree has no cycle");
            }
        }
        dependencies
    }

    /// Each node's first step along the tree.
    pub fn toward(&self, destination: usize) -> Vec<Option<Step>> {
        let ports = self.ports;
        let mut steps = vec![None; ports.of_node.len()];
        let mut nodes = vec![(destination, Step::ARRIVED)];
        while let Some((node, onward)) = nodes.pop() {
            steps[node] = Some(onward);
            for taker in self.others(ports.of_node[node].iter().copied(), onward.sender) {
                for sender in self.others(ports.on_ring[ports.all[taker].ring].clone(), taker) {
                    nodes.push((ports.all[sender].node, onward.after(ports, sender, taker)));
                }
            }
        }
        steps
    }

    fn others(
        &self,
        ports: impl Iterator<Item = usize>,
        but: usize,
    ) -> impl Iterator<Item = usize> {
        ports.filter(move |&port| port != but && self.in_tree[port])
    }
}
