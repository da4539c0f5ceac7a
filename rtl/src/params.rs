//! What a configuration decides about the hardware.

use scivia_routes::Topology;
use scivia_spec::packet::MAX_WORDS;
use scivia_spec::{axi, coherence, link, pci, transport, window, xilinx7};

use crate::phy;

/// What lies between a link controller and its pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PhyKind {
    None,
    /// A word a cycle, received on the neighbour's clock.
    Elastic,
    /// 16 data bits, a flag and a clock, at four times the rate of `clk`.
    Ddr16,
    /// A few lanes and a clock.
    Narrow,
    /// AXI4-Stream frames, for a transceiver core.
    Stream,
}

/// What holds a PCI Express node's configuration space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConfigSpaceKind {
    Own,
    /// The Xilinx 7 Series Integrated Block for PCI Express.
    Xilinx7,
}

/// The sizes and choices that shape a node. Fields may be added, so build one with `..Params::new(..)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Params {
    pub topology: Topology,
    /// Nodes of the topology; their ids run from 0.
    pub nodes: usize,
    /// Members of its longest ring.
    pub ring_members: usize,
    /// Cycles of flight in each cable.
    pub cable: usize,
    /// Packets in each of a link's two input queues.
    pub input_slots: usize,
    /// Packets in each of a link's two output queues.
    pub output_slots: usize,
    pub go_bits: bool,
    pub phy: PhyKind,
    /// For `narrow`: its data wires each way, which are 2, 4 or 8.
    pub lanes: usize,
    /// For `narrow`: cycles for each bit on a lane.
    pub bit_cycles: usize,
    /// For `stream`: the period of the core's clocks, in thousandths of a cycle.
    pub user_period: u64,
    /// For `stream`: the core's longest pause, in cycles.
    pub pause: u64,
    /// Cycles after which an unanswered request fails.
    pub timeout: u64,
    /// Makes the nodes AXI4 nodes, which have no use for the sizes below.
    pub axi: Option<axi::Config>,
    pub config_space: ConfigSpaceKind,
    pub contexts: usize,
    /// Up to 32, or none.
    pub mailboxes: usize,
    pub tlb_entries: usize,
    pub tlb_ways: usize,
    /// Regions of other nodes that can be mapped at once.
    pub imports: usize,
    /// The largest of them: a power of two, with room for every import's control page.
    pub import_bytes: u64,
    /// Regions that can be open to other nodes at once.
    pub exports: usize,
    /// Pages in all of those together.
    pub export_pages: usize,
}

impl Params {
    /// The defaults on a topology.
    pub fn new(topology: Topology) -> Self {
        Self {
            nodes: topology.nodes(),
            ring_members: topology.longest_ring(),
            topology,
            cable: 2,
            input_slots: 4,
            output_slots: 4,
            go_bits: true,
            phy: PhyKind::None,
            lanes: 4,
            bit_cycles: 1,
            user_period: 1000,
            pause: 64,
            timeout: 125_000,
            axi: None,
            config_space: ConfigSpaceKind::Own,
            contexts: 64,
            mailboxes: 8,
            tlb_entries: 64,
            tlb_ways: 4,
            imports: 127,
            import_bytes: 4 << 20,
            exports: 256,
            export_pages: 1024,
        }
    }

    /// The most cycles, of any node's clock, from one link controller to the next: a cable and
    /// both its PHYs. Every lifetime is derived from this, and none from `cable` alone.
    #[doc(hidden)]
    pub fn flight(&self) -> usize {
        let flight = self.cable + phy::delay(self);
        // With the wait in a bypass FIFO, which counts towards the same laps.
        let drift = link::drift((flight + 2 * MAX_WORDS) as u64) as usize;
        flight + if self.has_own_clocks() { drift } else { 0 }
    }

    /// The times that the link's hardware is built with.
    pub fn link_timing(&self) -> link::Timing {
        let (members, slots) = (self.ring_members, self.deepest_queue());
        let mut ring = link::Timing::new(members, self.flight(), slots);
        if let Some(slow) = phy::slowness(self) {
            ring = ring.slowed(members, slots, slow.word, self.cable + slow.delay);
        }
        let among = if self.forwards() { ring.among(self.nodes, self.output_slots) } else { ring };
        if self.has_own_clocks() { among.drifting() } else { among }
    }

    /// Likewise the transport's.
    pub fn transport_timing(&self) -> transport::Timing {
        let (rings, link) = (self.topology.most_rings(), self.link_timing());
        // On an idle ring, a longest packet is stored behind each slow cable, and waits no more.
        let stored = |slow: phy::Slowness| self.cable + slow.delay + MAX_WORDS * slow.word;
        let flight = phy::slowness(self).map_or(self.flight(), stored);
        transport::Timing::across(rings, link, self.ring_members, flight, self.timeout)
    }

    #[doc(hidden)]
    pub fn coherence(&self) -> Option<coherence::Config> {
        self.axi.as_ref()?.coherence
    }

    /// Whether each node may have an oscillator of its own.
    pub(crate) fn has_own_clocks(&self) -> bool {
        self.phy != PhyKind::None
    }

    /// Whether a link's words pass an elastic buffer, which needs idles to delete.
    pub(crate) fn is_elastic(&self) -> bool {
        matches!(self.phy, PhyKind::Elastic | PhyKind::Ddr16)
    }

    /// Whether packets change rings, so that a link carries other nodes' too.
    pub(crate) fn forwards(&self) -> bool {
        !self.topology.is_plain_ring()
    }

    /// Where the imports lie in the window BAR.
    pub fn window_layout(&self) -> window::Layout {
        window::Layout::new(self.imports as u64, self.import_bytes)
    }

    pub fn doorbell_bar_bytes(&self) -> u64 {
        pci::doorbell_bar_bytes(self.contexts, self.mailboxes)
    }

    pub fn window_bar_bytes(&self) -> u64 {
        self.window_layout().bar_bytes()
    }

    /// Whether configuration space is a vendor's, and not the node's own.
    #[doc(hidden)]
    pub fn has_hard_block(&self) -> bool {
        self.config_space != ConfigSpaceKind::Own
    }

    /// The BARs that a hard block must have.
    #[doc(hidden)]
    pub fn bars(&self) -> [xilinx7::Bar; 3] {
        let bar = |number, bytes, is_wide| xilinx7::Bar { number, bytes, is_wide };
        [
            bar(pci::REGISTER_BAR, pci::REGISTER_BAR_BYTES, false),
            bar(pci::DOORBELL_BAR, self.doorbell_bar_bytes(), true),
            bar(pci::WINDOW_BAR, self.window_bar_bytes(), true),
        ]
    }

    /// Further links need the block RAMs that small tables would take.
    pub(crate) fn is_short_of_block_ram(&self) -> bool {
        !self.topology.is_plain_ring()
    }

    fn deepest_queue(&self) -> usize {
        self.input_slots.max(self.output_slots)
    }
}

impl Default for Params {
    fn default() -> Self {
        Self::new(Topology::torus(&[4]).expect("four nodes make a ring"))
    }
}
