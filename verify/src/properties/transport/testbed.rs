//! Several transports, each under a bridge, joined by the network.

use scivia_spec::transport::{COUNTERS, Timing, status};

use super::beats::{PacketsIn, PacketsOut};
use super::bridge::Bridge;
use super::ledger::{Flow, Id, Ledger, Operation};
use super::network::Network;
use crate::prelude::*;

pub type Checked<T> = Result<T, Box<dyn std::error::Error>>;

pub struct Node {
    pub id: u16,
    pub bench: Bench,
    pub bridge: Bridge,
    /// Requests, then responses.
    pub inputs: [PacketsIn; 2],
    pub outputs: [PacketsOut; 2],
}

pub struct Testbed {
    pub nodes: Vec<Node>,
    pub network: Network,
    pub ledger: Ledger,
    pub timing: Timing,
    pub timeout: u64,
}

impl Testbed {
    /// Up to `count` nodes, just reset: the design's last host, and then its first ones. Every stream
    /// pauses in `stall` percent of the cycles.
    pub fn asleep(rig: &Rig, count: usize, stall: u8) -> Checked<Self> {
        let params = rig.design().params();
        let mut ids = Vec::from_iter(params.topology.hosts().map(|id| id as u16));
        ids.rotate_right(1);
        ids.truncate(count);
        let mut nodes = Vec::new();
        for &id in &ids {
            let mut bench = rig.bench("transport")?;
            bench.set("node_id", id.into());
            bench.set("up", 1);
            let bridge = Bridge::new(&mut bench, id, stall);
            let inputs =
                ["request_in", "response_in"].map(|name| PacketsIn::new(&mut bench, name, stall));
            let outputs = ["request_out", "response_out"]
                .map(|name| PacketsOut::new(&mut bench, name, stall));
            bench.reset()?;
            nodes.push(Node { id, bench, bridge, inputs, outputs });
        }
        Ok(Self {
            nodes,
            network: Network::new(&ids, rig.design(), rig.rng()),
            ledger: Ledger::default(),
            timing: params.transport_timing(),
            timeout: params.timeout,
        })
    }

    /// The same, once the silence after reset is over.
    pub fn new(rig: &Rig, count: usize, stall: u8) -> Checked<Self> {
        let mut testbed = Self::asleep(rig, count, stall)?;
        for node in &mut testbed.nodes {
            node.bench.run(testbed.timing.silence + 1)?;
            assert_eq!(node.bench.get("awake"), 1);
        }
        Ok(testbed)
    }

    pub fn now(&self) -> u64 {
        self.nodes[0].bench.cycle()
    }

    /// From and to are places in `nodes`, and wrap round.
    pub fn flow(&self, from: usize, to: usize, lane: u64) -> Flow {
        let id = |place: usize| self.nodes[place % self.nodes.len()].id;
        Flow { from: id(from), to: id(to), lane }
    }

    pub fn post(&mut self, flow: Flow, operation: Operation) -> Id {
        let id = self.ledger.add(flow, operation);
        let node = self.nodes.iter_mut().find(|node| node.id == flow.from);
        node.expect("the sender is in the testbed").bridge.initiators[flow.lane as usize]
            .post(flow, id);
        id
    }

    /// Posts `count` plain requests, and returns the last.
    pub fn post_many(&mut self, flow: Flow, command: u64, count: usize) -> Id {
        let ids = (0..count).map(|_| self.post(flow, Operation::plain(command)));
        ids.fold(0, |_, id| id)
    }

    pub fn tick(&mut self) -> Verdict {
        let now = self.now();
        for (place, node) in self.nodes.iter_mut().enumerate() {
            for side in 0..2 {
                if node.inputs[side].0.pending() == 0
                    && let Some(words) = self.network.receive(2 * place + side, now)
                {
                    node.inputs[side].send(&words);
                }
                if let Some((started, words)) = node.outputs[side].take() {
                    self.network.send(started, now, words);
                }
            }
            node.bridge.step(&node.bench, &mut self.ledger);
            node.bench.tick()?;
        }
        Ok(())
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until `done`, and returns the cycles that took.
    pub fn until(&mut self, what: &str, limit: u64, done: impl Fn(&Self) -> bool) -> Checked<u64> {
        let start = self.now();
        while !done(self) {
            assert!(self.now() - start < limit, "waited {limit} cycles for {what}");
            self.tick()?;
        }
        Ok(self.now() - start)
    }

    /// Runs until a request has its outcome, and returns its status.
    pub fn wait(&mut self, id: Id, limit: u64) -> Checked<u64> {
        self.until("an outcome", limit, |testbed| testbed.ledger.entries[id].outcome.is_some())?;
        Ok(self.ledger.entries[id].outcome.expect("the wait is over"))
    }

    /// Runs until every request has its outcome. One must come within each timeout and rest.
    pub fn finish(&mut self) -> Verdict {
        let limit = self.timeout + self.timing.rest + 2 * self.timing.silence;
        while let open @ 1.. = self.ledger.open {
            self.until("the next outcome", limit, |testbed| testbed.ledger.open < open)?;
        }
        Ok(())
    }

    pub fn has_timed_out(&self, id: Id) -> bool {
        self.ledger.entries[id].outcome == Some(status::TIMEOUT)
    }

    pub fn reset(&mut self, place: usize) -> Verdict {
        let (now, count) = (self.now(), self.nodes.len());
        let node = &mut self.nodes[place % count];
        node.bridge.clear();
        node.inputs.iter().for_each(|input| input.0.clear());
        node.outputs.iter_mut().for_each(PacketsOut::clear);
        self.ledger.abandon(node.id);
        self.network.reset(node.id, now);
        Ok(node.bench.reset()?)
    }

    /// The sum over all nodes.
    pub fn counter(&mut self, name: &str) -> Checked<u64> {
        let select = COUNTERS.iter().position(|&counter| counter == name).expect("it is a counter");
        self.nodes.iter().for_each(|node| node.bench.set("counter_select", select as u64));
        self.run(40)?;
        Ok(self.nodes.iter().map(|node| node.bench.get("counter")).sum())
    }

    /// Packets with this command that were sent from cycle `since` on.
    pub fn sent(&self, command: u64, since: u64) -> usize {
        let log = self.network.log.iter();
        log.filter(|(cycle, packet)| packet.command == command && *cycle >= since).count()
    }
}
