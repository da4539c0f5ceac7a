//! The fabrics of a design, cabled together, and a ledger of what was sent through it.

use std::collections::HashMap;

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_routes::Topology;
use scivia_sim::{Cable, Floating};
use scivia_spec::link::Timing;
use scivia_spec::packet::{Decoded, Decoder, Packet, command};

use super::station::Station;
use crate::prelude::*;
use crate::properties::link::{Checked, Shape};

/// The cable that leaves one link.
pub struct Outlet {
    pub cable: Cable,
    /// Each send that entered it, with the cycle of its last word.
    pub sends: Vec<(u64, Packet)>,
    /// The node and link that it enters.
    far_end: (usize, usize),
    decoder: Decoder,
}

pub struct Network {
    pub stations: Vec<Station>,
    /// By node and link.
    pub outlets: Vec<Vec<Outlet>>,
    /// The lengths of a torus's axes, one for each link.
    pub axes: Vec<usize>,
    pub topology: Topology,
    pub cycle: u64,
    pub timing: Timing,
    pub rng: Xoshiro256PlusPlus,
    /// Each packet's offset is its index here.
    pub sent: Vec<Packet>,
}

impl Network {
    /// A network whose rings are up, and quiet.
    pub fn running(rig: &Rig) -> Checked<Self> {
        let (params, topology) = (rig.design().params(), rig.design().topology());
        let far_end = |node, link| {
            let next = topology.downstream(node, link);
            (next, topology.link_on(next, topology.links(node)[link]).expect("a member has a link"))
        };
        let outlet = |node, link| Outlet {
            cable: Cable::new(params.cable, Floating::Noise, rig.seed()),
            sends: Vec::new(),
            far_end: far_end(node, link),
            decoder: Decoder::default(),
        };
        let (nodes, axes) = (0..topology.nodes(), topology.axes().to_vec());
        let mut network = Self {
            stations: nodes.clone().map(|id| Station::new(rig, id)).collect::<Checked<_>>()?,
            outlets: nodes
                .map(|id| (0..topology.links(id).len()).map(|link| outlet(id, link)).collect())
                .collect(),
            axes,
            topology: topology.clone(),
            cycle: 0,
            timing: params.link_timing(),
            rng: rig.rng(),
            sent: Vec::new(),
        };
        network.stations.iter().for_each(|station| station.pause(0));
        let limit = 20 * network.timing.longest_lap;
        network.until("the rings to come up", limit, |network| {
            network.stations.iter().all(Station::is_up)
        })?;
        network.run(network.timing.longest_lap)?;
        network.drain()?;
        Ok(network)
    }

    pub fn nodes(&self) -> usize {
        self.stations.len()
    }

    /// On a torus, the node with these first coordinates.
    pub fn at(&self, x: usize, y: usize) -> usize {
        x % self.axes[0] + self.axes[0] * (y % self.axes[1])
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        let mut arrivals = Vec::new();
        for _ in 0..cycles {
            for (station, outlets) in self.stations.iter().zip(&mut self.outlets) {
                for (link, outlet) in outlets.iter_mut().enumerate() {
                    let word = station.transmitted(link);
                    if let Some(Decoded::Send(packet, _)) = outlet.decoder.push(word)
                        && !command::is_steward(packet.command)
                    {
                        outlet.sends.push((self.cycle, packet));
                    }
                    arrivals.push((outlet.far_end, outlet.cable.carry(Some(word))));
                }
            }
            arrivals
                .drain(..)
                .for_each(|((node, link), word)| self.stations[node].receive(link, word));
            self.stations.iter_mut().try_for_each(|station| station.tick(self.cycle))?;
            self.cycle += 1;
        }
        Ok(())
    }

    /// Runs until `done`. After `limit` cycles, fails and names `what`.
    pub fn until(&mut self, what: &str, limit: u64, done: impl Fn(&Self) -> bool) -> Verdict {
        for _ in 0..limit {
            if done(self) {
                return Ok(());
            }
            self.run(1)?;
        }
        Err(format!("cycle {}: waited {limit} cycles for {what}", self.cycle).into())
    }

    /// Runs until every queue is empty.
    pub fn drain(&mut self) -> Verdict {
        let limit = self.timing.lifetime * (4 + self.sent.len() as u64 / 8);
        self.until("empty queues", limit, |network| network.stations.iter().all(Station::is_idle))
    }

    /// Queues a packet with random data.
    pub fn send(&mut self, from: usize, to: usize, shape: Shape) {
        let packet = shape.packet((from as u16, to as u16), self.sent.len(), &mut self.rng);
        self.stations[from].send(&packet);
        self.sent.push(packet);
    }

    fn deliveries(&self) -> impl Iterator<Item = &Packet> {
        self.stations.iter().flat_map(|station| &station.received).map(|(_, packet)| packet)
    }

    /// How many packets never arrived. Panics if one arrived changed, twice or out of its flow's order.
    pub fn missing(&self) -> u64 {
        let mut latest = HashMap::new();
        for packet in self.deliveries() {
            assert_eq!(self.sent.get(packet.offset as usize), Some(packet));
            let flow = (packet.source, packet.target, packet.is_response());
            let before = latest.insert(flow, packet.offset);
            assert!(before < Some(packet.offset), "{packet} arrived after packet {before:x?}");
        }
        (self.sent.len() - self.deliveries().count()) as u64
    }
}
