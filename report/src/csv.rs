//! A study's tables, as RFC 4180 describes them. Every row starts with its point's values.

use std::borrow::Cow;

use scivia_sim::Report;
use serde_json::{Value, json};

use crate::Point;
use crate::point::Measured;

/// It would make two runs of one sweep differ.
const REAL_TIME: &str = "node_cycles_per_second";

/// A row for each point, with the figures of `sim --json` under their dotted names.
pub fn points(keys: &[String], points: &[Point]) -> String {
    let (names, _): (Vec<String>, Vec<String>) = figures(&Report::default()).into_iter().unzip();
    let mut text = row(keys, names.iter().map(String::as_str).chain(["problems", "notes"]));
    for point in points {
        let mut cells = match point.report() {
            Some(report) => figures(report).into_iter().map(|(_, value)| value).collect(),
            None => Vec::from_iter(
                names.iter().map(|name| if name == "ok" { "false" } else { "" }.to_owned()),
            ),
        };
        cells.push(point.problems().join("; "));
        cells.push(point.report().map(|report| report.notes.join("; ")).unwrap_or_default());
        text += &row(&point.values, cells);
    }
    text
}

/// A row for each ring of each point.
pub fn rings(keys: &[String], points: &[Point]) -> String {
    table(keys, points, ["ring", "load"], |measured| {
        measured
            .report
            .rings
            .iter()
            .map(|ring| [ring.name.clone(), ring.load.to_string()])
            .collect()
    })
}

/// A row for each flow in each phase of each point.
pub fn flows(keys: &[String], points: &[Point]) -> String {
    let names = [
        "sender",
        "receiver",
        "phase",
        "start",
        "end",
        "delivered",
        "bytes_per_cycle",
        "latency_cycles.p50",
        "latency_cycles.max",
    ];
    table(keys, points, names, |measured| {
        let rows = measured.shares.iter().map(|share| {
            let [from, to] =
                [0, 1].map(|end| share.flow.map_or("all".to_owned(), |flow| flow[end].to_string()));
            let [median, longest] =
                [0, 1].map(|which| optional(share.latency.map(|both| both[which])));
            let [start, end, delivered] =
                [share.cycles.start, share.cycles.end, share.delivered as u64]
                    .map(|number| number.to_string());
            [
                from,
                to,
                share.phase.to_owned(),
                start,
                end,
                delivered,
                optional(share.bytes_per_cycle),
                median,
                longest,
            ]
        });
        rows.collect()
    })
}

fn table<const N: usize>(
    keys: &[String],
    points: &[Point],
    names: [&str; N],
    rows: impl Fn(&Measured) -> Vec<[String; N]>,
) -> String {
    let mut text = row(keys, names);
    for point in points {
        text.extend(
            point.measured().into_iter().flat_map(&rows).map(|cells| row(&point.values, cells)),
        );
    }
    text
}

pub fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn figures(report: &Report) -> Vec<(String, String)> {
    fn flatten(name: &str, value: &Value) -> Vec<(String, String)> {
        match value {
            Value::Object(fields) => {
                let nested =
                    |(key, value)| flatten(format!("{name}.{key}").trim_start_matches('.'), value);
                fields.iter().filter(|(key, _)| *key != REAL_TIME).flat_map(nested).collect()
            }
            Value::Array(_) => Vec::new(),
            Value::String(text) => vec![(name.to_owned(), text.clone())],
            Value::Null => vec![(name.to_owned(), String::new())],
            Value::Bool(_) | Value::Number(_) => vec![(name.to_owned(), value.to_string())],
        }
    }
    flatten("", &json!(report))
}

pub fn row(first: &[String], rest: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let rest = Vec::from_iter(rest);
    let cells = first.iter().map(String::as_str).chain(rest.iter().map(AsRef::as_ref));
    Vec::from_iter(cells.map(cell)).join(",") + "\n"
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
fn cell(text: &str) -> Cow<'_, str> {
    let is_number = text.parse().is_ok_and(f64::is_finite);
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    let guard = if is_formula && !is_number { "'" } else { "" };
    if guard.is_empty() && !text.contains([',', ';', '"', '\n', '\r', '\t']) {
        return text.into();
    }
    format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
}
