//! A run's throughput and latency, interval by interval.

use scivia_sim::{FlowReport, Report};

use crate::phases::{last_arrival, median_and_longest};

/// With more flows than this, only their sum is followed.
const MOST_FLOWS: usize = 6;
const INTERVALS: std::ops::RangeInclusive<usize> = 16..=120;
/// An interval should hold about this many of a flow's landings, or the plot shows only beats.
const LANDINGS_IN_AN_INTERVAL: usize = 8;

#[derive(Clone, Debug)]
pub struct Timeline {
    /// Where the intervals begin, and where the last ends. The last takes the remainder.
    pub edges: Vec<u64>,
    pub all: Trace,
    /// Empty if there is only one flow, or too many.
    pub flows: Vec<([usize; 2], Trace)>,
}

/// One entry for each interval.
#[derive(Clone, Debug)]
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
        let edges =
            Vec::from_iter((0..(end / interval).max(1)).map(|index| index * interval).chain([end]));
        Self {
            all: Trace::new(flows, &edges),
            flows: followed
                .map(|one| ([one[0].from, one[0].to], Trace::new(one, &edges)))
                .collect(),
            edges,
        }
    }

    pub fn interval(&self) -> u64 {
        self.edges[1]
    }
}

impl Trace {
    fn new(flows: &[FlowReport], edges: &[u64]) -> Self {
        let count = edges.len() - 1;
        let index = |cycle: u64| ((cycle / edges[1]) as usize).min(count - 1);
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
