//! Draws a soak's faults as it runs, and knows which failed messages they excuse.
//!
//! Most are brief, and the hardware must ride them out. Only one at a time takes rings down.

use std::collections::VecDeque;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_routes::Topology;
use scivia_spec::routing::{CALM_BITS, hold_down};
use serde::Serialize;

use super::mix::spread;
use crate::{Cluster, Error, Event, Floating};

/// The longest pause between two brief faults of a kind, beyond the recovery from the first.
const PAUSE: u64 = 30_000;
/// With a timeout under this many cycles, bit errors and queues alone may rightly make it run out.
pub const SHORT_TIMEOUT: u64 = 40_000;
/// A link is held down for longer each time that it comes back, and soon for longer than the
/// timeout. So a ring is left alone while it may be above this level.
const HIGHEST_LEVEL: u64 = 2;
/// Faults and repairs that a failure lists.
const LISTED: usize = 32;

/// How many faults of each kind there were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FaultCounts {
    pub cuts: u64,
    pub stalls: u64,
    pub resets: u64,
    /// Those of all three kinds that outlasted the timeout. A node is then off until its reset.
    pub lasting: u64,
}

pub(super) struct Faults {
    pub counts: FaultCounts,
    /// Cables that a cut or a reset has broken in the middle of their traffic.
    pub breaks: u64,
    /// The last few faults and repairs, as `sim` spells them.
    pub latest: VecDeque<String>,
    random: Xoshiro256PlusPlus,
    topology: Topology,
    /// The nodes that may be reset.
    victims: Vec<usize>,
    timeout: u64,
    /// Whether the others may time out before a node that was reset is back.
    is_fragile: bool,
    /// The cycles at which the next of each kind is due.
    next_stall: u64,
    next_cut: u64,
    next_reset: u64,
    next_lasting: u64,
    /// The cycle by which the rings have recovered from their last fault.
    calm_at: u64,
    /// For each ring, the highest level of hold-down that it can have had when it was last calm.
    levels: Vec<(u64, u64)>,
    /// The cycle of each node's last reset.
    reset_at: Vec<Option<u64>>,
    /// The cycle by which each node is awake after its last reset, and its rings are in use.
    back_at: Vec<u64>,
    /// Failures are excused up to this cycle: for any pair, and for the pairs of each node.
    all_excused: Option<u64>,
    excused: Vec<Option<u64>>,
}

