//! What workloads and scripts share: connections, posting, polling, and the verdict.
//!
//! Each node has one registered buffer, and each pair of nodes that talk has a connection for each
//! [`Path`], with a flow of messages in each direction.

mod accesses;
mod bursts;
mod connection;
mod detail;
mod histogram;
mod joining;
mod mail;
mod measures;
mod message;
mod op;
mod outcome;
mod posting;
mod report;
mod run;
mod scoreboard;
mod verdict;

pub use detail::{CableLoad, Delivery, FlowReport, Incident, RingLoad};
pub(crate) use measures::jain;
pub(crate) use message::name;
pub use op::Op;
pub(crate) use op::{Limit, Path};
pub(crate) use outcome::{Failure, Outcome};
pub(crate) use posting::Transfer;
pub use report::{Counters, Latency, Messages, Report};
pub use run::Progress;
pub(crate) use run::{Program, Run};

use std::collections::{BTreeSet, VecDeque};

use scivia_gen::Design;
use scivia_spec::pci::PAGE_BYTES;

use crate::{Buffer, Cluster, DmaWrite, Error, Exported};
use accesses::Accesses;
use bursts::Bursts;
pub(crate) use connection::Readiness;
use connection::{Connection, Phase};
use mail::Post;
use scoreboard::Scoreboard;

pub(crate) const MAX_MESSAGE_BYTES: usize = 16 << 20;
/// Host memory that a run may allocate, over all nodes.
pub(crate) const MAX_BUFFER_BYTES: usize = 2 << 30;
/// Unsettled messages, and posted receives, that a flow may have.
pub(crate) const MAX_OPEN: u64 = 32;

/// One direction of a connection: its number times two, plus the side that sends.
pub(crate) type FlowId = usize;

/// How much of a node's buffer other nodes can reach through a window.
pub(crate) fn window_bytes(design: &Design) -> usize {
    let params = design.params();
    params.import_bytes.min(params.export_pages as u64 * PAGE_BYTES) as usize
}

#[derive(Default)]
struct Flow {
    posted: u64,
    /// Messages that have ended at their sender.
    ended: u64,
    /// Oldest first.
    failures: Vec<Failure>,
    /// Its last failure is that of all its messages since their connection was lost.
    is_lost: bool,
    /// The number of the message that the next receive will serve.
    receives: u64,
    accesses: Accesses,
    bursts: Bursts,
    /// Its newest messages, which wait for a slot of the mailbox.
    unmailed: VecDeque<Vec<u8>>,
}

impl Flow {
    fn open(&self) -> u64 {
        self.posted - self.ended
    }

    fn is_locking(&self) -> bool {
        self.accesses.is_locking() || self.bursts.is_locking()
    }
}

pub(crate) struct Traffic {
    scoreboard: Scoreboard,
    buffers: Vec<Option<Buffer>>,
    /// The life of each node in which its buffer was registered.
    registered: Vec<Option<u64>>,
    exported: Vec<Option<Exported>>,
    posts: Vec<Option<Post>>,
    connections: Vec<Connection>,
    flows: Vec<Flow>,
    /// The flows that start at each node.
    outbound: Vec<Vec<FlowId>>,
    /// Nodes that have written to a descriptor since they were last polled.
    unpolled: Vec<usize>,
    /// Flows whose CPUs await an answer.
    accessing: Vec<FlowId>,
    /// Cycles between their looks for it.
    poll_cycles: u64,
    /// Connections on which something has happened that their senders have not yet looked at.
    stirred: BTreeSet<usize>,
    /// Whether any has been stirred in this cycle.
    has_news: bool,
    events_seen: usize,
    last_progress: u64,
    writes: Vec<DmaWrite>,
    bytes: Vec<u8>,
}

impl Traffic {
    pub fn new(cluster: &Cluster) -> Self {
        let nodes = cluster.design().nodes();
        Self {
            scoreboard: Scoreboard::new(nodes, MAX_OPEN as usize, 2 * cluster.host_delay() + 1000),
            buffers: vec![None; nodes],
            registered: vec![None; nodes],
            exported: vec![None; nodes],
            posts: (0..nodes).map(|_| None).collect(),
            accessing: Vec::new(),
            poll_cycles: 1,
            stirred: BTreeSet::new(),
            has_news: false,
            connections: Vec::new(),
            flows: Vec::new(),
            outbound: vec![Vec::new(); nodes],
            unpolled: Vec::new(),
            events_seen: cluster.history().len(),
            last_progress: 0,
            writes: Vec::new(),
            bytes: Vec::new(),
        }
    }

