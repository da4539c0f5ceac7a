//! One steward, between models of its host's bus and of the fabric's registers.

use std::collections::VecDeque;

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::Port;

use crate::prelude::*;

/// A result whose error fails the case.
pub type Checked<T> = Result<T, Box<dyn std::error::Error>>;

/// An access to a register, with the value that was written or given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub writes: bool,
    pub offset: u64,
    pub value: u32,
}

/// The six ports of a register bus.
struct Bus {
    writes: Port,
    reads: Port,
    offset: Port,
    value: Port,
    busy: Port,
    reply: Port,
}

impl Bus {
    fn new(bench: &Bench, prefix: &str) -> Self {
        let [writes, reads, offset, value] = ["writes", "reads", "offset", "value"]
            .map(|name| bench.port(&format!("{prefix}access_{name}")));
        let [busy, reply] =
            ["busy", "value"].map(|name| bench.port(&format!("{prefix}reply_{name}")));
        Self { writes, reads, offset, value, busy, reply }
    }
}

pub struct Station {
    pub id: usize,
    pub bench: Bench,
    pub incoming: Sender<2>,
    pub outgoing: Receiver<2>,
    /// What the host has yet to finish.
    pub to_do: VecDeque<Access>,
    /// What its last access gave.
    pub loaded: u32,
    /// Every access that reached the fabric's registers, whose reads give random values.
    pub accesses: Vec<Access>,
    /// Pulses so far.
    pub dropped: usize,
    pub arrived: usize,
    host: Bus,
    host_has_begun: bool,
    fabric: Bus,
    /// Cycles until the fabric's last access has ended, and one more.
    fabric_lasts: u32,
    outputs: [Port; 3],
    unfinished: Vec<u64>,
    rng: Xoshiro256PlusPlus,
}

impl Station {
    pub fn new(rig: &Rig, id: usize) -> Checked<Self> {
        let mut bench = rig.bench_of(id, "steward")?;
        let incoming = bench.sender("packets_in", ["data", "last"]);
        let outgoing = bench.receiver("packets_out", ["data", "last"]);
        bench.set("node_id", id as u64);
        bench.reset()?;
        Ok(Self {
            id,
            incoming,
            outgoing,
            to_do: VecDeque::new(),
            loaded: 0,
            accesses: Vec::new(),
            dropped: 0,
            arrived: 0,
            host: Bus::new(&bench, ""),
            host_has_begun: false,
            fabric: Bus::new(&bench, "fabric_"),
            fabric_lasts: 0,
            outputs: ["dropped", "arrived", "link"].map(|name| bench.port(name)),
            unfinished: Vec::new(),
            rng: rig.rng(),
            bench,
        })
    }

    /// Takes no time for other stations. Packets that are on their way in or out are lost.
    pub fn reset(&mut self) -> Verdict {
        self.incoming.clear();
        self.unfinished.clear();
        Ok(self.bench.reset()?)
    }

    pub fn give(&self, words: &[u64]) {
        let last = words.len() - 1;
        self.incoming.send_all((0..).zip(words).map(|(at, &word)| [word, u64::from(at == last)]));
    }

    pub fn is_idle(&self) -> bool {
        self.to_do.is_empty() && self.incoming.pending() == 0 && self.bench.get("busy") == 0
    }

    /// Runs a cycle, and gives the link and the words of any packet that it completes.
    pub fn tick(&mut self) -> Checked<Option<(usize, Vec<u64>)>> {
        self.serve_fabric();
        let host_ends = self.drive_host();
        let [dropped, arrived, link] = self.outputs.map(|port| self.bench.get(port) as usize);
        self.dropped += dropped;
        self.arrived += arrived;
        self.bench.tick()?;
        if host_ends {
            self.to_do.pop_front();
            self.host_has_begun = false;
        }
        let Some([word, last]) = self.outgoing.take() else { return Ok(None) };
        self.unfinished.push(word);
        Ok((last == 1).then(|| (link, std::mem::take(&mut self.unfinished))))
    }

    /// Whether an access ends in this cycle.
    fn drive_host(&mut self) -> bool {
        let Self { bench, host, .. } = self;
        let begins = self.to_do.front().filter(|_| !self.host_has_begun);
        bench.set(host.writes, begins.is_some_and(|access| access.writes).into());
        bench.set(host.reads, begins.is_some_and(|access| !access.writes).into());
        if let Some(access) = begins {
            bench.set(host.offset, access.offset);
            bench.set(host.value, access.value.into());
            self.host_has_begun = true;
            return false;
        }
        let ends = self.host_has_begun && bench.get(host.busy) == 0;
        if ends {
            self.loaded = bench.get(host.reply) as u32;
        }
        ends
    }

    /// Answers after a random wait, and holds the steward to the rules of the bus.
    fn serve_fabric(&mut self) {
        let Self { bench, fabric, .. } = self;
        let [writes, reads, offset, value] =
            [fabric.writes, fabric.reads, fabric.offset, fabric.value].map(|port| bench.get(port));
        let mut reply = 0;
        if let Some(open) = self.accesses.last().filter(|_| self.fabric_lasts > 0) {
            assert_eq!((writes, reads, offset), (0, 0, open.offset), "{open:x?} was disturbed");
            assert!(!open.writes || value == u64::from(open.value), "{open:x?} lost its value");
            self.fabric_lasts -= 1;
            reply = if self.fabric_lasts == 1 && !open.writes { open.value } else { 0 };
        }
        bench.set(fabric.busy, (self.fabric_lasts > 1).into());
        bench.set(fabric.reply, reply.into());
        // The steward passes on a read of its own empty inbox, which no other block answers.
        if writes + reads > 0 && offset != scivia_spec::registers::ERRAND_IN {
            let value = if writes == 1 { value as u32 } else { self.rng.random() };
            self.accesses.push(Access { writes: writes == 1, offset, value });
            self.fabric_lasts = self.rng.random_range(2..5);
        }
    }
}
