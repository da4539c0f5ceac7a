//! The scalability analysis, as a table and as plots.

use std::collections::BTreeMap;
use std::fmt;

use scivia_sim::scale::{Problem, Sample, Step};
use serde::Serialize;

use crate::chart::{Axis, Chart, Line, Series, heights};
use crate::numbers::{grouped, rounded};
use crate::{columns, csv};

/// A plot's file, its title, and its value with whether that is fitted.
type Plot = (&'static str, &'static str, fn(&Step) -> Option<(f64, bool)>);

const PLOTS: [Plot; 4] = [
    ("psi.svg", "Scalability ψ", |it| Some((it.psi?, it.same_speed?.fitted))),
    ("work.svg", "Growth of the work that keeps the speed", |it| {
        it.same_speed.map(|kept| (kept.work / it.same_size.work, kept.fitted))
    }),
    ("speedup.svg", "Speed-up at the first size", |it| Some((it.same_size.speedup, false))),
    ("efficiency.svg", "Efficiency at the first size", |it| Some((it.same_size.efficiency, false))),
];
const SAMPLE: [&str; 7] =
    ["size", "work", "computation", "overhead", "speedup", "efficiency", "fitted"];

#[derive(Serialize)]
struct Curve {
    program: String,
    topology: String,
    work: String,
    max_size: u64,
    steps: Vec<Step>,
}

/// It prints as a table, and serialises as a list of its curves.
#[derive(Default, Serialize)]
pub struct Scaling(Vec<Curve>);

impl Scaling {
    pub const FILES: [&str; 5] = [PLOTS[0].0, PLOTS[1].0, PLOTS[2].0, PLOTS[3].0, "scale.csv"];

    pub fn push(&mut self, program: &str, topology: &str, problem: &Problem, steps: Vec<Step>) {
        let [program, topology] = [program, topology].map(str::to_owned);
        let (work, max_size) = (problem.work.to_string(), problem.largest);
        self.0.push(Curve { program, topology, work, max_size, steps });
    }

    /// The plots, and the table as CSV.
    pub fn files(&self) -> BTreeMap<String, String> {
        let texts = PLOTS.iter().map(|plot| self.plot(plot)).chain([self.table()]);
        Self::FILES.map(str::to_owned).into_iter().zip(texts).collect()
    }

    fn steps(&self) -> impl Iterator<Item = (&Curve, &Step)> {
        self.0.iter().flat_map(|curve| curve.steps.iter().map(move |step| (curve, step)))
    }

    fn table(&self) -> String {
        let keys =
            ["same_size", "same_speed"].map(|side| SAMPLE.map(|key| format!("{side}.{key}")));
        let mut text =
            csv::row(&["program", "topology", "nodes", "psi"].map(str::to_owned), keys.concat());
        for (Curve { program, topology, .. }, step) in self.steps() {
            let cells = [Some(step.same_size), step.same_speed]
                .map(|sample| SAMPLE.map(|key| csv::optional(serde_json::json!(sample).get(key))));
            let first = [
                program.clone(),
                topology.clone(),
                step.nodes.to_string(),
                csv::optional(step.psi),
            ];
            text += &csv::row(&first, cells.concat());
        }
        text
    }

    /// A fitted point is hollow, and a dashed line leads to it.
    fn plot(&self, &(_, title, value): &Plot) -> String {
        let mut series = Vec::new();
        for (colour, Curve { program, topology, steps, .. }) in self.0.iter().enumerate() {
            let all =
                Vec::from_iter(steps.iter().filter_map(|it| Some((it.nodes as f64, value(it)?))));
            let curve = |name, line, with_fitted: bool| Series {
                name,
                colour: Some(colour),
                line,
                has_markers: true,
                points: all
                    .iter()
                    .filter(|it| with_fitted || !it.1.1)
                    .map(|it| (it.0, it.1.0))
                    .collect(),
            };
            series.extend(
                all.iter().any(|it| it.1.1).then(|| curve(String::new(), Line::Dashed, true)),
            );
            let absent =
                steps.iter().filter(|it| value(it).is_none()).map(|it| it.nodes.to_string());
            let absent = Vec::from_iter(absent).join(", ");
            let remark = if absent.is_empty() { absent } else { format!(" (none on {absent})") };
            series.push(curve(format!("{program}, {topology}{remark}"), Line::Solid, false));
        }
        if series.len() > self.0.len() {
            let (name, line) = ("fitted".into(), Line::Dashed);
            series.push(Series { name, colour: None, line, has_markers: true, points: Vec::new() });
        }
        let most = self.steps().map(|(_, step)| step.nodes).max().unwrap_or(0);
        let (x, y) = (Axis::up_to("Nodes", most as f64), Axis::fitting(title, heights(&series)));
        Chart { x, y, series, marks: Vec::new() }.svg(title)
    }
}

impl fmt::Display for Scaling {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let titles = [
            "program",
            "topology",
            "nodes",
            "size",
            "work",
            "T0",
            "T'",
            "speed-up",
            "efficiency",
            "ψ",
            "found",
            "speed-up at first size",
        ];
        let mut rows = vec![Vec::from(titles.map(str::to_owned))];
        for (Curve { program, topology, max_size, .. }, step) in self.steps() {
            let figures = step.same_speed.zip(step.psi).map(|(sample, psi)| {
                let Sample { size, work, computation, overhead, speedup, efficiency, fitted } =
                    sample;
                let mut cells = vec![grouped(size), format!("{work:.2e}")];
                cells.extend([computation, overhead, speedup, efficiency, psi].map(rounded));
                cells.push(if fitted { "fitted" } else { "simulated" }.into());
                cells
            });
            let none = || {
                [
                    vec!["-".to_owned(); 7],
                    vec![format!("no size keeps the speed, by a fit up to {}", grouped(*max_size))],
                ]
                .concat()
            };
            let names = vec![program.clone(), topology.clone(), step.nodes.to_string()];
            rows.push(
                [names, figures.unwrap_or_else(none), vec![rounded(step.same_size.speedup)]]
                    .concat(),
            );
        }
        columns::write(out, &rows)
    }
}
