//! A verdict in words.

use crate::{Queue, Topology, Verdict};

impl Verdict {
    /// A line on deadlock, one on delivery, and one on each further finding.
    pub fn describe(&self, topology: &Topology) -> String {
        let Self { delivered, lost, cut_off, too_long, longest, total_rings, .. } = *self;
        let mut lines = vec![self.describe_cycle(topology)];
        lines.push(match longest {
            0 => "No pair is delivered.".to_owned(),
            1 => format!("Pairs delivered: {delivered}, each over one ring."),
            _ => format!(
                "Pairs delivered: {delivered}, over {:.2} rings on average and {longest} at most.",
                total_rings as f64 / delivered as f64
            ),
        });
        if lost > 0 {
            let pairs = self.first_lost.iter().map(|[from, to]| format!("{from} to {to}"));
            let more = if lost > self.first_lost.len() { ", ..." } else { "" };
            let pairs = Vec::from_iter(pairs).join(", ");
            lines.push(format!("Pairs connected but lost: {lost} ({pairs}{more})."));
        }
        if cut_off > 0 {
            lines.push(format!("Pairs that no living rings connect: {cut_off}."));
        }
        if too_long > 0 {
            lines.push(format!(
                "Pairs beyond the {} rings that the transport allows for: {too_long}. The network \
                 manager leaves these without a route.",
                topology.most_rings()
            ));
        }
        lines.join("\n")
    }

    fn describe_cycle(&self, topology: &Topology) -> String {
        if self.cycle.is_empty() {
            return "Deadlock-free: the queues form no cycle.".to_owned();
        }
        let line = |&Queue { node, ring, is_output }: &Queue| {
            let side = if is_output { "output to" } else { "input from" };
            format!("\n  node {node}, {side} {}", topology.rings()[ring].name)
        };
        let queues: String = self.cycle.iter().map(line).collect();
        format!("Can deadlock: each of these queues waits for the next, in a cycle.{queues}")
    }
}