    /// For a long run that needs no exact latencies: it keeps no record of each delivery, and its CPUs
    /// look for answers only every few cycles, which saves a fifth of the simulator's time.
    pub fn forgetful(cluster: &Cluster) -> Self {
        let mut traffic = Self { poll_cycles: 8, ..Self::new(cluster) };
        traffic.keep_only_totals();
        traffic
    }

    /// Leaves the flows' lists over time empty.
    pub fn keep_only_totals(&mut self) {
        self.scoreboard.keep_only_totals();
    }

    /// Gives a node its buffer. An AXI4 node's memory is there already, so it starts at `offset`.
    pub fn allocate(&mut self, cluster: &mut Cluster, node: usize, offset: u64, length: usize) {
        self.buffers[node] = Some(match cluster.is_axi() {
            true => Buffer { node, address: offset, length, handle: Default::default() },
            false => cluster.allocate(node, length),
        });
    }

    pub fn buffer(&self, node: usize) -> Buffer {
        self.buffers[node].expect("each node of a run has a buffer")
    }

    /// The flow from one node to another. The first call for a pair adds its connection.
    pub fn flow(&mut self, from: usize, to: usize, path: Path) -> FlowId {
        if let Some(flow) = self.find_flow(from, to, path) {
            return flow;
        }
        self.connections.push(Connection::new([from, to], path));
        for (from, to) in [(from, to), (to, from)] {
            self.outbound[from].push(self.scoreboard.add_flow(from, to));
            self.flows.push(Flow::default());
        }
        self.flows.len() - 2
    }

    fn find_flow(&self, from: usize, to: usize, path: Path) -> Option<FlowId> {
        let mut outbound = self.outbound[from].iter().copied();
        outbound.find(|&flow| self.nodes(flow)[1] == to && self.connections[flow / 2].path == path)
    }

    /// The flow's sender and receiver.
    pub fn nodes(&self, flow: FlowId) -> [usize; 2] {
        [flow, flow ^ 1].map(|flow| self.connections[flow / 2].nodes[flow % 2])
    }

    pub fn posted(&self, flow: FlowId) -> u64 {
        self.flows[flow].posted
    }

    pub fn outcome(&self, flow: FlowId, number: u64) -> Option<Outcome> {
        let Flow { ended, failures, .. } = &self.flows[flow];
        let later = &failures[failures.partition_point(|it| it.number + it.count <= number)..];
        let failure = later.first().filter(|failure| failure.number <= number);
        (number < *ended).then(|| failure.map_or(Outcome::Ok, |failure| failure.outcome))
    }

    /// Hands over the flow's failures so far. The run's verdict then leaves them to the caller.
    pub fn take_failures(&mut self, flow: FlowId) -> Vec<Failure> {
        std::mem::take(&mut self.flows[flow].failures)
    }

    /// Whether the scoreboard has found a message lost, duplicated, corrupted or reordered.
    pub fn has_mishap(&self) -> bool {
        self.scoreboard.has_mishap()
    }

    /// Drops the events that are over from the cluster's history. Not for use during a repair.
    pub fn forget_events(&mut self, cluster: &mut Cluster) {
        if self.events_seen > 0 && self.events_seen == cluster.history().len() {
            cluster.forget_past();
            self.events_seen = 0;
        }
    }

    pub fn arrivals(&self, flow: FlowId) -> u64 {
        self.scoreboard.arrivals(flow)
    }

    pub fn is_under_way(&self, flow: FlowId) -> bool {
        self.scoreboard.is_under_way(flow)
    }

    /// How many of the flow's messages are over at both ends.
    pub fn settle(&mut self, flow: FlowId, now: u64) -> u64 {
        self.scoreboard.settle(flow, now)
    }

    /// Whether the flow's receiver may have completions that it is too busy to look at.
    pub fn is_unpolled(&self, cluster: &Cluster, flow: FlowId) -> bool {
        let end = self.connections[flow / 2].live_end(cluster, (flow ^ 1) % 2);
        end.is_some_and(|end| self.unpolled.contains(&end.node))
    }

    /// Excuses an unsettled message, whose bytes the program itself is about to disturb.
    pub fn raced(&mut self, flow: FlowId, number: u64) {
        self.scoreboard.raced(flow, number);
    }

    /// The flows on whose connections anything has happened since the last call.
    pub fn take_stirred(&mut self) -> impl Iterator<Item = FlowId> + use<> {
        std::mem::take(&mut self.stirred).into_iter().flat_map(|pair| [2 * pair, 2 * pair + 1])
    }

