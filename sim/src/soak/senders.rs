//! The hosts' side of a soak.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{Rng, RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::lock::Lock;

use super::faults::{FaultCounts, Faults};
use super::layout::{Channel, Layout};
use crate::bytes::little_endian;
use crate::traffic::{Failure, FlowId, Outcome, Path, Program, Readiness, Traffic, Transfer};
use crate::{Cluster, Error, Op};
use queue::Queue;

mod queue;

/// Unsettled messages that a queue may have.
const DEPTH: u64 = 16;
/// Outside the busy pair, messages come in bursts of up to so many.
const LONGEST_BURST: u64 = 16;
/// The mean cycles from one such message of a host to its next.
const PACE: u64 = 100;
/// Likewise through windows, where each barrier holds its node's port for a round trip.
const WINDOW_PACE: u64 = 1200;
/// The busy pair's other queues are this much slower, to leave room for the two that never pause.
const BUSY_HOSTS_SLOWER: u64 = 4;

pub(super) struct Senders {
    queues: Vec<Queue>,
    faults: Faults,
    random: Xoshiro256PlusPlus,
    /// Messages that have been posted, and the most that will be.
    posted: u64,
    total: u64,
    ops: BTreeMap<&'static str, u64>,
    statuses: BTreeMap<&'static str, u64>,
    strict: u64,
    unexcused: Option<String>,
    /// How many had been posted when the first problem showed.
    stopped_at: Option<u64>,
    pub reconnections: u64,
}

/// What the senders know of a run.
#[derive(Default)]
pub(super) struct Summary {
    pub ops: BTreeMap<&'static str, u64>,
    pub statuses: BTreeMap<&'static str, u64>,
    pub strict: u64,
    pub faults: FaultCounts,
    pub reconnections: u64,
    /// Names the first message that failed without an excuse.
    pub unexcused: Option<String>,
    /// A soak of this many messages meets the first problem too.
    pub enough: u64,
    pub notes: Vec<String>,
    /// As in [`Faults`].
    pub breaks: u64,
    pub latest_faults: Vec<String>,
    pub is_finished: bool,
}

