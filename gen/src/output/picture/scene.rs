//! Where a picture's nodes, cables and labels lie. Layouts make a scene, and `paint` draws it.

use std::ops::{Add, Mul, Sub};

pub const NODE_RADIUS: f64 = 15.0;

/// A place or a step, in pixels. `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Xy(pub f64, pub f64);

#[derive(Default)]
pub struct Scene {
    /// A node may appear more than once.
    pub nodes: Vec<(usize, Xy)>,
    pub tracks: Vec<Track>,
    /// What a reader must know to read this layout.
    pub hint: Option<&'static str>,
}

/// The drawing of one ring.
pub struct Track {
    pub ring: usize,
    /// Picks its colour when there are no loads.
    pub family: usize,
    /// The first leaves the ring's first member.
    pub cables: Vec<Cable>,
    /// The centre of its label.
    pub label: Xy,
}

pub struct Cable {
    /// A line through these, in the direction of flow.
    pub points: Vec<Xy>,
    /// Whether it stands for nodes that are left out.
    pub skips: bool,
}

/// The slot of the `index`th of `length` things if `most` fit: the first few, and the last.
pub fn slot(index: usize, length: usize, most: usize) -> Option<usize> {
    match index {
        _ if length <= most || index + 1 < most => Some(index),
        _ if index + 1 == length => Some(most - 1),
        _ => None,
    }
}

/// Half the width and height of a ring's label, which has a load under the name.
pub fn label_reach(name: &str) -> Xy {
    Xy(text_width(name).max(text_width("100%")) / 2.0, 14.0)
}

/// A generous guess, since the reader's browser chooses the font.
pub fn text_width(text: &str) -> f64 {
    let width = |letter: char| match letter {
        'm' | 'w' | 'M' | 'W' | '@' | '\u{1100}'.. => 13.0,
        _ if letter.is_uppercase() => 9.6,
        _ => 7.4,
    };
    text.chars().map(width).sum()
}

impl Cable {
    /// Its middle, and the direction of flow there.
    pub fn middle(&self) -> (Xy, Xy) {
        let half = self.points.len() / 2;
        let (from, to) = (self.points[half - 1], self.points[half]);
        ((from + to) * 0.5, (to - from).unit())
    }
}

impl Xy {
    pub fn polar(radius: f64, angle: f64) -> Self {
        Self(angle.cos(), angle.sin()) * radius
    }

    pub fn length(self) -> f64 {
        self.0.hypot(self.1)
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(f64::EPSILON))
    }

    /// A quarter turn to the left, as seen on the page.
    pub fn left(self) -> Self {
        Self(self.1, -self.0)
    }
}

impl Add for Xy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Xy {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<f64> for Xy {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}
