//! The four classic tests of a memory model, each many times over with random delays and sharers.

use std::collections::{BTreeSet, VecDeque};

use scivia_sim::Cluster;
use scivia_sim::axi::Ticket;

use super::arena::{Plot, any_plots, brisk_cluster, players};
use super::histories::outlasts_faults;
use crate::prelude::*;
use crate::properties::cluster::noise;
use Op::{Load, Store};

const ROUNDS: u64 = 60;
/// The others have bit errors.
const CLEAN_ROUNDS: u64 = 40;
const X: usize = 0;
const Y: usize = 1;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Load(usize),
    Store(usize),
}

struct Thread {
    node: usize,
    starts: u64,
    ops: VecDeque<Op>,
    open: VecDeque<(Op, Ticket)>,
    /// For each load, whether it saw this round's store.
    saw: Vec<bool>,
}

/// `forbidden` has a flag for each load, in the order of the threads.
fn never_shows(rig: &Rig, plots: &[Plot], program: &[&[Op]], forbidden: &[bool]) -> Verdict {
    let (mut cluster, nodes, mut rng) = (brisk_cluster(rig)?, players(rig.design()), rig.rng());
    let mut outcomes = BTreeSet::new();
    for round in 1..=ROUNDS {
        if round == CLEAN_ROUNDS + 1 && outlasts_faults(rig.design()) {
            cluster.inject(noise(rig.design(), 100))?;
        }
        // Stale copies are what a wrong protocol would read.
        for _ in 0..rng.random_range(0..6) {
            let node = nodes[rng.random_range(0..nodes.len())];
            cluster.axi_read(node, plots[rng.random_range(0..2)].address, 8)?;
        }
        let (first, spread) = (rng.random_range(0..nodes.len()), 4 << rng.random_range(0..9));
        let mut threads = Vec::from_iter(program.iter().enumerate().map(|(index, ops)| Thread {
            node: nodes[(first + index) % nodes.len()],
            starts: cluster.cycle() + rng.random_range(0..spread),
            ops: ops.iter().copied().collect(),
            open: VecDeque::new(),
            saw: Vec::new(),
        }));
        cluster.until("a round to end", |cluster| {
            threads.iter_mut().for_each(|thread| thread.step(cluster, plots, round));
            threads.iter().all(|thread| thread.ops.is_empty() && thread.open.is_empty())
        })?;
        let outcome = Vec::from_iter(threads.into_iter().flat_map(|thread| thread.saw));
        assert_ne!(outcome, forbidden, "in round {round}");
        outcomes.insert(outcome);
    }
    assert!(outcomes.len() > 1, "the threads never raced");
    Ok(())
}

impl Thread {
    /// Two loads or two stores go out together. Only a change of channel waits, as AXI4 requires.
    fn step(&mut self, cluster: &mut Cluster, plots: &[Plot], round: u64) {
        let has_started = cluster.cycle() >= self.starts;
        let manager = cluster.manager(self.node);
        while let Some(&(op, ticket)) = self.open.front()
            && let Some(reply) = manager.reply(ticket)
        {
            assert!(reply.response.is_ok(), "{reply:?}");
            if let Load(_) = op {
                let (node, value) = (self.node, reply.value());
                let is_recent = (round - 1..=round).contains(&value);
                assert!(is_recent, "node {node} read a stale {value} in round {round}");
                self.saw.push(value == round);
            }
            self.open.pop_front();
        }
        let is_alike =
            |first: Op, second: Op| matches!(first, Load(_)) == matches!(second, Load(_));
        let may_go =
            |op: &mut Op| has_started && self.open.iter().all(|open| is_alike(open.0, *op));
        if let Some(op) = self.ops.pop_front_if(may_go) {
            let ticket = match op {
                Load(variable) => manager.read(0, plots[variable].address, 8),
                Store(variable) => manager.write(0, plots[variable].address, &round.to_le_bytes()),
            };
            self.open.push_back((op, ticket));
        }
    }
}

fn message_passing(rig: &Rig, plots: Vec<Plot>) -> Verdict {
    never_shows(rig, &plots, &[&[Store(X), Store(Y)], &[Load(Y), Load(X)]], &[true, false])
}

fn store_buffering(rig: &Rig, plots: Vec<Plot>) -> Verdict {
    never_shows(rig, &plots, &[&[Store(X), Load(Y)], &[Store(Y), Load(X)]], &[false, false])
}

fn load_buffering(rig: &Rig, plots: Vec<Plot>) -> Verdict {
    never_shows(rig, &plots, &[&[Load(X), Store(Y)], &[Load(Y), Store(X)]], &[true, true])
}

fn independent_reads_of_independent_writes(rig: &Rig, plots: Vec<Plot>) -> Verdict {
    let program: [&[Op]; 4] = [&[Store(X)], &[Store(Y)], &[Load(X), Load(Y)], &[Load(Y), Load(X)]];
    never_shows(rig, &plots, &program, &[true, false, true, false])
}

properties! {
    design: super::RING;
    needs: super::is_coherent;
    message_passing(design): 2 cases of any_plots(design, 2..3);
    store_buffering(design): 2 cases of any_plots(design, 2..3);
    load_buffering(design): 2 cases of any_plots(design, 2..3);
    independent_reads_of_independent_writes(design): 2 cases of any_plots(design, 2..3);
}
