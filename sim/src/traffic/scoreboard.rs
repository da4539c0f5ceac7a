//! Judges a run from the bytes that appear in host memory.
//!
//! It is told what each sender posted, what was written into the receivers' buffers, and what the
//! completions said. It sees no packet and no register. A write is matched to a message by its
//! place and its content, so a completion that claims success proves nothing here.

use std::collections::VecDeque;
use std::ops::Range;

use super::Op;
use super::measures::Measures;
use super::message::{Ending, Message, Tally, name};
use super::report::{Messages, Report};
use matching::Match;

mod matching;
#[cfg(test)]
mod tests;

pub(super) struct Scoreboard {
    flows: Vec<Flow>,
    /// The flows that start or end at each node.
    touching: Vec<Vec<usize>>,
    /// Settled messages that a flow keeps, so that a late copy of one is known for a duplicate.
    history: usize,
    /// Cycles by which a receive's completion may follow the sender's.
    grace: u64,
    /// Writes that touched no message.
    strays: u64,
    /// The first that was found, in words.
    mishap: Option<String>,
    measures: Measures,
}

/// The messages from one node to another, numbered from 0.
#[derive(Default)]
struct Flow {
    from: usize,
    to: usize,
    messages: VecDeque<Message>,
    /// The number of `messages[0]`.
    first: u64,
    ended: u64,
    settled: u64,
    arrivals: u64,
    /// The number of the first message on the present connection.
    connected: u64,
    /// Of its pushes and of its pulls: the addresses where any has been due.
    reach: [Range<u64>; 2],
    /// For each [`Order`], one more than the highest number that it has seen.
    seen_up_to: [u64; 3],
    /// Since when messages have been under way with no byte landing.
    stalled_since: Option<u64>,
    tally: Tally,
}

/// What must happen in the order of the messages. An RDMA read is promised none with later writes,
/// and a receive may complete after a later RDMA write has landed.
#[derive(Clone, Copy)]
enum Order {
    PushesLand,
    PullsLand,
    ReceivesComplete,
}

impl Flow {
    fn keep_order(&mut self, order: Order, index: usize) {
        let (number, up_to) = (self.first + index as u64, &mut self.seen_up_to[order as usize]);
        self.messages[index].reordered |= number < *up_to;
        *up_to = (number + 1).max(*up_to);
    }

    /// Counts and drops its oldest messages.
    fn forget(&mut self, count: usize, first_mishap: &mut Option<String>) {
        for (number, message) in (self.first..).zip(self.messages.drain(..count)) {
            if let Some(mishap) = message.count(&mut self.tally) {
                let name = name(number, [self.from, self.to], message.op, message.payload.len());
                let since = message.since;
                first_mishap.get_or_insert(format!("{name}, of cycle {since}, was {mishap}"));
            }
        }
        self.first += count as u64;
    }

    fn posted(&self) -> u64 {
        self.first + self.messages.len() as u64
    }

    fn index(&self, number: u64) -> usize {
        (number - self.first) as usize
    }
}

impl Scoreboard {
    pub fn new(nodes: usize, history: usize, grace: u64) -> Self {
        Self {
            flows: Vec::new(),
            touching: vec![Vec::new(); nodes],
            history,
            grace,
            strays: 0,
            mishap: None,
            measures: Measures::new(nodes),
        }
    }

    pub fn add_flow(&mut self, from: usize, to: usize) -> usize {
        [from, to].into_iter().for_each(|node| self.touching[node].push(self.flows.len()));
        self.flows.push(Flow { from, to, ..Flow::default() });
        self.flows.len() - 1
    }

    pub fn keep_only_totals(&mut self) {
        self.measures.keeps_only_totals = true;
    }

    pub fn has_mishap(&self) -> bool {
        self.mishap.is_some()
    }

    /// The flow has a new connection, whose receives serve no earlier message.
    pub fn connected(&mut self, flow: usize) {
        self.flows[flow].connected = self.flows[flow].posted();
    }

    pub fn posted(&mut self, flow: usize, message: Message, now: u64) {
        let flow = &mut self.flows[flow];
        let reach = &mut flow.reach[usize::from(message.op.pulls())];
        let start = if reach.is_empty() { u64::MAX } else { reach.start };
        let end = message.address + message.payload.len() as u64;
        *reach = start.min(message.address)..reach.end.max(end);
        flow.messages.push_back(message);
        flow.stalled_since.get_or_insert(now);
        self.measures.sent(flow.from);
    }

