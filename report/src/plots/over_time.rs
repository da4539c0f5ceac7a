//! Throughput and latency over time, with the faults marked.

use scivia_sim::Report;

use super::Figure;
use crate::Study;
use crate::chart::{Axis, COLOURS, Chart, Line, Series, heights, peak};
use crate::numbers::{flow_name, grouped};
use crate::point::Measured;
use crate::timeline::{Timeline, Trace};

const TIME: &str = "Time (cycles)";
const THROUGHPUT: &str = "Throughput over time";

pub fn of_run(Measured { report, timeline, .. }: &Measured) -> [Figure; 2] {
    let interval = grouped(timeline.interval);
    let flows = || {
        timeline
            .flows
            .iter()
            .zip(0..)
            .map(|((flow, trace), colour)| (flow_name(*flow), Some(colour), trace))
    };
    let is_alone = timeline.flows.is_empty();

    let all = if is_alone { (String::new(), Some(0)) } else { ("all".to_owned(), None) };
    let traces = [(all.0, all.1, &timeline.all)].into_iter().chain(flows());
    let series = traces.map(|(name, colour, trace)| steps(name, colour, timeline, trace)).collect();
    let throughput = throughput_chart(series, end(timeline), marks([report]));

    let series = match is_alone {
        true => vec![
            latencies("median".to_owned(), Some(0), timeline, &timeline.all, 0),
            latencies("longest".to_owned(), Some(1), timeline, &timeline.all, 1),
        ],
        false => flows()
            .map(|(name, colour, trace)| latencies(name, colour, timeline, trace, 1))
            .collect(),
    };
    let y = Axis::fitting("Latency (cycles)", heights(&series));
    let latency = Chart { x: Axis::up_to(TIME, end(timeline)), y, series, marks: marks([report]) };
    let which = if is_alone { "Of" } else { "For each flow, the longest of" };
    [
        Figure::plot(
            "throughput",
            THROUGHPUT,
            format!("Payload that landed in each interval of about {interval} cycles."),
            &throughput,
        ),
        Figure::plot(
            "latency",
            "Latency over time",
            format!(
                "{which} the messages that arrived in each interval of about {interval} cycles."
            ),
            &latency,
        ),
    ]
}

/// The points of a small study with faults, in one plot.
pub fn compared(study: &Study) -> Option<Figure> {
    let runs =
        Vec::from_iter(study.points.iter().filter_map(|point| Some((point, point.measured()?))));
    let marks = marks(runs.iter().map(|(_, run)| &run.report));
    if !(2..=COLOURS).contains(&runs.len()) || marks.is_empty() {
        return None;
    }
    let series = runs.iter().zip(0..).map(|((point, run), colour)| {
        steps(point.label(&study.keys, |_| true), Some(colour), &run.timeline, &run.timeline.all)
    });
    let end = runs.iter().map(|(_, run)| end(&run.timeline)).fold(0.0, f64::max);
    let caption = "All flows together, so it also falls when one finishes. Dashed lines mark the faults and repairs.";
    let chart = throughput_chart(series.collect(), end, marks);
    Some(Figure::plot("throughput-over-time", THROUGHPUT, caption.to_owned(), &chart))
}

fn throughput_chart(series: Vec<Series>, end: f64, marks: Vec<(f64, String)>) -> Chart {
    let y = Axis::linear("Throughput (bytes/cycle)", 1.03 * peak(&series));
    Chart { x: Axis::up_to(TIME, end), y, series, marks }
}

fn end(timeline: &Timeline) -> f64 {
    timeline.edges[timeline.edges.len() - 1] as f64
}

fn marks<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Vec<(f64, String)> {
    let incidents = reports.into_iter().flat_map(|report| &report.events);
    let mut marks =
        Vec::from_iter(incidents.map(|incident| (incident.cycle, incident.event.to_string())));
    marks.sort();
    marks.dedup();
    marks.into_iter().map(|(cycle, name)| (cycle as f64, name)).collect()
}

fn steps(name: String, colour: Option<usize>, timeline: &Timeline, trace: &Trace) -> Series {
    let levels = timeline.edges.array_windows::<2>().zip(&trace.bytes_per_cycle);
    let points =
        levels.flat_map(|(edges, &level)| edges.map(|edge| (edge as f64, level))).collect();
    Series { name, colour, line: Line::Solid, has_markers: false, points }
}

/// `which` is 0 for the median, and 1 for the longest.
fn latencies(
    name: String,
    colour: Option<usize>,
    timeline: &Timeline,
    trace: &Trace,
    which: usize,
) -> Series {
    let intervals = timeline.edges.array_windows().zip(&trace.latency);
    let points = intervals.filter_map(|([from, to], latency)| {
        Some(((from + to) as f64 / 2.0, (*latency)?[which] as f64))
    });
    Series { name, colour, line: Line::None, has_markers: true, points: points.collect() }
}
