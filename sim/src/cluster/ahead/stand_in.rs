//! What a board has in place of a node that runs ahead: a copy of its ports.

use std::sync::Arc;

use scivia_spec::packet::Word;

use super::pinout::{BEAT_WORDS, Pinout};
use crate::cluster::host::HostSide;
use crate::{Port, PortValues};

pub(in crate::cluster) struct StandIn {
    pinout: Arc<Pinout>,
    values: Box<[u64]>,
    pub occupied: u128,
    /// What went wrong in the cycle of its frame.
    pub fault: Option<String>,
}

impl StandIn {
    pub fn new(pinout: Arc<Pinout>) -> Self {
        Self { values: vec![0; pinout.count].into(), pinout, occupied: 0, fault: None }
    }

    pub(super) fn frame_words(&self) -> usize {
        self.pinout.frame_words()
    }

    /// Its inputs are those of the first cycle. `in_flight` gives a link's later words.
    pub(super) fn order<I: Iterator<Item = Word>>(
        &self,
        cycles: u64,
        host: Option<&HostSide>,
        in_flight: impl Fn(usize) -> I,
        order: &mut Vec<u64>,
    ) {
        order.push(host.is_some().into());
        let Some(host) = host else { return };
        order.extend(self.pinout.held.iter().map(|&port| self.get(port)));
        let count = order.len();
        order.push(0);
        if self.pinout.feed.is_some() {
            for (wait, beat) in host.pcie().host.coming(cycles) {
                order.extend::<[u64; BEAT_WORDS]>([
                    wait,
                    beat.data,
                    beat.keep.into(),
                    beat.last.into(),
                ]);
                order[count] += 1;
            }
        }
        for (link, ports) in self.pinout.ports.words.iter().enumerate() {
            order.extend(ports.rx.map(|port| self.get(port)));
            for word in in_flight(link).take(cycles as usize - 1) {
                order.extend([word.data, word.flag.into()]);
            }
        }
    }

    pub(super) fn show(&mut self, frame: &[u64]) {
        let (outputs, &[low, high]) =
            frame.split_last_chunk().expect("a frame ends with two words");
        let (sampled, latched) = outputs.split_at(self.pinout.sampled.len());
        for (ports, values) in [(&self.pinout.sampled, sampled), (&self.pinout.latched, latched)] {
            ports.iter().zip(values).for_each(|(port, &value)| self.values[port.index()] = value);
        }
        self.occupied = u128::from(high) << 64 | u128::from(low);
    }
}

impl PortValues for StandIn {
    fn get(&self, port: Port) -> u64 {
        self.values[port.index()]
    }

    fn set(&mut self, port: Port, value: u64) {
        self.values[port.index()] = value;
    }
}
