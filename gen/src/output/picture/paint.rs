//! Draws a scene. It uses no style sheet and no ids, so that any editor reads the result, and any
//! number of pictures can share a page.

use std::collections::BTreeSet;
use std::fmt::{Formatter, Result};

use super::Picture;
use super::scene::{Cable, NODE_RADIUS, Scene, Track, Xy, label_reach, text_width};
use crate::output::markup::Escaped;

const INK: &str = "#1f2430";
const FAULT: &str = "#d11a2a";
const FAMILIES: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56b4e9"];
/// From idle to full. Each is darker than the last, so that they also work in grey.
const SHADES: [[f64; 3]; 4] =
    [[196.0, 204.0, 214.0], [72.0, 176.0, 190.0], [34.0, 104.0, 178.0], [28.0, 22.0, 92.0]];
const MARGIN: f64 = 10.0;
const LINE: f64 = 17.0;
const SCALE_STEPS: u32 = 20;
const SCALE_WIDTH: f64 = 140.0;

pub fn document(picture: &Picture, scene: &Scene, out: &mut Formatter) -> Result {
    let remarks = remarks(picture, scene);
    let (mut low, mut high) = bounds(picture, scene);
    let (centre, mut foot) = ((low.0 + high.0) / 2.0, high.1 + MARGIN + LINE);
    let widest = remarks.iter().map(|text| 0.8 * text_width(text)).fold(260.0, f64::max);
    (low.0, high.0) = (low.0.min(centre - widest / 2.0), high.0.max(centre + widest / 2.0));
    high.1 +=
        MARGIN + LINE * (remarks.len() as f64 + 1.4 * f64::from(picture.loads.is_some()) + 0.3);
    let (Xy(x, y), Xy(width, height)) =
        (low - Xy(MARGIN, MARGIN), high - low + Xy(MARGIN, MARGIN) * 2.0);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="{x:.0} {y:.0} {width:.0} {height:.0}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" text-anchor="middle" fill="{INK}">
<title>{}: {}</title>
<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" fill="white"/>"#,
        Escaped(picture.design.name()),
        picture.caption(),
    )?;
    scene.tracks.iter().try_for_each(|track| ring(picture, track, out))?;
    let is_cut = |track: &&Track| picture.cut.contains(&picture.design.rings()[track.ring].name);
    scene.tracks.iter().filter(is_cut).try_for_each(|track| cross(&track.cables[0], out))?;
    for &(id, place) in &scene.nodes {
        let is_repeated = scene.nodes.iter().filter(|other| other.0 == id).count() > 1;
        node(picture, id, place, is_repeated, out)?;
    }
    if picture.loads.is_some() {
        scale(Xy(centre - SCALE_WIDTH / 2.0 + 20.0, foot), out)?;
        foot += 1.4 * LINE;
    }
    for (remark, line) in remarks.iter().zip(0..) {
        text(
            Xy(centre, foot + LINE * f64::from(line)),
            r##" font-size="11" fill="#555c68""##,
            remark,
            out,
        )?;
    }
    writeln!(out, "</svg>")
}

fn remarks(picture: &Picture, scene: &Scene) -> Vec<String> {
    let design = picture.design;
    let shown = BTreeSet::from_iter(scene.nodes.iter().map(|node| node.0));
    let mut remarks = Vec::from_iter(scene.hint.map(str::to_owned));
    if shown.len() < design.nodes() || scene.tracks.len() < design.rings().len() {
        let (nodes, rings) = (design.nodes(), design.rings().len());
        let rings = if rings > 1 {
            format!(" and {} of {rings} rings", scene.tracks.len())
        } else {
            String::new()
        };
        remarks.push(format!(
            "Abridged to {} of {nodes} nodes{rings}; dotted cables skip some.",
            shown.len()
        ));
    }
    let marks = [
        (shown.iter().any(|&id| design.topology().is_switch(id)), "Squares are switches."),
        (!picture.cut.is_empty(), "A cross marks a cut cable."),
        (!picture.killed.is_empty(), "Red nodes were killed."),
    ];
    remarks.extend(marks.iter().filter(|mark| mark.0).map(|mark| mark.1.to_owned()));
    remarks
}

fn bounds(picture: &Picture, scene: &Scene) -> (Xy, Xy) {
    let nodes = scene.nodes.iter().map(|node| (node.1, Xy(NODE_RADIUS, NODE_RADIUS)));
    let tracks = scene.tracks.iter().flat_map(|track| {
        let points = track.cables.iter().flat_map(|cable| &cable.points);
        let label = (track.label, label_reach(&picture.design.rings()[track.ring].name));
        points.map(|&point| (point, Xy(4.0, 4.0))).chain([label])
    });
    nodes.chain(tracks).fold((Xy::default(), Xy::default()), |(low, high), (place, reach)| {
        let (from, to) = (place - reach, place + reach);
        (Xy(low.0.min(from.0), low.1.min(from.1)), Xy(high.0.max(to.0), high.1.max(to.1)))
    })
}

