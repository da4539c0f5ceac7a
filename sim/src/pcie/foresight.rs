//! What a host will drive in the next cycles, so that its node can run ahead of it.
//!
//! Whatever a CPU or the memory sends from now on takes the latency to reach the port.

use scivia_spec::tlp::Beat;

use super::Host;

impl Host {
    /// The cycles, this one included, in which `ready` stays as it is and no beat comes but those of
    /// [`coming`](Self::coming); unless the host is stalled, resumed or reset meanwhile.
    pub(crate) fn foresight(&self) -> u64 {
        let is_steady = self.settings.busy_percent == 0 && self.settings.pause_percent == 0;
        let is_plain = self.block.is_none() && self.pins.ready != self.stalled;
        if is_steady && is_plain { self.settings.latency.max(1) } else { 1 }
    }

    /// The beats that the node can take in so many cycles, each with the first in which it may.
    pub(crate) fn coming(&self, cycles: u64) -> impl Iterator<Item = (u64, Beat)> {
        let rest = self.sending.iter().map(|(tlp, sent)| (0, tlp.get(*sent..).unwrap_or_default()));
        let queued = self.downstream.due_before(self.now + cycles);
        let tlps = rest.chain(queued.map(|(due, tlp)| (due.saturating_sub(self.now), tlp)));
        let later = tlps.flat_map(|(wait, tlp)| {
            (0..tlp.len()).step_by(2).map(move |sent| (wait.max(1), Beat::first_of(&tlp[sent..])))
        });
        self.pins.beat.map(|beat| (0, beat)).into_iter().chain(later).take(cycles as usize)
    }
}
