//! Latency and bandwidth against a varied key, with a curve for each setting of the other keys.

use scivia_sim::Report;

use super::Figure;
use crate::Study;
use crate::chart::{Axis, COLOURS, Chart, Line, Series, heights, peak};
use crate::numbers::quantities;

/// Curves beyond this many plots' worth are left to the table.
const MOST_PANELS: usize = 4;
/// With more curves than this, the 99th percentiles would hide the medians.
const MOST_WITH_TAILS: usize = 3;
/// Their values are numbers, but in no order that means anything.
const IDENTIFIERS: [&str; 3] = ["seed", "from", "to"];

/// One key, as the x axis.
struct Along<'a> {
    key: &'a str,
    /// Such as `offered load`.
    subject: &'a str,
    axis: Axis,
    is_ordered: bool,
    curves: Vec<Curve<'a>>,
}

struct Curve<'a> {
    name: String,
    runs: Vec<(f64, &'a Report)>,
}

/// Along every key whose values are quantities; if there is none, along the first.
pub fn figures(study: &Study) -> Vec<Figure> {
    let mut keys = Vec::from_iter((0..study.keys.len()).filter_map(|key| Along::new(study, key)));
    match keys.iter().any(|along| along.is_ordered) {
        true => keys.retain(|along| along.is_ordered),
        false => keys.truncate(1),
    }
    keys.iter().flat_map(Along::figures).collect()
}

impl<'a> Along<'a> {
    fn new(study: &'a Study, index: usize) -> Option<Self> {
        let (key, mut values) = (study.keys[index].as_str(), Vec::new());
        for point in &study.points {
            if !values.contains(&point.values[index].as_str()) {
                values.push(&point.values[index]);
            }
        }
        let (subject, title) = match key {
            "rate" => ("offered load", "Offered load (bytes/cycle for each sender)"),
            "size" => ("message size", "Message size (bytes)"),
            "ber" => ("bit error rate", "Bit error rate"),
            _ => (key, key),
        };
        let numbers =
            quantities(&values).filter(|all| all.len() > 1 && !IDENTIFIERS.contains(&key));
        let is_ordered = numbers.is_some();
        let places =
            numbers.unwrap_or_else(|| (0..values.len()).map(|place| place as f64).collect());
        let labelled = Vec::from_iter(places.iter().copied().zip(values.iter().copied()));
        let axis = match is_ordered {
            true => Axis::chosen(title, &labelled, key == "size"),
            false => Axis::named(title, &values),
        };

        let mut curves: Vec<Curve> = Vec::new();
        for point in study.points.iter().filter(|point| point.is_ok()) {
            let name = point.label(&study.keys, |other| other != index);
            let (place, _) = labelled.iter().find(|(_, value)| *value == point.values[index])?;
            let run = (*place, point.report()?);
            match curves.iter_mut().find(|curve| curve.name == name) {
                Some(curve) => curve.runs.push(run),
                None => curves.push(Curve { name, runs: vec![run] }),
            }
        }
        curves.iter_mut().for_each(|curve| curve.runs.sort_by(|a, b| a.0.total_cmp(&b.0)));
        (!curves.is_empty()).then_some(Self { key, subject, axis, is_ordered, curves })
    }

    fn figures(&self) -> Vec<Figure> {
        let panels = self.curves.chunks(COLOURS).take(MOST_PANELS).enumerate();
        panels
            .flat_map(|(panel, curves)| {
                [self.latency(panel, curves), self.bandwidth(panel, curves)]
            })
            .collect()
    }

    fn latency(&self, panel: usize, curves: &[Curve]) -> Figure {
        let delivered =
            |report: &Report, cycles: u64| (report.messages.delivered > 0).then_some(cycles as f64);
        let mut series = self.series(curves, |report| delivered(report, report.latency_cycles.p50));
        let mut caption = "The median.";
        if self.is_ordered && curves.len() <= MOST_WITH_TAILS {
            let tails = self.series(curves, |report| delivered(report, report.latency_cycles.p99));
            let mut tails = Vec::from_iter(tails.into_iter().map(|tail| Series {
                name: String::new(),
                line: Line::Dashed,
                ..tail
            }));
            let name = "99th percentile".to_owned();
            if series[0].name.is_empty() {
                (series[0].name, tails[0].name) = ("median".to_owned(), name);
            } else {
                // Only for the legend: one entry explains the dashes of every curve.
                let (line, points) = (Line::Dashed, Vec::new());
                series.push(Series { name, colour: None, line, has_markers: false, points });
            }
            series.splice(..0, tails);
            caption = "Solid lines are medians, and dashed ones 99th percentiles.";
        }
        let floor = (!self.is_ordered).then_some(0.0);
        let y = Axis::fitting("Latency (cycles)", heights(&series).chain(floor));
        self.figure("Latency", caption, panel, y, series)
    }

    fn bandwidth(&self, panel: usize, curves: &[Curve]) -> Figure {
        let series = self.series(curves, |report| Some(report.bytes_per_cycle));
        let y = Axis::linear("Bandwidth (bytes/cycle)", 1.03 * peak(&series));
        self.figure("Bandwidth", "Payload delivered by all senders together.", panel, y, series)
    }

    fn series(&self, curves: &[Curve], measure: impl Fn(&Report) -> Option<f64>) -> Vec<Series> {
        let line = if self.is_ordered { Line::Solid } else { Line::Bars };
        let series = curves.iter().zip(0..).map(|(Curve { name, runs }, colour)| {
            let points =
                runs.iter().filter_map(|&(x, report)| Some((x, measure(report)?))).collect();
            Series {
                name: name.clone(),
                colour: Some(colour),
                line,
                has_markers: self.is_ordered,
                points,
            }
        });
        series.collect()
    }

    fn figure(
        &self,
        measure: &str,
        caption: &str,
        panel: usize,
        y: Axis,
        series: Vec<Series>,
    ) -> Figure {
        let key = self.key.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let (mut name, mut caption) =
            (format!("{}-vs-{key}", measure.to_lowercase()), caption.to_owned());
        let count = self.curves.len();
        if count > COLOURS {
            name += &format!("-{}", panel + 1);
            caption += &format!(
                " Curves {} to {} of {count}.",
                panel * COLOURS + 1,
                count.min((panel + 1) * COLOURS)
            );
        }
        let chart = Chart { x: self.axis.clone(), y, series, marks: Vec::new() };
        Figure::plot(&name, &format!("{measure} against {}", self.subject), caption, &chart)
    }
}
