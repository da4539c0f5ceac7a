//! One channel's messages, from their drafts until they have settled.

use std::collections::{BTreeMap, VecDeque};

use rand::Rng;
use scivia_spec::pci::REGISTER_BAR;
use scivia_spec::registers::IDENTITY;
use scivia_spec::transport::lane;

use crate::pcie::Ticket;
use crate::soak::layout::Channel;
use crate::soak::mix::{Draft, Mix};
use crate::traffic::{self, FlowId, MAX_OPEN, Path, Traffic};
use crate::{Cluster, Error, Op};

/// Cycles between looks at a register read that is under way.
const POLL_CYCLES: u64 = 64;

pub(super) struct Queue {
    pub flow: FlowId,
    pub mix: Mix,
    /// From the first message that has not settled on.
    drafts: VecDeque<Draft>,
    pub settled: u64,
    credit: Credit,
    /// Between two bursts.
    pub longest_pause: u64,
    /// Messages left in this burst, or in the next.
    pub burst: u64,
    pub awake_at: u64,
    /// The cycle in which a message last settled.
    pub moved_at: u64,
    /// For each of the transport's lanes that it uses, when its newest success was posted.
    proofs: BTreeMap<u64, Option<u64>>,
    pub alarm: u64,
    /// Whether all that it has posted has settled.
    pub is_drained: bool,
}

/// Keeps sends behind their receives, whose doorbells can wait long behind window stores. The
/// receiver reads a register after them, and tells the sender outside the fabric. Each figure is
/// the number of the first message that has not come so far.
#[derive(Default)]
struct Credit {
    posted: u64,
    reading: Option<(Ticket, u64)>,
    granted: u64,
}

fn lane_of(op: Op) -> u64 {
    match op {
        Op::Send | Op::RdmaWrite | Op::RdmaRead => lane::VIA,
        Op::Store => lane::STORES,
        Op::Load | Op::Atomic => lane::LOADS,
        Op::Mailbox => lane::DATAGRAMS,
    }
}

impl Queue {
    pub fn new(flow: FlowId, channel: Channel, longest_pause: u64, random: &mut impl Rng) -> Self {
        Self {
            flow,
            proofs: channel.ops.iter().map(|&op| (lane_of(op), None)).collect(),
            mix: Mix::new(channel, longest_pause == 0, random.random()),
            drafts: VecDeque::new(),
            settled: 0,
            credit: Credit::default(),
            longest_pause,
            burst: 1,
            awake_at: random.random_range(0..=longest_pause / 2),
            moved_at: 0,
            alarm: 0,
            is_drained: true,
        }
    }

    pub fn draft(&self, number: u64) -> Draft {
        self.drafts[(number - self.settled) as usize]
    }

    pub fn set_posted_at(&mut self, number: u64, cycle: Option<u64>) {
        self.drafts[(number - self.settled) as usize].posted_at = cycle;
    }

    /// Whether each of its lanes has delivered a message that was posted since that cycle.
    pub fn has_worked_since(&self, cycle: Option<u64>) -> bool {
        self.proofs.values().all(|&proof| proof >= cycle)
    }

    pub fn name(&self, number: u64) -> String {
        let Draft { op, size, .. } = self.draft(number);
        traffic::name(number, self.mix.channel.nodes, op, size)
    }

    /// Replaces the messages that have settled by new drafts.
    pub fn retire(&mut self, traffic: &mut Traffic, cluster: &Cluster) {
        // No receive is overdue while its host is making a connection, however long that takes.
        let (now, is_unpolled) = (cluster.cycle(), traffic.is_unpolled(cluster, self.flow));
        let settled = traffic.settle(self.flow, if is_unpolled { 0 } else { now });
        if settled > self.settled {
            for Draft { op, posted_at, .. } in
                self.drafts.drain(..(settled - self.settled) as usize)
            {
                self.proofs.entry(lane_of(op)).and_modify(|proof| *proof = posted_at.max(*proof));
            }
            (self.settled, self.moved_at) = (settled, now);
        }
        self.drafts.resize_with(MAX_OPEN as usize, || self.mix.draw());
    }

    /// Posts a receive for each draft that needs one and has room. Returns when to look again.
    pub fn post_receives(
        &mut self,
        traffic: &mut Traffic,
        cluster: &mut Cluster,
    ) -> Result<u64, Error> {
        let (flow, posted) = (self.flow, traffic.posted(self.flow));
        let is_vi = self.mix.channel.path == Path::Vi;
        let Some(mut next) = traffic.next_receive(cluster, flow).filter(|_| is_vi) else {
            return Ok(u64::MAX);
        };
        if next < self.credit.posted {
            // The receives went with the last connection.
            self.credit = Credit::default();
        }
        while next < posted || self.has_room(next) {
            match (next >= posted).then(|| self.draft(next)).filter(|draft| draft.op == Op::Send) {
                Some(send) => traffic.post_receive(cluster, flow, send.places[1], send.size)?,
                None => traffic.skip_receive(flow),
            }
            next += 1;
        }
        let (credit, host) = (&mut self.credit, cluster.host(self.mix.channel.nodes[1]));
        credit.posted = next;
        if let Some((_, up_to)) = credit.reading.take_if(|(read, _)| host.reply(*read).is_some()) {
            credit.granted = up_to;
        }
        if credit.reading.is_none() && credit.granted < next.min(posted + MAX_OPEN / 4) {
            credit.reading = Some((host.read(REGISTER_BAR, IDENTITY), next));
        }
        Ok(credit.reading.map_or(u64::MAX, |_| cluster.cycle() + POLL_CYCLES))
    }

    /// Whether the next message has a place, a receive if it needs one, and a CPU to post it.
    pub fn may_post(&self, traffic: &Traffic, cluster: &Cluster, depth: u64) -> bool {
        let number = traffic.posted(self.flow);
        let has_receive = number < self.credit.granted && traffic.has_receive(cluster, self.flow);
        number < self.settled + depth
            && self.has_room(number)
            && (has_receive || self.draft(number).op != Op::Send)
            && cluster.is_up(self.mix.channel.nodes[0])
    }

    /// Whether a message has been drafted, and lies on none that has yet to settle.
    fn has_room(&self, number: u64) -> bool {
        let end = self.drafts[0].span[0] + self.mix.channel.region_bytes;
        self.drafts.get((number - self.settled) as usize).is_some_and(|draft| draft.span[1] <= end)
    }
}
