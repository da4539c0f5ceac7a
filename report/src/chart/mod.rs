//! What a plot shows, apart from how it is drawn.

mod axis;
mod draw;

pub use axis::Axis;
use scivia_gen::markup::printable;

/// How many series can be told apart in one plot.
pub const COLOURS: usize = draw::PALETTE.len();

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Moments on the x axis, such as faults, with their names.
    pub marks: Vec<(f64, String)>,
}

pub struct Series {
    /// One with no name is left out of the legend.
    pub name: String,
    /// Which colour and marker it has. With none it is black, as a sum is.
    pub colour: Option<usize>,
    pub line: Line,
    pub has_markers: bool,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Line {
    Solid,
    Dashed,
    None,
    /// A bar up to each point. All series of its chart have bars, and stand side by side.
    Bars,
}

/// The highest value of any series.
pub fn peak(series: &[Series]) -> f64 {
    heights(series).fold(0.0, f64::max)
}

pub fn heights(series: &[Series]) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|series| &series.points).map(|point| point.1)
}

/// At most `letters` long. The middle goes, as names in a sweep often differ only at the end.
fn clipped(text: &str, letters: usize) -> String {
    let all = Vec::from_iter(printable(text).chars());
    if all.len() <= letters {
        return String::from_iter(all);
    }
    let (head, tail) = (&all[..(letters - 1) / 2], &all[all.len() - letters / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
