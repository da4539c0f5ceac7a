//! What a [`Machine`](crate::run::Machine) needs of a cluster: its hosts' memory, and its idle time.

use super::Cluster;

/// A small ring starts within this many cycles, beyond its silence.
pub(super) const START_UP_CYCLES: u64 = 10_000;

impl Cluster {
    /// Stops listing and judging the nodes' writes, since other software owns the memory.
    pub(crate) fn hand_over_memory(&mut self) {
        self.boards.iter_mut().for_each(|board| board.host.pcie_mut().lists_writes = false);
    }

    /// Cycles since power came on.
    pub(crate) fn age(&self) -> u64 {
        self.age
    }

    pub(crate) fn is_killed(&self, node: usize) -> bool {
        self.boards[node].is_killed()
    }

    /// Writes of the node that have landed in memory.
    pub(crate) fn landed(&self, node: usize) -> u64 {
        self.boards[node].host.pcie().landed
    }

    /// Whether a live node holds work, or has a TLP on its way.
    pub(crate) fn holds_work(&self) -> bool {
        let mut live = self.boards.iter().filter(|board| !board.is_killed());
        live.any(|board| !board.host.is_idle() || board.occupied() != 0)
    }

    /// Longer than the last echoes and acknowledgements of a transfer take.
    pub(crate) fn settling_cycles(&self) -> u64 {
        2 * self.timing.tick + 4 * self.host_delay()
    }

    /// Longer than the rests, silences and start-ups that follow a fault or a timeout.
    pub(crate) fn recovery_cycles(&self) -> u64 {
        self.timing.rest + self.timing.silence + START_UP_CYCLES
    }

    /// Longer than a ring takes to start again, once its cables work.
    pub(crate) fn start_up_cycles(&self) -> u64 {
        START_UP_CYCLES.max(8 * self.design.params().link_timing().longest_lap)
    }

    /// Lets time pass with the nodes' clock stopped.
    pub(crate) fn skip(&mut self, cycles: u64) {
        self.age += cycles;
    }
}
