//! One node's `routing` block, with nothing else attached.

use std::error::Error;

use scivia_routes::{Tables, Topology};
use scivia_sim::Port;
use scivia_spec::registers::{self, routing_status};
use scivia_spec::routing::{Route, hold_down};

use crate::prelude::*;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

/// From a change of an input to the start of the sweep, and from its end to the tables.
const PIPELINE_CYCLES: u64 = 8;

pub struct Block {
    pub bench: Bench,
    pub nodes: usize,
    pub links: usize,
    /// Each lookup's question and answer.
    takes: Vec<[Port; 2]>,
    outputs: Vec<[Port; 2]>,
}

impl Block {
    /// Just out of reset, with every link down.
    pub fn new(rig: &Rig, node: usize) -> Fallible<Self> {
        let topology = rig.design().topology();
        let mut bench = rig.bench_of(node, "routing")?;
        bench.set("node_id", node as u64);
        bench.reset()?;
        let links = topology.links(node).len();
        let crossbar_ports = links + usize::from(!topology.is_switch(node));
        let ports = |names: [&str; 2], count| {
            Vec::from_iter((0..count).map(|i| names.map(|name| bench.port(&format!("{name}{i}")))))
        };
        let takes = ports(["take_asks", "takes"], links);
        let outputs = ports(["output_asks", "outputs"], 2 * crossbar_ports);
        Ok(Self { bench, nodes: topology.nodes(), links, takes, outputs })
    }

    /// With every link up, and its presets in place.
    pub fn running(rig: &Rig, node: usize) -> Fallible<Self> {
        let mut block = Self::new(rig, node)?;
        block.bench.set("link_up", block.all_links());
        block.bench.run(block.reaction() + block.nodes as u64)?;
        Ok(block)
    }

    pub fn all_links(&self) -> u64 {
        (1 << self.links) - 1
    }

    /// The tables follow any change within this many cycles.
    pub fn reaction(&self) -> u64 {
        2 * self.nodes as u64 + PIPELINE_CYCLES
    }

    /// Sets the links, and waits out any hold-down and sweep.
    pub fn set_links(&mut self, up: u64) -> Verdict {
        self.bench.set("link_up", up);
        let limit = hold_down(usize::MAX)[1] + PIPELINE_CYCLES;
        let usable = self.bench.port("usable");
        self.bench.until("the hold-down", limit, |bench| bench.get(usable) == up)?;
        Ok(self.bench.run(self.reaction())?)
    }

    pub fn write(&mut self, offset: u64, value: u64) -> Verdict {
        self.access("access_writes", offset, value).map(drop)
    }

    pub fn read(&mut self, offset: u64) -> Fallible<u64> {
        self.access("access_reads", offset, 0)
    }

    pub fn status(&mut self, field: scivia_spec::Field) -> Fallible<u64> {
        Ok(field.get(self.read(registers::ROUTING_STATUS)?))
    }

    /// As quickly as the register bus allows.
    fn access(&mut self, strobe: &str, offset: u64, value: u64) -> Fallible<u64> {
        let limit = self.reaction() + self.nodes as u64;
        self.bench.set("access_offset", offset);
        self.bench.set("access_value", value);
        self.bench.set(strobe, 1);
        self.bench.tick()?;
        self.bench.set(strobe, 0);
        self.bench.until("the access to end", limit, |bench| bench.get("reply_busy") == 0)?;
        let value = self.bench.get("reply_value");
        self.bench.run(2)?;
        Ok(value)
    }

    /// What the lookups of the links and the crossbar say, which must agree.
    pub fn look_up(&mut self, destination: u16) -> Fallible<Route> {
        let lookups = self.takes.iter().chain(&self.outputs);
        lookups.for_each(|&[ask, _]| self.bench.set(ask, destination.into()));
        self.bench.tick()?;
        let output = self.bench.get(self.outputs[0][1]);
        assert!(output.count_ones() <= 1, "{destination} has the outputs {output:#b}");
        assert!(self.outputs.iter().all(|&[_, answer]| self.bench.get(answer) == output));
        let takers = self.takes.iter().enumerate();
        Ok(Route {
            destination,
            output: output.checked_ilog2().map(|link| link as u8),
            taken: takers.map(|(link, &[_, takes])| (self.bench.get(takes) as u8) << link).sum(),
        })
    }

    pub fn look_up_all(&mut self) -> Fallible<Vec<Route>> {
        (0..self.nodes as u16).map(|destination| self.look_up(destination)).collect()
    }

    /// What the registers say.
    pub fn read_all(&mut self) -> Fallible<Vec<Route>> {
        assert_eq!(self.status(routing_status::SWEEPING)?, 0);
        self.write(registers::ROUTE_SELECT, 0)?;
        (0..self.nodes).map(|_| Ok(Route::decode(self.read(registers::ROUTE)? as u32))).collect()
    }
}

/// One node's part of the router's tables.
pub fn routes_of(topology: &Topology, tables: &Tables, node: usize) -> Vec<Route> {
    let route = |destination| {
        let links = 0..topology.links(node).len();
        Route {
            destination: destination as u16,
            output: tables.out(node, destination).map(|link| link as u8),
            taken: links.map(|link| u8::from(tables.takes(node, link, destination)) << link).sum(),
        }
    };
    (0..topology.nodes()).map(route).collect()
}

/// Whether the hardware has local rules.
pub fn has_rules(design: &Design) -> bool {
    design.topology().axes().len() > 1
}
