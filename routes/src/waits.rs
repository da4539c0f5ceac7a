//! The waits between queues that packets were seen to cause, and the search for a cycle in them.

use crate::{Topology, ports::Ports};

/// A link's input or output queue. Requests and responses have one each, with the same waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    pub node: usize,
    pub ring: usize,
    pub is_output: bool,
}

pub(crate) struct Waits<'a> {
    ports: &'a Ports,
    /// For each queue, which links of its node or which members of its ring wait for it.
    /// Outputs have their ports' numbers, and inputs follow.
    awaited_by: Vec<Vec<bool>>,
}

impl<'a> Waits<'a> {
    pub fn new(ports: &'a Ports) -> Self {
        let outputs = ports.all.iter().map(|_| Topology::MOST_SWITCH_LINKS);
        let inputs = ports.all.iter().map(|port| ports.on_ring[port.ring].len());
        Self { ports, awaited_by: outputs.chain(inputs).map(|count| vec![false; count]).collect() }
    }

    pub fn cross(&mut self, sender: usize, taker: usize) {
        self.awaited_by[self.ports.all.len() + taker][self.ports.all[sender].position] = true;
    }

    pub fn turn(&mut self, taker: usize, onward: usize) {
        self.awaited_by[onward][self.ports.all[taker].link] = true;
    }

    /// Queues that each wait for the next, or none.
    pub fn cycle(&self) -> Vec<Queue> {
        let mut is_seen = vec![false; self.awaited_by.len()];
        let mut is_on_path = is_seen.clone();
        for start in 0..is_seen.len() {
            // Each queue on it waits for the one before, and has its waiters yet to be tried.
            let mut path = vec![(start, self.waiters(start))];
            while let Some((queue, waiters)) = path.last_mut() {
                (is_seen[*queue], is_on_path[*queue]) = (true, true);
                match waiters.find(|&waiter| is_on_path[waiter] || !is_seen[waiter]) {
                    Some(waiter) if is_on_path[waiter] => {
                        let cycle =
                            path.iter().map(|&(queue, _)| queue).skip_while(|&q| q != waiter);
                        return Vec::from_iter(cycle).iter().rev().map(|&q| self.name(q)).collect();
                    }
                    Some(waiter) => path.push((waiter, self.waiters(waiter))),
                    None => {
                        is_on_path[*queue] = false;
                        path.pop();
                    }
                }
            }
        }
        Vec::new()
    }

    fn waiters(&self, queue: usize) -> std::vec::IntoIter<usize> {
        let (ports, count, marks) = (self.ports, self.ports.all.len(), &self.awaited_by[queue]);
        let port = ports.all[queue % count];
        let waiters: Vec<usize> = if queue < count {
            let takers = ports.of_node[port.node].iter();
            takers
                .filter(|&&taker| marks[ports.all[taker].link])
                .map(|taker| count + taker)
                .collect()
        } else {
            ports.on_ring[port.ring].clone().filter(|&at| marks[ports.all[at].position]).collect()
        };
        waiters.into_iter()
    }

    fn name(&self, queue: usize) -> Queue {
        let count = self.ports.all.len();
        let port = self.ports.all[queue % count];
        Queue { node: port.node, ring: port.ring, is_output: queue < count }
    }
}