    /// Excuses the bytes of a message that is not yet settled.
    pub fn raced(&mut self, flow: usize, number: u64) {
        let flow = &mut self.flows[flow];
        let index = flow.index(number);
        flow.messages[index].raced = true;
    }

    /// The node has been killed, reset or stalled.
    pub fn went_down(&mut self, node: usize) {
        self.measures.went_down(node);
        for flow in self.flows.iter_mut().filter(|flow| flow.to == node) {
            let unsettled = flow.index(flow.settled)..;
            flow.messages.range_mut(unsettled).for_each(|message| message.interrupted = true);
        }
    }

    /// These bytes have appeared in one of a host's data buffers. Returns the flow that wanted them.
    pub fn written(&mut self, node: usize, address: u64, bytes: &[u8], now: u64) -> Option<usize> {
        if let Some(length) = self.seam(node, address, bytes) {
            let first = self.written(node, address, &bytes[..length], now);
            return self.written(node, address + length as u64, &bytes[length..], now).or(first);
        }
        let Some(Match { flow, index, part, misplaced }) = self.identify(node, address, bytes)
        else {
            self.blame(node, address, bytes.len(), now);
            return None;
        };
        let Flow { from, to, .. } = self.flows[flow];
        let message = &mut self.flows[flow].messages[index];
        if message.has_landed(&part) {
            message.duplicated = true;
            return None;
        }
        let has_last_byte = part.end == message.payload.len();
        message.land(part);
        message.misplaced |= misplaced;
        self.measures.landed([from, to], bytes.len(), now);
        if message.op == Op::Send && message.is_whole() {
            self.flows[flow].keep_order(Order::PushesLand, index);
        } else if message.op != Op::Atomic && message.is_whole() {
            message.reordered = !has_last_byte && !message.op.pulls();
            self.arrive(flow, index, now);
        }
        self.end_stall(flow, now);
        Some(flow)
    }

    /// These bytes have been taken from the node's mailbox. Returns their message's destination.
    pub fn mailed(
        &mut self,
        node: usize,
        flow: Option<usize>,
        bytes: &[u8],
        now: u64,
    ) -> Option<u64> {
        let found = flow.and_then(|flow| Some((flow, self.flows[flow].addressed(bytes)?)));
        let Some((flow, index)) = found else {
            self.strays += 1;
            let length = bytes.len();
            self.mishap.get_or_insert(format!(
                "in cycle {now}, node {node} was mailed {length} bytes, which are no message's"
            ));
            return None;
        };
        let Flow { from, to, ref mut messages, .. } = self.flows[flow];
        let message = &mut messages[index];
        if message.arrived {
            message.duplicated = true;
            return None;
        }
        let address = message.address;
        message.land(0..bytes.len());
        self.measures.landed([from, to], bytes.len(), now);
        self.arrive(flow, index, now);
        self.end_stall(flow, now);
        Some(address)
    }

    /// An atomic has brought its CPU this old value.
    pub fn locked(&mut self, flow: usize, number: u64, old: &[u8], now: u64) {
        let index = self.flows[flow].index(number);
        let message = &mut self.flows[flow].messages[index];
        message.corrupted |= old != message.old;
        // A lock that changes nothing need not write.
        if message.payload == message.old && !message.is_whole() {
            message.land(0..old.len());
        }
        if message.is_whole() || message.raced {
            self.arrive(flow, index, now);
            self.end_stall(flow, now);
        }
    }

    /// The receiver has found a successful receive completion of this length in its memory.
    pub fn received(&mut self, flow: usize, length: usize, now: u64) {
        let Flow { from, to, first, connected, ref mut messages, .. } = self.flows[flow];
        let earlier = connected.saturating_sub(first) as usize;
        let awaited = |message: &Message| message.op == Op::Send && !message.arrived;
        let whole = (messages.iter().enumerate().skip(earlier))
            .filter(|(_, message)| awaited(message) && message.is_whole())
            .filter(|(_, message)| message.payload.len() == length)
            .min_by_key(|(_, message)| message.has_failed());
        if let Some((index, _)) = whole {
            self.arrive(flow, index, now);
            self.end_stall(flow, now);
        } else if messages.iter().all(|message| !message.duplicated) {
            // A duplicate's own completion is not held against another message.
            match messages.iter_mut().skip(earlier).find(|message| awaited(message)) {
                Some(message) => message.corrupted = true,
                None => {
                    self.flows[flow].tally.messages.duplicated += 1;
                    self.mishap.get_or_insert(format!(
                        "in cycle {now}, node {to} received {length} bytes more than node {from} sent"
                    ));
                }
            }
        }
    }

