//! A checked configuration.

use std::{fmt, path::Path};

use scivia_rtl::Params;
use serde::Serialize;

use crate::{Board, Error, Files, Ring, Topology, config::Config, routes, yaml::Document};

/// A cluster that can be built.
///
/// It prints as commented YAML, and serializes, with every default filled in. Both forms read back
/// as the same design.
///
/// ```
/// let design = scivia_gen::Design::parse_with("topology: {ring: 4}", &["link.cable=8"])?;
/// assert_eq!((design.nodes(), design.cable()), (4, 8));
/// # Ok::<(), scivia_gen::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Design {
    config: Config,
    #[serde(skip)]
    params: Params,
}

impl Design {
    /// Reads a configuration file, or standard input if `path` is `-`, and applies overrides such
    /// as `link.cable=8`.
    pub fn load(path: impl AsRef<Path>, overrides: &[&str]) -> Result<Self, Error> {
        Self::from_document(Document::load(path.as_ref())?, overrides)
    }

    /// Reads a configuration from text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, &[])
    }

    /// Reads a configuration from text, and applies overrides.
    pub fn parse_with(text: &str, overrides: &[&str]) -> Result<Self, Error> {
        Self::from_document(Document::parse("<text>", text)?, overrides)
    }

    #[doc(hidden)]
    pub fn from_document(document: Document, overrides: &[&str]) -> Result<Self, Error> {
        let (config, params) = Config::read(document, overrides)?;
        Ok(Self { config, params })
    }

    /// The prefix of every module and C symbol.
    pub fn name(&self) -> &str {
        &self.config.name.0
    }

    /// How many nodes there are, switches included; their ids run from 0.
    pub fn nodes(&self) -> usize {
        self.params.nodes
    }

    pub fn rings(&self) -> &[Ring] {
        self.topology().rings()
    }

    pub fn topology(&self) -> &Topology {
        &self.params.topology
    }

    pub fn clock_hz(&self) -> u64 {
        self.config.clock.hertz
    }

    /// Cycles of flight in each cable.
    pub fn cable(&self) -> usize {
        self.params.cable
    }

    /// Cycles between a node's host port and its CPU or memory, one way.
    pub fn host_latency(&self) -> u64 {
        self.config.host.latency.cycles(self.config.clock)
    }

    /// What the configuration decides about the hardware.
    pub fn params(&self) -> Params {
        self.params.clone()
    }

    /// The ports and address map of its nodes, if they are AXI4.
    pub fn axi(&self) -> Option<&scivia_spec::axi::Config> {
        self.params.axi.as_ref()
    }

    /// Checks the routing tables, then generates the Verilog and all that goes with it, in memory.
    pub fn files(&self) -> Result<Files, Error> {
        routes::check_presets(self.topology())?;
        Files::generate(self, None)
    }

    /// Likewise, with the self-test for a board.
    #[doc(hidden)]
    pub fn files_for(&self, board: &Board) -> Result<Files, Error> {
        routes::check_presets(self.topology())?;
        Files::generate(self, Some(board))
    }
}

impl fmt::Display for Design {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.config.fmt(formatter)
    }
}
