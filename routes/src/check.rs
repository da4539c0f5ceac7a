//! Follows every packet through a set of tables, as the hardware would.
//!
//! The first link downstream of the sender that takes a destination gets the packet. It is lost if
//! none does, if the node then has no living output, or if that output is the ring it came from.

use crate::{
    Tables, Topology,
    graph::Graph,
    ports::Ports,
    waits::{Queue, Waits},
};

/// What a set of tables does. Pairs are ordered, and include switches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Queues that can each wait for the next, and the last for the first. Empty if none can.
    pub cycle: Vec<Queue>,
    pub delivered: usize,
    /// Pairs that living rings connect, whose packets do not arrive.
    pub lost: usize,
    /// The source and destination of the first few of those.
    pub first_lost: Vec<[usize; 2]>,
    /// Pairs that no living rings connect.
    pub cut_off: usize,
    /// Delivered pairs that travel more rings than [`Topology::most_rings`].
    pub too_long: usize,
    /// The most rings that a delivered pair travels.
    pub longest: usize,
    /// The rings that all delivered pairs travel, added up.
    pub total_rings: usize,
}

impl Verdict {
    /// Whether every connected pair is served, in few enough rings, with no cycle of queues.
    pub fn is_sound(&self) -> bool {
        self.cycle.is_empty() && self.lost == 0 && self.too_long == 0
    }

    fn count(&mut self, pair: [usize; 2], fate: Fate, is_connected: bool, most_rings: usize) {
        const NAMED: usize = 8;
        if let Fate::Arrives(rings) = fate {
            self.delivered += 1;
            self.too_long += usize::from(rings > most_rings);
            self.longest = self.longest.max(rings);
            self.total_rings += rings;
        } else if is_connected {
            self.lost += 1;
            self.first_lost.extend((self.lost <= NAMED).then_some(pair));
        } else {
            self.cut_off += 1;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Unknown,
    Lost,
    /// After so many rings.
    Arrives(usize),
}

/// The verdict on `tables` while the `failed` rings are dead.
pub fn check(topology: &Topology, failed: &[usize], tables: &Tables) -> Verdict {
    let ports = Ports::new(topology, failed);
    let parts = parts(topology, failed);
    let (mut verdict, mut waits) = (Verdict::default(), Waits::new(&ports));
    let (mut takers, mut senders) = (vec![None; ports.all.len()], vec![None; topology.nodes()]);
    let (mut fates, mut trail) = (vec![Fate::Unknown; topology.nodes()], Vec::new());
    for destination in 0..topology.nodes() {
        find_takers(&ports, tables, destination, &mut takers);
        for (node, sender) in senders.iter_mut().enumerate() {
            let link = tables.out(node, destination).filter(|_| node != destination);
            *sender =
                ports.of_node[node].iter().copied().find(|&p| Some(ports.all[p].link) == link);
        }
        // The node where a packet from `node` next is.
        let mut follow = |node: usize| {
            let sender = senders[node]?;
            let taker = takers[sender]?;
            waits.cross(sender, taker);
            let next = ports.all[taker].node;
            if next != destination {
                waits.turn(taker, senders[next].filter(|&onward| onward != taker)?);
            }
            Some(next)
        };
        fates.fill(Fate::Unknown);
        fates[destination] = Fate::Arrives(0);
        for source in (0..topology.nodes()).filter(|&source| source != destination) {
            let mut at = Some(source);
            while let Some(node) = at.filter(|&node| fates[node] == Fate::Unknown) {
                // Until shown otherwise, which also settles a packet that goes round in a loop.
                fates[node] = Fate::Lost;
                trail.push(node);
                at = follow(node);
            }
            if let Some(Fate::Arrives(rest)) = at.map(|node| fates[node]) {
                for (&node, rings) in trail.iter().rev().zip(rest + 1..) {
                    fates[node] = Fate::Arrives(rings);
                }
            }
            trail.clear();
            let is_connected = parts[source] == parts[destination];
            verdict.count(
                [source, destination],
                fates[source],
                is_connected,
                topology.most_rings(),
            );
        }
    }
    Verdict { cycle: waits.cycle(), ..verdict }
}

/// For each node, the lowest node that it is connected to while the `failed` rings are dead.
pub fn parts(topology: &Topology, failed: &[usize]) -> Vec<usize> {
    let mut lowest: Vec<usize> = (0..topology.nodes()).collect();
    for part in Graph::new(topology, failed).parts() {
        let nodes = part.iter().flat_map(|&ring| &topology.rings()[ring].members);
        let first = *nodes.clone().min().expect("a ring has members");
        nodes.for_each(|&node| lowest[node] = first);
    }
    lowest
}

/// For each port, the one that takes what it sends to `destination`.
fn find_takers(ports: &Ports, tables: &Tables, destination: usize, takers: &mut [Option<usize>]) {
    let takes = |port: &usize| {
        let port = ports.all[*port];
        port.node == destination || tables.takes(port.node, port.link, destination)
    };
    for ring in &ports.on_ring {
        let mut next = ring.clone().find(takes);
        for port in ring.clone().rev() {
            takers[port] = next;
            next = Some(port).filter(takes).or(next);
        }
    }
}
