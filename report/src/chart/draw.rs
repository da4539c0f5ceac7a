//! Draws a chart as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use scivia_gen::markup::Escaped;

use super::{Axis, Chart, Line, Series, clipped};

/// Colours that stay apart for readers who are colour-blind. Markers differ too, for print.
pub const PALETTE: [RGBColor; 8] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x5d, 0x3a, 0x9b),
    RGBColor(0x80, 0x80, 0x80),
];
const INK: RGBColor = RGBColor(0x1f, 0x24, 0x30);
const GRID: RGBColor = RGBColor(0xe3, 0xe6, 0xea);
const FAULT: RGBColor = RGBColor(0xd1, 0x1a, 0x2a);

/// The library rounds to whole pixels, so it draws at this many times the size shown.
const ZOOM: i32 = 2;
const WIDTH: i32 = 1120;
const HEIGHT: i32 = 660;
const LETTER: i32 = 13;
const ROW: i32 = 34;
const RIGHT_MARGIN: i32 = 44;
const SAMPLE: i32 = 52;
/// Of the distance between two groups of bars.
const BARS_WIDTH: f64 = 0.6;
/// Marks whose names find no room in this many rows keep only their line.
const MARK_ROWS: usize = 3;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
/// A thing, and its place in rows above the plot.
type Placed<T> = (T, i32, i32);

impl Chart {
    pub fn svg(&self, title: &str) -> String {
        let left = 70 + LETTER * self.y.longest_label() as i32;
        let (legend, marks) = (self.legend(left), self.mark_names(left));
        let top = 16 + ROW * (rows(&legend).max(1) + rows(&marks));
        let (mut text, height) = (String::new(), HEIGHT + top);
        let draw = |area: Area| {
            area.fill(&WHITE)?;
            self.plot(&area, left, top)?;
            for (name, x, row) in &marks {
                area.draw_text(
                    name,
                    &font(27).color(&FAULT).pos(anchor(HPos::Center)),
                    (*x, top - 16 - ROW * row),
                )?;
            }
            legend
                .iter()
                .try_for_each(|&(series, x, row)| explain(&area, series, (x, 22 + ROW * row)))?;
            area.present()
        };
        draw(SVGBackend::with_string(&mut text, (WIDTH as u32, height as u32)).into_drawing_area())
            .expect("a string takes any drawing");
        let (_, body) = text.split_once('>').expect("the drawing starts with a tag");
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {WIDTH} {height}" role="img" stroke-linejoin="round"><title>{}</title>{body}"#,
            WIDTH / ZOOM,
            height / ZOOM,
            Escaped(title),
        )
    }

    fn plot(&self, area: &Area, left: i32, top: i32) -> Drawn {
        let mut chart = ChartBuilder::on(area)
            .margin_top(top)
            .margin_right(RIGHT_MARGIN)
            .margin_left(8)
            .margin_bottom(8)
            .x_label_area_size(84)
            .y_label_area_size(left - 8)
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        let title = |axis: &Axis| clipped(&axis.title, 70);
        chart
            .configure_mesh()
            .bold_line_style(GRID.stroke_width(2))
            .axis_style(INK.stroke_width(2))
            .set_all_tick_mark_size(8)
            .label_style(font(29))
            .axis_desc_style(font(32))
            .x_desc(title(&self.x))
            .y_desc(title(&self.y))
            .draw()?;
        let heights = self.y.range();
        for (x, _) in &self.marks {
            let ends = [heights.start, heights.end].map(|y| chart.backend_coord(&(*x, y)));
            stroke(area, ends.to_vec(), Line::Dashed, FAULT.stroke_width(2))?;
        }
        self.series.iter().zip(0..).try_for_each(|(series, nth)| {
            if series.line == Line::Bars {
                let width = BARS_WIDTH / self.series.len() as f64;
                return series.points.iter().try_for_each(|&(x, y)| {
                    let left = x - BARS_WIDTH / 2.0 + width * f64::from(nth);
                    let corners = [(left, y), (left + width, heights.start)];
                    let corners = corners.map(|corner| chart.backend_coord(&corner));
                    area.draw(&Rectangle::new(corners, colour(series).filled()))
                });
            }
            let points =
                Vec::from_iter(series.points.iter().map(|point| chart.backend_coord(point)));
            stroke(area, points.clone(), series.line, colour(series).stroke_width(3))?;
            points.into_iter().try_for_each(|point| marker(area, series, point))
        })
    }

    fn legend(&self, left: i32) -> Vec<Placed<&Series>> {
        let (mut x, mut row) = (left, 0);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let entries = named.map(|series| {
            let width = SAMPLE + 36 + LETTER * legend_name(series).chars().count() as i32;
            if x > left && x + width > WIDTH + 24 {
                (x, row) = (left, row + 1);
            }
            x += width;
            (series, x - width, row)
        });
        entries.collect()
    }

    fn mark_names(&self, left: i32) -> Vec<Placed<String>> {
        let mut free_from = [i32::MIN; MARK_ROWS];
        let names = self.marks.iter().filter_map(|(at, name)| {
            let name = clipped(name, 40);
            let reach = LETTER * name.chars().count() as i32 / 2;
            let x = self.x.map(at, (left, WIDTH - RIGHT_MARGIN)).clamp(reach, WIDTH - reach);
            let row = free_from.iter().position(|&free| x - reach >= free)?;
            free_from[row] = x + reach + LETTER;
            Some((name, x, row as i32))
        });
        names.collect()
    }
}

