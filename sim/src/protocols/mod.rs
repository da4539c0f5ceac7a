//! Small messages by five protocols on the same Verilog, with CPUs whose work takes time.
//! docs/protocols.md describes them.

mod cpu;
mod flags;
mod mail;
mod model;
mod port;
mod ring;
mod sends;
mod trials;

use scivia_gen::Design;
use scivia_spec::mailbox::MAX_BYTES;
use serde::Serialize;

pub use cpu::Costs;

use crate::traffic::Op;
use crate::{Cluster, Error};
use flags::Flags;
use mail::Mail;
use ring::Ring;
use sends::Sends;

/// A message starts with its sender and its number.
const LEAST_BYTES: usize = 8;
const MOST_COUNT: u64 = 100_000;

named! {
    /// The first three are software, over windows.
    pub enum Protocol("protocol") {
        /// A slot and a flag line for each pair.
        Slots = "slots",
        /// The same, with a byte for each flag.
        Packed = "packed",
        /// A ring of notifications with an atomic counter, and a heap at the sender.
        Ring = "ring",
        Mailbox = "mailbox",
        /// A VI for each pair, with credits and a completion queue.
        Send = "send",
    }
}

/// What is measured of a protocol, or predicted. Times are in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    pub round_trip: f64,
    /// LogP's L, its two o, and g.
    pub latency: f64,
    pub send_overhead: f64,
    pub receive_overhead: f64,
    pub gap: f64,
    /// Messages in 1,000 cycles, when all other nodes send to one.
    pub fan_in: f64,
    /// Jain's index of their shares.
    pub fairness: f64,
    /// Bytes on each node, for traffic between all.
    pub memory: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Bytes in a message.
    pub size: usize,
    /// Round trips, and messages from each sender of the fan-in.
    pub count: u64,
    pub costs: Costs,
}

impl Trial {
    /// Refuses what no design can run.
    pub fn check(&self) -> Result<(), Error> {
        let Self { size, count, costs } = *self;
        Err(Error::Input(if !(LEAST_BYTES..=MAX_BYTES).contains(&size) {
            format!("a message cannot have {size} bytes; use {LEAST_BYTES} to {MAX_BYTES}")
        } else if !(1..=MOST_COUNT).contains(&count) {
            format!("a count of {count} cannot be run; use 1 to {MOST_COUNT}")
        } else {
            return costs.check().map_err(Error::Input);
        }))
    }

    /// Sets the protocol up between node 0 and each other, measures it, and checks every message.
    pub fn measure(&self, cluster: &mut Cluster, protocol: Protocol) -> Result<Figures, Error> {
        self.check().and_then(|()| protocol.check(cluster.design()))?;
        let size = self.size;
        match protocol {
            Protocol::Slots => trials::run(Flags::join(cluster, size, false)?, self, cluster),
            Protocol::Packed => trials::run(Flags::join(cluster, size, true)?, self, cluster),
            Protocol::Ring => trials::run(Ring::join(cluster, size)?, self, cluster),
            Protocol::Mailbox => trials::run(Mail::join(cluster)?, self, cluster),
            Protocol::Send => trials::run(Sends::join(cluster, size)?, self, cluster),
        }
    }
}

impl Protocol {
    /// Refuses a design that cannot run it. It needs no model, so it is quick.
    pub fn check(self, design: &Design) -> Result<(), Error> {
        let op = match self {
            Self::Mailbox => Op::Mailbox,
            Self::Send => Op::Send,
            _ => Op::Store,
        };
        let (limit, peers) = (op.path().limit(design), design.nodes() - 1);
        let complaint = if design.axi().is_some() || !design.topology().is_plain_ring() {
            "the protocols need PCI Express nodes on one ring; remove `host.bus`".into()
        } else if limit.peers < peers {
            let (needed, key) = (limit.each_needs, limit.key);
            format!("`{self}` needs {needed} for each of {peers} peers; raise {key} to {peers}")
        } else {
            return op.check_bus(design).map_err(Error::Input);
        };
        Err(Error::Input(complaint))
    }
}
