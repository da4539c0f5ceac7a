//! The costs of coherent accesses, as a table and as a plot.

use std::collections::BTreeMap;
use std::fmt;

use scivia_sim::sharing::Costs;

use crate::chart::{Axis, Chart, Line, Series, peak};
use crate::{columns, csv};

/// It prints as a table.
pub struct Sharing(pub Costs);

impl Sharing {
    /// The relative paths of [`files`](Self::files).
    pub const NAMES: [&str; 2] = ["sharing.csv", "sharing.svg"];

    /// The cost of a write against the number of sharers, as CSV and as a plot.
    pub fn files(&self) -> BTreeMap<String, String> {
        let writes = self.0.write_with_sharers.iter().enumerate();
        let rows = writes
            .clone()
            .map(|(sharers, cycles)| csv::row(&[sharers.to_string()], [cycles.to_string()]));
        let table = csv::row(&["sharers".into()], ["cycles"]) + &String::from_iter(rows);

        let points =
            Vec::from_iter(writes.map(|(sharers, &cycles)| (sharers as f64, cycles as f64)));
        let x = Axis::up_to("Other caches that hold the line", (points.len() - 1) as f64);
        let series = vec![Series {
            name: String::new(),
            colour: Some(0),
            line: Line::Solid,
            has_markers: true,
            points,
        }];
        let y = Axis::up_to("Cycles from AWVALID to BVALID", peak(&series));
        let plot = Chart { x, y, series, marks: Vec::new() }.svg("The cost of a write");
        Self::NAMES.map(String::from).into_iter().zip([table, plot]).collect()
    }
}

impl fmt::Display for Sharing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Costs { read_hit, write_hit, read_miss, write_miss, read_of_dirty_line, .. } = self.0;
        let single = [
            ("read, hit", read_hit),
            ("write, hit", write_hit),
            ("read, from memory", read_miss),
            ("write, from memory", write_miss),
            ("read, from a cache that wrote", read_of_dirty_line),
        ];
        let shared = self.0.write_with_sharers.iter().enumerate().skip(1);
        let mut rows = vec![vec!["access".to_owned(), "cycles".to_owned()]];
        rows.extend(single.map(|(name, cycles)| vec![name.to_owned(), cycles.to_string()]));
        rows.extend(shared.map(|(sharers, cycles)| {
            vec![format!("write, shared by {sharers}"), cycles.to_string()]
        }));
        columns::write(out, &rows)
    }
}
