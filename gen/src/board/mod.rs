//! Boards: what their files say, and how a design fits one.

mod fit;
mod keys;
mod part;
mod pin;
mod placement;
mod pll;
mod region;
mod rules;

use std::{fmt::Display, path::Path};

use scivia_rtl::self_test::{MODULE, RAM_BYTES};
use serde_json::{Value, json};

use crate::units::{Count, Time};
use crate::wording::{choices, nearest, quoted};
use crate::{Design, Error, Params, constraints, yaml::Document};
use keys::Keys;
pub(crate) use keys::{Pull, USUAL_SKEW_PS};
pub(crate) use part::{Ecp5, Part};
pub(crate) use placement::{Placement, Role};

macro_rules! shipped {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../../constraints/", $name, ".yaml")))),+]
    };
}

/// A checked board file.
#[derive(Clone, Debug)]
pub struct Board {
    name: String,
    keys: Keys,
    /// For errors that show only beside a design.
    document: Document,
}

impl Board {
    /// The name and text of each board that is built in.
    pub const SHIPPED: [(&str, &str); 3] = shipped!["arty-a7-35", "ulx3s-45f", "versa-ecp5-5g"];

    /// The self-test's top level, after the design's prefix.
    pub const TOP: &str = MODULE;

    /// A shipped board by its name, or else a file.
    pub fn load(name_or_path: &Path) -> Result<Self, Error> {
        let word = name_or_path.to_string_lossy();
        if let Some((name, text)) = Self::shipped(&word) {
            return Self::read(name, Document::parse(&format!("<{name}>"), text)?);
        }
        if word != "-" && !word.contains(['/', '.']) && !name_or_path.is_file() {
            let names = Self::SHIPPED.map(|(name, _)| name);
            let fix = match nearest(&word, names) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("use {}, or a board file's path", choices(&names)),
            };
            return Err(unfit(format_args!("there is no board {}", quoted(&word)), fix));
        }
        // The name goes into comments and the bitstream's name.
        let stem = name_or_path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        Self::read(if word == "-" { "board" } else { &name }, Document::load(name_or_path)?)
    }

    /// Its name and its text.
    pub fn shipped(name: &str) -> Option<(&'static str, &'static str)> {
        Self::SHIPPED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
    }

    pub fn read(name: &str, document: Document) -> Result<Self, Error> {
        let board = Self { name: name.into(), keys: document.read()?, document };
        board.check()?;
        Ok(board)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn description(&self) -> &str {
        &self.keys.description
    }

    pub(crate) fn part(&self) -> &Part {
        &self.keys.part
    }

    pub fn part_number(&self) -> String {
        self.keys.part.to_string()
    }

    pub fn links(&self) -> usize {
        self.keys.links.len()
    }

    /// Whether open tools take it all the way to a bitstream.
    pub fn has_open_router(&self) -> bool {
        self.keys.part.ecp5.is_some()
    }

    /// Where `gen` puts the file that this board's tools read, for a design of this name.
    pub fn constraints_path(&self, design: &str) -> String {
        let format = if self.has_open_router() { "lpf" } else { "xdc" };
        constraints::path(&format!("{design}_{}", Self::TOP), format)
    }

    /// What the file says, for a manifest to keep.
    pub fn record(&self) -> Value {
        json!(self.keys)
    }

    /// The same board with a UART that a simulation can wait for. Between two lines there is still
    /// time for a pass, and the silence that follows a reset is over by the third.
    pub fn hurried(mut self, design: &Design) -> Self {
        const BIT_CYCLES: u64 = 8;
        /// For what a pass sends besides its data.
        const MARGIN: usize = 2;

        // Each cable carries one node's writes, and the answers to every other node's reads.
        let params = design.params();
        let Params { lanes, bit_cycles, ring_members, .. } = params;
        let bits_on_a_lane = ring_members * 8 * RAM_BYTES as usize / lanes;
        let pass = (MARGIN * bits_on_a_lane * bit_cycles + 10_000) as u64;
        let interval = pass.max(params.transport_timing().silence / 2).next_multiple_of(10_000);
        self.keys.uart.baud = Count((design.clock_hz() / BIT_CYCLES) as usize);
        self.keys.uart.interval = Time::Cycles(interval);
        self
    }
}

fn unfit(cause: impl Display, fix: impl Display) -> Error {
    Error::Board(format!("{cause}\n  = help: {fix}"))
}
