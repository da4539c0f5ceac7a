//! The living rings as a graph: two are neighbours if they share a node.

use crate::Topology;

pub(crate) struct Graph<'a> {
    pub topology: &'a Topology,
    alive: Vec<bool>,
}

impl<'a> Graph<'a> {
    pub fn new(topology: &'a Topology, failed: &[usize]) -> Self {
        let mut alive = vec![true; topology.rings().len()];
        failed.iter().for_each(|&ring| alive[ring] = false);
        Self { topology, alive }
    }

    pub fn rings_of(&self, node: usize) -> impl Iterator<Item = usize> {
        self.topology.links(node).iter().copied().filter(|&ring| self.alive[ring])
    }

    /// Every ring that `root` reaches, nearest first, with the changes of ring on the way.
    pub fn spread(&self, root: usize) -> Vec<(usize, usize)> {
        let mut seen = vec![false; self.alive.len()];
        seen[root] = true;
        let (mut found, mut done) = (vec![(root, 0)], 0);
        while let Some(&(ring, changes)) = found.get(done) {
            done += 1;
            for &member in &self.topology.rings()[ring].members {
                for next in self.rings_of(member) {
                    if !std::mem::replace(&mut seen[next], true) {
                        found.push((next, changes + 1));
                    }
                }
            }
        }
        found
    }

    /// The ring that is farthest from `root`, and how far.
    pub fn farthest(&self, root: usize) -> (usize, usize) {
        *self.spread(root).last().expect("a ring reaches itself")
    }

    /// The ring of a part from which the farthest is nearest.
    pub fn centre(&self, part: &[usize]) -> usize {
        part.iter().copied().min_by_key(|&ring| self.farthest(ring).1).expect("a part has a ring")
    }

    /// The rings of each connected part, in order.
    pub fn parts(&self) -> Vec<Vec<usize>> {
        let mut waiting = self.alive.clone();
        let mut parts = Vec::new();
        while let Some(root) = waiting.iter().position(|&waits| waits) {
            let mut part: Vec<usize> = self.spread(root).iter().map(|&(ring, _)| ring).collect();
            part.sort_unstable();
            part.iter().for_each(|&ring| waiting[ring] = false);
            parts.push(part);
        }
        parts
    }
}
