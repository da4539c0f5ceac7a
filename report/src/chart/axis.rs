//! An axis: its range, its scale and its ticks.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::clipped;
use crate::numbers::grouped;

/// Values that spread by more than this factor get a logarithmic scale.
const WIDE: f64 = 30.0;
/// How many letters fit side by side along the bottom.
const LETTERS: usize = 76;

#[derive(Clone, Debug)]
pub struct Axis {
    pub title: String,
    range: Range<f64>,
    is_logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to a round number that is at least `most`.
    pub fn linear(title: &str, most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        let power = 10_f64.powf((most / 7.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|n| n * power).into_iter().find(|step| most / step <= 7.0);
        let step = step.unwrap_or(10.0 * power);
        let count = (most / step - 1e-9).ceil();
        let ticks = (0..=count as u32).map(|index| tick(f64::from(index) * step, step)).collect();
        Self { title: title.to_owned(), range: 0.0..count * step, is_logarithmic: false, ticks }
    }

    /// From 0 to exactly `end`.
    pub fn up_to(title: &str, end: f64) -> Self {
        let mut axis = Self::linear(title, end);
        axis.range.end = end;
        axis.ticks.retain(|tick| tick.0 <= end);
        axis
    }

    /// Linear from 0, or in decades if the values spread widely.
    pub fn fitting(title: &str, values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = extremes(values);
        if !is_wide(least, most) {
            return Self::linear(title, most * 1.03);
        }
        let decades = least.log10().floor() as i32..=most.log10().ceil() as i32;
        let ticks =
            Vec::from_iter(decades.map(|decade| 10_f64.powi(decade)).map(|at| tick(at, at)));
        let range = ticks[0].0..ticks[ticks.len() - 1].0;
        Self { title: title.to_owned(), range, is_logarithmic: true, ticks }
    }

    /// For values that the user chose. If they spread widely, or are `sizes`, the scale is
    /// logarithmic and the ticks are the values as they were typed.
    pub fn chosen(title: &str, values: &[(f64, &str)], sizes: bool) -> Self {
        let (least, most) = extremes(values.iter().map(|value| value.0));
        if !(is_wide(least, most) || sizes && least > 0.0 && most > least) {
            return Self::linear(title, most);
        }
        let slack = (most / least).powf(0.04);
        Self::labelled(title, least / slack..most * slack, true, values)
    }

    /// The first name stands at 0, the next at 1, and so on.
    pub fn named(title: &str, names: &[&str]) -> Self {
        let places = Vec::from_iter((0..).map(f64::from).zip(names.iter().copied()));
        Self::labelled(title, -0.5..names.len() as f64 - 0.5, false, &places)
    }

    /// Leaves out each label that would touch the one before.
    fn labelled(
        title: &str,
        range: Range<f64>,
        is_logarithmic: bool,
        labels: &[(f64, &str)],
    ) -> Self {
        let mut axis = Self { title: title.to_owned(), range, is_logarithmic, ticks: Vec::new() };
        let mut labels = labels.to_vec();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (room, mut free_from) = ((LETTERS / labels.len()).max(12) - 2, f64::MIN);
        for (value, label) in labels {
            let label = clipped(label, room);
            let (centre, reach) =
                (axis.fraction(value) * LETTERS as f64, label.chars().count() as f64 / 2.0);
            if centre - reach >= free_from {
                free_from = centre + reach + 1.0;
                axis.ticks.push((value, label));
            }
        }
        axis
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        (scaled(value) - scaled(self.range.start))
            / (scaled(self.range.end) - scaled(self.range.start))
    }

    pub fn longest_label(&self) -> usize {
        self.ticks.iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0)
    }
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, 0.0), |(least, most), value| (least.min(value), most.max(value)))
}

fn is_wide(least: f64, most: f64) -> bool {
    least > 0.0 && most / least > WIDE
}

fn tick(value: f64, step: f64) -> (f64, String) {
    let label = match step {
        _ if value == 0.0 => "0".to_owned(),
        ..1e-4 => format!("{value:.1e}"),
        ..1.0 => format!("{value:.*}", (-step.log10() - 1e-9).ceil() as usize),
        _ => grouped(value.round() as u64),
    };
    (value, label)
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.fraction(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks
            .iter()
            .filter(|_| !hint.weight().allow_light_points())
            .map(|tick| tick.0)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|tick| tick.0 == *value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis) -> String {
        Vec::from_iter(axis.ticks.into_iter().map(|tick| tick.1)).join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(labels(Axis::linear("", 0.33)), "0 0.05 0.10 0.15 0.20 0.25 0.30 0.35");
        assert_eq!(labels(Axis::linear("", 0.0)), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(Axis::up_to("", 9000.0)), "0 2,000 4,000 6,000 8,000");
        assert_eq!(labels(Axis::fitting("", [150.0, 9000.0].into_iter())), "100 1,000 10,000");
    }

    #[test]
    fn sizes_keep_their_spelling_and_never_overlap() {
        let sizes = [(4096.0, "4KiB"), (64.0, "64"), (65.0, "65"), (512.0, "512")];
        let axis = Axis::chosen("", &sizes, true);
        assert!((axis.fraction(512.0) - 0.5).abs() < 1e-9);
        assert_eq!(labels(axis), "64 512 4KiB");
    }
}
