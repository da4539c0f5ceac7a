//! What passes between a node that runs ahead and its board, as words.
//!
//! An *order* covers a stretch of cycles, and the answer is a *frame* for each.
//!
//! ```text
//! order  powered, held inputs...,  beats, (wait, data, keep, last)...,  for each link, (data, flag)...
//! frame  sampled outputs...,  latched outputs...,  occupied, occupied
//! ```

use crate::cluster::host::Stream;
use crate::cluster::ports::Ports;
use crate::{Model, ModelError, Port};

pub(super) const BEAT_WORDS: usize = 4;

/// The ports of one kind of node, by how they travel.
pub(in crate::cluster) struct Pinout {
    pub(super) ports: Ports,
    /// From a PCI Express host. Its beats wait in a queue, since the node decides when they pass.
    pub(super) feed: Option<Stream>,
    /// Inputs that stay as they are for a stretch.
    pub(super) held: Vec<Port>,
    /// Outputs that the host looks at just before the clock's edge.
    pub(super) sampled: Vec<Port>,
    /// The links' outputs, just after it.
    pub(super) latched: Vec<Port>,
    pub(super) count: usize,
}

impl Pinout {
    pub fn of(model: &Model, links: usize) -> Result<Self, ModelError> {
        let (ports, feed) = (Ports::of(model, links, false)?, Stream::plain_input(model));
        let sent = ports.words.iter().flat_map(|link| link.tx);
        let latched = Vec::from_iter(sent.chain(ports.up.iter().copied()));
        let mut taken = Vec::from_iter(ports.words.iter().flat_map(|link| link.rx));
        taken.extend(feed.iter().flat_map(Stream::driven).chain(latched.iter().copied()));
        taken.extend([model.port("clk")?, ports.occupied]);
        let others = |inputs: bool| {
            let all = model.all_ports().filter(|&(_, is_input)| is_input == inputs).map(|it| it.0);
            all.filter(|port| !taken.contains(port) && model.width(*port) <= 64).collect()
        };
        let count = model.all_ports().count();
        Ok(Self { held: others(true), sampled: others(false), ports, feed, latched, count })
    }

    pub(super) fn frame_words(&self) -> usize {
        self.sampled.len() + self.latched.len() + 2
    }
}
