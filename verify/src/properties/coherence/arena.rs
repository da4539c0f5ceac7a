//! The few lines that a case uses, chosen so that they meet in the caches.

use std::ops::Range;

use scivia_sim::axi::Pace;
use scivia_sim::{Cluster, Error};
use scivia_spec::coherence::{Config, LINE_BYTES};

use crate::prelude::*;
use crate::properties::axi_cluster::managed;

/// In a larger design only so many hosts take part.
const MOST_PLAYERS: usize = 8;

/// Two lines, which is as far as a wrapping burst reaches.
pub(super) const PLOT_BYTES: u64 = 2 * LINE_BYTES;

/// Aligned bytes of one node's memory, and where every `s_axi` shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Plot {
    pub home: usize,
    pub offset: u64,
    pub address: u64,
}

impl Plot {
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + PLOT_BYTES
    }

    /// Its lines' places in the coherent range.
    pub fn lines(&self, config: &Config) -> Range<usize> {
        let first = ((self.offset - config.base) / LINE_BYTES) as usize;
        first..first + 2
    }
}

pub(super) fn config(design: &Design) -> Config {
    design.params().coherence().expect("these properties need coherence")
}

pub(super) fn players(design: &Design) -> Vec<usize> {
    hosts(design).into_iter().take(MOST_PLAYERS).collect()
}

/// All of a home's that a window shows.
pub(super) fn plots(design: &Design, home: usize) -> impl Iterator<Item = Plot> {
    let (axi, Config { base, size, .. }) = (design.axi().expect("AXI4 nodes"), config(design));
    (base..base + size).step_by(PLOT_BYTES as usize).filter_map(move |offset| {
        let address = axi.address_of(home as u16, offset)?;
        address.checked_add(PLOT_BYTES).map(|_| Plot { home, offset, address })
    })
}

pub(super) fn homes(design: &Design) -> Vec<usize> {
    hosts(design).into_iter().filter(|&home| plots(design, home).next().is_some()).collect()
}

/// So many different plots. Most have the slots of the first, if any others do.
pub(super) fn any_plots(
    design: &Design,
    count: Range<usize>,
) -> impl Strategy<Value = Vec<Plot>> + use<> {
    plots_that_meet(design, count, 0.8)
}

/// Two whose first lines have one slot, if any have.
pub(super) fn any_rivals(design: &Design) -> impl Strategy<Value = Vec<Plot>> + use<> {
    plots_that_meet(design, 2..3, 1.0)
}

fn plots_that_meet(
    design: &Design,
    count: Range<usize>,
    chance: f64,
) -> impl Strategy<Value = Vec<Plot>> + use<> {
    let pick = (prop::sample::select(homes(design)), 0..1usize << 16, prop::bool::weighted(chance));
    let (design, config) = (design.clone(), config(design));
    vec(pick, count).prop_map(move |picks| {
        let slots = |plot: &Plot| config.slot(plot.home, plot.lines(&config).start);
        let mut chosen: Vec<Plot> = Vec::new();
        for (home, place, collides) in picks {
            let free = Vec::from_iter(plots(&design, home).filter(|plot| !chosen.contains(plot)));
            let meets = |plot: &&Plot| collides && chosen.first().map(slots) == Some(slots(plot));
            let meeting = Vec::from_iter(free.iter().filter(meets).copied());
            let from = if meeting.is_empty() { free } else { meeting };
            chosen.push(from[place % from.len()]);
        }
        chosen
    })
}

pub(super) fn any_plot(design: &Design) -> impl Strategy<Value = Plot> + use<> {
    any_plots(design, 1..2).prop_map(|plots| plots[0])
}

/// A cluster whose managers and memories never wait.
pub(super) fn brisk_cluster(rig: &Rig) -> Result<Cluster, Error> {
    let mut cluster = Cluster::new(rig.design(), rig.rtl(), managed(rig))?;
    for node in hosts(rig.design()) {
        cluster.manager(node).pace = Pace::default();
        cluster.ram(node).pace = Pace::default();
    }
    Ok(cluster)
}