impl Senders {
    pub fn new(layout: &Layout, total: u64, traffic: &mut Traffic, cluster: &mut Cluster) -> Self {
        for (node, &length) in layout.lengths.iter().enumerate().filter(|&(_, &length)| length > 0)
        {
            traffic.allocate(cluster, node, 0, length);
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(cluster.draw_seed());
        let mut peers = BTreeMap::<_, u64>::new();
        for channel in &layout.channels {
            *peers.entry((channel.nodes[0], channel.path)).or_default() += 1;
        }
        let queues = layout.channels.iter().map(|channel| {
            let Channel { nodes: nodes @ [from, to], path, .. } = *channel;
            let busy = nodes.iter().filter(|node| layout.busy_pair.contains(node)).count();
            let pace = match (path, cluster.is_axi()) {
                (Path::Window | Path::Mailbox, false) => WINDOW_PACE,
                _ if busy == 2 => 0,
                _ => PACE,
            };
            let pace = if busy > 0 { pace * BUSY_HOSTS_SLOWER } else { pace };
            let longest_pause = pace * peers[&(from, path)] * (LONGEST_BURST + 1);
            Queue::new(traffic.flow(from, to, path), channel.clone(), longest_pause, &mut random)
        });
        Self {
            queues: queues.collect(),
            faults: Faults::new(cluster, layout.busy_pair),
            random,
            posted: 0,
            total,
            ops: BTreeMap::new(),
            statuses: BTreeMap::new(),
            strict: 0,
            unexcused: None,
            stopped_at: None,
            reconnections: 0,
        }
    }

    pub fn is_finished(&self) -> bool {
        !self.is_posting() && self.queues.iter().all(|queue| queue.is_drained)
    }

    /// One whose connection should be made again now. Its receivers have seen all that they will.
    pub fn broken_flow(&self, traffic: &Traffic, cluster: &Cluster) -> Option<FlowId> {
        let is_drained = |flow| self.of_connection(flow).all(|queue| queue.is_drained);
        // Stores to a node that is still silent would hold every port, and so the managers too.
        let is_worth_it = |queue: &&Queue| {
            let Channel { nodes, path, .. } = queue.mix.channel;
            self.is_posting() && (path == Path::Vi || self.faults.are_back(nodes, cluster.cycle()))
        };
        let mut flows = self.queues.iter().filter(is_worth_it).map(|queue| queue.flow);
        flows.find(|&flow| traffic.is_ripe(cluster, flow) && is_drained(flow))
    }

    pub fn summary(&self) -> Summary {
        Summary {
            ops: self.ops.clone(),
            statuses: self.statuses.clone(),
            strict: self.strict,
            faults: self.faults.counts,
            reconnections: self.reconnections,
            unexcused: self.unexcused.clone(),
            // The run stays the same until its last message has been posted.
            enough: self.total.min(self.stopped_at.unwrap_or(self.posted) + 1),
            notes: self.faults.notes(),
            breaks: self.faults.breaks,
            latest_faults: self.faults.latest.clone().into(),
            is_finished: self.is_finished(),
        }
    }

    fn is_posting(&self) -> bool {
        self.posted < self.total && self.stopped_at.is_none()
    }

    /// Moves one queue on, and returns the cycle at which it has more to do unless it is stirred.
    fn serve(
        &mut self,
        index: usize,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<u64, Error> {
        let (flow, now) = (self.queues[index].flow, cluster.cycle());
        for failure in traffic.take_failures(flow) {
            self.judge(index, failure, traffic, cluster);
        }
        let (is_posting, queue) = (self.is_posting(), &mut self.queues[index]);
        queue.retire(traffic, cluster);
        // A port that stores hold can make a message wait for several timeouts in a row.
        let has_work = is_posting || traffic.posted(flow) > queue.settled;
        if has_work
            && self.posted > 0
            && now > queue.moved_at.max(queue.awake_at) + 3 * cluster.patience()
        {
            return Err(cluster.hang(&queue.name(queue.settled)));
        }
        let mut alarm = queue.post_receives(traffic, cluster)?;
        while self.is_posting() && self.queues[index].may_post(traffic, cluster, DEPTH) {
            let queue = &mut self.queues[index];
            if !has_rejoined(queue, &self.faults) {
                queue.awake_at = queue.awake_at.min(now);
            }
            if now < queue.awake_at {
                alarm = alarm.min(queue.awake_at);
                break;
            }
            if traffic.readiness(cluster, flow) != Readiness::Ready {
                break;
            }
            queue.burst -= 1;
            if queue.burst == 0 {
                queue.burst = self.random.random_range(1..=LONGEST_BURST);
                queue.awake_at = now + self.random.random_range(0..=queue.longest_pause);
            }
            self.post(index, traffic, cluster)?;
        }
        let queue = &mut self.queues[index];
        queue.is_drained = traffic.posted(flow) == queue.settled;
        Ok(alarm)
    }

    fn judge(&mut self, index: usize, failure: Failure, traffic: &Traffic, cluster: &Cluster) {
        let Failure { number, cycle, outcome, .. } = failure;
        self.queues[index].set_posted_at(number, None);
        let queue = &self.queues[index];
        *self.statuses.entry(outcome.name()).or_default() += 1;
        // It may wait behind others for any time, and then finds its export or its VI gone.
        let is_orphan = traffic.has_lost_its_peer(cluster, queue.flow);
        let is_excused = match outcome {
            Outcome::Transport | Outcome::Flushed => {
                is_orphan || self.faults.excuse(queue.mix.channel.nodes, cycle)
            }
            // An AXI4 node's exports outlast a reset.
            Outcome::RdmaProtection => is_orphan && !cluster.is_axi(),
            // The mailbox went with the reset.
            Outcome::RemoteDescriptor => is_orphan && queue.mix.channel.path == Path::Mailbox,
            _ => false,
        };
        if !is_excused {
            self.unexcused.get_or_insert(format!(
                "{} failed in cycle {cycle} with status {outcome}, which no fault excuses",
                queue.name(number)
            ));
        }
    }

    fn of_connection(&self, flow: FlowId) -> impl Iterator<Item = &Queue> {
        self.queues.iter().filter(move |queue| queue.flow / 2 == flow / 2)
    }

    /// Posts a queue's next message, with random bytes. An atomic is any of the locks, and half of
    /// them find their `arg`.
    fn post(
        &mut self,
        index: usize,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<(), Error> {
        let queue = &mut self.queues[index];
        let number = traffic.posted(queue.flow);
        queue.set_posted_at(number, Some(cluster.cycle()));
        let nodes = queue.mix.channel.nodes;
        let is_orphan = traffic.has_lost_its_peer(cluster, queue.flow);
        self.strict += u64::from(!is_orphan && !self.faults.excuse(nodes, cluster.cycle()));
        let draft = queue.draft(number);
        let mut transfer = Transfer::new(draft.op, draft.places, draft.size, cluster.cycle());
        let holders = draft.op.holders(nodes);
        let [source, destination] = [0, 1].map(|end| {
            traffic.buffer(holders[end]).slice(draft.places[end]..draft.places[end] + draft.size)
        });
        let mut bytes = vec![0; draft.size];
        self.random.fill_bytes(&mut bytes);
        cluster.write(source, &bytes);
        if draft.op == Op::Atomic {
            self.random.fill_bytes(&mut bytes);
            let arg = if self.random.random() { cluster.read(destination) } else { bytes };
            transfer.lock = *Lock::ALL.choose(&mut self.random).expect("there are locks");
            transfer.arg = little_endian(&arg);
        }
        self.posted += 1;
        *self.ops.entry(draft.op.name()).or_default() += 1;
        traffic.post(cluster, queue.flow, &transfer)
    }
}

/// A flow hears of a reset only when it is next used, and then rests. Stores hold their port
/// meanwhile, so the rests for several resets in a row could outlast the timeout. A queue therefore
/// does not pause until it has rejoined, and the next reset waits for all of them.
fn has_rejoined(queue: &Queue, faults: &Faults) -> bool {
    queue.has_worked_since(faults.last_reset(queue.mix.channel.nodes))
}

impl Program for Senders {
    fn step(&mut self, traffic: &mut Traffic, cluster: &mut Cluster) -> Result<u64, Error> {
        let now = cluster.cycle();
        let stirred = Vec::from_iter(traffic.take_stirred());
        let has_news =
            |queue: &Queue| stirred.binary_search(&queue.flow).is_ok() || queue.alarm <= now;
        let wanted = Vec::from_iter((0..self.queues.len()).filter(|&i| has_news(&self.queues[i])));
        for index in wanted {
            self.queues[index].alarm = self.serve(index, traffic, cluster)?;
        }
        if traffic.has_mishap() || self.unexcused.is_some() {
            self.stopped_at.get_or_insert(self.posted);
        }
        // Cycles count only from the end of the set-up, in which no message can be posted.
        if self.is_posting() && self.posted > 0 {
            let queues = &self.queues;
            self.faults.step(cluster, |faults| queues.iter().all(|it| has_rejoined(it, faults)))?;
        }
        Ok(self.queues.iter().map(|queue| queue.alarm).min().unwrap_or(u64::MAX))
    }
}
