//! What the properties reach: the branches, the bits and the covers of a design's nodes.

mod branches;
mod constants;
mod findings;
mod probes;
mod survey;

use std::collections::BTreeMap;
use std::io;

use scivia_gen::synth;
use scivia_sim::{Edges, ModelError, Point, Rtl};

use branches::Hits;
pub use findings::{Bin, Branch, Coverage, Item, Module, Score, Signal};
use probes::Probes;
use survey::Survey;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Tool(#[from] synth::Error),
    #[error("cannot use a temporary folder: {0}")]
    Io(#[from] io::Error),
    #[error("cannot measure coverage: {0}")]
    Unmeasurable(String),
}

/// Counts whatever runs on its [`rtl`](Self::rtl).
pub struct Measurement {
    rtl: Rtl,
    nodes: Vec<String>,
    survey: Survey,
    probes: Probes,
    constants: constants::Constants,
}

impl Measurement {
    /// `nodes` are the modules that make the design, with all below them.
    pub fn begin(rtl: &Rtl, nodes: &[&str]) -> Result<Self, Error> {
        let folder = tempfile::tempdir()?;
        let survey = Survey::take(rtl, nodes, folder.path())?;
        let constants = constants::prove(&survey, folder.path())?;
        let probes = Probes::plan(&survey, &constants, rtl.name());
        let rtl = rtl.metered(probes.add_to(rtl, &survey));
        let nodes = nodes.iter().map(|&node| node.to_owned()).collect();
        Ok(Self { rtl, nodes, survey, probes, constants })
    }

    pub fn rtl(&self) -> &Rtl {
        &self.rtl
    }

    /// Merges the instances that have been dropped, by module and position in the source.
    pub fn finish(self) -> Result<Coverage, Error> {
        // A node's model lists the points of modules that nothing ran.
        for node in &self.nodes {
            self.rtl.model(node)?;
        }
        let mut hits = BTreeMap::<String, Hits>::new();
        let (mut anywhere, mut in_nodes) = (BTreeMap::<_, Edges>::new(), BTreeMap::new());
        for (top, tally) in self.rtl.tallies() {
            let is_node = self.nodes.contains(&top);
            for Point { file, line, column, is_cover, comment, hit, hit_after_reset } in
                tally.points
            {
                let place = branches::Place { line, column, is_cover, comment };
                let sum = hits.entry(file).or_default().entry(place).or_default();
                sum.anywhere |= hit;
                sum.in_a_node |= is_node && hit;
                sum.in_a_node_after_reset |= is_node && hit_after_reset;
            }
            for (name, edges) in tally.words {
                if is_node {
                    in_nodes.entry(name.clone()).or_insert_with(Edges::default).add(edges);
                }
                anywhere.entry(name).or_default().add(edges);
            }
        }

        let texts = BTreeMap::from_iter(self.rtl.files());
        let mut coverage = Coverage::default();
        for (name, outline) in &self.survey.modules {
            let (bits, arms) = self.constants[name].split_at(outline.bits());
            let edges = self.probes.edges(name, &anywhere)?;
            let edges_in_nodes = self.probes.edges(name, &in_nodes)?;
            // A bench may drive what a node ties off, but a node cannot move what is constant.
            let mut items = (0..bits.len()).map(|bit| {
                let [hit, hit_in_a_node] = [&edges, &edges_in_nodes].map(|it| it[bit] == [true; 2]);
                let refuted = bits[bit] && edges_in_nodes[bit].contains(&true);
                Item { hit, hit_in_a_node, excluded: bits[bit] && !refuted, refuted }
            });
            let signals = outline.signals.iter().map(|signal| Signal {
                name: signal.name.clone(),
                line: signal.line,
                lowest: signal.lowest,
                bits: items.by_ref().take(signal.width).collect(),
            });
            let mut own = hits.get(&outline.file).cloned().unwrap_or_default();
            own.retain(|place, _| outline.lines.contains(&place.line));
            coverage.modules.push(Module {
                name: name.clone(),
                file: outline.file.clone(),
                block: outline.block.clone(),
                signals: signals.collect(),
                branches: branches::of(outline, texts[outline.file.as_str()], &own, arms),
                bins: branches::bins(&own),
            });
        }
        Ok(coverage)
    }
}
