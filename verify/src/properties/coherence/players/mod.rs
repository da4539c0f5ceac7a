//! Plays a game on a cluster, and writes its history down.

mod replies;
mod requests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::axi::{Burst, Pace, Ticket};
use scivia_sim::{Cluster, Error, Event, Setup};

use super::arena::{PLOT_BYTES, Plot, players};
use super::history::{Access, History, first_value};
use super::lists;
use super::moves::{Game, Move};
use crate::designs::has_registers;
use crate::prelude::*;
use crate::properties::axi_cluster::{Fate, Map};

pub(super) struct Players<'a> {
    rig: &'a Rig<'a>,
    pub cluster: Cluster,
    /// The coherent ones, and then one that is only exported, if there is any.
    plots: Vec<Plot>,
    cached: usize,
    depth: usize,
    players: BTreeMap<usize, Player>,
    history: History,
    /// The address of each line that has given an error.
    pub failed: BTreeSet<u64>,
    rng: Xoshiro256PlusPlus,
}

#[derive(Default)]
struct Player {
    moves: VecDeque<Move>,
    wakes: u64,
    open: Vec<Open>,
    /// Of its reads, and of its writes.
    channels: [Channel; 2],
}

/// A bus keeps the order of cached beats against all others in their channel.
#[derive(Default)]
struct Channel {
    last_cached: Option<usize>,
    uncached_since: Vec<usize>,
    open: VecDeque<Ticket>,
}

enum Open {
    /// With the number of each beat's access.
    Burst {
        ticket: Ticket,
        burst: Burst,
        is_write: bool,
        accesses: Vec<usize>,
    },
    Swap {
        number: u64,
        address: u64,
        access: usize,
    },
}

impl<'a> Players<'a> {
    pub fn start(rig: &'a Rig<'a>, setup: Setup, game: &Game) -> Result<Self, Error> {
        let mut cluster = Cluster::new(rig.design(), rig.rtl(), setup)?;
        for node in hosts(rig.design()) {
            cluster.manager(node).pace = game.manager;
            cluster.ram(node).pace = game.ram;
        }
        let map = Map::new(rig.design());
        let exported = map.exported(|node| node == game.plots[0].home).writes;
        let uncached = exported.first().and_then(|range| match map.fate(range.start) {
            Fate::Memory { place: (home, offset), .. } => {
                Some(Plot { home, offset, address: range.start })
            }
            _ => None,
        });
        let plots = Vec::from_iter(game.plots.iter().copied().chain(uncached));
        for plot in &plots {
            cluster
                .ram(plot.home)
                .write(plot.offset, &Vec::from_iter(plot.addresses().map(first_value)));
        }
        let player =
            |moves: &Vec<Move>| Player { moves: moves.clone().into(), ..Player::default() };
        Ok(Self {
            rig,
            cluster,
            plots,
            cached: game.plots.len(),
            depth: game.depth,
            players: players(rig.design()).into_iter().zip(game.moves.iter().map(player)).collect(),
            history: History::default(),
            failed: BTreeSet::new(),
            rng: rig.rng(),
        })
    }

    /// The node's host stops, and its open writes may or may not have happened.
    pub fn lose(&mut self, node: usize, fault: Event) -> Result<(), Error> {
        self.players.remove(&node);
        self.cluster.inject(fault)
    }

    pub fn run(&mut self, cycles: u64) -> Result<(), Error> {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until all moves have ended and the caches rest, and judges the history.
    pub fn finish(&mut self) -> Verdict {
        let left = |players: &Self| -> usize {
            players.players.values().map(|it| 2 * it.moves.len() + it.open.len()).sum()
        };
        let mut last = (left(self), self.cluster.cycle());
        while last.0 > 0 {
            self.tick()?;
            if left(self) != last.0 {
                last = (left(self), self.cluster.cycle());
            }
            let waited = self.cluster.cycle() - last.1;
            assert!(waited < self.cluster.patience(), "hang: work is in {:?}", self.work());
        }
        let nodes = Vec::from_iter(self.players.keys().copied());
        let Pace { latency, jitter, .. } = self.cluster.manager(nodes[0]).pace;
        self.cluster.run(2 * (latency + jitter) + 500)?;
        for node in nodes {
            let is_flushing =
                |cluster: &Cluster| cluster.occupied(node).contains(&"coherence.access".into());
            self.cluster.until("a flush", |cluster| !is_flushing(cluster))?;
        }
        Ok(self.history.judge()?)
    }

    /// Likewise where nothing may fail. Then the lists must be sound, and a flush must leave the latest
    /// values in memory.
    pub fn finish_cleanly(&mut self) -> Verdict {
        self.finish()?;
        assert!(self.failed.is_empty(), "these lines failed without cause: {:x?}", self.failed);
        if !has_registers(self.rig.design()) {
            self.rig.note("the lists were not walked, for want of a window to the registers");
            return Ok(());
        }
        lists::check(&mut self.cluster, &self.plots[..self.cached])?;
        self.cluster.flush_caches()?;
        let start = self.cluster.cycle();
        for plot in &self.plots {
            let held = self.cluster.ram(plot.home).read(plot.offset, PLOT_BYTES as usize);
            let reads = plot.addresses().zip(held).collect();
            self.history.push(Access {
                node: plot.home,
                start,
                end: Some(start),
                reads,
                ..Access::default()
            });
        }
        Ok(self.history.judge()?)
    }

    fn work(&self) -> Vec<(usize, Vec<String>)> {
        self.players.keys().map(|&node| (node, self.cluster.occupied(node))).collect()
    }

    fn tick(&mut self) -> Result<(), Error> {
        let mut players = std::mem::take(&mut self.players);
        for (&node, player) in &mut players {
            let is_free = player.open.len() < self.depth && player.wakes <= self.cluster.cycle();
            if let Some(next) = player.moves.pop_front_if(|_| is_free) {
                self.make(node, player, next)?;
            }
        }
        self.cluster.tick()?;
        self.cluster.take_writes();
        for (&node, player) in &mut players {
            self.cluster.ram(node).take_log();
            for open in std::mem::take(&mut player.open) {
                self.follow(node, player, open);
            }
        }
        self.players = players;
        Ok(())
    }
}

/// Of a beat's bytes.
fn addresses(burst: Burst, beat: usize) -> impl Iterator<Item = u64> {
    let (word, lanes) = (burst.beat_address(beat) / 8 * 8, burst.lanes(beat));
    (0..8).filter(move |lane| lanes >> lane & 1 == 1).map(move |lane| word + lane)
}
