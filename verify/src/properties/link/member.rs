//! One link controller in a ring, and a record of all that it puts out.

use scivia_sim::Port;
use scivia_spec::crc;
use scivia_spec::link::COUNTERS;
use scivia_spec::packet::{Decoded, Decoder, Packet, Word, flags};

use super::Arrivals;
use crate::prelude::*;

/// A result whose error fails the case.
pub type Checked<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Member {
    pub id: u16,
    pub bench: Bench,
    /// Requests, then responses.
    pub outgoing: [Sender<2>; 2],
    pub incoming: [Receiver<2>; 2],
    /// Every packet that the input queues gave, with the ring's cycle of its last word.
    pub received: Vec<(u64, Packet)>,
    /// All but idles that left the transmit pins, with the ring's cycle of its last word.
    pub transmitted: Vec<(u64, Decoded)>,
    arrivals: Arrivals,
    /// Absent until the first word after a reset, which is zero.
    decoder: Option<Decoder>,
    rx: [Port; 2],
    tx: [Port; 2],
    up: Port,
}

impl Member {
    pub fn new(rig: &Rig, id: u16) -> Checked<Self> {
        let mut bench = rig.bench("link")?;
        let fields = ["data", "last"];
        let outgoing = ["request_out", "response_out"].map(|name| bench.sender(name, fields));
        let incoming = ["request_in", "response_in"].map(|name| bench.receiver(name, fields));
        bench.set("node_id", id.into());
        bench.reset()?;
        Ok(Self {
            id,
            outgoing,
            incoming,
            received: Vec::new(),
            transmitted: Vec::new(),
            arrivals: Arrivals::default(),
            decoder: None,
            rx: ["rx_data", "rx_flag"].map(|name| bench.port(name)),
            tx: ["tx_data", "tx_flag"].map(|name| bench.port(name)),
            up: bench.port("up"),
            bench,
        })
    }

    /// Takes no time on the ring, so a packet that is leaving is simply cut short.
    pub fn reset(&mut self) -> Verdict {
        self.outgoing.iter().for_each(Sender::clear);
        self.arrivals = Arrivals::default();
        self.decoder = None;
        Ok(self.bench.reset()?)
    }

    pub fn is_up(&self) -> bool {
        self.bench.get(self.up) != 0
    }

    pub fn is_idle(&self) -> bool {
        self.outgoing.iter().all(|queue| queue.pending() == 0) && self.bench.get("occupied") == 0
    }

    /// Holds `ready` of both input queues low in this share of all cycles.
    pub fn stall(&self, percent: u8) {
        self.incoming.iter().for_each(|queue| queue.set_stall(percent));
    }

    /// Queues a packet, with rubbish where the link must write phase, `old` and the CRC.
    pub fn send(&self, packet: &Packet) {
        let mut words = packet.encode();
        let last = words.len() - 1;
        words[0] |= !crc::HEADER_MASK;
        words[last] ^= 0x5A5A;
        let beats = (0..).zip(words).map(|(index, word)| [word, u64::from(index == last)]);
        self.outgoing[usize::from(packet.is_response())].send_all(beats);
    }

    /// Promises that the words of each packet come without a gap.
    pub fn promise_steady(&self) {
        self.bench.set("haste_steady_request", 1);
        self.bench.set("haste_steady_response", 1);
    }

    pub fn select_counter(&self, name: &str) {
        let index = COUNTERS.iter().position(|&known| known == name).expect("no such counter");
        self.bench.set("counter_select", index as u64);
    }

    /// The word at the transmit pins. Fails if it breaks the framing, whatever came in.
    pub fn transmit(&mut self, cycle: u64) -> Checked<Word> {
        let [data, flag] = self.tx.map(|port| self.bench.get(port));
        let word = Word { data, flag: flag as u8 };
        let Some(decoder) = &mut self.decoder else {
            self.decoder = Some(Decoder::default());
            return Ok(word);
        };
        match decoder.push(word) {
            None | Some(Decoded::Idle(_)) => {}
            Some(Decoded::Damaged(words)) if words == 1 || flag != flags::NONE => {
                return Err(format!("cycle {cycle}: node {} sent {word:x?}", self.id).into());
            }
            Some(decoded) => self.transmitted.push((cycle, decoded)),
        }
        Ok(word)
    }

    /// Runs one cycle. Fails if an input queue gives anything but a good packet of its own kind.
    pub fn receive(&mut self, cycle: u64, word: Word) -> Verdict {
        self.bench.set(self.rx[0], word.data);
        self.bench.set(self.rx[1], word.flag.into());
        self.bench.tick()?;
        let packets = self.arrivals.take(self.id, &self.incoming)?;
        self.received.extend(packets.into_iter().map(|packet| (cycle, packet)));
        Ok(())
    }
}
