//! Who talks with whom in a soak, by which ops, and where in the nodes' buffers.
//!
//! Each direction of a connection has a region for each use at each end, so that a failed message
//! that lands late can disturb no later one's source.

use std::collections::BTreeSet;
use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;

use crate::axi::reach::{self, OFFSETS};
use crate::traffic::{Path, window_bytes};
use crate::{Error, Op};

const MOST_PEERS: usize = 8;
/// The size of a region, where there is room for it, and where there is least.
const REGION_BYTES: [usize; 2] = [32 << 10, 32];
/// Atomics take these words in turn.
pub(super) const WORDS: usize = 8;

pub(super) struct Layout {
    pub channels: Vec<Channel>,
    /// Two hosts that send to each other without a pause, so that their sequence numbers wrap.
    pub busy_pair: [usize; 2],
    /// Bytes in each node's buffer.
    pub lengths: Vec<usize>,
    pub notes: Vec<String>,
}

/// What one node sends to another on one path.
#[derive(Clone)]
pub(super) struct Channel {
    pub nodes: [usize; 2],
    pub path: Path,
    pub ops: Vec<Op>,
    pub region_bytes: usize,
    /// The offsets of the sender's regions, and of the receiver's: for pushes, then for pulls.
    pub near: [usize; 2],
    pub far: [usize; 2],
    /// The offset of the receiver's words for atomics.
    pub words: usize,
}

impl Layout {
    pub fn new(design: &Design, seed: u64) -> Result<Self, Error> {
        let mut hosts = Vec::from_iter(design.topology().hosts());
        hosts.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let is_axi = design.axi().is_some();
        let lengths = vec![if is_axi { OFFSETS as usize } else { 0 }; design.nodes()];
        let mut layout = Self { channels: vec![], busy_pair: [0; 2], lengths, notes: vec![] };
        // A window shows only the start of a buffer, so its regions come first.
        let paths: &[Path] = match (is_axi, design.params().mailboxes) {
            (true, _) => &[Path::Window],
            (false, 0) => &[Path::Window, Path::Vi],
            (false, _) => &[Path::Window, Path::Vi, Path::Mailbox],
        };
        let mut complaint = String::new();
        for &path in paths {
            let targets =
                Vec::from_iter((0..design.nodes()).map(|node| target(design, node, path)));
            let rooms = targets.iter().flatten().map(|(_, area)| area.len());
            let fitting = rooms.min().unwrap_or(0) / (2 * REGION_BYTES[1] + 8 * WORDS);
            let peers = MOST_PEERS.min(path.limit(design).peers).min(fitting);
            layout.add(&pairs(&hosts, peers), path, &targets, is_axi);
            complaint = targets.into_iter().find_map(Result::err).unwrap_or(complaint);
        }
        layout.busy_pair = layout.channels.first().ok_or(Error::Input(complaint))?.nodes;
        for op in Op::ALL.iter().filter(|op| op.check_bus(design).is_ok()) {
            if !layout.channels.iter().any(|channel| channel.ops.contains(op)) {
                layout.notes.push(format!("the exports and windows allow no {op}"));
            }
        }
        Ok(layout)
    }

    fn add(&mut self, pairs: &[[usize; 2]], path: Path, targets: &[Target], is_axi: bool) {
        let mut channels = Vec::new();
        for (to, target) in targets.iter().enumerate() {
            let Ok((ops, area)) = target else { continue };
            let senders = pairs.iter().enumerate().filter(|(_, pair)| pair.contains(&to));
            let share = area.len() / senders.clone().count().max(1);
            let region_bytes = REGION_BYTES[0].min((share - 8 * WORDS) / 16 * 8);
            let mut next = if is_axi { area.start } else { self.lengths[to] };
            for (rank, [a, b]) in senders {
                let (nodes, ops, words) = ([a + b - to, to], ops.clone(), next);
                let far = [0, region_bytes].map(|offset| words + 8 * WORDS + offset);
                next = far[1] + region_bytes;
                channels.push((
                    rank,
                    Channel { nodes, path, ops, region_bytes, near: far, far, words },
                ));
            }
            self.lengths[to] = self.lengths[to].max(next);
        }
        channels.sort_by_key(|&(rank, _)| rank);
        for (_, mut channel) in channels {
            let length = &mut self.lengths[channel.nodes[0]];
            channel.near = [*length, *length + channel.region_bytes];
            *length += 2 * channel.region_bytes;
            self.channels.push(channel);
        }
    }
}

