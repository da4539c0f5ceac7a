//! The result of a simulation.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{FlowReport, Incident, RingLoad};
use crate::{Cluster, Error};

/// The text has a row for each flow if there are at most this many.
const FLOWS_SHOWN: usize = 8;

/// What a workload or a script did. It serialises to the JSON that `scivia sim --json` prints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// True when `problems` is empty.
    pub ok: bool,
    pub nodes: usize,
    /// From the start to the last delivery, or to the end if there was none.
    pub cycles: u64,
    /// A hash of every delivery and its cycle.
    pub digest: String,
    pub messages: Messages,
    pub latency_cycles: Latency,
    /// The payload of all deliveries, divided by `cycles`.
    pub bytes_per_cycle: f64,
    /// Jain's index of the senders' throughput while all were still sending.
    pub fairness: f64,
    /// The longest that a sender and receiver with a message under way delivered no byte.
    pub longest_stall_cycles: u64,
    pub counters: Counters,
    /// Bits that the cables flipped.
    pub bit_errors: u64,
    /// Speed of the simulator, without compilation or set-up.
    pub node_cycles_per_second: u64,
    /// Why the run is not ok.
    pub problems: Vec<String>,
    /// What a reader should know, though it is no failure.
    pub notes: Vec<String>,
    /// The faults and repairs that happened, in order.
    pub events: Vec<Incident>,
    /// In the design's order.
    pub rings: Vec<RingLoad>,
    /// Each sender and receiver that had a message, in order.
    pub flows: Vec<FlowReport>,
    /// Names a message that was lost, duplicated, corrupted or reordered: the first that was found.
    #[serde(skip)]
    pub(crate) mishap: Option<String>,
}

/// The scoreboard's count of messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Messages {
    pub sent: u64,
    /// Whole and intact in the receiver's memory, with no error at the sender.
    pub delivered: u64,
    /// Ended in an error at the sender, or the sender went down before they ended.
    pub failed: u64,
    /// Never arrived, and the sender saw no error.
    pub lost: u64,
    /// Some byte landed twice.
    pub duplicated: u64,
    /// Wrong bytes, bytes outside any message, or a completion ahead of its data.
    pub corrupted: u64,
    /// Arrived after a later message of the same sender, or their last byte did not land last.
    pub reordered: u64,
}

/// One-way latency of the deliveries. Percentiles are by nearest rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Latency {
    pub min: u64,
    pub p50: u64,
    pub p99: u64,
    pub max: u64,
}

/// Hardware counters, summed over the nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counters {
    pub crc_errors: u64,
    pub busy_retries: u64,
    pub resends: u64,
    pub tlb_misses: u64,
}

impl Counters {
    /// Calls `meanwhile` in each cycle that the reads take.
    pub(crate) fn read(
        cluster: &mut Cluster,
        meanwhile: &mut dyn FnMut(&mut Cluster) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        if cluster.is_axi() {
            let names = ["crc_errors", "busy_retries", "resends"];
            let [crc_errors, busy_retries, resends] = cluster.read_counters(names, meanwhile)?;
            return Ok(Self { crc_errors, busy_retries, resends, tlb_misses: 0 });
        }
        let names = ["crc_errors", "busy_retries", "resends", "tlb_misses"];
        let [crc_errors, busy_retries, resends, tlb_misses] =
            cluster.read_counters(names, meanwhile)?;
        Ok(Self { crc_errors, busy_retries, resends, tlb_misses })
    }
}

impl Messages {
    /// The counts that no fault excuses, with their names.
    pub(crate) fn mishaps(&self) -> [(u64, &'static str); 4] {
        [
            (self.lost, "lost"),
            (self.duplicated, "duplicated"),
            (self.corrupted, "corrupted"),
            (self.reordered, "reordered"),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Messages { sent, delivered, failed, .. } = self.messages;
        let Latency { min, p50, p99, max } = self.latency_cycles;
        let Counters { crc_errors, busy_retries, resends, tlb_misses } = self.counters;
        let mishaps = self.messages.mishaps().map(|(count, name)| format!("{count} {name}"));
        let mut row = |name: &str, value: fmt::Arguments| writeln!(f, "{name:<12}{value}");

        row("messages", format_args!("{sent} sent, {delivered} delivered, {failed} failed"))?;
        row("", format_args!("{}", mishaps.join(", ")))?;
        row("latency", format_args!("min {min}, p50 {p50}, p99 {p99}, max {max} cycles"))?;
        row(
            "throughput",
            format_args!(
                "{:.3} bytes a cycle over {} cycles, fairness {:.3}",
                self.bytes_per_cycle, self.cycles, self.fairness
            ),
        )?;
        row("stall", format_args!("at most {} cycles", self.longest_stall_cycles))?;
        if (2..=FLOWS_SHOWN).contains(&self.flows.len()) {
            for FlowReport { from, to, bytes, latency_cycles, longest_stall_cycles, .. } in
                &self.flows
            {
                let p50 = latency_cycles.p50;
                row(
                    &format!("flow {from}:{to} "),
                    format_args!("{bytes} bytes, p50 {p50} cycles, stall {longest_stall_cycles}"),
                )?;
            }
        }
        let busiest = self.rings.iter().rev().max_by(|a, b| a.load.total_cmp(&b.load));
        if let Some(RingLoad { name, load, .. }) = busiest {
            row("load", format_args!("{:.1}% on the busiest ring, {name}", 100.0 * load))?;
        }
        row("cables", format_args!("{} bit errors, {crc_errors} CRC errors", self.bit_errors))?;
        row(
            "counters",
            format_args!("{busy_retries} busy retries, {resends} resends, {tlb_misses} TLB misses"),
        )?;
        row("speed", format_args!("{} node cycles a second", self.node_cycles_per_second))?;
        row("digest", format_args!("{}", self.digest))?;
        for note in &self.notes {
            row("note", format_args!("{note}"))?;
        }
        for problem in &self.problems {
            row("problem", format_args!("{problem}"))?;
        }
        row("result", format_args!("{}", if self.ok { "ok" } else { "FAILED" }))
    }
}
