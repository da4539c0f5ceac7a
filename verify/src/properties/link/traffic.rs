//! Packets to send.

use scivia_spec::packet::Packet;
use scivia_spec::packet::command::{self, *};

use super::member::Checked;
use super::ring::Ring;
use crate::prelude::*;

/// What decides a packet's length and queue.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub command: u64,
    pub extended: bool,
}

impl Shape {
    pub const SHORT: Self = Self { command: MESSAGE16, extended: false };
    pub const LONG: Self = Self { command: MESSAGE256, extended: false };
    pub const LONGEST: Self = Self { command: MESSAGE256, extended: true };
    pub const RESPONSE: Self = Self { command: RESPONSE00, extended: false };

    pub fn words(self) -> u64 {
        command::words(self.command, self.extended).expect("an assigned command") as u64
    }

    /// A packet with random data. Its transactionId and its offset are its serial number.
    pub fn packet(self, (source, target): (u16, u16), serial: usize, rng: &mut impl Rng) -> Packet {
        let mut data = vec![0; command::data_bytes(self.command).expect("an assigned command")];
        rng.fill(&mut data[..]);
        Packet {
            target,
            source,
            command: self.command,
            control: serial as u16,
            offset: serial as u64,
            extended: self.extended.then(|| rng.random()),
            data,
            ..Packet::default()
        }
    }
}

pub fn any_shape() -> impl Strategy<Value = Shape> + Clone {
    let command = prop_oneof![
        2 => MESSAGE00..=MESSAGE256,
        2 => RESPONSE00..=RESPONSE256,
        1 => READSB..=NWRITE256,
    ];
    (command, any::<bool>()).prop_map(|(command, extended)| Shape { command, extended })
}

/// A packet's sender and target, as places that wrap round the ring, and its shape.
pub type Transfer = (usize, usize, Shape);

/// Up to `most` packets between any members. Some are addressed to their own senders.
pub fn any_traffic(most: usize) -> impl Strategy<Value = Vec<Transfer>> + Clone {
    vec((0..8_usize, 0..8_usize, any_shape()), most / 2..=most)
}

impl Ring {
    pub fn offer(&mut self, traffic: &[Transfer]) {
        for &(from, to, shape) in traffic {
            self.send(from % self.len(), to % self.len(), shape);
        }
    }

    /// Runs for `cycles` with these members never short of a packet for the target that `pick`
    /// gives them. Returns how many of each member's packets arrived meanwhile.
    pub fn saturate(
        &mut self,
        senders: &[usize],
        shape: Shape,
        cycles: u64,
        mut pick: impl FnMut(&mut Self, usize) -> usize,
    ) -> Checked<Vec<u64>> {
        let start = self.cycle;
        for _ in 0..cycles {
            for &from in senders {
                if self.members[from].outgoing[0].pending() < 2 {
                    let to = pick(self, from);
                    self.send(from, to, shape);
                }
            }
            self.run(1)?;
        }
        let arrivals = self.members.iter().flat_map(|member| &member.received);
        let recent = arrivals.filter(|(cycle, _)| *cycle >= start);
        let from = |id| recent.clone().filter(|(_, packet)| packet.source == id).count() as u64;
        Ok(senders.iter().map(|&sender| from(self.members[sender].id)).collect())
    }
}
