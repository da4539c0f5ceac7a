//! Starts messages, and tells the scoreboard what each should do.

use scivia_spec::lock::Lock;

use super::connection::Link;
use super::message::Message;
use super::{Flow, FlowId, Op, Outcome, Phase, Traffic};
use crate::bytes::little_endian;
use crate::{Buffer, Cluster, Error};

/// A message to post. Places are offsets into the buffers of its [holders](Op::holders).
pub(crate) struct Transfer {
    pub op: Op,
    pub source: usize,
    pub destination: usize,
    pub size: usize,
    /// The cycle from which its latency counts.
    pub since: u64,
    /// An atomic's operation, whose `data` lie at the source.
    pub lock: Lock,
    pub arg: u64,
    /// Where in the sender's buffer its old value goes.
    pub result: Option<usize>,
}

impl Transfer {
    /// As an atomic, it adds.
    pub fn new(op: Op, [source, destination]: [usize; 2], size: usize, since: u64) -> Self {
        Self { op, source, destination, size, since, lock: Lock::LittleAdd, arg: 0, result: None }
    }
}

impl Traffic {
    /// The number of the message that the next receive would serve, if one can be posted now.
    pub fn next_receive(&self, cluster: &Cluster, flow: FlowId) -> Option<u64> {
        let connection = &self.connections[flow / 2];
        let end = connection.live_end(cluster, (flow ^ 1) % 2)?;
        let usable = connection.phase >= Phase::Joined && cluster.driver_life(end.node).is_some();
        usable.then_some(self.flows[flow].receives)
    }

    /// Whether the flow's next send would find a receive, or has no receiver left to wait for.
    pub fn has_receive(&self, cluster: &Cluster, flow: FlowId) -> bool {
        self.flows[flow].receives > self.flows[flow].posted
            || self.connections[flow / 2].live_end(cluster, (flow ^ 1) % 2).is_none()
    }

    /// Posts a receive, after [`next_receive`](Self::next_receive) has allowed it.
    pub fn post_receive(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        offset: usize,
        size: usize,
    ) -> Result<(), Error> {
        let end = self.connections[flow / 2].ends[(flow ^ 1) % 2].and_then(|end| end.vi());
        let end = end.expect("the pair is joined by VIs");
        self.flows[flow].receives += 1;
        cluster.post_receive(end, &[self.buffer(end.node).slice(offset..offset + size)])
    }

    /// Takes the place of [`post_receive`](Self::post_receive) for a message that is no send.
    pub fn skip_receive(&mut self, flow: FlowId) {
        self.flows[flow].receives += 1;
    }

    /// Posts a message on a flow that is [`Ready`](super::Readiness::Ready). What the source holds
    /// now is what must arrive.
    pub fn post(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        transfer: &Transfer,
    ) -> Result<(), Error> {
        let Transfer { op, source, destination, size, since, .. } = *transfer;
        let [giver, taker] = op.holders(self.nodes(flow)).map(|node| self.buffer(node));
        let gather = giver.slice(source..source + size);
        let target = taker.slice(destination..destination + size);
        let held = contents(cluster, giver, gather);
        let mut message =
            Message::new(op, target.address, held.clone().unwrap_or(vec![0; size]), since);
        message.raced = held.is_none();
        let held = held.unwrap_or_default();
        if op == Op::Atomic {
            message.old = contents(cluster, taker, target).unwrap_or_default();
            let atomic = transfer.atomic(&held);
            let old = little_endian(&message.old);
            let new = atomic.lock.apply(atomic.width, old, atomic.data, atomic.arg);
            message.payload = new.to_le_bytes()[..size].to_vec();
        }
        self.record(cluster, flow, message);

        match self.connections[flow / 2].ends[flow % 2].expect("the flow is ready").link {
            Link::Window(window) => self.access(cluster, flow, window, transfer, &held),
            Link::Mailbox(_) => self.mail(cluster, flow, held),
            Link::Axi => self.burst(cluster, flow, transfer, held),
            Link::Vi(end) if op == Op::Send => cluster.post_send(end, &[gather]),
            Link::Vi(end) if op == Op::RdmaWrite => cluster.post_rdma_write(end, &[gather], target),
            Link::Vi(end) => cluster.post_rdma_read(end, &[target], gather),
        }
    }

    /// Fails a message on a flow that is [`Lost`](super::Readiness::Lost), as a library would whose
    /// connection is broken and cannot be made again.
    pub fn refuse(&mut self, cluster: &Cluster, flow: FlowId) {
        let now = cluster.cycle();
        self.record(cluster, flow, Message::new(Op::RdmaWrite, 0, Vec::new(), now));
        self.end(flow, Outcome::Transport, now);
    }

    /// Likewise, on a connection that stays lost. All such messages share one record.
    pub fn refuse_for_good(&mut self, cluster: &Cluster, flow: FlowId) {
        self.refuse(cluster, flow);
        let Flow { failures, is_lost, .. } = &mut self.flows[flow];
        if let [.., earlier, last] = &mut failures[..]
            && *is_lost
            && earlier.number + earlier.count == last.number
        {
            earlier.count += 1;
            failures.pop();
        }
        *is_lost = true;
    }

    fn record(&mut self, cluster: &Cluster, flow: FlowId, message: Message) {
        self.scoreboard.posted(flow, message, cluster.cycle());
        self.flows[flow].posted += 1;
        self.last_progress = cluster.cycle();
    }
}

/// `None` if `part` passes its buffer's end, as a script's may, to see the node refuse. An AXI4
/// node's memory goes on there.
fn contents(cluster: &Cluster, whole: Buffer, part: Buffer) -> Option<Vec<u8>> {
    let end = |buffer: Buffer| buffer.address + buffer.length as u64;
    (end(part) <= end(whole) || cluster.is_axi()).then(|| cluster.read(part))
}
