//! How a cluster is simulated, beyond what its design says.

use std::path::PathBuf;

use scivia_gen::Design;

use super::Floating;
use crate::axi::reach;
use crate::{Build, Error, pcie, phy};

/// In symbols.
const MOST_SKEW: f64 = 64.0;

named! {
    /// What may route round a dead ring. A plain ring has neither kind.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Reroute("way of rerouting") {
        /// The hardware's local rules, and the network managers for what those cannot repair.
        #[default]
        Both = "both",
        /// The local rules alone.
        Hardware = "hardware",
        /// The network managers alone.
        Manager = "manager",
        /// Neither: the routes stay as they were at reset.
        None = "none",
    }
}

impl Reroute {
    pub(crate) fn has_local_rules(self) -> bool {
        matches!(self, Self::Both | Self::Hardware)
    }

    pub(crate) fn has_manager(self) -> bool {
        matches!(self, Self::Both | Self::Manager)
    }

    /// What becomes of it in a design. Hosts that cannot reach their registers have no say.
    pub(super) fn on(self, design: &Design) -> Result<Self, Error> {
        let config = design.axi().filter(|_| !design.topology().is_plain_ring());
        let purpose = format!("rerouting by `{self}` needs");
        match (self, config.map(|config| reach::registers(config, &purpose))) {
            (Self::Both | Self::Hardware, Some(Err(_))) => Ok(Self::Hardware),
            (_, Some(Err(complaint))) => Err(Error::Input(complaint)),
            _ => Ok(self),
        }
    }
}

/// How a cluster is simulated, beyond what its design says. Fields may be added, so build one with
/// `..Setup::new(&design)`.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Decides the initial state of the nodes, where pages lie, bit errors, and a run's choices.
    pub seed: u64,
    /// How every host behaves. Each gets a seed of its own in place of this one's. An AXI4 host
    /// takes the latency, the jitter and the two shares as its [`Pace`](crate::axi::Pace).
    pub host: pcie::Settings,
    /// What a cut cable, or a killed node's, reads as.
    pub floating: Floating,
    /// How much faster than the design's `clock` each node runs, in parts per million. One number
    /// gives neighbours opposite halves of it, so that they are that far apart. Needs a PHY.
    pub ppm: Vec<f64>,
    /// The most by which a cable's wires are off its clock, in symbols. Needs a PHY.
    pub skew: f64,
    pub reroute: Reroute,
    /// The seed also decides where each process lies, and which VIs, queues, tags, keys, imports
    /// and connection numbers are used first. Otherwise they are the lowest, on every node alike.
    pub scattered: bool,
    /// If the nodes' silence after a reset has more cycles than this, the one at power-on is cut
    /// short. By default none is.
    pub longest_silence: u64,
    /// Threads that share the nodes. They change no result.
    pub threads: usize,
    /// How the node is compiled, unless there is a `wave`. [`Build::Quick`] suits one short run.
    pub build: Build,
    /// An FST file for every signal of every node.
    pub wave: Option<PathBuf>,
    /// A text file for the decoded packets.
    pub trace: Option<PathBuf>,
}

impl Setup {
    /// Seed 1, one thread, both kinds of rerouting, and the default host with the design's latency.
    pub fn new(design: &Design) -> Self {
        Self {
            seed: 1,
            host: pcie::Settings { latency: design.host_latency(), ..pcie::Settings::default() },
            floating: Floating::default(),
            ppm: Vec::new(),
            skew: 0.0,
            reroute: Reroute::default(),
            scattered: false,
            longest_silence: u64::MAX,
            threads: 1,
            build: Build::Fast,
            wave: None,
            trace: None,
        }
    }

    /// Likewise as the commands have it: a large cluster does not wait out its first silence.
    #[doc(hidden)]
    pub fn brisk(design: &Design, threads: usize) -> Self {
        Self { longest_silence: 40_000, threads, ..Self::new(design) }
    }

    /// Refuses a `ppm` or a `skew` that does not suit the design. Gives each node's offset.
    #[doc(hidden)]
    pub fn check_clocks(&self, design: &Design) -> Result<Vec<f64>, Error> {
        let skew = self.skew;
        if !(0.0..=MOST_SKEW).contains(&skew) {
            let fix = format!("use 0 to {MOST_SKEW} symbols, such as 0.25");
            return Err(Error::Input(format!("a skew of {skew} cannot be simulated; {fix}")));
        }
        if skew > 0.0 && !phy::has_own_wires(design) {
            let why =
                "this design's cables have no clock to be skewed against; use `link.phy: ddr16`";
            return Err(Error::Input(why.into()));
        }
        phy::offsets(design, &self.ppm)
    }
}