impl Faults {
    /// A reset restarts sequence numbers, so it spares the busy pair if there is another host.
    pub fn new(cluster: &mut Cluster, busy_pair: [usize; 2]) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(cluster.draw_seed());
        let (topology, timeout) = (cluster.design().topology(), cluster.design().params().timeout);
        let is_spared = |node: &usize| busy_pair.contains(node) && topology.hosts().count() > 2;
        Self {
            counts: FaultCounts::default(),
            breaks: 0,
            latest: VecDeque::new(),
            random,
            victims: (0..topology.nodes()).filter(|node| !is_spared(node)).collect(),
            timeout,
            is_fragile: cluster.recovery_cycles() + timeout / 8 > timeout,
            next_stall: 1000,
            next_cut: 2000,
            next_reset: 4000,
            next_lasting: cluster.patience(),
            calm_at: 0,
            levels: vec![(0, 0); topology.rings().len()],
            reset_at: vec![None; topology.nodes()],
            back_at: vec![0; topology.nodes()],
            all_excused: None,
            excused: vec![None; topology.nodes()],
            topology: topology.clone(),
        }
    }

    /// Whether a message between these nodes may time out in `cycle`, which is now or just past.
    pub fn excuse(&self, [from, to]: [usize; 2], cycle: u64) -> bool {
        let until = self.all_excused.max(self.excused[from]).max(self.excused[to]);
        self.timeout < SHORT_TIMEOUT || Some(cycle) <= until
    }

    /// The cycle in which either was last reset.
    pub fn last_reset(&self, [from, to]: [usize; 2]) -> Option<u64> {
        self.reset_at[from].max(self.reset_at[to])
    }

    pub fn are_back(&self, nodes: [usize; 2], now: u64) -> bool {
        nodes.into_iter().all(|node| self.back_at[node] <= now)
    }

    /// The ways in which the design makes the excuses wider than usual.
    pub fn notes(&self) -> Vec<String> {
        let note = if self.timeout < SHORT_TIMEOUT {
            "every failed message was excused, since the timeout is short"
        } else if self.has_named_rings() {
            "each cut and reset excused every pair for a while, since only a manager repairs them"
        } else if self.is_fragile {
            "each reset excused every pair for a while, since its recovery can outlast the timeout"
        } else {
            return Vec::new();
        };
        vec![note.into()]
    }

    /// Starts the faults that are due, and schedules their ends. A reset waits until all flows
    /// `have_rejoined` after the last.
    pub fn step(
        &mut self,
        cluster: &mut Cluster,
        have_rejoined: impl Fn(&Self) -> bool,
    ) -> Result<(), Error> {
        let now = cluster.cycle();
        if now >= self.next_stall {
            let length = spread(&mut self.random, 1, self.timeout.div_ceil(8));
            self.stall(cluster, length)?;
        }
        if now < self.calm_at {
            return Ok(());
        }
        // Resets could use up every level of hold-down, and leave none to the cuts.
        let has_turn = self.counts.resets < self.counts.cuts;
        if now >= self.next_lasting && !cluster.will_heal() && have_rejoined(self) {
            self.lasting(cluster)?;
        } else if now >= self.next_reset && has_turn && have_rejoined(self) {
            self.reset(cluster, 0)?;
        }
        if now >= self.calm_at.max(self.next_cut) {
            let length = spread(&mut self.random, 1, self.timeout.div_ceil(8));
            self.cut(cluster, length)?;
        }
        Ok(())
    }

    /// Stores to a node that does not answer hold their ports, and so can make any pair fail. But a
    /// torus must go round a cut, however long.
    fn lasting(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        let (now, kind) = (cluster.cycle(), self.counts.lasting % 3);
        let length = self.timeout + self.random.random_range(self.timeout / 8..=self.timeout / 2);
        let has_begun = match kind {
            0 => self.stall(cluster, length)?,
            1 => self.reset(cluster, length)?,
            _ => self.cut(cluster, length)?,
        };
        if has_begun {
            self.counts.lasting += 1;
            self.next_lasting = now + 8 * cluster.patience();
            self.calm_at = self.calm_at.max(now + length + cluster.recovery_cycles());
            if kind != 2 || self.topology.axes().len() < 2 {
                self.all_excused = self.all_excused.max(Some(self.calm_at + self.timeout));
            }
        }
        Ok(())
    }

    fn stall(&mut self, cluster: &mut Cluster, length: u64) -> Result<bool, Error> {
        let host = self.topology.hosts().choose(&mut self.random).expect("a design has hosts");
        let (now, end) = (cluster.cycle(), cluster.cycle() + length);
        self.schedule(cluster, now, Event::Stall(host))?;
        self.schedule(cluster, end, Event::Resume(host))?;
        self.next_stall = end + self.random.random_range(1..PAUSE);
        self.counts.stalls += 1;
        Ok(true)
    }

    /// Tells whether a ring could take it. Cuts leave the highest level to resets.
    fn cut(&mut self, cluster: &mut Cluster, length: u64) -> Result<bool, Error> {
        let now = cluster.cycle();
        let rings = (0..self.levels.len()).filter(|&ring| self.level(ring, now) < HIGHEST_LEVEL);
        let rings = Vec::from_iter(rings);
        let Some(&ring) = rings.choose(&mut self.random) else { return Ok(false) };
        let name = self.topology.rings()[ring].name.clone();
        self.schedule(cluster, now, Event::Cut(name.clone()))?;
        self.schedule(cluster, now + length, Event::Mend(name))?;
        self.take_down(cluster, &[ring], length + cluster.start_up_cycles());
        self.next_cut = self.calm_at + self.random.random_range(0..PAUSE);
        self.counts.cuts += 1;
        Ok(true)
    }

    /// Tells whether a node's rings could take it. The node is first off for `length` cycles.
    fn reset(&mut self, cluster: &mut Cluster, length: u64) -> Result<bool, Error> {
        let now = cluster.cycle();
        let is_ready = |&node: &usize| {
            self.topology.links(node).iter().all(|&ring| self.level(ring, now) <= HIGHEST_LEVEL)
        };
        let nodes = Vec::from_iter(self.victims.iter().copied().filter(is_ready));
        let Some(&node) = nodes.choose(&mut self.random) else { return Ok(false) };
        if length > 0 {
            self.schedule(cluster, now, Event::Kill(node))?;
        }
        self.schedule(cluster, now + length, Event::Reset(node))?;
        let rings = self.topology.links(node).to_vec();
        self.take_down(cluster, &rings, length + cluster.recovery_cycles());
        self.reset_at[node] = Some(now + length);
        self.back_at[node] = self.calm_at - cluster.design().params().transport_timing().rest;
        // A read that the node had taken fails only when its answer is overdue.
        self.excused[node] = Some(self.calm_at + self.timeout);
        if self.is_fragile {
            self.all_excused = self.all_excused.max(self.excused[node]);
        }
        // Two hosts alone are both victims, and their numbers wrap only between resets.
        let is_pair = self.topology.hosts().count() == 2;
        self.next_reset = now + length + cluster.patience().max(if is_pair { now } else { 0 });
        self.counts.resets += 1;
        Ok(true)
    }

    fn schedule(&mut self, cluster: &mut Cluster, cycle: u64, event: Event) -> Result<(), Error> {
        self.latest.push_back(format!("{event}@{cycle}"));
        self.latest.drain(..self.latest.len().saturating_sub(LISTED));
        cluster.schedule(cycle, event)
    }

    /// Takes note of a fault from which these rings will have recovered in so many `cycles`, but for
    /// their hold-down.
    fn take_down(&mut self, cluster: &mut Cluster, rings: &[usize], cycles: u64) {
        let now = cluster.cycle();
        cluster.set_floating(*Floating::ALL.choose(&mut self.random).expect("there are some"));
        self.calm_at = now + cycles;
        self.breaks += rings.len() as u64;
        if !self.topology.is_plain_ring() {
            let highest = rings.iter().map(|&ring| self.level(ring, now)).max().unwrap_or(0);
            self.calm_at += hold_down(highest as usize)[1];
            for &ring in rings {
                self.levels[ring] = (self.level(ring, now) + 1, self.calm_at);
            }
        }
        if self.has_named_rings() {
            self.all_excused = self.all_excused.max(Some(self.calm_at + cluster.patience()));
        }
    }

    /// A link loses a level for each whole period of its own clock through which it is usable.
    fn level(&self, ring: usize, now: u64) -> u64 {
        let (level, since) = self.levels[ring];
        level.saturating_sub((now.saturating_sub(since) >> CALM_BITS).saturating_sub(1))
    }

    fn has_named_rings(&self) -> bool {
        !self.topology.is_plain_ring() && self.topology.axes().len() < 2
    }
}