fn rows<T>(placed: &[Placed<T>]) -> i32 {
    placed.iter().map(|(_, _, row)| row + 1).max().unwrap_or(0)
}

fn legend_name(series: &Series) -> String {
    clipped(&series.name, 68)
}

/// One entry of the legend.
fn explain(area: &Area, series: &Series, (x, y): (i32, i32)) -> Drawn {
    stroke(area, vec![(x, y), (x + SAMPLE, y)], series.line, colour(series).stroke_width(3))?;
    marker(area, series, (x + SAMPLE / 2, y))?;
    area.draw_text(&legend_name(series), &font(29).pos(anchor(HPos::Left)), (x + SAMPLE + 10, y))
}

fn stroke(area: &Area, points: Vec<(i32, i32)>, line: Line, style: ShapeStyle) -> Drawn {
    match line {
        Line::Solid => area.draw(&PathElement::new(points, style)),
        Line::Dashed => area.draw(&plotters::element::DashedPathElement::new(points, 10, 8, style)),
        Line::Bars => area.draw(&PathElement::new(points, style.stroke_width(16))),
        Line::None => Ok(()),
    }
}

/// Hollow on a dashed line. With no line it is clear, so that one cannot hide another.
fn marker(area: &Area, series: &Series, (x, y): (i32, i32)) -> Drawn {
    if !series.has_markers {
        return Ok(());
    }
    let fill = match series.line {
        Line::Solid | Line::Bars => colour(series).to_rgba(),
        Line::Dashed => WHITE.to_rgba(),
        Line::None => TRANSPARENT,
    };
    let edge = colour(series).stroke_width(2);
    let corners: &[(i32, i32)] = match series.colour.unwrap_or(0) % 4 {
        1 => &[(-6, -6), (6, -6), (6, 6), (-6, 6)],
        2 => &[(0, -8), (8, 6), (-8, 6)],
        3 => &[(0, -8), (8, 0), (0, 8), (-8, 0)],
        _ => {
            // A clear circle must show inside a square at the same place.
            let radius = if series.line == Line::None { 3 } else { 6 };
            return [fill.filled(), edge]
                .into_iter()
                .try_for_each(|style| area.draw(&Circle::new((x, y), radius, style)));
        }
    };
    let outline =
        Vec::from_iter(corners.iter().chain(&corners[..2]).map(|(dx, dy)| (x + dx, y + dy)));
    area.draw(&Polygon::new(outline.clone(), fill))?;
    area.draw(&PathElement::new(outline, edge))
}

fn colour(series: &Series) -> RGBColor {
    series.colour.map_or(INK, |index| PALETTE[index % PALETTE.len()])
}

fn font(size: u32) -> TextStyle<'static> {
    ("Helvetica, Arial, sans-serif", size).into_font().color(&INK)
}

fn anchor(side: HPos) -> Pos {
    Pos::new(side, VPos::Center)
}
