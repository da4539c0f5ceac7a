//! Stands in for one node on its cables: sends any words from there, and takes the packets for it.
//!
//! The real node goes on passing traffic, but its transport hears nothing. So when the rogue leaves,
//! the victim meets a peer that seems to have been reset.

use std::collections::VecDeque;
use std::mem::take;

use scivia_spec::packet::{Packet, Word, command, flags, header, idle};

use super::Scene;
use crate::prelude::*;

pub(super) struct Rogue {
    node: usize,
    /// The link by which it sends, towards the victim.
    link: usize,
    /// Each goes out after an idle.
    bursts: VecDeque<Vec<Word>>,
    /// The burst that is leaving, and the ring's words that wait behind it.
    queue: VecDeque<Word>,
    is_in_packet: bool,
    saved_go: bool,
    inlets: Vec<Inlet>,
    pub heard: Vec<Packet>,
}

#[derive(Clone, Default)]
struct Inlet {
    idle: Word,
    is_in_packet: bool,
    taken: Vec<u64>,
}

impl Rogue {
    /// Takes the peer's place.
    pub fn new(scene: &Scene) -> Self {
        let (topology, node) = (scene.rig.design().topology(), scene.peer);
        Self {
            node,
            link: scivia_routes::local(topology, &[]).out(node, scene.victim).unwrap_or(0),
            bursts: VecDeque::new(),
            queue: VecDeque::new(),
            is_in_packet: false,
            saved_go: false,
            inlets: vec![Inlet::default(); topology.links(node).len()],
            heard: Vec::new(),
        }
    }

    /// The next node on the ring that it sends on.
    pub fn downstream(&self, design: &Design) -> usize {
        design.topology().downstream(self.node, self.link)
    }

    pub fn send(&mut self, packets: &[Vec<u64>]) {
        self.bursts.push_back(packets.iter().flat_map(|words| Word::frame(words)).collect());
    }

    pub fn backlog(&self) -> usize {
        self.bursts.len()
    }

    pub fn step(&mut self, scene: &mut Scene) -> Verdict {
        scene.step_tapped(&mut |from, to, word| self.tap(from, to, word))
    }

    /// Sends what is left, waits until that has arrived, and leaves between two packets.
    pub fn leave(mut self, scene: &mut Scene) -> Verdict {
        let start = scene.cluster.cycle();
        let mut quiet = 0;
        while quiet < 2 * scene.rig.design().params().transport_timing().tick || !self.is_idle() {
            scene.watchdog("the ring to take the last forged packets", start);
            scene.cluster.tick_tapped(&mut |from, to, word| self.tap(from, to, word))?;
            quiet = if self.bursts.is_empty() { quiet + 1 } else { 0 };
        }
        scene.look()
    }

    fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.inlets.iter().all(|inlet| inlet.taken.is_empty())
    }

    fn tap(&mut self, from: (usize, usize), (to, link): (usize, usize), word: &mut Word) {
        if from == (self.node, self.link) {
            *word = self.insert(*word);
        } else if to == self.node {
            *word = self.strip(link, *word);
        }
    }

    /// As a bypass FIFO does, but with no regard for go bits.
    fn insert(&mut self, word: Word) -> Word {
        let fields = word.as_idle().filter(|_| !self.is_in_packet);
        self.is_in_packet = u64::from(word.flag) == flags::SEND;
        match fields {
            Some(fields) => self.saved_go |= idle::GO.is_set(fields),
            None => self.queue.push_back(word),
        }
        self.queue.pop_front().unwrap_or_else(|| {
            self.queue.extend(self.bursts.pop_front().into_iter().flatten());
            Word::idle(idle::GO.with(fields.unwrap_or(0), take(&mut self.saved_go).into()))
        })
    }

    /// Leaves the steward's packets to the real node.
    fn strip(&mut self, link: usize, word: Word) -> Word {
        let inlet = &mut self.inlets[link];
        let goes_on = u64::from(word.flag) == flags::SEND;
        let is_between = !std::mem::replace(&mut inlet.is_in_packet, goes_on);
        let is_mine = header::TARGET.get(word.data) == self.node as u64
            && !command::is_steward(header::COMMAND.get(word.data));
        let is_taken = if is_between { goes_on && is_mine } else { !inlet.taken.is_empty() };
        if !is_taken {
            if is_between && word.as_idle().is_some() {
                inlet.idle = word;
            }
            return word;
        }
        inlet.taken.push(word.data);
        if goes_on {
            return inlet.idle;
        }
        let Some(packet) = Packet::decode(&take(&mut inlet.taken)) else { return inlet.idle };
        let echo = Word { data: packet.echo().encode(), flag: flags::ECHO as u8 };
        self.heard.push(packet);
        echo
    }
}