/// The ops that can reach a node and the offsets that they can share, or why there are none.
type Target = Result<(Vec<Op>, Range<usize>), String>;

fn target(design: &Design, node: usize, path: Path) -> Target {
    let ops = Op::ALL.iter().copied().filter(|op| op.path() == path);
    let Some(config) = design.axi() else {
        let room = if path == Path::Window { window_bytes(design) } else { usize::MAX };
        return Ok((ops.collect(), 0..room));
    };
    let areas = |op| reach::areas(config, node as u16, op);
    let widest =
        areas(Op::Store).or_else(|why| areas(Op::Atomic).or(areas(Op::Load)).or(Err(why)))?;
    let area = widest.into_iter().max_by_key(|area| area.end - area.start).expect("there is one");
    let holds = |whole: &Range<u64>| whole.start <= area.start && area.end <= whole.end;
    let ops = ops.filter(|&op| areas(op).is_ok_and(|areas| areas.iter().any(holds)));
    Ok((ops.collect(), area.start as usize..area.end as usize))
}

/// Pairs each host with up to `most` others: its neighbours in the list first.
fn pairs(hosts: &[usize], most: usize) -> Vec<[usize; 2]> {
    let (mut pairs, mut peers) = (Vec::new(), vec![BTreeSet::new(); hosts.len()]);
    for distance in 1..hosts.len().min(most + 1) {
        for a in 0..hosts.len() {
            let b = (a + distance) % hosts.len();
            if peers[a].len() < most && peers[b].len() < most && peers[a].insert(b) {
                peers[b].insert(a);
                pairs.push([hosts[a], hosts[b]]);
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(yaml: &str) -> Result<Layout, Error> {
        Layout::new(&Design::parse(yaml).unwrap(), 1)
    }

    fn axi(exports: &str) -> Result<Layout, Error> {
        layout(&format!("topology: {{ring: 12}}\nhost: {{bus: axi4, export: [{exports}]}}"))
    }

    #[test]
    fn no_two_regions_overlap_however_little_room_there_is() {
        let smallest = layout(include_str!("../../../examples/smallest.yaml"));
        let cramped = axi("{base: 0x300, size: 256, access: rw}");
        for layout in [layout("topology: {torus: [3, 3]}"), smallest, cramped] {
            let mut regions = Vec::new();
            for Channel { nodes: [from, to], region_bytes, near, far, words, .. } in
                layout.unwrap().channels
            {
                assert!(region_bytes >= REGION_BYTES[1]);
                regions.extend(near.map(|start| (from, start, region_bytes)));
                regions.extend(far.map(|start| (to, start, region_bytes)));
                regions.push((to, words, 8 * WORDS));
            }
            regions.sort_unstable();
            assert!(regions.is_sorted_by(|a, b| (a.0, a.1 + a.2) <= (b.0, b.1)));
        }
    }

    #[test]
    fn read_only_exports_get_only_loads_and_no_export_is_refused() {
        let layout = axi("{base: 0x0, size: 4KiB, access: ro}").unwrap();
        assert!(layout.channels.iter().all(|channel| channel.ops == [Op::Load]));
        assert_eq!(layout.notes.len(), 2);
        assert!(axi("").is_err_and(|error| error.to_string().contains("export nothing")));
    }
}
