//! What a workload is, and who sends what and when under it.

use std::collections::{BTreeMap, BTreeSet};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;

use super::dues::{Choices, Dues, Turns};
use crate::cluster::check_host;
use crate::traffic::{Limit, MAX_MESSAGE_BYTES, Op};

const MAX_MESSAGES: u64 = 10_000_000;
/// The latest cycle at which a rate may make a message due.
const MAX_CYCLES: f64 = 1e10;

named! {
    /// Who sends to whom.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Pattern("workload") {
        /// `from` sends to `to`, which answers; one message is under way at a time.
        #[default]
        PingPong = "pingpong",
        /// `from` sends to `to` as fast as it can.
        Stream = "stream",
        /// Every host sends, each message to a random other host.
        Uniform = "uniform",
        /// Every other host sends to `to`.
        Hotspot = "hotspot",
        /// Every host sends `count` messages to each other host.
        AllToAll = "alltoall",
    }
}

/// Synthetic traffic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Workload {
    pub pattern: Pattern,
    pub op: Op,
    pub from: usize,
    pub to: usize,
    /// Several senders, each with its receiver, in place of `from` and `to`. Only for `Stream` and
    /// `PingPong`; `count` and `rate` then apply to each.
    pub flows: Vec<[usize; 2]>,
    /// Bytes in a message.
    pub size: usize,
    /// Messages from each sender; in `AllToAll`, from each sender to each peer.
    pub count: u64,
    /// Bytes that each sender offers in a cycle. Without it, a sender posts whenever it can.
    pub rate: Option<f64>,
    /// Whether the report's flows list their deliveries, which plots need. Without that, a run's
    /// memory does not grow with its length.
    pub keeps_timeline: bool,
}

impl Default for Workload {
    fn default() -> Self {
        Self {
            pattern: Pattern::default(),
            op: Op::default(),
            from: 0,
            to: 1,
            flows: Vec::new(),
            size: 8,
            count: 100,
            rate: None,
            keeps_timeline: true,
        }
    }
}

/// The messages of each sender and receiver.
pub(super) type Plan = BTreeMap<(usize, usize), Dues>;

impl Workload {
    /// From node 0 to node 1, with no rate. Assign to the fields for anything else.
    pub fn new(pattern: Pattern, op: Op, size: usize, count: u64) -> Self {
        Self { pattern, op, size, count, ..Self::default() }
    }

    /// Why the workload cannot run on such a cluster, as `cause; fix`.
    pub(super) fn check_for(&self, design: &Design) -> Result<(), String> {
        let (size, hosts) = (self.size, Vec::from_iter(design.topology().hosts()));
        self.op.check_bus(design)?;
        self.check_nodes(design)?;
        self.check_peers(hosts.len(), self.op.path().limit(design))?;
        self.op.check_size(size)?;
        if size > MAX_MESSAGE_BYTES {
            return Err(format!("a size of {size} is too large; use at most {MAX_MESSAGE_BYTES}"));
        }
        if size == 0 && !matches!(self.op, Op::Send | Op::Mailbox) {
            return Err("an empty RDMA leaves nothing to measure; use a size of 1 or more".into());
        }
        let each = self.messages_of_a_sender(hosts.len());
        let total = each.saturating_mul(self.senders(&hosts).len() as u64);
        if !(1..=MAX_MESSAGES).contains(&total) {
            return Err(format!(
                "the count makes {total} messages; a run takes 1 to {MAX_MESSAGES}"
            ));
        }
        match self.rate {
            Some(rate) if !(rate > 0.0 && rate.is_finite()) => {
                Err(format!("a rate of {rate} offers nothing; give bytes a cycle, such as 0.5"))
            }
            Some(_) if size == 0 => Err("empty messages have no rate in bytes; give a size".into()),
            Some(rate) if each as f64 * size as f64 / rate > MAX_CYCLES => Err(format!(
                "a rate of {rate:e} needs more than {MAX_CYCLES:e} cycles; raise it, or send less"
            )),
            _ => Ok(()),
        }
    }

    fn check_nodes(&self, design: &Design) -> Result<(), String> {
        let Self { pattern, from, to, .. } = *self;
        if !self.is_in_pairs() {
            if !self.flows.is_empty() {
                return Err(format!("{pattern} chooses its own flows; use stream or pingpong"));
            }
            // A node that the pattern does not use may be a switch, but must exist.
            let is_used = |node| pattern == Pattern::Hotspot && node == to;
            let named = [from, to].into_iter();
            let mut named = named.filter(|&node| is_used(node) || node >= design.nodes());
            return named.try_for_each(|node| check_host(design, node));
        }
        let mut seen = BTreeSet::new();
        for [from, to] in self.pairs() {
            [from, to].into_iter().try_for_each(|node| check_host(design, node))?;
            if from == to {
                return Err(format!("node {to} cannot send to itself; name two nodes"));
            }
            let is_answered = pattern == Pattern::PingPong && seen.contains(&[to, from]);
            if !seen.insert([from, to]) || is_answered {
                return Err(format!("the flow from {from} to {to} comes twice; name it once"));
            }
        }
        Ok(())
    }

