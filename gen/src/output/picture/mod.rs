//! The topology as an SVG picture.

mod graph;
mod lattice;
mod paint;
mod scene;
mod springs;

use std::fmt;

use crate::Design;
use scene::Scene;

/// A design's nodes and rings. It prints as an SVG document, which may also stand inside HTML.
///
/// A design too large to read is abridged, and the picture says so.
#[derive(Clone, Debug)]
pub struct Picture<'a> {
    design: &'a Design,
    loads: Option<Vec<f64>>,
    cut: Vec<String>,
    killed: Vec<usize>,
}

impl<'a> Picture<'a> {
    pub fn new(design: &'a Design) -> Self {
        Self { design, loads: None, cut: Vec::new(), killed: Vec::new() }
    }

    /// Shades and labels each ring by its load, from 0 to 1, in the order of [`Design::rings`].
    pub fn loads(mut self, loads: impl IntoIterator<Item = f64>) -> Self {
        self.loads = Some(loads.into_iter().collect());
        self
    }

    /// Crosses out the cable that leaves the ring's first member.
    pub fn cut(mut self, ring: &str) -> Self {
        self.cut.push(ring.to_owned());
        self
    }

    /// Marks a node as killed.
    pub fn killed(mut self, node: usize) -> Self {
        self.killed.push(node);
        self
    }

    /// What the topology is, such as `3 × 3 torus`.
    pub fn caption(&self) -> String {
        let (nodes, rings) = (self.design.nodes(), self.design.rings().len());
        match self.axes() {
            _ if rings == 1 => format!("ring of {nodes} nodes"),
            [] => format!("{nodes} nodes on {rings} rings"),
            axes => Vec::from_iter(axes.iter().map(usize::to_string)).join(" × ") + " torus",
        }
    }

    /// A torus's axes that are longer than 1.
    fn axes(&self) -> &[usize] {
        self.design.topology().axes()
    }

    fn scene(&self) -> Scene {
        match (self.design.rings(), self.axes()) {
            ([ring], _) => graph::circle(ring),
            (rings, []) => {
                graph::web(rings, self.design.nodes()).unwrap_or_else(|| lattice::rows(rings))
            }
            (rings, axes) => lattice::torus(rings, axes),
        }
    }
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        paint::document(self, &self.scene(), out)
    }
}
