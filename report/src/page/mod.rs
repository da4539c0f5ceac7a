//! A study as one HTML document. Its policy forbids scripts and requests, and it needs neither.

mod results;
mod table;

use std::fmt::{self, Formatter};

use scivia_gen::Picture;
use scivia_gen::markup::Escaped;

use crate::plots::{Figure, Gallery};
use crate::{Point, Study};

const STYLE: &str = include_str!("style.css");
/// With more points than this, only the last and those that failed start unfolded.
const MOST_UNFOLDED: usize = 4;
/// A picture shows at least this many rings; with more, they are also listed.
const MOST_UNLISTED: usize = 12;

pub fn document(study: &Study, gallery: &Gallery) -> String {
    fmt::from_fn(|out| {
        head(study, out)?;
        match (&study.keys[..], &gallery.points[..]) {
            ([], [(index, figures)]) => run(&study.points[*index], figures, out)?,
            _ => sweep(study, gallery, out)?,
        }
        let version = env!("CARGO_PKG_VERSION");
        writeln!(out, r#"<p class="aside">Simulated cycle by cycle on the generated Verilog, by scivia {version}.</p>"#)?;
        writeln!(out, "</body>\n</html>")
    })
    .to_string()
}

fn head(study: &Study, out: &mut Formatter) -> fmt::Result {
    let describe = |point: &Point| {
        format!("{}: {}", point.design.name(), Picture::new(&point.design).caption())
    };
    let mut designs = Vec::from_iter(study.points.iter().map(describe));
    designs.dedup();
    let title = match &designs[..] {
        [only] => only.clone(),
        _ => format!("Sweep of {}", study.keys.join(", ")),
    };
    let (count, failed) =
        (study.points.len(), study.points.iter().filter(|point| !point.is_ok()).count());
    let verdict = match (count, failed) {
        (1, 0) => "The run is ok.".to_owned(),
        (1, _) => "The run failed.".to_owned(),
        (2, 0) => "Both points are ok.".to_owned(),
        (_, 0) => format!("All {count} points are ok."),
        _ => format!("{failed} of {count} points failed."),
    };
    let (title, class) = (Escaped(&title), if failed == 0 { "aside" } else { "failed" });
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{title}</h1>
<pre>{}</pre>
<p class="{class}">{verdict}</p>"#,
        Escaped(&study.command),
    )
}

fn sweep(study: &Study, gallery: &Gallery, out: &mut Formatter) -> fmt::Result {
    let id = |index: usize| format!("point-{}", index + 1);
    writeln!(out, r#"<h2>Results</h2><div class="figures">"#)?;
    gallery.comparisons.iter().try_for_each(|one| figure(one, out))?;
    let link = |index| gallery.points.iter().any(|(shown, _)| *shown == index).then(|| id(index));
    writeln!(out, "</div>{}<h2>Points</h2>", results::points(study, link))?;
    let (shown, count) = (gallery.points.len(), study.points.len());
    if shown < count {
        writeln!(
            out,
            r#"<p class="aside">{shown} of the {count} points: failures first, and an even spread of the others.</p>"#
        )?;
    }
    for (nth, (index, figures)) in gallery.points.iter().enumerate() {
        let point = &study.points[*index];
        let open =
            if shown <= MOST_UNFOLDED || nth + 1 == shown || !point.is_ok() { " open" } else { "" };
        let label = point.label(&study.keys, |_| true);
        writeln!(
            out,
            r#"<details class="point"{open}><summary>{}. {}</summary><div id="{}">"#,
            index + 1,
            Escaped(&label),
            id(*index)
        )?;
        run(point, figures, out)?;
        writeln!(out, "</div></details>")?;
    }
    Ok(())
}

fn run(point: &Point, figures: &[Figure], out: &mut Formatter) -> fmt::Result {
    let notes = point.report().map_or(&[][..], |report| &report.notes);
    for (class, texts) in [("problem", point.problems()), ("aside", notes)] {
        texts
            .iter()
            .try_for_each(|text| writeln!(out, r#"<p class="{class}">{}</p>"#, Escaped(text)))?;
    }
    writeln!(out, r#"<div class="figures">"#)?;
    let (topology, plots) = figures.split_at(1);
    figure(&topology[0], out)?;
    if let Some(measured) = point.measured() {
        write!(out, "{}", results::summary(&measured.report, point.design.clock_hz()))?;
        plots.iter().try_for_each(|plot| figure(plot, out))?;
        results::flows(measured).iter().try_for_each(|table| write!(out, "{table}"))?;
    }
    writeln!(out, "</div>")?;
    if let Some(report) = point.report().filter(|report| report.rings.len() > MOST_UNLISTED) {
        write!(out, r#"<details><summary>The load of every ring</summary><ul class="loads">"#)?;
        for ring in &report.rings {
            write!(out, "<li>{} <b>{}</b></li>", Escaped(&ring.name), results::percent(ring.load))?;
        }
        writeln!(out, "</ul></details>")?;
    }
    let configuration = point.design.to_string();
    writeln!(
        out,
        "<details><summary>Configuration</summary><pre>{}</pre></details>",
        Escaped(&configuration)
    )
}

fn figure(Figure { title, caption, svg, .. }: &Figure, out: &mut Formatter) -> fmt::Result {
    writeln!(
        out,
        "<figure>{svg}<figcaption><b>{}.</b> {}</figcaption></figure>",
        Escaped(title),
        Escaped(caption)
    )
}
