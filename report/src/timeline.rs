//! A run's throughput and latency, interval by interval.

use scivia_sim::{FlowReport, Report};
use serde::{Deserialize, Serialize};

use crate::phases::{last_arrival, median_and_longest};

/// With more flows than this, only their sum is followed.
const MOST_FLOWS: usize = 6;
const INTERVALS: std::ops::RangeInclusive<usize> = 16..=120;
/// An interval should hold about this many of a flow's landings, or the plot shows only beats.
const LANDINGS_IN_AN_INTERVAL: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    /// Where the intervals begin, and where the last ends.
    pub edges: Vec<u64>,
    /// Their usual length. The last before an event or the end takes the remainder.
    pub interval: u64,
    pub all: Trace,
    /// Empty if there is only one flow, or too many.
    pub flows: Vec<([usize; 2], Trace)>,
}

/// One entry for each interval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trace {
    pub bytes_per_cycle: Vec<f64>,
    /// The median and the longest.
    pub latency: Vec<Option<[u64; 2]>>,
}

impl Timeline {
    pub fn new(report: &Report) -> Self {
        let flows = &report.flows;
        let last_event = report.events.iter().map(|incident| incident.cycle).max().unwrap_or(0);
        let end = last_arrival(flows).max(report.cycles).max(last_event).max(1);
        let followed = flows.chunks(1).filter(|_| (2..=MOST_FLOWS).contains(&flows.len()));
        let landings = flows.iter().map(|flow| flow.landed.len()).sum::<usize>()
            / followed.clone().count().max(1);
        let wanted =
            (landings / LANDINGS_IN_AN_INTERVAL).clamp(*INTERVALS.start(), *INTERVALS.end());
        let interval = end.div_ceil(wanted as u64).next_multiple_of(FlowReport::STEP);
        let edges = edges(report.events.iter().map(|incident| incident.cycle), end, interval);
        Self {
            all: Trace::new(flows, &edges),
            flows: followed
                .map(|one| ([one[0].from, one[0].to], Trace::new(one, &edges)))
                .collect(),
            edges,
            interval,
        }
    }
}

/// No interval spans an event, or what followed a repair would seem to have come before it.
fn edges(events: impl Iterator<Item = u64>, end: u64, interval: u64) -> Vec<u64> {
    let turns = events.map(|cycle| cycle.next_multiple_of(FlowReport::STEP));
    let mut turns = Vec::from_iter(turns.filter(|&turn| turn < end).chain([0, end]));
    turns.sort_unstable();
    turns.dedup();
    let starts = turns.array_windows().flat_map(|&[from, to]| {
        (0..((to - from) / interval).max(1)).map(move |index| from + index * interval)
    });
    starts.chain([end]).collect()
}

impl Trace {
    fn new(flows: &[FlowReport], edges: &[u64]) -> Self {
        let count = edges.len() - 1;
        let index = |cycle: u64| edges[1..count].partition_point(|&edge| edge <= cycle);
        let (mut bytes, mut latencies) = (vec![0; count], vec![Vec::new(); count]);
        for flow in flows {
            flow.landed.iter().for_each(|&(cycle, landed)| bytes[index(cycle)] += landed);
            flow.deliveries.iter().for_each(|one| latencies[index(one.cycle)].push(one.latency));
        }
        let rate = |(&bytes, [from, to]): (&u64, &[u64; 2])| bytes as f64 / (to - from) as f64;
        Self {
            bytes_per_cycle: bytes.iter().zip(edges.array_windows()).map(rate).collect(),
            latency: latencies.iter_mut().map(|latencies| median_and_longest(latencies)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_begins_at_each_event() {
        assert_eq!(
            edges([0, 600, 640, 1500].into_iter(), 1500, 256),
            [0, 256, 640, 896, 1152, 1500]
        );
    }
}
