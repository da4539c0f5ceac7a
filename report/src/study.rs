//! A set of runs, and all that is made from it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::numbers::{grouped, rounded};
use crate::{Point, csv, page, plots};

const RINGS: &str = "rings.csv";
const FLOWS: &str = "flows.csv";

/// Runs that differ in the values of some keys; or one run, and no key.
///
/// It prints as a table, and serialises as a list of its points.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) command: String,
    pub(crate) keys: Vec<String>,
    pub(crate) points: Vec<Point>,
}

impl Study {
    /// The name of the main table among [`files`](Self::files).
    pub const TABLE: &str = "sweep.csv";
    /// The name of the page among them.
    pub const PAGE: &str = "report.html";
    /// Those that every study has.
    pub const FIXED_FILES: [&str; 4] = [Self::TABLE, Self::PAGE, RINGS, FLOWS];

    /// `command` tells a reader of the page how to repeat it.
    pub fn new(command: String, keys: Vec<String>) -> Self {
        Self { command, keys, points: Vec::new() }
    }

    /// # Panics
    ///
    /// Unless the point has a value for each key.
    pub fn push(&mut self, point: Point) {
        self.insert(self.points.len(), point);
    }

    #[doc(hidden)]
    pub fn insert(&mut self, place: usize, point: Point) {
        assert_eq!(point.values.len(), self.keys.len(), "a point has a value for each key");
        self.points.insert(place, point);
    }

    pub fn is_ok(&self) -> bool {
        self.points.iter().all(Point::is_ok)
    }

    /// CSV, with a row for each point.
    pub fn table(&self) -> String {
        csv::points(&self.keys, &self.points)
    }

    /// One HTML document, with no script and no reference to another file.
    pub fn page(&self) -> String {
        page::document(self, &plots::draw(self))
    }

    /// The page, each of its pictures as SVG, and the tables, by their relative paths.
    pub fn files(&self) -> BTreeMap<String, String> {
        let gallery = plots::draw(self);
        let mut files = BTreeMap::from([
            (Self::TABLE.to_owned(), self.table()),
            (Self::PAGE.to_owned(), page::document(self, &gallery)),
            (RINGS.to_owned(), csv::rings(&self.keys, &self.points)),
            (FLOWS.to_owned(), csv::flows(&self.keys, &self.points)),
        ]);
        let of_points = gallery.points.into_iter().flat_map(|(_, figures)| figures);
        files.extend(
            gallery
                .comparisons
                .into_iter()
                .chain(of_points)
                .map(|figure| (figure.path, figure.svg)),
        );
        files
    }
}

impl Serialize for Study {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.points.iter().map(|point| point.json(&self.keys)))
    }
}

impl fmt::Display for Study {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = ["p50", "p99", "bytes/cycle", "stall"].map(str::to_owned);
        let mut rows = vec![([&self.keys[..], &names].concat(), "result".to_owned())];
        for point in &self.points {
            let figures = point.report().map(|report| {
                let [p50, p99, stall] = [
                    report.latency_cycles.p50,
                    report.latency_cycles.p99,
                    report.longest_stall_cycles,
                ]
                .map(grouped);
                [p50, p99, rounded(report.bytes_per_cycle), stall]
            });
            let cause = point.problems().first().and_then(|problem| problem.lines().next());
            let result = cause.map_or("ok".to_owned(), |cause| format!("FAILED: {cause}"));
            rows.push(([&point.values[..], &figures.unwrap_or_default()].concat(), result));
        }
        let width =
            |column: usize| rows.iter().map(|row| row.0[column].chars().count()).max().unwrap_or(0);
        let widths = Vec::from_iter((0..rows[0].0.len()).map(width));
        rows.iter().try_for_each(|(cells, result)| {
            cells
                .iter()
                .zip(&widths)
                .try_for_each(|(cell, &width)| write!(out, "{cell:>width$}  "))?;
            writeln!(out, "{result}")
        })
    }
}
