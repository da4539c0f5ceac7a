//! What a soak needs of a cluster: a watcher on its cables, and no memory of what is over.

use scivia_spec::packet::Word;

use super::{Board, Cluster, Floating, Wire};
use crate::watcher::{Crossing, Judge, Watcher};
use crate::{Error, Fault};

impl Cluster {
    pub(crate) fn watch_cables(&mut self, judge: Judge) {
        self.watcher = Some(Box::new(Watcher::new(judge, self.wires.len())));
    }

    pub(crate) fn take_watcher(&mut self) -> Option<Box<Watcher>> {
        self.watcher.take()
    }

    /// Changes what undriven cables read as.
    pub(crate) fn set_floating(&mut self, floating: Floating) {
        self.wires.iter_mut().for_each(|wire| wire.cable.floating = floating);
    }

    /// Drops the history, the outages that have ended, and replies that no CPU came back for.
    pub(crate) fn forget_past(&mut self) {
        self.history.clear();
        self.outages.retain(|outage| outage.until.is_none());
        if !self.is_axi() {
            (0..self.design.nodes()).for_each(|node| self.host(node).forget_unclaimed());
        }
    }
}

impl Wire {
    /// How the word that `sender` drives in this cycle has entered the cable. A node in reset
    /// drives zeros, even in the middle of a packet, which is as bad as driving nothing.
    pub fn entering(&self, sender: &Board) -> Crossing {
        let is_lost = |word: &Word| self.cable.cut || (!sender.is_on() && *word == Word::default());
        let sent = sender.transmitted(self.from.link).filter(|word| !is_lost(word));
        Crossing { sent, arrived: self.cable.entered }
    }

    /// Blames the node at its end for a fault of the watcher's receiver.
    pub fn blame(&self, cycle: u64) -> impl FnOnce(Fault) -> Error + use<> {
        let node = self.to.node;
        move |fault| Error::Hardware { node, cycle, cause: fault.to_string() }
    }
}
