//! Scripts: scenarios of operations, faults and expectations, in YAML.

mod checker;
mod format;
mod player;

use std::collections::BTreeSet;
use std::path::Path;

use scivia_gen::Design;
use scivia_gen::yaml::{Diagnostic, Document};

use crate::axi::reach;
use crate::traffic::{Run, Traffic};
use crate::{Cluster, Error, Event, Progress, Report};
use format::Step;
use player::Player;

/// A scenario, checked against a design.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    design: Design,
    /// Bytes in each node's buffer.
    buffer: usize,
    /// The nodes whose buffers it uses.
    nodes: BTreeSet<usize>,
    steps: Vec<Step>,
}

impl Script {
    /// Reads a file, or standard input if `path` is `-`.
    pub fn load(path: impl AsRef<Path>, design: &Design) -> Result<Self, Diagnostic> {
        format::read(&Document::load(path.as_ref())?, design)
    }

    /// The most memory that its bytes can take: pages that it writes, and copies under way.
    pub(crate) fn bytes(&self) -> usize {
        let lengths = |is_wanted: fn(&Step) -> bool| {
            self.steps.iter().filter(move |step| is_wanted(step)).map(|step| match step {
                Step::Write(contents) | Step::Expect(contents) => contents.length(),
                Step::Op(operation) => operation.size,
                Step::Wait(_) | Step::Event(_) => 0,
            })
        };
        let written = lengths(|step| !matches!(step, Step::Expect(_))).sum::<usize>();
        let open = lengths(|step| matches!(step, Step::Op(it) if it.is_async)).sum::<usize>();
        written.min(self.buffer * self.nodes.len())
            + open
            + 2 * lengths(|_| true).max().unwrap_or(0)
    }

    pub fn parse(text: &str, design: &Design) -> Result<Self, Diagnostic> {
        format::read(&Document::parse("<script>", text)?, design)
    }

    #[doc(hidden)]
    pub fn from_document(document: &Document, design: &Design) -> Result<Self, Diagnostic> {
        format::read(document, design)
    }

    /// Sets the hosts up, plays the steps with each further event at its cycle, and judges them.
    ///
    /// An unmet expectation, a hang or a misbehaving node is a problem in the report, not an error.
    pub fn run(&self, cluster: &mut Cluster, events: &[(u64, Event)]) -> Result<Report, Error> {
        self.run_with_progress(cluster, events, &mut |_| ())
    }

    /// Like [`run`](Self::run), and calls `progress` every few hundred cycles.
    pub fn run_with_progress(
        &self,
        cluster: &mut Cluster,
        events: &[(u64, Event)],
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Report, Error> {
        if *cluster.design() != self.design {
            return Err(Error::Input("the script was read for another design".into()));
        }
        let mut traffic = Traffic::new(cluster);
        let axi = self.design.axi();
        for &node in &self.nodes {
            let start = axi.map_or(0, |config| reach::buffer_start(config, node as u16));
            traffic.allocate(cluster, node, start, self.buffer);
        }
        let mut total = 0;
        for step in &self.steps {
            if let Step::Op(operation) = step {
                traffic.flow(operation.from, operation.to, operation.kind.path());
                total += 1;
            }
        }
        Run::new(traffic, (), total, progress)
            .judge(cluster, events, |run, cluster| Player::new(run, cluster).play(&self.steps))
    }
}
