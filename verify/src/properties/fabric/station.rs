//! One node's fabric, and a record of what it gives its host.

use scivia_sim::Port;
use scivia_spec::packet::{Packet, Word};

use crate::prelude::*;
use crate::properties::link::{Arrivals, Checked};

struct Pins {
    rx: [Port; 2],
    tx: [Port; 2],
}

pub struct Station {
    pub bench: Bench,
    /// Requests, then responses.
    pub outgoing: [Sender<2>; 2],
    pub incoming: [Receiver<2>; 2],
    /// With the cycle of each one's last word.
    pub received: Vec<(u64, Packet)>,
    id: u16,
    arrivals: Arrivals,
    links: Vec<Pins>,
    standing: [Port; 2],
}

impl Station {
    pub fn new(rig: &Rig, id: usize) -> Checked<Self> {
        let mut bench = rig.bench_of(id, "fabric")?;
        let fields = ["data", "last"];
        let outgoing = ["request_out", "response_out"].map(|name| bench.sender(name, fields));
        let incoming = ["request_in", "response_in"].map(|name| bench.receiver(name, fields));
        bench.set("node_id", id as u64);
        bench.reset()?;
        let pins = |link| {
            let port = |name| bench.port(&format!("link{link}_{name}"));
            Pins { rx: ["rx_data", "rx_flag"].map(port), tx: ["tx_data", "tx_flag"].map(port) }
        };
        let links = (0..rig.design().topology().links(id).len()).map(pins).collect();
        let (received, arrivals) = Default::default();
        let standing = ["may_send", "usable"].map(|name| bench.port(name));
        Ok(Self { bench, outgoing, incoming, received, id: id as u16, arrivals, links, standing })
    }

    pub fn is_up(&self) -> bool {
        self.bench.get("usable").count_ones() as usize == self.links.len()
    }

    pub fn is_idle(&self) -> bool {
        self.outgoing.iter().all(|queue| queue.pending() == 0)
            && self.bench.get("occupied") | self.bench.get("links_occupied") == 0
    }

    /// Holds `ready` low towards the host in this share of all cycles.
    pub fn stall(&self, percent: u8) {
        self.incoming.iter().for_each(|queue| queue.set_stall(percent));
    }

    /// Pauses between the host's words in this share of all cycles, or promises not to.
    pub fn pause(&self, percent: u8) {
        self.outgoing.iter().for_each(|queue| queue.set_stall(percent));
        self.bench.set("haste_steady_request", (percent == 0).into());
        self.bench.set("haste_steady_response", (percent == 0).into());
    }

    pub fn send(&self, packet: &Packet) {
        let words = packet.encode();
        let beats = (1..).zip(&words).map(|(count, &word)| [word, (count == words.len()).into()]);
        self.outgoing[usize::from(packet.is_response())].send_all(beats);
    }

    pub fn transmitted(&self, link: usize) -> Word {
        let [data, flag] = self.links[link].tx.map(|port| self.bench.get(port));
        Word { data, flag: flag as u8 }
    }

    pub fn receive(&self, link: usize, word: Word) {
        self.bench.set(self.links[link].rx[0], word.data);
        self.bench.set(self.links[link].rx[1], word.flag.into());
    }

    /// Runs one cycle. Fails if the host gets anything but a good packet of its own.
    pub fn tick(&mut self, cycle: u64) -> Verdict {
        self.bench.tick()?;
        let [may_send, usable] = self.standing.map(|port| self.bench.get(port));
        assert_eq!(may_send == 1, usable != 0, "the host may send just while a link is usable");
        let packets = self.arrivals.take(self.id, &self.incoming)?;
        self.received.extend(packets.into_iter().map(|packet| (cycle, packet)));
        Ok(())
    }
}
