//! The hosts' side of a workload.
//!
//! Each sender keeps a queue and a window for each of its peers, so a slow or dead peer holds up
//! only its own messages. Every message has random bytes, and a slot with a gap after it.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::via::BLOCK_BYTES;

use super::plan::{Pattern, Plan, Workload};
use crate::traffic::{
    FlowId, MAX_BUFFER_BYTES, MAX_OPEN, Path, Program, Readiness, Traffic, Transfer, window_bytes,
};
use crate::{Cluster, Error, Op};

/// What a sender keeps under way to one peer: several round trips at the wire's rate.
const WINDOW_BYTES: usize = 16 << 10;

pub(super) struct Senders {
    op: Op,
    size: usize,
    /// Bytes from one slot to the next.
    stride: usize,
    /// Whether latency counts from when a message is due, rather than from its doorbell.
    has_rate: bool,
    is_pingpong: bool,
    queues: Vec<Queue>,
    random: Xoshiro256PlusPlus,
    payload: Vec<u8>,
}

/// The messages from one node to another.
struct Queue {
    flow: FlowId,
    due: Vec<u64>,
    is_answer: bool,
    sources: Slots,
    destinations: Slots,
    is_finished: bool,
    /// The cycle at which its next message is due, if that is all that the message waits for.
    alarm: u64,
}

/// Places in a node's buffer that messages take in turn.
#[derive(Clone, Copy)]
struct Slots {
    offset: usize,
    count: u64,
}

impl Senders {
    pub fn new(
        workload: &Workload,
        plan: Plan,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<Self, Error> {
        let Workload { op, size, .. } = *workload;
        let alignment = if size as u64 >= PAGE_BYTES { PAGE_BYTES } else { BLOCK_BYTES };
        let stride = (size + 1).next_multiple_of(alignment as usize);
        let window = ((WINDOW_BYTES / size.max(1)) as u64).clamp(2, MAX_OPEN / 2);
        let mut lengths = vec![0; cluster.design().nodes()];
        let mut queues = Vec::new();
        for ((from, to), due) in plan {
            let mut slots = |node: usize, wanted: u64| {
                let slots = Slots { offset: lengths[node], count: wanted.min(due.len() as u64) };
                lengths[node] += slots.count as usize * stride;
                slots
            };
            // Receives run a window ahead of their sends, since no credit travels between hosts.
            let [giver, taker] = op.holders([from, to]);
            let sources = slots(giver, window);
            let destinations = slots(taker, if op == Op::Send { 2 * window } else { window });
            let flow = traffic.flow(from, to, op.path());
            let (is_answer, is_finished) = (workload.is_answer(from, to), false);
            queues.push(Queue {
                flow,
                due,
                is_answer,
                sources,
                destinations,
                is_finished,
                alarm: 0,
            });
        }
        let total: usize = lengths.iter().sum();
        if total > MAX_BUFFER_BYTES {
            let [total, limit] = [total, MAX_BUFFER_BYTES].map(|bytes| bytes >> 20);
            return Err(Error::Input(format!(
                "the buffers would take {total} MiB, and the limit is {limit}; use a smaller size"
            )));
        }
        let longest = lengths.iter().copied().max().unwrap_or(0);
        if op.path() == Path::Window && longest > window_bytes(cluster.design()) {
            let [needed, limit] =
                [longest, window_bytes(cluster.design())].map(|n| n.div_ceil(1024));
            return Err(Error::Input(format!(
                "a node would export {needed} KiB, and a window shows {limit}; \
                 use a smaller size, or raise window.export_size and window.import_size"
            )));
        }
        for (node, length) in lengths.into_iter().enumerate().filter(|&(_, length)| length > 0) {
            traffic.allocate(cluster, node, length);
        }
        Ok(Self {
            op,
            size,
            stride,
            has_rate: workload.rate.is_some(),
            is_pingpong: workload.pattern == Pattern::PingPong,
            queues,
            random: Xoshiro256PlusPlus::seed_from_u64(cluster.draw_seed()),
            payload: vec![0; size],
        })
    }

    pub fn unfinished(&self) -> impl Iterator<Item = FlowId> {
        self.queues.iter().filter(|queue| !queue.is_finished).map(|queue| queue.flow)
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished().next().is_none()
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
        let (total, now) = (self.queues[index].due.len() as u64, cluster.cycle());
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
            let due = self.queues[index].due[number as usize];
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
                Readiness::Lost => traffic.refuse(cluster, flow),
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
            && self.unfinished().all(|unfinished| unfinished != flow ^ 1)
    }
}

impl Program for Senders {
    fn step(&mut self, traffic: &mut Traffic, cluster: &mut Cluster) -> Result<u64, Error> {
        let now = cluster.cycle();
        let has_news = |queue: &Queue| traffic.is_stirred(queue.flow) || queue.alarm <= now;
        let wanted: Vec<_> =
            (0..self.queues.len()).filter(|&i| has_news(&self.queues[i])).collect();
        wanted.iter().for_each(|&index| traffic.calm(self.queues[index].flow));
        for index in wanted {
            self.queues[index].alarm = self.serve(index, traffic, cluster)?;
        }
        Ok(self.queues.iter().map(|queue| queue.alarm).min().unwrap_or(u64::MAX))
    }
}

/// Killed or stalled, with no repair to come.
fn is_gone(cluster: &Cluster, node: usize) -> bool {
    !cluster.is_up(node) && !cluster.will_heal()
}
