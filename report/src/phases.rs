//! Latency and bandwidth before, during and after a run's faults.

use std::ops::Range;

use scivia_sim::{FlowReport, Report};
use serde::{Deserialize, Serialize};

/// What one flow, or all together, did in one phase.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    pub flow: Option<[usize; 2]>,
    pub phase: String,
    /// It ends early for a flow that finishes within the phase.
    pub cycles: Range<u64>,
    pub delivered: usize,
    pub bytes_per_cycle: Option<f64>,
    /// The median and the longest, of the messages that arrived in the phase.
    pub latency: Option<[u64; 2]>,
}

/// All flows together if there are several, then each; and for each of those, every phase.
pub fn shares(report: &Report) -> Vec<Share> {
    let phases = phases(&Vec::from_iter(report.events.iter().map(|incident| incident.cycle)));
    let all = (report.flows.len() > 1).then_some((None, &report.flows[..]));
    let each = report.flows.chunks(1).map(|one| (Some([one[0].from, one[0].to]), one));
    let over_phases = |(flow, flows)| phases.iter().map(move |phase| share(flow, flows, phase));
    all.into_iter().chain(each).flat_map(over_phases).collect()
}

/// `during` runs from the first fault to the last fault or repair. What happens in cycle 0 is a
/// condition of the whole run.
fn phases(events: &[u64]) -> Vec<(&'static str, Range<u64>)> {
    let later = || events.iter().copied().filter(|&cycle| cycle > 0);
    let (Some(first), Some(last)) = (later().min(), later().max()) else {
        return vec![("whole run", 0..u64::MAX)];
    };
    let phases = [("before", 0..first), ("during", first..last), ("after", last..u64::MAX)];
    phases.into_iter().filter(|(_, cycles)| !cycles.is_empty()).collect()
}

fn share(
    flow: Option<[usize; 2]>,
    flows: &[FlowReport],
    (phase, span): &(&'static str, Range<u64>),
) -> Share {
    let deliveries = || flows.iter().flat_map(|flow| &flow.deliveries);
    let within = deliveries().filter(|delivery| span.contains(&delivery.cycle));
    let mut latencies = Vec::from_iter(within.map(|delivery| delivery.latency));
    let landed = flows.iter().flat_map(|flow| &flow.landed);
    let bytes: u64 = landed.filter(|(cycle, _)| span.contains(cycle)).map(|(_, bytes)| bytes).sum();
    let cycles = span.start..last_arrival(flows).clamp(span.start, span.end);
    Share {
        flow,
        phase: phase.to_string(),
        delivered: latencies.len(),
        bytes_per_cycle: (!cycles.is_empty())
            .then(|| bytes as f64 / (cycles.end - cycles.start) as f64),
        latency: median_and_longest(&mut latencies),
        cycles,
    }
}

/// The last cycle in which a message or a part of one arrived.
pub fn last_arrival(flows: &[FlowReport]) -> u64 {
    let deliveries = flows.iter().flat_map(|flow| &flow.deliveries).map(|delivery| delivery.cycle);
    let landings = flows.iter().flat_map(|flow| &flow.landed).map(|(cycle, _)| cycle + 1);
    deliveries.chain(landings).max().unwrap_or(0)
}

/// By nearest rank, as in a run's report.
pub fn median_and_longest(latencies: &mut [u64]) -> Option<[u64; 2]> {
    latencies.sort_unstable();
    let longest = *latencies.last()?;
    Some([latencies[(latencies.len() - 1) / 2], longest])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phases_turn_at_the_first_and_the_last_event_after_the_start() {
        assert_eq!(phases(&[0]), [("whole run", 0..u64::MAX)]);
        assert_eq!(phases(&[0, 5, 5]), [("before", 0..5), ("after", 5..u64::MAX)]);
        assert_eq!(
            phases(&[5, 7, 9]),
            [("before", 0..5), ("during", 5..9), ("after", 9..u64::MAX)]
        );
    }
}