    fn stir(&mut self, flow: FlowId) {
        self.stirred.insert(flow / 2);
        self.has_news = true;
    }

    /// Fails the open messages of a sender that will never see them complete.
    pub fn abandon(&mut self, flow: FlowId, now: u64) {
        self.flows[flow].accesses = Accesses::default();
        self.flows[flow].bursts = Bursts::default();
        self.flows[flow].unmailed.clear();
        while self.flows[flow].open() > 0 {
            self.end(flow, Outcome::Flushed, now);
        }
    }

    fn landed(&mut self, node: usize, address: u64, bytes: &[u8], now: u64) {
        if let Some(flow) = self.scoreboard.written(node, address, bytes, now) {
            self.last_progress = self.last_progress.max(now);
            self.stir(flow);
        }
    }

    fn end(&mut self, flow: FlowId, outcome: Outcome, now: u64) {
        let Flow { ended, failures, .. } = &mut self.flows[flow];
        let failure = Failure { number: *ended, count: 1, cycle: now, outcome };
        failures.extend((outcome != Outcome::Ok).then_some(failure));
        *ended += 1;
        self.connections[flow / 2].note(outcome == Outcome::Ok);
        if outcome == Outcome::Transport {
            self.connections[flow / 2].failed_at = Some(now);
        }
        self.scoreboard.ended(flow, outcome == Outcome::Ok, now);
        self.last_progress = now;
        self.stir(flow);
    }

    /// Looks at what the last cycle did to the hosts' memory. Returns whether a program could
    /// have something new to do.
    fn observe(&mut self, cluster: &mut Cluster) -> Result<bool, Error> {
        let (now, mut writes) = (cluster.cycle(), std::mem::take(&mut self.writes));
        writes.extend(cluster.take_writes());
        for DmaWrite { node, address, length, .. } in writes.drain(..) {
            let post = self.posts[node].as_ref();
            if post.zip(address).is_some_and(|(post, address)| post.ring_holds(address)) {
                self.poll_mailbox(cluster, node)?;
            } else if let Some(address) = address {
                let mut bytes = std::mem::take(&mut self.bytes);
                bytes.resize(length, 0);
                cluster.read_into(node, address, &mut bytes);
                self.landed(node, address, &bytes, now);
                self.bytes = bytes;
            } else if !self.unpolled.contains(&node) {
                self.unpolled.push(node);
            }
        }
        self.writes = writes;
        cluster.forget_touches();
        let is_free = |cluster: &Cluster, node: usize| cluster.driver_life(node).is_some();
        while let Some(place) = self.unpolled.iter().position(|&node| is_free(cluster, node)) {
            let node = self.unpolled.remove(place);
            self.poll(cluster, node)?;
        }
        if self.events_seen < cluster.history().len() {
            self.follow_events(cluster);
        }
        if !self.accessing.is_empty() && now.is_multiple_of(self.poll_cycles) {
            self.follow_accesses(cluster)?;
        }
        Ok(std::mem::take(&mut self.has_news))
    }

    fn poll(&mut self, cluster: &mut Cluster, node: usize) -> Result<(), Error> {
        let now = cluster.cycle();
        for index in 0..self.outbound[node].len() {
            let flow = self.outbound[node][index];
            let end = self.connections[flow / 2].ends[flow % 2].and_then(|end| end.vi());
            let Some(end) = end.filter(|end| cluster.driver_life(node) == Some(end.life)) else {
                continue;
            };
            while let Some(completion) = cluster.poll_receive(end)? {
                self.stir(flow);
                if completion.is_ok() {
                    self.scoreboard.received(flow ^ 1, completion.length as usize, now);
                } else {
                    self.connections[flow / 2].note(false);
                }
            }
            while self.flows[flow].open() > 0
                && let Some(completion) = cluster.poll_send(end)?
            {
                self.end(flow, Outcome::of(completion), now);
            }
        }
        Ok(())
    }

    fn follow_events(&mut self, cluster: &Cluster) {
        for node in
            cluster.history()[self.events_seen..].iter().filter_map(|past| past.event.victim())
        {
            self.scoreboard.went_down(node);
        }
        self.events_seen = cluster.history().len();
        self.last_progress = cluster.cycle();
        for flow in 0..self.flows.len() {
            self.connections[flow / 2].vain_repairs = 0;
            self.stir(flow);
            if self.connections[flow / 2].live_end(cluster, flow % 2).is_none() {
                self.abandon(flow, cluster.cycle());
            }
        }
    }
}
