//! Latency, throughput, fairness and the digest, from the deliveries that the scoreboard sees.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::histogram::Histogram;
use super::{Delivery, FlowReport, Messages, Report};

/// Different latencies that are told apart: in all, and in each flow.
const LATENCIES: usize = (1 << 14) - 1;
const FLOW_LATENCIES: usize = (1 << 7) - 1;

pub(super) struct Measures {
    flows: BTreeMap<[usize; 2], (FlowReport, Histogram<FLOW_LATENCIES>)>,
    latencies: Histogram<LATENCIES>,
    /// Whether the flows' lists over time stay empty.
    pub keeps_only_totals: bool,
    digest: Sha256,
    /// Bytes landed so far, by sender.
    landed: Vec<u64>,
    senders: Vec<Sender>,
}

#[derive(Clone, Default)]
struct Sender {
    has_sent: bool,
    went_down: bool,
    last_delivery: Option<u64>,
    /// `landed` as it stood at that delivery.
    landed_then: Vec<u64>,
}

impl Measures {
    pub fn new(nodes: usize) -> Self {
        Self {
            flows: BTreeMap::new(),
            latencies: Histogram::default(),
            keeps_only_totals: false,
            digest: Sha256::new(),
            landed: vec![0; nodes],
            senders: vec![Sender::default(); nodes],
        }
    }

    pub fn flow(&mut self, nodes: [usize; 2]) -> &mut FlowReport {
        &mut self.flows.entry(nodes).or_default().0
    }

    pub fn sent(&mut self, from: usize) {
        self.senders[from].has_sent = true;
    }

    /// Leaves a sender out of the fairness index: its share is no longer the fabric's doing.
    pub fn went_down(&mut self, from: usize) {
        self.senders[from].went_down = true;
    }

    pub fn landed(&mut self, nodes: [usize; 2], bytes: usize, now: u64) {
        self.landed[nodes[0]] += bytes as u64;
        if !self.keeps_only_totals {
            self.flow(nodes).land(now, bytes as u64);
        }
    }

    pub fn stalled(&mut self, nodes: [usize; 2], cycles: u64) {
        let longest = &mut self.flow(nodes).longest_stall_cycles;
        *longest = cycles.max(*longest);
    }

    pub fn delivered(&mut self, from: usize, to: usize, payload: &[u8], since: u64, now: u64) {
        let (is_listed, bytes) = (!self.keeps_only_totals, payload.len() as u64);
        let (flow, latencies) = self.flows.entry([from, to]).or_default();
        latencies.add(now - since);
        self.latencies.add(now - since);
        flow.deliveries.extend(is_listed.then_some(Delivery {
            cycle: now,
            latency: now - since,
            bytes,
        }));
        flow.bytes += bytes;
        for number in [from as u64, to as u64, now, bytes] {
            self.digest.update(number.to_le_bytes());
        }
        self.digest.update(payload);
        self.senders[from].last_delivery = self.senders[from].last_delivery.max(Some(now));
        self.senders[from].landed_then.clone_from(&self.landed);
    }

    /// The measured part of a report, for a run that ended at `now`.
    pub fn finish(mut self, now: u64) -> Report {
        let mut flows = Vec::new();
        for ([from, to], (mut flow, latencies)) in std::mem::take(&mut self.flows) {
            if flow.messages != Messages::default() || flow.bytes > 0 {
                flow.deliveries.sort_by_key(|delivery| delivery.cycle);
                flows.push(FlowReport {
                    from,
                    to,
                    latency_cycles: latencies.percentiles(),
                    ..flow
                });
            }
        }
        let cycles = self.senders.iter().filter_map(|it| it.last_delivery).max().unwrap_or(now);
        let bytes: u64 = flows.iter().map(|flow| flow.bytes).sum();
        Report {
            nodes: self.senders.len(),
            cycles,
            latency_cycles: self.latencies.percentiles(),
            bytes_per_cycle: bytes as f64 / cycles.max(1) as f64,
            fairness: self.fairness(),
            longest_stall_cycles: flows
                .iter()
                .map(|flow| flow.longest_stall_cycles)
                .max()
                .unwrap_or(0),
            digest: self.digest.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect(),
            flows,
            ..Report::default()
        }
    }

    /// Jain's index of the bytes that had landed when the first sender made its last delivery.
    fn fairness(&self) -> f64 {
        let competed = |sender: &Sender| sender.has_sent && !sender.went_down;
        let first_to_end = (self.senders.iter())
            .filter(|sender| competed(sender) && sender.last_delivery.is_some())
            .min_by_key(|sender| sender.last_delivery);
        let shares: Vec<f64> = (first_to_end.iter())
            .flat_map(|first| self.senders.iter().zip(&first.landed_then))
            .filter(|(sender, _)| competed(sender))
            .map(|(_, &bytes)| bytes as f64)
            .collect();
        jain(&shares)
    }
}

/// 1 if the shares are equal, and 1/n if one has all.
pub(crate) fn jain(shares: &[f64]) -> f64 {
    let squares: f64 = shares.iter().map(|share| share * share).sum();
    if squares == 0.0 {
        return 1.0;
    }
    shares.iter().sum::<f64>().powi(2) / (shares.len() as f64 * squares)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each entry is a sender and the cycle at which 100 of its bytes arrive.
    fn measure(deliveries: &[(usize, u64)]) -> Measures {
        let mut measures = Measures::new(4);
        for &(from, now) in deliveries {
            measures.sent(from);
            measures.landed([from, 3], 100, now);
            measures.delivered(from, 3, &[0; 100], 0, now);
        }
        measures
    }

    #[test]
    fn throughput_runs_to_the_last_delivery() {
        let report = measure(&[(0, 10), (1, 50)]).finish(999);
        assert_eq!((report.cycles, report.bytes_per_cycle), (50, 4.0));
    }

    #[test]
    fn each_flow_has_its_own_latency_and_its_bytes_over_time() {
        let flows = measure(&[(0, 10), (1, 50), (0, 200), (0, 63)]).finish(999).flows;
        assert_eq!(flows[0].landed, [(0, 200), (192, 100)]);
        assert_eq!((flows[0].bytes, flows[0].latency_cycles.p50), (300, 63));
        assert_eq!((flows[1].from, flows[1].latency_cycles.max), (1, 50));
    }

    #[test]
    fn a_sender_that_catches_up_only_after_another_has_ended_was_treated_unfairly() {
        let one_after_the_other = [(0, 1), (0, 2), (1, 3), (1, 4)];
        assert_eq!(measure(&one_after_the_other).fairness(), 0.5);
        let three_to_one = [(0, 1), (1, 2), (0, 3), (0, 4), (1, 5), (1, 6)];
        assert_eq!(measure(&three_to_one).fairness(), 0.8);
    }

    #[test]
    fn a_sender_that_went_down_does_not_count_for_fairness() {
        let mut measures = measure(&[(2, 1), (0, 2), (1, 3), (0, 4), (1, 5)]);
        measures.went_down(2);
        assert_eq!(measures.fairness(), 0.9);
    }

    #[test]
    fn the_digest_depends_on_the_cycle_of_each_delivery() {
        let digest = |first| measure(&[(0, first), (0, 9)]).finish(9).digest;
        assert_eq!(digest(1), digest(1));
        assert_ne!(digest(1), digest(2));
    }
}
