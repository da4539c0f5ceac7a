//! The result of a soak.

use std::collections::BTreeMap;
use std::fmt;

use scivia_gen::Design;
use serde::Serialize;

use super::senders::Summary;
use super::{BIT_ERROR_RATE, FaultCounts, Wraps};
use crate::watcher::{Verdicts, Watcher};
use crate::{Messages, Report, residual};

/// It serialises to the `soak` of `scivia verify --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SoakReport {
    /// True when `problems` is empty.
    pub ok: bool,
    pub messages: Messages,
    /// Messages sent, by op.
    pub ops: BTreeMap<&'static str, u64>,
    /// Messages that failed, by status.
    pub statuses: BTreeMap<&'static str, u64>,
    /// Messages that were posted while no fault would have excused their failure.
    pub strict: u64,
    /// The payload of all deliveries.
    pub bytes: u64,
    pub cycles: u64,
    /// A hash of every delivery and its cycle.
    pub digest: String,
    pub faults: FaultCounts,
    /// Connections that the hosts set out to make again.
    pub reconnections: u64,
    pub wraps: Wraps,
    pub bit_errors: u64,
    pub damage: Damage,
    pub node_cycles_per_second: u64,
    pub problems: Vec<String>,
    /// The ways in which the soak was weaker than usual.
    pub notes: Vec<String>,
    /// With the same seed, a soak of this many messages meets the same problem.
    #[serde(skip)]
    pub enough: u64,
}

/// What link receivers made of the packets and echoes that did not arrive as they were sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Damage {
    pub caught: u64,
    /// Accepted, and wrong only in an outvoted flag or in a bit that the CRC leaves out.
    pub harmless: u64,
    /// Accepted, and corrupt.
    pub passed: u64,
    /// A bound on the mean of `passed` over many such runs, by calculation.
    pub expected: f64,
}

impl SoakReport {
    pub(super) fn new(
        design: &Design,
        report: Report,
        summary: Summary,
        watcher: &Watcher,
        mut notes: Vec<String>,
    ) -> Self {
        let Report { messages, cycles, digest, bit_errors, node_cycles_per_second, .. } = report;
        let Summary { ops, statuses, strict, faults, reconnections, enough, .. } = summary;
        let mut problems = report.problems;
        // A hang leaves every open message lost, and names one itself.
        let is_cut_short = !summary.is_finished;
        let named = summary.unexcused.into_iter().chain(report.mishap);
        problems.splice(if is_cut_short { problems.len()..problems.len() } else { 0..0 }, named);
        let Verdicts { caught, harmless, passed } = watcher.verdicts;
        problems
            .extend((passed > 0).then(|| format!("corrupt packets that passed the CRC: {passed}")));
        if problems.is_empty() && 2 * messages.delivered <= messages.sent {
            problems.push(format!("only {} messages were delivered", messages.delivered));
        }
        if !problems.is_empty() && !summary.latest_faults.is_empty() {
            problems.push(format!("the latest faults were: {}", summary.latest_faults.join(", ")));
        }
        let wraps = watcher.wraps();
        notes.extend(summary.notes);
        let kinds = [("cut", faults.cuts), ("stall", faults.stalls), ("reset", faults.resets)];
        let kinds =
            kinds.into_iter().chain([("lasting fault", faults.lasting), ("wrap", wraps.most)]);
        let missed = Vec::from_iter(kinds.filter(|&(_, count)| count == 0).map(|(kind, _)| kind));
        if !missed.is_empty() {
            notes.push(format!("the run was too short for a {}", missed.join(" or a ")));
        }
        let expected = residual::expected(design, BIT_ERROR_RATE, watcher, summary.breaks);
        Self {
            ok: problems.is_empty(),
            messages,
            ops,
            statuses,
            strict,
            bytes: report.flows.iter().map(|flow| flow.bytes).sum(),
            cycles,
            digest,
            faults,
            reconnections,
            wraps,
            bit_errors,
            damage: Damage { caught, harmless, passed, expected },
            node_cycles_per_second,
            problems,
            notes,
            enough,
        }
    }
}

impl fmt::Display for SoakReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, strict, cycles, reconnections, bit_errors, .. } = self;
        let Messages { sent, delivered, failed, .. } = self.messages;
        let FaultCounts { cuts, stalls, resets, lasting } = self.faults;
        let Damage { caught, harmless, passed, expected } = self.damage;
        let Wraps { total, most, numbers } = self.wraps;
        let [ops, statuses] = [&self.ops, &self.statuses].map(|counts| {
            Vec::from_iter(counts.iter().map(|(name, count)| format!("{count} {name}"))).join(", ")
        });
        let mishaps = self.messages.mishaps().map(|(count, name)| format!("{count} {name}"));
        let mut row = |name: &str, value: fmt::Arguments| writeln!(f, "{name:<12}{value}");

        row("messages", format_args!("{sent} sent, {delivered} delivered, {failed} failed"))?;
        row("", format_args!("{}", mishaps.join(", ")))?;
        row("", format_args!("{strict} were posted with no excuse in force"))?;
        if failed > 0 {
            row("failures", format_args!("{statuses}"))?;
        }
        row("ops", format_args!("{ops}"))?;
        row("length", format_args!("{bytes} bytes in {cycles} cycles"))?;
        row("faults", format_args!("{cuts} cuts, {stalls} stalls, {resets} resets"))?;
        row("", format_args!("{lasting} outlasted the timeout; {reconnections} reconnections"))?;
        row(
            "wraps",
            format_args!("{most} on one flow, which used {numbers} numbers; {total} in all"),
        )?;
        row("cables", format_args!("{bit_errors} bit errors at {BIT_ERROR_RATE:e}"))?;
        row("damage", format_args!("{caught} packets caught, {harmless} harmless"))?;
        row("", format_args!("{passed} passed the CRC; at most {expected:.1e} were expected"))?;
        row("digest", format_args!("{}", self.digest))
    }
}
