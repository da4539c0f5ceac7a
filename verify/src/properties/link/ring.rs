//! A ring of link controllers, and a ledger of what was sent on it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::{Cable, Floating};
use scivia_spec::link::Timing;
use scivia_spec::packet::{Packet, Word};

use super::member::{Checked, Member};
use super::traffic::Shape;
use crate::prelude::*;
use crate::properties::phy::Phys;

/// The sizes of ring to try. A link works in any ring up to the one that it was built for.
pub fn sizes(design: &Design) -> RangeInclusive<usize> {
    2..=design.params().ring_members.min(8)
}

pub struct Ring {
    pub members: Vec<Member>,
    /// Each leaves the member of the same index.
    pub cables: Vec<Cable>,
    /// If present, they carry the words, and the cables only give them their faults.
    pub phys: Option<Phys>,
    pub cycle: u64,
    pub timing: Timing,
    pub rng: Xoshiro256PlusPlus,
    /// Each packet's offset is its index here.
    pub sent: Vec<Packet>,
}

impl Ring {
    /// A ring just out of reset, whose members have these ids.
    pub fn of(rig: &Rig, ids: &[u16], floating: Floating) -> Checked<Self> {
        let params = rig.design().params();
        Ok(Self {
            members: ids.iter().map(|&id| Member::new(rig, id)).collect::<Checked<_>>()?,
            cables: ids.iter().map(|_| Cable::new(params.cable, floating, rig.seed())).collect(),
            phys: None,
            cycle: 0,
            timing: params.link_timing(),
            rng: rig.rng(),
            sent: Vec::new(),
        })
    }

    /// A ring that is up, whose ids are in no order.
    pub fn running(rig: &Rig, members: usize) -> Checked<Self> {
        let ids = index::sample(&mut rig.rng(), rig.design().params().nodes.min(64), members);
        let ids: Vec<_> = ids.into_iter().map(|id| id as u16).collect();
        let mut ring = Self::of(rig, &ids, Floating::Noise)?;
        ring.come_up()?;
        Ok(ring)
    }

    /// The largest ring of [`sizes`].
    pub fn whole(rig: &Rig) -> Checked<Self> {
        Self::running(rig, *sizes(rig.design()).end())
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Runs one cycle, in which `tamper` may change the word that enters each cable.
    pub fn tick_with(&mut self, mut tamper: impl FnMut(usize, &mut Word)) -> Verdict {
        let mut words = Vec::with_capacity(self.len());
        for (index, member) in self.members.iter_mut().enumerate() {
            let mut word = member.transmit(self.cycle)?;
            tamper(index, &mut word);
            words.push(self.cables[index].carry(Some(word)));
        }
        words.rotate_right(1);
        for (member, word) in self.members.iter_mut().zip(words) {
            member.receive(self.cycle, word)?;
        }
        self.cycle += 1;
        Ok(())
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        let Some(phys) = &mut self.phys else {
            return (0..cycles).try_for_each(|_| self.tick_with(|_, _| ()));
        };
        for _ in 0..cycles {
            phys.tick(&mut self.cables, |index, received| {
                let member = &mut self.members[index];
                let shown = (member.transmit(self.cycle)?, member.is_up());
                member.receive(self.cycle, received).map(|()| shown)
            })?;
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

    pub fn members_up(&self) -> usize {
        self.members.iter().filter(|member| member.is_up()).count()
    }

    /// Waits as long as a start may take that has to be tried twice.
    pub fn come_up(&mut self) -> Verdict {
        let limit = 20 * self.timing.longest_lap;
        self.until("the ring to come up", limit, |ring| ring.members_up() == ring.len())
    }

    /// Runs until every queue is empty.
    pub fn drain(&mut self) -> Verdict {
        let limit = self.timing.lifetime * (2 + self.sent.len() as u64 / 8);
        self.until("empty queues", limit, |ring| ring.members.iter().all(Member::is_idle))
    }

    /// A packet with random data, entered in the ledger.
    pub fn packet(&mut self, source: u16, target: u16, shape: Shape) -> Packet {
        let packet = shape.packet((source, target), self.sent.len(), &mut self.rng);
        self.sent.push(packet.clone());
        packet
    }

    /// Queues a packet between two members, given by their places in the ring.
    pub fn send(&mut self, from: usize, to: usize, shape: Shape) {
        let packet = self.packet(self.members[from].id, self.members[to].id, shape);
        self.members[from].send(&packet);
    }

    /// One counter of every member. Takes the cycles that a counter needs.
    pub fn counters(&mut self, name: &str) -> Checked<Vec<u64>> {
        self.members.iter().for_each(|member| member.select_counter(name));
        self.run(24)?;
        Ok(self.members.iter().map(|member| member.bench.get("counter")).collect())
    }

    /// The sum of these counters over the ring.
    pub fn total(&mut self, names: &[&str]) -> Checked<u64> {
        names.iter().map(|name| Ok(self.counters(name)?.iter().sum::<u64>())).sum()
    }

    fn deliveries(&self) -> impl Iterator<Item = &Packet> {
        self.members.iter().flat_map(|member| &member.received).map(|(_, packet)| packet)
    }

    /// How many packets never arrived. Panics if one arrived twice, or that nobody sent.
    pub fn missing(&self) -> usize {
        let mut awaited: Vec<_> = self.sent.iter().map(Some).collect();
        for packet in self.deliveries() {
            let sent = awaited.get_mut(packet.offset as usize).and_then(Option::take);
            assert!(sent == Some(packet), "{packet} arrived twice, or was never sent");
        }
        awaited.iter().flatten().count()
    }

    /// Panics if a packet overtook one of the same source, target and queue.
    pub fn assert_order(&self) {
        let mut latest = HashMap::new();
        for packet in self.deliveries() {
            let flow = (packet.source, packet.target, packet.is_response());
            let before = latest.insert(flow, packet.offset);
            assert!(before < Some(packet.offset), "{packet} arrived after packet {before:x?}");
        }
    }

    /// Checks that the ring works now: a request and a response from each member to the next.
    pub fn assert_works(&mut self) -> Verdict {
        self.drain()?;
        let missing = self.missing();
        for from in 0..self.len() {
            for shape in [Shape::SHORT, Shape::RESPONSE] {
                self.send(from, (from + 1) % self.len(), shape);
            }
        }
        self.drain()?;
        assert_eq!(self.missing(), missing, "the ring still loses packets");
        Ok(())
    }
}
