//! The clusters that are compared: rings and tori of each count of nodes.

use std::collections::BTreeMap;

use scivia_gen::Design;
use scivia_gen::yaml::Document;
use scivia_sim::run::Machine;

use crate::cli::{ConfigArgs, Failure};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Shape {
    Ring,
    Torus,
}

impl Shape {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ring => "ring",
            Self::Torus => "torus",
        }
    }

    /// A torus is as square as can be, with the sides that `MPI_Dims_create` gives.
    fn topology(self, nodes: usize) -> Result<String, Failure> {
        let side = (2..=nodes.isqrt()).rfind(|side| nodes.is_multiple_of(*side));
        match (self, side) {
            (Self::Ring, _) => Ok(format!("topology={{ring: {nodes}}}")),
            (Self::Torus, Some(side)) => {
                Ok(format!("topology={{torus: [{side}, {}]}}", nodes / side))
            }
            (Self::Torus, None) => Err(Failure::bad_input(format!(
                "no torus has {nodes} nodes; choose other --nodes, or only rings, with --topology ring"
            ))),
        }
    }
}

/// Each shape's design for each count of nodes.
pub type Designs = BTreeMap<Shape, BTreeMap<usize, Design>>;

pub fn designs(config: &ConfigArgs, shapes: &[Shape], nodes: &[usize]) -> Result<Designs, Failure> {
    if nodes.iter().any(|&count| count < 2) || nodes.iter().all(|&count| count == nodes[0]) {
        return Err(Failure::bad_input(
            "--nodes needs two or more counts, each of at least 2, such as 4,9,16",
        ));
    }
    let (document, mut designs) = (Document::load(&config.path)?, Designs::new());
    for (&shape, &count) in
        shapes.iter().flat_map(|shape| nodes.iter().map(move |count| (shape, count)))
    {
        let design = config.with_topology(&document, &shape.topology(count)?, count)?;
        Machine::check(&design)?;
        designs.entry(shape).or_default().insert(count, design);
    }
    Ok(designs)
}
