//! The Verilog of the nodes that one thread runs, a stretch of cycles at a time.

use std::sync::Arc;

use scivia_spec::tlp::Beat;
use serde::{Deserialize, Serialize};

use super::pinout::{BEAT_WORDS, Pinout};
use crate::Instance;
use crate::cluster::HeadStart;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Orders {
    pub cycles: u64,
    /// Each node's in turn.
    pub words: Vec<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Frames {
    /// All of one node, and then of the next.
    pub words: Vec<u64>,
    /// A node's place in the share, the cycle of the stretch, and what went wrong.
    pub faults: Vec<(usize, u64, String)>,
}

#[derive(Default)]
pub(super) struct Share {
    nodes: Vec<Node>,
    pub orders: Orders,
    pub frames: Frames,
}

struct Node {
    instance: Instance,
    pinout: Arc<Pinout>,
    head_start: HeadStart,
}

impl Share {
    /// The frames then have one for each node, with the state that it starts in.
    pub fn add(&mut self, instance: Instance, pinout: Arc<Pinout>, head_start: HeadStart) {
        let node = Node { instance, pinout, head_start };
        node.repeat(1, &mut self.frames.words);
        self.nodes.push(node);
    }

    /// Each node runs its whole stretch at once, while its state is in the cache.
    pub fn run(&mut self) {
        let (cycles, mut order) = (self.orders.cycles, &self.orders.words[..]);
        let Frames { words, faults } = &mut self.frames;
        words.clear();
        faults.clear();
        for (place, node) in self.nodes.iter_mut().enumerate() {
            if take(&mut order, 1) == [0] {
                node.repeat(cycles, words);
            } else {
                node.run(cycles, &mut order, words, |cycle, why| faults.push((place, cycle, why)));
            }
        }
    }
}

impl Node {
    fn run(
        &mut self,
        cycles: u64,
        order: &mut &[u64],
        frames: &mut Vec<u64>,
        mut fail: impl FnMut(u64, String),
    ) {
        let (node, pinout) = (&mut self.instance, &*self.pinout);
        for (&port, &value) in pinout.held.iter().zip(take(order, pinout.held.len())) {
            node.set(port, value);
        }
        let count = take(order, 1)[0] as usize;
        let mut beats = take(order, count * BEAT_WORDS).as_chunks::<BEAT_WORDS>().0;
        let (links, length) = (&pinout.ports.words, cycles as usize);
        let words = take(order, 2 * length * links.len()).as_chunks::<2>().0;
        for cycle in 0..cycles {
            for (link, ports) in links.iter().enumerate() {
                let word = words[link * length + cycle as usize];
                ports.rx.into_iter().zip(word).for_each(|(port, value)| node.set(port, value));
            }
            let due = beats.first().filter(|&&[wait, ..]| wait <= cycle);
            let beat =
                due.map(|&[_, data, keep, last]| Beat { data, keep: keep as u8, last: last == 1 });
            pinout.feed.iter().for_each(|feed| feed.offer(beat, node));
            node.settle();
            if beat.is_some() && pinout.feed.as_ref().is_some_and(|feed| node.get(feed.ready) == 1)
            {
                beats = &beats[1..];
            }
            frames.extend(pinout.sampled.iter().map(|&port| node.get(port)));
            if let Err(fault) = node.tick() {
                fail(cycle, fault.to_string());
            }
            self.head_start.count(node);
            latch(node, pinout, frames);
        }
    }

    /// Gives frames with no clock.
    fn repeat(&self, cycles: u64, frames: &mut Vec<u64>) {
        for _ in 0..cycles {
            frames.extend(self.pinout.sampled.iter().map(|&port| self.instance.get(port)));
            latch(&self.instance, &self.pinout, frames);
        }
    }
}

fn latch(node: &Instance, pinout: &Pinout, frames: &mut Vec<u64>) {
    frames.extend(pinout.latched.iter().map(|&port| node.get(port)));
    let occupied = node.get_u128(pinout.ports.occupied);
    frames.extend([occupied as u64, (occupied >> 64) as u64]);
}

fn take<'a>(order: &mut &'a [u64], words: usize) -> &'a [u64] {
    order.split_off(..words).expect("the order is whole")
}
