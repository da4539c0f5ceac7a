//! Which cable joins which links, and how busy each is.

use std::collections::VecDeque;

use rand::Rng;
use scivia_gen::Design;
use scivia_spec::packet::{FIRST_RESERVED_ID, Word, flags, header};

use super::{Cable, Cluster, Setup};
use crate::phy::{self, Line};
use crate::{CableLoad, RingLoad};

/// One link of one node.
#[derive(Clone, Copy)]
pub(super) struct Socket {
    pub node: usize,
    pub link: usize,
}

/// A cable, and the links at its ends.
pub(super) struct Wire {
    pub cable: Cable,
    /// With a PHY this carries the words, and `cable` only gives it its faults.
    pub line: Option<Box<dyn Line>>,
    /// For the trace: the words in the line, each with the tick in which it will have crossed.
    pub crossing: VecDeque<(u64, Word)>,
    pub ring: usize,
    pub from: Socket,
    pub to: Socket,
    pub meter: Meter,
}

/// Counts the words of send packets and echoes. Idles, and init and sync packets, are no load.
#[derive(Default)]
pub(super) struct Meter {
    pub words: u64,
    /// Inside a packet: whether it counts.
    packet: Option<bool>,
}

impl Meter {
    pub fn see(&mut self, word: Word) {
        let flag = u64::from(word.flag);
        let starts_a_send =
            flag == flags::SEND && header::TARGET.get(word.data) < FIRST_RESERVED_ID;
        let counts = self.packet.unwrap_or(starts_a_send || flag == flags::ECHO);
        self.packet = (flag == flags::SEND).then_some(counts);
        self.words += u64::from(counts);
    }
}

impl Cluster {
    /// How busy each ring has been since cycle 0.
    pub(crate) fn ring_loads(&self) -> Vec<RingLoad> {
        let word_cycles = phy::word_cycles(&self.design);
        let cable = |Wire { from, to, meter, .. }: &Wire| {
            let load = meter.words as f64 * word_cycles / self.cycle().max(1) as f64;
            CableLoad { from: from.node, to: to.node, load }
        };
        let ring = |wires: &[Wire]| {
            let cables = Vec::from_iter(wires.iter().map(cable));
            let load = cables.iter().map(|cable| cable.load).sum::<f64>() / cables.len() as f64;
            RingLoad { name: self.design.rings()[wires[0].ring].name.clone(), load, cables }
        };
        self.wires.chunk_by(|a, b| a.ring == b.ring).map(ring).collect()
    }
}

/// Each ring's cables in the order of flow, from its first member on.
pub(super) fn lay_cables(design: &Design, setup: &Setup, random: &mut impl Rng) -> Vec<Wire> {
    let wires = design.topology().hops().map(|hop| {
        let [from, to] = [hop.from, hop.to].map(|(node, link)| Socket { node, link });
        let mut cable = Cable::new(design.cable(), setup.floating, random.random());
        let line = phy::line(design, setup.skew, &mut cable);
        let (crossing, meter) = Default::default();
        Wire { cable, line, crossing, ring: hop.ring, from, to, meter }
    });
    wires.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn load_is_every_word_of_a_send_or_an_echo_and_no_other() {
        let words = |target: u64, flags: &[u64]| {
            let mut meter = Meter::default();
            let data = target << header::TARGET.lsb;
            flags.iter().for_each(|&flag| meter.see(Word { data, flag: flag as u8 }));
            meter.words
        };
        let packet_among_idles = [flags::NONE, flags::SEND, flags::SEND, flags::NONE, flags::NONE];
        assert_eq!(words(3, &packet_among_idles), 3);
        assert_eq!(words(FIRST_RESERVED_ID, &packet_among_idles), 0);
        assert_eq!(words(3, &[flags::ECHO, flags::NONE, flags::SYNC, flags::NONE]), 1);
    }
}