    /// The flow's oldest open message has completed at its sender, or been given up.
    pub fn ended(&mut self, flow: usize, ok: bool, now: u64) {
        let index = self.flows[flow].index(self.flows[flow].ended);
        self.flows[flow].ended += 1;
        let message = &mut self.flows[flow].messages[index];
        // All hosts have one latency, so data that left the target before its acknowledgement are
        // in memory before the sender's status is.
        message.ended_early = ok && !message.is_whole();
        message.ending = Some(if ok { Ending::Done { cycle: now } } else { Ending::Failed });
        // An empty RDMA leaves nothing in memory to look for.
        if ok && !matches!(message.op, Op::Send | Op::Mailbox) && message.payload.is_empty() {
            self.arrive(flow, index, now);
        }
        // No byte has landed, so the stall goes on for any message that is still under way.
        if !self.flows[flow].messages.iter().any(Message::is_under_way) {
            self.end_stall(flow, now);
        }
    }

    /// How many of the flow's messages have arrived.
    pub fn arrivals(&self, flow: usize) -> u64 {
        self.flows[flow].arrivals
    }

    /// Whether a message of the flow has neither arrived nor ended.
    pub fn is_under_way(&self, flow: usize) -> bool {
        self.flows[flow].stalled_since.is_some()
    }

    /// How many of the flow's messages are over at both ends, so that their buffers are free.
    pub fn settle(&mut self, flow: usize, now: u64) -> u64 {
        let flow = &mut self.flows[flow];
        while flow.settled < flow.posted() {
            let message = &flow.messages[flow.index(flow.settled)];
            match message.ending {
                None => break,
                Some(Ending::Done { cycle }) if !message.arrived && now < cycle + self.grace => {
                    break;
                }
                Some(_) => flow.settled += 1,
            }
        }
        let forgotten = flow.index(flow.settled).saturating_sub(self.history);
        flow.forget(forgotten, &mut self.mishap);
        flow.settled
    }

    /// The counts and measures of a run that ended at `now`.
    pub fn finish(mut self, now: u64) -> Report {
        let mut messages = Messages { corrupted: self.strays, ..Messages::default() };
        for flow in 0..self.flows.len() {
            self.end_stall(flow, now);
            let flow = &mut self.flows[flow];
            flow.forget(flow.messages.len(), &mut self.mishap);
            flow.tally.add_to(&mut messages);
            flow.tally.add_to(&mut self.measures.flow([flow.from, flow.to]).messages);
        }
        Report { messages, mishap: self.mishap, ..self.measures.finish(now) }
    }

    fn arrive(&mut self, flow: usize, index: usize, now: u64) {
        let flow = &mut self.flows[flow];
        match flow.messages[index].op {
            Op::Send => {
                flow.keep_order(Order::ReceivesComplete, index);
                // Earlier writes must have landed, even if this send has no bytes of its own.
                let landed = &mut flow.seen_up_to[Order::PushesLand as usize];
                *landed = (flow.first + index as u64 + 1).max(*landed);
            }
            Op::RdmaWrite | Op::Store | Op::Mailbox => flow.keep_order(Order::PushesLand, index),
            Op::RdmaRead => flow.keep_order(Order::PullsLand, index),
            Op::Load | Op::Atomic => {}
        }
        let message = &mut flow.messages[index];
        message.arrived = true;
        flow.arrivals += 1;
        self.measures.delivered(flow.from, flow.to, &message.payload, message.since, now);
    }

    /// `now` is in the past for a load that had to wait for a barrier's word.
    fn end_stall(&mut self, flow: usize, now: u64) {
        let flow = &mut self.flows[flow];
        let since = flow.stalled_since.unwrap_or(now);
        self.measures.stalled([flow.from, flow.to], now.saturating_sub(since));
        let is_under_way = flow.messages.iter().rev().any(Message::is_under_way);
        flow.stalled_since = is_under_way.then_some(now.max(since));
    }
}
