//! An HTML table. All that goes into it is text.

use std::fmt;

use scivia_gen::markup::Escaped;

pub struct Table {
    pub title: &'static str,
    pub caption: String,
    /// Each column's name and unit.
    pub columns: Vec<(String, &'static str)>,
    /// How many columns, from the left, hold names and not figures.
    pub names: usize,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    pub cells: Vec<String>,
    /// The id to which its first cell leads.
    pub link: Option<String>,
    pub starts_a_group: bool,
    pub has_failed: bool,
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let class = |column: usize| if column < self.names { r#" class="text""# } else { "" };
        write!(
            out,
            r#"<div class="table"><table><caption><b>{}.</b> {}</caption><thead><tr>"#,
            self.title,
            Escaped(&self.caption)
        )?;
        for (column, (name, unit)) in self.columns.iter().enumerate() {
            write!(
                out,
                r#"<th scope="col"{}>{}<small>{unit}</small></th>"#,
                class(column),
                Escaped(name)
            )?;
        }
        writeln!(out, "</tr></thead><tbody>")?;
        for row in &self.rows {
            out.write_str(match (row.has_failed, row.starts_a_group) {
                (true, _) => r#"<tr class="failed">"#,
                (_, true) => r#"<tr class="group">"#,
                _ => "<tr>",
            })?;
            for (column, cell) in row.cells.iter().enumerate() {
                let (class, cell) = (class(column), Escaped(cell));
                match row.link.as_deref().filter(|_| column == 0) {
                    Some(id) => {
                        write!(out, r##"<td{class}><a href="#{}">{cell}</a></td>"##, Escaped(id))?
                    }
                    None => write!(out, "<td{class}>{cell}</td>")?,
                }
            }
            writeln!(out, "</tr>")?;
        }
        writeln!(out, "</tbody></table></div>")
    }
}
