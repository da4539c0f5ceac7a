//! Cuts the nodes' first silence short.
//!
//! A node keeps silent after a reset until its old packets have died out, which on a large torus takes
//! a million cycles. At power-on there are none. So the transports' clocks are set forward, and
//! they wait only for their tables to be cleared. A later reset has its whole silence.

use scivia_gen::Design;
use scivia_spec::transport::{LANES, Timing};
use serde::{Deserialize, Serialize};

use crate::{Instance, Model};

/// The cycles of silence that stay, beside one for each flow.
const KEPT: usize = 4096;

/// In ticks of the transport, so that their phase stays as it would be.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HeadStart {
    pub ticks: u16,
    /// That its node has run.
    cycles: u64,
}

impl HeadStart {
    /// The cycle after power-on in which it is given: between the reset and the first tick.
    pub const CYCLE: u64 = 100;

    /// None, unless the silence is longer than `longest`.
    pub fn of(design: &Design, longest: u64) -> Self {
        let Timing { silence, tick, .. } = design.params().transport_timing();
        let kept = KEPT + LANES * design.nodes().next_power_of_two();
        let skipped = if silence > longest { silence.saturating_sub(kept as u64) } else { 0 };
        Self { ticks: (skipped / tick).try_into().expect("a silence fits a time stamp"), cycles: 0 }
    }

    /// None either, unless a host's node shows its transport's clock. Edited Verilog may not.
    pub(super) fn for_model(self, model: &Model) -> Self {
        let can = self.ticks > 0 && model.instance(0).set_forward(0);
        if can { self } else { Self { ticks: 0, ..self } }
    }

    /// Follows each of the node's cycles.
    pub(super) fn count(&mut self, node: &mut Instance) {
        self.cycles += 1;
        if self.cycles == Self::CYCLE && self.ticks > 0 {
            node.set_forward(self.ticks);
        }
    }
}
