//! The protocols for small messages, measured and predicted, as a table and as plots.

use std::collections::BTreeMap;
use std::fmt;

use scivia_sim::protocols::{Figures, Protocol};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::chart::{Axis, Chart, Line, Series, heights};
use crate::numbers::rounded;
use crate::{columns, csv};

/// A figure's key, its column's title, its plot's title, and its value.
type Measure = (&'static str, &'static str, &'static str, fn(&Figures) -> f64);

const MEASURES: [Measure; 8] = [
    ("round_trip", "round trip", "Round trip (cycles)", |it| it.round_trip),
    ("latency", "L", "Latency L (cycles)", |it| it.latency),
    ("send_overhead", "o send", "Overhead of a send (cycles)", |it| it.send_overhead),
    ("receive_overhead", "o receive", "Overhead of a receive (cycles)", |it| it.receive_overhead),
    ("gap", "g", "Gap g (cycles)", |it| it.gap),
    ("fan_in", "fan-in", "Fan-in (messages in 1,000 cycles)", |it| it.fan_in),
    ("fairness", "fairness", "Fairness of the fan-in", |it| it.fairness),
    ("memory", "memory", "Memory of a node (bytes)", |it| it.memory),
];

struct Row {
    protocol: Protocol,
    nodes: usize,
    measured: Figures,
    predicted: Figures,
}

/// It prints as a table, and serialises as a list of its rows.
#[derive(Default)]
pub struct Comparison(Vec<Row>);

impl Comparison {
    pub const TABLE: &str = "protocols.csv";

    pub fn push(
        &mut self,
        protocol: Protocol,
        nodes: usize,
        measured: Figures,
        predicted: Figures,
    ) {
        self.0.push(Row { protocol, nodes, measured, predicted });
        self.0.sort_by_key(|row| row.nodes);
    }

    /// The relative paths of [`files`](Self::files).
    pub fn names() -> Vec<String> {
        let plots = MEASURES.iter().map(|(key, ..)| format!("{key}.svg"));
        plots.chain([Self::TABLE.to_owned()]).collect()
    }

    /// A plot of each figure against the nodes, and the table as CSV.
    pub fn files(&self) -> BTreeMap<String, String> {
        let plots = MEASURES.iter().map(|measure| self.plot(measure));
        Self::names().into_iter().zip(plots.chain([self.table()])).collect()
    }

    fn table(&self) -> String {
        let keys =
            MEASURES.iter().flat_map(|(key, ..)| [key.to_string(), format!("predicted.{key}")]);
        let mut text = csv::row(&["protocol".into(), "nodes".into()], keys);
        for Row { protocol, nodes, measured, predicted } in &self.0 {
            let values = MEASURES.iter().flat_map(|(.., of)| [of(measured), of(predicted)]);
            text += &csv::row(
                &[protocol.to_string(), nodes.to_string()],
                values.map(|it| it.to_string()),
            );
        }
        text
    }

    fn plot(&self, &(_, _, title, of): &Measure) -> String {
        let mut series = Vec::new();
        for &protocol in
            Protocol::ALL.iter().filter(|&&it| self.0.iter().any(|row| row.protocol == it))
        {
            let rows = self.0.iter().filter(|row| row.protocol == protocol);
            let curve = |name: &str, line, figures: fn(&Row) -> &Figures| Series {
                name: name.into(),
                colour: Some(protocol as usize),
                line,
                has_markers: true,
                points: rows.clone().map(|row| (row.nodes as f64, of(figures(row)))).collect(),
            };
            series.push(curve("", Line::Dashed, |row| &row.predicted));
            series.push(curve(protocol.name(), Line::Solid, |row| &row.measured));
        }
        let (name, line) = ("predicted".into(), Line::Dashed);
        series.push(Series { name, colour: None, line, has_markers: false, points: Vec::new() });
        let most = self.0.iter().map(|row| row.nodes).max().unwrap_or(0);
        let (x, y) =
            (Axis::up_to("Nodes on the ring", most as f64), Axis::fitting(title, heights(&series)));
        Chart { x, y, series, marks: Vec::new() }.svg(title)
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|Row { protocol, nodes, measured, predicted }| {
            json!({ "protocol": protocol.name(), "nodes": nodes, "measured": measured, "predicted": predicted })
        }))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let titles = ["nodes", "protocol"].into_iter().chain(MEASURES.map(|(_, title, ..)| title));
        let mut rows = vec![Vec::from_iter(titles.map(str::to_owned))];
        for Row { protocol, nodes, measured, predicted } in &self.0 {
            let cell = |(.., of): Measure| {
                format!("{} ({})", rounded(of(measured)), rounded(of(predicted)))
            };
            rows.push(
                [nodes.to_string(), protocol.to_string()]
                    .into_iter()
                    .chain(MEASURES.map(cell))
                    .collect(),
            );
        }
        columns::write(out, &rows)
    }
}
