//! TLPs on their way between the port and the CPU or memory.

use std::collections::VecDeque;

/// A queue of TLPs in order of arrival. It reuses its buffers.
#[derive(Default)]
pub(super) struct Flight {
    tlps: VecDeque<(u64, Vec<u32>)>,
    spare: Vec<Vec<u32>>,
}

impl Flight {
    /// An empty buffer to build a TLP in.
    pub fn buffer(&mut self) -> Vec<u32> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Vec<u32>) {
        buffer.clear();
        self.spare.push(buffer);
    }

    /// Queues a TLP behind all that are due no later.
    pub fn send(&mut self, due: u64, tlp: Vec<u32>) {
        let place = self.tlps.partition_point(|&(other, _)| other <= due);
        self.tlps.insert(place, (due, tlp));
    }

    pub fn arrival(&mut self, now: u64) -> Option<Vec<u32>> {
        self.tlps.pop_front_if(|&mut (due, _)| due <= now).map(|(_, tlp)| tlp)
    }

    /// In order, each with its cycle.
    pub fn due_before(&self, end: u64) -> impl Iterator<Item = (u64, &[u32])> {
        self.tlps.iter().take_while(move |&&(due, _)| due < end).map(|(due, tlp)| (*due, &tlp[..]))
    }

    pub fn len(&self) -> usize {
        self.tlps.len()
    }

    pub fn retain(&mut self, keep: impl Fn(&[u32]) -> bool) {
        self.tlps.retain(|(_, tlp)| keep(tlp));
    }
}
