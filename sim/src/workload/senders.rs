//! The hosts' side of a workload.
//!
//! Each sender keeps a queue and a window for each of its peers, so a slow or dead peer holds up
//! only its own messages. Every message has random bytes.

use std::collections::BTreeSet;

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::dues::Dues;
use super::layout::{Layout, Slots};
use super::plan::{Pattern, Plan, Workload};
use crate::traffic::{FlowId, Program, Readiness, Traffic, Transfer};
use crate::{Cluster, Error, Op};

pub(super) struct Senders {
    op: Op,
    size: usize,
    /// Bytes from one slot to the next.
    stride: usize,
    /// Whether latency counts from when a message is due, rather than from its doorbell.
    has_rate: bool,
    is_pingpong: bool,
    queues: Vec<Queue>,
    /// By flow.
    queue_of: Vec<Option<usize>>,
    unfinished: usize,
    /// The unfinished queues whose connections are not sound.
    ailing: BTreeSet<usize>,
    /// Each queue that has an alarm, after its cycle.
    alarms: BTreeSet<(u64, usize)>,
    random: Xoshiro256PlusPlus,
    payload: Vec<u8>,
}

/// The messages from one node to another.
struct Queue {
    flow: FlowId,
    dues: Dues,
    is_answer: bool,
    sources: Slots,
    destinations: Slots,
    is_finished: bool,
    /// The cycle at which its next message is due, if that is all that the message waits for.
    alarm: u64,
}

impl Senders {
    pub fn new(
        workload: &Workload,
        plan: Plan,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<Self, Error> {
        let Workload { op, size, .. } = *workload;
        let Layout { stride, slots, lengths } = Layout::new(workload, &plan, cluster.design())?;
        let (mut queues, mut queue_of) = (Vec::new(), Vec::new());
        for (((from, to), dues), [sources, destinations]) in plan.into_iter().zip(slots) {
            let (flow, is_answer) =
                (traffic.flow(from, to, op.path()), workload.is_answer(from, to));
            let (is_finished, alarm) = (false, u64::MAX);
            queue_of.resize(queue_of.len().max((flow | 1) + 1), None);
            queue_of[flow] = Some(queues.len());
            queues.push(Queue { flow, dues, is_answer, sources, destinations, is_finished, alarm });
        }
        for (node, length) in lengths.into_iter().enumerate().filter(|&(_, length)| length > 0) {
            traffic.allocate(cluster, node, 0, length);
        }
        Ok(Self {
            op,
            size,
            stride,
            has_rate: workload.rate.is_some(),
            is_pingpong: workload.pattern == Pattern::PingPong,
            unfinished: queues.len(),
            queues,
            queue_of,
            ailing: BTreeSet::new(),
            alarms: BTreeSet::new(),
            random: Xoshiro256PlusPlus::seed_from_u64(cluster.draw_seed()),
            payload: vec![0; size],
        })
    }

    /// The flows that may need a repair.
    pub fn ailing(&self) -> impl Iterator<Item = FlowId> {
        self.ailing.iter().map(|&index| self.queues[index].flow)
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    fn place(&self, slots: Slots, number: u64) -> usize {
        slots.offset + (number % slots.count) as usize * self.stride
    }

    /// Moves one queue on, and returns its alarm.
    fn serve(
        &mut self,
        index: usize,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<u64, Error> {
        let Queue { flow, is_answer, sources, destinations, .. } = self.queues[index];
        let (total, now) = (self.queues[index].dues.count, cluster.cycle());
        let [from, _] = traffic.nodes(flow);
        if is_gone(cluster, from) {
            traffic.abandon(flow, now);
        }
        loop {
            let (number, settled) = (traffic.posted(flow), traffic.settle(flow, now));
            let is_last = number == total
                || is_gone(cluster, from)
                || (is_answer && self.is_over(traffic, flow));
            self.queues[index].is_finished = is_last && settled == number;
            while self.op == Op::Send
                && let Some(next) = traffic.next_receive(cluster, flow)
                && next < total.min(settled + destinations.count)
            {
                traffic.post_receive(cluster, flow, self.place(destinations, next), self.size)?;
            }
            let has_room = number < settled + sources.count && cluster.is_up(from);
            if is_last || !has_room || !self.has_turn(traffic, cluster, index) {
                return Ok(u64::MAX);
            }
            let due = self.queues[index].dues.of(number);
            if due > now {
                return Ok(due);
            }
            match traffic.readiness(cluster, flow) {
                Readiness::Ready if self.op != Op::Send || traffic.has_receive(cluster, flow) => {
                    let places = [sources, destinations].map(|slots| self.place(slots, number));
                    let since = if self.has_rate && !is_answer { due } else { now };
                    let transfer = Transfer::new(self.op, places, self.size, since);
                    self.random.fill_bytes(&mut self.payload);
                    let [giver, _] = self.op.holders(traffic.nodes(flow));
                    let source = transfer.source..transfer.source + self.size;
                    cluster.write(traffic.buffer(giver).slice(source), &self.payload);
                    traffic.post(cluster, flow, &transfer)?;
                }
                Readiness::Ready | Readiness::Later => return Ok(u64::MAX),
                Readiness::Lost => traffic.refuse_for_good(cluster, flow),
            }
        }
    }

    /// In `PingPong` an answer follows each arrival, and the next serve follows the answer.
    fn has_turn(&self, traffic: &Traffic, cluster: &Cluster, index: usize) -> bool {
        if !self.is_pingpong {
            return true;
        }
        let Queue { flow, is_answer, .. } = self.queues[index];
        let ([_, to], back) = (traffic.nodes(flow), flow ^ 1);
        if is_answer {
            return traffic.posted(flow) < traffic.arrivals(back);
        }
        let is_answered = traffic.posted(back) == traffic.arrivals(flow) || is_gone(cluster, to);
        is_answered && !traffic.is_under_way(flow) && !traffic.is_under_way(back)
    }

    /// Whether the answering side of a `PingPong` has nothing left to answer.
    fn is_over(&self, traffic: &Traffic, flow: FlowId) -> bool {
        traffic.posted(flow) == traffic.arrivals(flow ^ 1)
            && self.queue_of[flow ^ 1].is_none_or(|index| self.queues[index].is_finished)
    }
}

impl Program for Senders {
    fn step(&mut self, traffic: &mut Traffic, cluster: &mut Cluster) -> Result<u64, Error> {
        let now = cluster.cycle();
        let mut wanted =
            Vec::from_iter(traffic.take_stirred().filter_map(|flow| self.queue_of[flow]));
        wanted.extend(self.alarms.range(..=(now, usize::MAX)).map(|&(_, index)| index));
        wanted.sort_unstable();
        wanted.dedup();
        for index in wanted {
            let Queue { flow, alarm: old, is_finished: was_finished, .. } = self.queues[index];
            let alarm = self.serve(index, traffic, cluster)?;
            self.queues[index].alarm = alarm;
            self.alarms.remove(&(old, index));
            self.alarms.extend((alarm != u64::MAX).then_some((alarm, index)));
            let is_finished = self.queues[index].is_finished;
            self.unfinished =
                self.unfinished + usize::from(was_finished) - usize::from(is_finished);
            match is_finished || traffic.is_sound(cluster, flow) {
                true => self.ailing.remove(&index),
                false => self.ailing.insert(index),
            };
        }
        Ok(self.alarms.first().map_or(u64::MAX, |&(alarm, _)| alarm))
    }
}

/// Killed or stalled, with no repair to come.
fn is_gone(cluster: &Cluster, node: usize) -> bool {
    !cluster.is_up(node) && !cluster.will_heal()
}