fn ring(picture: &Picture, track: &Track, out: &mut Formatter) -> Result {
    let name = &picture.design.rings()[track.ring].name;
    let load = picture.loads.as_ref().and_then(|loads| loads.get(track.ring)).copied();
    let (colour, width) = match load {
        Some(load) => (shade(load), 1.5 + 3.0 * load.clamp(0.0, 1.0)),
        None => (FAMILIES[track.family % FAMILIES.len()].to_owned(), 1.8),
    };
    writeln!(out, r#"<g class="ring" fill="{colour}"><title>ring {}</title>"#, Escaped(name))?;
    for cable in &track.cables {
        let dots = if cable.skips { r#" stroke-dasharray="0.1 7""# } else { "" };
        writeln!(
            out,
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width:.1}" stroke-linecap="round" stroke-linejoin="round"{dots}/>"#,
            points(&cable.points),
        )?;
        if !cable.skips {
            arrow(cable, 3.2 + 0.8 * width, out)?;
        }
    }
    match load {
        Some(load) => {
            text(track.label - Xy(0.0, 7.0), &format!(r#" fill="{INK}""#), name, out)?;
            let percent = format!("{:.0}%", 100.0 * load);
            text(
                track.label + Xy(0.0, 7.0),
                &format!(r#" fill="{INK}" font-weight="bold""#),
                &percent,
                out,
            )?;
        }
        None => text(track.label, r#" font-weight="bold""#, name, out)?,
    }
    writeln!(out, "</g>")
}

fn arrow(cable: &Cable, size: f64, out: &mut Formatter) -> Result {
    let (middle, along) = cable.middle();
    let (ahead, aside) = (along * (1.2 * size), along.left() * size);
    let corners = [middle + ahead, middle - ahead + aside, middle - ahead - aside];
    writeln!(out, r#"<polygon points="{}"/>"#, points(&corners))
}

fn cross(cable: &Cable, out: &mut Formatter) -> Result {
    let Xy(x, y) = cable.middle().0;
    writeln!(
        out,
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="10" fill="white"/><path class="cut" d="M{x:.1} {y:.1}m-6-6l12 12m0-12l-12 12" stroke="{FAULT}" stroke-width="3" stroke-linecap="round"/>"#
    )
}

fn node(picture: &Picture, id: usize, place: Xy, is_repeated: bool, out: &mut Formatter) -> Result {
    let is_switch = picture.design.topology().is_switch(id);
    let (fill, ink) = match (picture.killed.contains(&id), is_switch) {
        (true, _) => (FAULT, "white"),
        (_, true) => ("#e6e9ee", INK),
        _ => ("white", INK),
    };
    write!(out, r#"<g class="{}">"#, if is_switch { "switch" } else { "node" })?;
    for radius in is_repeated.then_some(NODE_RADIUS + 3.0).into_iter().chain([NODE_RADIUS]) {
        let (Xy(x, y), side) = (place - Xy(radius, radius), 2.0 * radius);
        let corner = if is_switch { 3.0 } else { radius };
        write!(
            out,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{side}" height="{side}" rx="{corner}" fill="{fill}" stroke="{INK}" stroke-width="1.2"/>"#
        )?;
    }
    let size = if id < 1000 { 12 } else { 10 };
    text(place, &format!(r#" font-size="{size}" fill="{ink}""#), &id.to_string(), out)?;
    writeln!(out, "</g>")
}

fn scale(start: Xy, out: &mut Formatter) -> Result {
    let step = SCALE_WIDTH / f64::from(SCALE_STEPS);
    for index in 0..SCALE_STEPS {
        let Xy(x, y) = start + Xy(step * f64::from(index), -4.0);
        let (colour, width) = (shade(f64::from(index) / f64::from(SCALE_STEPS - 1)), step + 0.5);
        write!(out, r#"<rect x="{x:.1}" y="{y:.1}" width="{width}" height="8" fill="{colour}"/>"#)?;
    }
    text(start - Xy(6.0, 0.0), r#" font-size="11" text-anchor="end""#, "Ring load: 0%", out)?;
    text(start + Xy(SCALE_WIDTH + 6.0, 0.0), r#" font-size="11" text-anchor="start""#, "100%", out)
}

fn shade(load: f64) -> String {
    let position = load.clamp(0.0, 1.0) * (SHADES.len() - 1) as f64;
    let below = (position as usize).min(SHADES.len() - 2);
    let (from, to, part) = (SHADES[below], SHADES[below + 1], position - below as f64);
    let [red, green, blue] = [0, 1, 2].map(|hue| (from[hue] + (to[hue] - from[hue]) * part) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn text(Xy(x, y): Xy, attributes: &str, text: &str, out: &mut Formatter) -> Result {
    write!(out, r#"<text x="{x:.1}" y="{:.1}"{attributes}>{}</text>"#, y + 4.0, Escaped(text))
}

fn points(points: &[Xy]) -> String {
    Vec::from_iter(points.iter().map(|Xy(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}
