//! The page's tables.

use scivia_sim::{Counters, Latency, Messages, Report};

use super::table::{Row, Table};
use crate::Study;
use crate::numbers::{flow_name, grouped, rounded};
use crate::phases::Share;
use crate::point::Measured;

const MOST_FLOWS: usize = 8;
const NOTHING: &str = "–";

/// A row for each point. `link` gives the id of a point's own section.
pub fn points(study: &Study, link: impl Fn(usize) -> Option<String>) -> Table {
    let measures = [
        ("Result", ""),
        ("Delivered", "messages"),
        ("Failed", "messages"),
        ("Median latency", "cycles"),
        ("99th percentile", "cycles"),
        ("Bandwidth", "bytes/cycle"),
        ("Busiest ring", "load"),
        ("Longest stall", "cycles"),
    ];
    let keys =
        ["Point"].into_iter().chain(study.keys.iter().map(String::as_str)).map(|key| (key, ""));
    let rows = study.points.iter().enumerate().map(|(index, point)| {
        let figures = point.report().map_or_else(
            || [NOTHING; 7].map(str::to_owned),
            |report| {
                let (Messages { delivered, failed, .. }, Latency { p50, p99, .. }) =
                    (report.messages, report.latency_cycles);
                let busiest = report.rings.iter().map(|ring| ring.load).fold(0.0, f64::max);
                let [delivered, failed, p50, p99, stall] =
                    [delivered, failed, p50, p99, report.longest_stall_cycles].map(grouped);
                [
                    delivered,
                    failed,
                    p50,
                    p99,
                    rounded(report.bytes_per_cycle),
                    percent(busiest),
                    stall,
                ]
            },
        );
        let result = [if point.is_ok() { "ok" } else { "failed" }.to_owned()];
        let cells = [&[(index + 1).to_string()], &point.values[..], &result, &figures].concat();
        Row { cells, link: link(index), has_failed: !point.is_ok(), ..Row::default() }
    });
    Table {
        title: "Every point",
        caption: if study.is_ok() { "" } else { "Those that failed are left out of the curves." }
            .to_owned(),
        columns: columns(keys.chain(measures)),
        names: study.keys.len() + 2,
        rows: rows.collect(),
    }
}

pub fn summary(report: &Report, clock_hz: u64) -> Table {
    let Messages { sent, delivered, failed, lost, duplicated, corrupted, reordered, .. } =
        report.messages;
    let Latency { min, p50, p99, max, .. } = report.latency_cycles;
    let Counters { crc_errors, busy_retries, resends, tlb_misses, .. } = report.counters;
    let list = |numbers: &[u64]| Vec::from_iter(numbers.iter().copied().map(grouped)).join(" / ");
    let time = |cycles: u64| {
        format!("{} cycles, {} µs", grouped(cycles), rounded(cycles as f64 * 1e6 / clock_hz as f64))
    };
    let megabytes = rounded(report.bytes_per_cycle * clock_hz as f64 / 1e6);
    let rows = [
        ("Messages sent / delivered / failed", list(&[sent, delivered, failed])),
        (
            "Lost / duplicated / corrupted / reordered",
            list(&[lost, duplicated, corrupted, reordered]),
        ),
        ("Bandwidth", format!("{} bytes/cycle, {megabytes} MB/s", rounded(report.bytes_per_cycle))),
        ("Median latency", time(p50)),
        ("Shortest / 99th percentile / longest", list(&[min, p99, max]) + " cycles"),
        ("Longest stall", time(report.longest_stall_cycles)),
        ("Duration", time(report.cycles)),
        ("Fairness (Jain)", format!("{:.3}", report.fairness)),
        ("Bit errors / CRC errors", list(&[report.bit_errors, crc_errors])),
        ("Busy retries / resends / TLB misses", list(&[busy_retries, resends, tlb_misses])),
    ];
    Table {
        title: "Summary",
        caption: format!("Times are at {} MHz.", clock_hz as f64 / 1e6),
        columns: columns([("Measure", ""), ("Value", "")]),
        names: 1,
        rows: rows
            .map(|(name, value)| Row { cells: vec![name.to_owned(), value], ..Row::default() })
            .into(),
    }
}

/// Each flow in each phase; or only their sum, if they are many. Nothing if the summary says it all.
pub fn flows(Measured { report, shares, .. }: &Measured) -> Option<Table> {
    let shown = Vec::from_iter(
        shares.iter().filter(|share| share.flow.is_none() || report.flows.len() <= MOST_FLOWS),
    );
    let row = |share: &&Share| {
        let starts_a_group = share.cycles.start == 0;
        let flow = share.flow.map_or("all".to_owned(), flow_name);
        let [median, longest] = [0, 1].map(|which| share.latency.map(|both| grouped(both[which])));
        let figures = [
            Some(grouped(share.delivered as u64)),
            share.bytes_per_cycle.map(rounded),
            median,
            longest,
        ];
        let mut cells =
            vec![if starts_a_group { flow } else { String::new() }, share.phase.to_owned()];
        cells.extend(figures.map(|figure| figure.unwrap_or(NOTHING.to_owned())));
        Row { cells, starts_a_group, ..Row::default() }
    };
    let turns = shares.iter().skip(1).take_while(|share| share.cycles.start > 0);
    let turns = turns
        .map(|share| format!("“{}” begins at cycle {}", share.phase, grouped(share.cycles.start)));
    let turns = Vec::from_iter(turns).join(", and ");
    (shown.len() > 1).then(|| Table {
        title: "Flows",
        caption: if turns.is_empty() { turns } else { format!("Around the faults: {turns}.") },
        columns: columns([
            ("Flow", ""),
            ("Phase", ""),
            ("Delivered", "messages"),
            ("Bandwidth", "bytes/cycle"),
            ("Median latency", "cycles"),
            ("Longest", "cycles"),
        ]),
        names: 2,
        rows: shown.iter().map(row).collect(),
    })
}

pub fn percent(load: f64) -> String {
    format!("{:.0}%", 100.0 * load)
}

fn columns<'a>(
    columns: impl IntoIterator<Item = (&'a str, &'static str)>,
) -> Vec<(String, &'static str)> {
    columns.into_iter().map(|(name, unit)| (name.to_owned(), unit)).collect()
}
