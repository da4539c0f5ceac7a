//! A network that does all the harm that the transport allows its link to do.

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;
use scivia_spec::link;
use scivia_spec::packet::Packet;

/// Shares are in percent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weather {
    pub loss: u8,
    pub duplication: u8,
    /// Copies that stay on the way for any part of the lifetime.
    pub stragglers: u8,
    pub delay: u64,
    /// Up to this many cycles more, which reorders packets.
    pub jitter: u64,
}

struct Flight {
    source: u16,
    due: u64,
    deadline: u64,
    words: Vec<u64>,
}

pub struct Network {
    pub weather: Weather,
    pub loses_responses_of: Option<u16>,
    /// Every packet that was sent, after the cycle of its first word.
    pub log: Vec<(u64, Packet)>,
    link: link::Timing,
    /// For each input, by node and whether it takes responses: its packets, the soonest last.
    inputs: Vec<((u16, bool), Vec<Flight>)>,
    rng: Xoshiro256PlusPlus,
}

impl Network {
    pub fn new(nodes: &[u16], design: &Design, rng: Xoshiro256PlusPlus) -> Self {
        // It stands for the longest route.
        let mut link = design.params().link_timing();
        link.lifetime += (design.topology().most_rings() as u64 - 1) * link.onward_lifetime;
        let inputs = nodes.iter().flat_map(|&node| [(node, false), (node, true)]);
        let inputs = inputs.map(|input| (input, Vec::new())).collect();
        Self {
            weather: Weather::default(),
            loses_responses_of: None,
            log: Vec::new(),
            link,
            inputs,
            rng,
        }
    }

    pub fn send(&mut self, started: u64, now: u64, words: Vec<u64>) {
        let packet = Packet::decode(&words).expect("a packet is as long as its command says");
        let Weather { loss, duplication, stragglers, delay, jitter } = self.weather;
        let mut happens = |percent| self.rng.random_range(0..100) < percent;
        let is_muted = packet.is_response() && self.loses_responses_of == Some(packet.source);
        let copies = [!happens(loss) && !is_muted, happens(duplication), happens(stragglers)];
        let spreads = [jitter, jitter, self.link.lifetime];
        let key = (packet.target, packet.is_response());
        if let Some((_, flights)) = self.inputs.iter_mut().find(|(input, _)| *input == key) {
            for (_, spread) in copies.into_iter().zip(spreads).filter(|(sent, _)| *sent) {
                let due = now + delay + self.rng.random_range(0..=spread);
                let (source, deadline) = (packet.source, started + self.link.lifetime);
                let place = flights.partition_point(|other| other.due > due);
                flights.insert(place, Flight { source, due, deadline, words: words.clone() });
            }
        }
        self.log.push((started, packet));
    }

    /// The next packet for an input that is ready for one. Inputs are numbered two to a node.
    pub fn receive(&mut self, input: usize, now: u64) -> Option<Vec<u64>> {
        let flight = self.inputs[input].1.pop_if(|flight| flight.due <= now)?;
        (now <= flight.deadline).then_some(flight.words)
    }

    /// A reset empties the node's output queues, so only packets already past them live on.
    pub fn reset(&mut self, node: u16, now: u64) {
        let limit = now + self.link.lifetime - self.link.own_ticks * self.link.age_tick;
        let flights = self.inputs.iter_mut().flat_map(|(_, flights)| flights);
        for flight in flights.filter(|flight| flight.source == node) {
            flight.deadline = flight.deadline.min(limit);
        }
    }
}
