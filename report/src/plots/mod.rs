//! Chooses and draws a study's figures. A new kind of plot is a function here that gives figures.

mod curves;
mod over_time;
mod topology;

use crate::chart::Chart;
use crate::{Point, Study};

/// Of a larger study, only this many points get figures of their own.
pub const MOST_DETAILED: usize = 48;

pub struct Figure {
    /// Where it goes in a sweep's folder.
    pub path: String,
    pub title: String,
    pub caption: String,
    pub svg: String,
}

pub struct Gallery {
    pub comparisons: Vec<Figure>,
    /// A point's index, and its own figures.
    pub points: Vec<(usize, Vec<Figure>)>,
}

pub fn draw(study: &Study) -> Gallery {
    let of_point = |index: usize| {
        let point = &study.points[index];
        let mut figures = vec![topology::figure(point)];
        figures.extend(point.measured().into_iter().flat_map(over_time::of_run));
        figures
            .iter_mut()
            .for_each(|figure| figure.path = format!("points/{}-{}", index + 1, figure.path));
        (index, figures)
    };
    Gallery {
        comparisons: over_time::compared(study).into_iter().chain(curves::figures(study)).collect(),
        points: detailed(&study.points).into_iter().map(of_point).collect(),
    }
}

/// Failures first, and an even spread of the others.
fn detailed(points: &[Point]) -> Vec<usize> {
    let (others, mut chosen): (Vec<_>, Vec<_>) =
        (0..points.len()).partition(|&index| points[index].is_ok());
    chosen.truncate(MOST_DETAILED);
    let room = (MOST_DETAILED - chosen.len()).min(others.len());
    chosen.extend((0..room).map(|nth| others[nth * (others.len() - 1) / (room - 1).max(1)]));
    chosen.sort_unstable();
    chosen
}

impl Figure {
    fn plot(name: &str, title: &str, caption: String, chart: &Chart) -> Self {
        Self {
            path: format!("{name}.svg"),
            title: title.to_owned(),
            caption,
            svg: chart.svg(title),
        }
    }
}
