//! The registers of a network's nodes. A switch has no bus, so a host sends it an errand.

use std::collections::{BTreeSet, VecDeque};

use scivia_host::steward::Errand;
use scivia_spec::registers::{self, ERRAND_COMMAND, ERRAND_IN, ERRAND_OUT, errand_command};

use super::network::Network;
use crate::prelude::*;
use crate::properties::link::Checked;

impl Network {
    pub fn write(&mut self, node: usize, offset: u64, value: u64) -> Verdict {
        if self.topology.is_switch(node) {
            return self.visit(node, |errand| _ = errand.write(offset, value as u32)).map(drop);
        }
        self.access(&[node], "access_writes", offset, value).map(drop)
    }

    pub fn read(&mut self, node: usize, offset: u64) -> Checked<u64> {
        let (host, offset) = match self.topology.is_switch(node) {
            true => (self.visit(node, |errand| _ = errand.read(offset))?, ERRAND_IN),
            false => (node, offset),
        };
        Ok(self.access(&[host], "access_reads", offset, 0)?[0])
    }

    pub fn counter(&mut self, node: usize, name: &str) -> Checked<u64> {
        self.read(node, offset_of(name))
    }

    /// The sum of these counters over all nodes.
    pub fn total(&mut self, names: &[&str]) -> Checked<u64> {
        let (hosts, mut sum) = (Vec::from_iter(self.topology.hosts()), 0);
        for name in names {
            sum += self.access(&hosts, "access_reads", offset_of(name), 0)?.iter().sum::<u64>();
            for switch in self.topology.switches().to_vec() {
                sum += self.counter(switch, name)?;
            }
        }
        Ok(sum)
    }

    /// Accesses the same register of several hosts at once, and gives what each read.
    fn access(
        &mut self,
        nodes: &[usize],
        strobe: &str,
        offset: u64,
        value: u64,
    ) -> Checked<Vec<u64>> {
        for bench in nodes.iter().map(|&node| &self.stations[node].bench) {
            bench.set("access_offset", offset);
            bench.set("access_value", value);
            bench.set(strobe, 1);
        }
        let mut values = vec![None; nodes.len()];
        for _ in 0..1000 {
            self.run(1)?;
            for (&node, value) in nodes.iter().zip(&mut values) {
                let bench = &self.stations[node].bench;
                bench.set(strobe, 0);
                if value.is_none() && bench.get("reply_busy") == 0 {
                    *value = Some(bench.get("reply_value"));
                }
            }
            if let Some(values) = values.iter().copied().collect() {
                self.run(2)?;
                return Ok(values);
            }
        }
        Err(format!("an access to register {offset:#x} did not end").into())
    }

    /// Has `work` done at a switch, and gives the host in whose inbox any value then waits.
    fn visit(&mut self, switch: usize, work: impl Fn(&mut Errand)) -> Checked<usize> {
        let (way, mut errand) = (self.way_to_a_host(switch), Errand::new(1));
        let link = |from: usize, to: usize| {
            let shared = |&ring: &usize| self.topology.link_on(to, ring).is_some();
            self.topology.links(from).iter().position(shared).expect("they share a ring")
        };
        way.windows(2).rev().for_each(|leg| _ = errand.hop(link(leg[1], leg[0]), leg[0]));
        work(&mut errand);
        way.windows(2).for_each(|leg| _ = errand.hop(link(leg[0], leg[1]), leg[1]));

        let host = way[way.len() - 1];
        for dword in errand.encode().expect("the way is short") {
            self.write(host, ERRAND_OUT, dword.into())?;
        }
        self.write(host, ERRAND_COMMAND, errand_command::SEND.mask())?;
        let limit = self.cycle + 2 * way.len() as u64 * self.timing.lifetime;
        while self.read(host, ERRAND_IN)? == 0 {
            assert!(self.cycle < limit, "no errand comes back from switch {switch}");
        }
        Ok(host)
    }

    /// The fewest nodes, of which each shares a ring with the next.
    fn way_to_a_host(&self, switch: usize) -> Vec<usize> {
        let (mut ways, mut seen) = (VecDeque::from([vec![switch]]), BTreeSet::from([switch]));
        loop {
            let way = ways.pop_front().expect("the rings are connected");
            let end = way[way.len() - 1];
            if !self.topology.is_switch(end) {
                return way;
            }
            let rings = self.topology.links(end).iter().map(|&ring| &self.topology.rings()[ring]);
            let next = rings.flat_map(|ring| &ring.members).filter(|&&node| seen.insert(node));
            ways.extend(next.map(|&node| [&way[..], &[node]].concat()));
        }
    }
}

fn offset_of(counter: &str) -> u64 {
    registers::counters().find(|known| known.0 == counter).expect("a counter").1
}