    fn check_peers(&self, hosts: usize, limit: Limit) -> Result<(), String> {
        let mut peers_of = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (node, peer) in self.pairs().into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
            peers_of.entry(node).or_default().insert(peer);
        }
        let busiest = peers_of.values().map(BTreeSet::len).max();
        let peers = busiest.filter(|_| self.is_in_pairs()).unwrap_or(hosts - 1);
        let (Limit { peers: most, each_needs, key }, pattern) = (limit, self.pattern);
        if most < peers {
            return Err(format!(
                "{pattern} needs {each_needs} for each of {peers} peers, but {key} is {most}; \
                 raise it to {peers}"
            ));
        }
        Ok(())
    }

    fn is_in_pairs(&self) -> bool {
        match self.pattern {
            Pattern::PingPong | Pattern::Stream => true,
            Pattern::Uniform | Pattern::Hotspot | Pattern::AllToAll => false,
        }
    }

    fn pairs(&self) -> Vec<[usize; 2]> {
        if self.flows.is_empty() { vec![[self.from, self.to]] } else { self.flows.clone() }
    }

    /// Whether the messages from one node to another are the answers of a `PingPong`.
    pub(super) fn is_answer(&self, from: usize, to: usize) -> bool {
        self.pattern == Pattern::PingPong && self.pairs().contains(&[to, from])
    }

    /// Under a rate, each sender's messages are evenly spaced from a random start. An answer in
    /// `PingPong` has no time of its own.
    pub(super) fn plan(&self, hosts: &[usize], seed: u64) -> Plan {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut plan, count) = (Plan::new(), hosts.len());
        for (place, (from, receiver)) in self.senders(hosts).into_iter().enumerate() {
            let answers = receiver.is_some_and(|to| self.is_answer(from, to));
            let gap = self.rate.filter(|_| !answers).map_or(0.0, |rate| self.size as f64 / rate);
            let (phase, peers) = (random.random(), if receiver.is_some() { 1 } else { count - 1 });
            let mut choices = match self.pattern {
                Pattern::Uniform => Choices::Drawn(peers, random.clone()),
                Pattern::PingPong | Pattern::Stream | Pattern::Hotspot | Pattern::AllToAll => {
                    Choices::InTurn(peers)
                }
            };
            let (turns, mut counts) =
                (Turns { choices: choices.clone(), phase, gap }, vec![0; peers]);
            (0..self.messages_of_a_sender(count)).for_each(|turn| counts[choices.make(turn)] += 1);
            for (choice, messages) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0)
            {
                let to = receiver.unwrap_or(hosts[(place + 1 + choice) % count]);
                plan.insert((from, to), Dues::new(turns.clone(), choice, messages));
            }
            if let Choices::Drawn(_, advanced) = choices {
                random = advanced;
            }
        }
        plan
    }

    /// How many pairs of a sender and a receiver to expect, and the messages of each.
    pub(crate) fn expected_flows(&self, hosts: &[usize]) -> [f64; 2] {
        let (peers, messages) =
            (hosts.len() as f64 - 1.0, self.messages_of_a_sender(hosts.len()) as f64);
        let each = match self.pattern {
            Pattern::AllToAll => peers,
            Pattern::Uniform => peers * (1.0 - (1.0 - 1.0 / peers).powf(messages)),
            Pattern::PingPong | Pattern::Stream | Pattern::Hotspot => 1.0,
        };
        [each * self.senders(hosts).len() as f64, messages / each]
    }

    /// Each with its receiver, if it has only one.
    fn senders(&self, hosts: &[usize]) -> Vec<(usize, Option<usize>)> {
        let (pairs, hosts) = (self.pairs().into_iter(), hosts.iter().copied());
        match self.pattern {
            Pattern::PingPong => pairs.flat_map(|[a, b]| [(a, Some(b)), (b, Some(a))]).collect(),
            Pattern::Stream => pairs.map(|[from, to]| (from, Some(to))).collect(),
            Pattern::Hotspot => {
                hosts.filter(|&host| host != self.to).map(|host| (host, Some(self.to))).collect()
            }
            Pattern::Uniform | Pattern::AllToAll => hosts.map(|host| (host, None)).collect(),
        }
    }

    fn messages_of_a_sender(&self, hosts: usize) -> u64 {
        let peers = if self.pattern == Pattern::AllToAll { hosts as u64 - 1 } else { 1 };
        self.count.saturating_mul(peers)
    }
}

#[cfg(test)]
mod tests;
