//! Text in columns, for a terminal.

use std::fmt;

/// Sets each cell to the right. Every row has as many as the first.
pub fn write(out: &mut fmt::Formatter, rows: &[Vec<String>]) -> fmt::Result {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:>0$}", width(column)));
        writeln!(out, "{}", Vec::from_iter(cells).join("  "))
    })
}
