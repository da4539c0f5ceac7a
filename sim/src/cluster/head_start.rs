//! Cuts the nodes' first silence short.
//!
//! A node keeps silent after a reset until its old packets have died out, which on a large torus takes
//! a million cycles. At power-on there are none. So the transports' clocks are set forward, and
//! they wait only for their tables to be cleared. A later reset has its whole silence.

use scivia_gen::Design;
use scivia_spec::transport::{LANES, Timing};
use serde::{Deserialize, Serialize};

use crate::{Build, Instance};

/// The cycles of silence that stay, beside one for each flow.
const KEPT: usize = 4096;

/// In ticks of the transport, so that their phase stays as it would be.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HeadStart {
    pub ticks: u16,
}

impl HeadStart {
    /// The cycle after power-on in which it is given: between the reset and the first tick.
    pub const CYCLE: u64 = 100;

    /// None, unless the silence is longer than `longest`.
    pub fn of(design: &Design, longest: u64) -> Self {
        let Timing { silence, tick, .. } = design.params().transport_timing();
        let kept = KEPT + LANES * design.nodes().next_power_of_two();
        let skipped = if silence > longest { silence.saturating_sub(kept as u64) } else { 0 };
        Self { ticks: (skipped / tick).try_into().expect("a silence fits a time stamp") }
    }

    /// Only some builds show the transport's clock.
    pub(super) fn in_build(self, build: Build) -> Self {
        if build.configuration().is_some() { self } else { Self { ticks: 0 } }
    }

    pub(super) fn give(self, mut node: Instance) -> Instance {
        node.set_forward(self.ticks, Self::CYCLE);
        node
    }
}
