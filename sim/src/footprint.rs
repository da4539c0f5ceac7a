//! The memory that a run will take, worked out before anything is built.
//!
//! The constants are fitted to peak resident sizes, which `./dev signoff simulator` holds them against.

use scivia_gen::Design;
use scivia_spec::pci::PAGE_BYTES;

use crate::{Op, Script, Workload};

/// The command, the Verilog's text and the compiled model.
const BASE: f64 = 140e6;
/// A node's Verilog: its fixed part, and its tables for each link and peer and for each VI.
const NODE: f64 = 180e3;
const NODE_LINK: f64 = 42e3;
const NODE_PEER: f64 = 250.0;
const NODE_CONTEXT: f64 = 580.0;
/// Its host, with the driver and the network manager.
const HOST: f64 = 150e3;
/// The bytes that each other sender had landed when it finished.
const HOST_PEER: f64 = 8.0;
/// The records of a sender and a receiver, and their part of the report.
const FLOW: f64 = 9e3;
/// The scoreboard keeps so many of a flow's messages, each with its bytes.
const MESSAGES_KEPT: f64 = 48.0;
const MESSAGE: f64 = 200.0;
/// A delivery in the timeline, and a step of bytes that landed.
const DELIVERY: f64 = 64.0;

/// Bytes, as an estimate.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Ranks share this among them.
    verilog: f64,
    rest: f64,
}

impl Footprint {
    pub fn of(design: &Design, workload: Option<&Workload>) -> Self {
        let (topology, nodes) = (design.topology(), design.nodes() as f64);
        let links = topology.hops().count() as f64;
        let contexts = if design.axi().is_some() { 0 } else { design.params().contexts };
        let node = NODE
            + NODE_PEER * design.nodes().next_power_of_two() as f64
            + NODE_CONTEXT * contexts as f64;
        let traffic = workload.map_or(0.0, |workload| traffic(design, workload));
        Self {
            verilog: nodes * node + links * NODE_LINK,
            rest: BASE + nodes * (HOST + nodes * HOST_PEER) + traffic,
        }
    }

    pub fn of_script(design: &Design, script: &Script) -> Self {
        let bare = Self::of(design, None);
        Self { rest: bare.rest + script.bytes() as f64, ..bare }
    }

    /// Of the first of so many ranks, which has all but the others' Verilog.
    pub fn bytes(self, ranks: usize) -> u64 {
        (self.rest + self.verilog / ranks as f64) as u64
    }
}

fn traffic(design: &Design, workload: &Workload) -> f64 {
    let [flows, messages] = workload.expected_flows(&Vec::from_iter(design.topology().hosts()));
    let size = workload.size as f64;
    let descriptor_pages = match workload.op {
        Op::Send => 2.0,
        Op::RdmaWrite | Op::RdmaRead => 1.0,
        _ => 0.0,
    };
    let buffers = 3.0 * messages.min(workload.window() as f64) * size.max(64.0);
    let kept = messages.min(MESSAGES_KEPT) * (MESSAGE + size);
    let timeline = if workload.keeps_timeline { messages * DELIVERY } else { 0.0 };
    flows * (FLOW + descriptor_pages * PAGE_BYTES as f64 + buffers + kept + timeline)
}
