//! The flows that go by mailbox. Each node has one mailbox for all its peers.
//!
//! A message waits in its host until a slot is free, and the flows take the slots in turn. The
//! receiver's CPU copies each message from the ring to its destination.

use std::collections::VecDeque;

use scivia_spec::mailbox::{Address, SLOTS};

use super::connection::Link;
use super::{FlowId, Outcome, Path, Traffic};
use crate::{Cluster, Error, Mail, Mailbox};

pub(super) const CELLS: u64 = 64;

pub(super) struct Post {
    pub mailbox: Mailbox,
    /// The flows that have messages waiting, in the order of their turns.
    turns: VecDeque<FlowId>,
    /// The flow and number of the message in each slot, oldest first.
    in_slots: VecDeque<(FlowId, u64)>,
}

impl Post {
    pub fn new(mailbox: Mailbox) -> Self {
        Self { mailbox, turns: VecDeque::new(), in_slots: VecDeque::new() }
    }

    pub fn ring_holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.mailbox.ring.address) < self.mailbox.ring.length as u64
    }
}

impl Traffic {
    /// Starts a message that has been recorded.
    pub(super) fn mail(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        bytes: Vec<u8>,
    ) -> Result<(), Error> {
        let [node, _] = self.nodes(flow);
        self.flows[flow].unmailed.push_back(bytes);
        let post = self.post_of(node);
        if !post.turns.contains(&flow) {
            post.turns.push_back(flow);
        }
        self.fill_slots(cluster, node)
    }

    /// Looks at a ring that the node has written to.
    pub(super) fn poll_mailbox(&mut self, cluster: &mut Cluster, node: usize) -> Result<(), Error> {
        let now = cluster.cycle();
        while let Some(mail) = cluster.poll_mail(&mut self.post_of(node).mailbox) {
            self.deliver(cluster, node, mail);
        }
        while let Some(ending) = cluster.take_ending(&mut self.post_of(node).mailbox) {
            let (flow, number) = self.post_of(node).in_slots.pop_front().expect("it was posted");
            // Unless it has been abandoned.
            if number == self.flows[flow].ended {
                self.end(flow, Outcome::of_mail(ending), now);
            }
        }
        self.fill_slots(cluster, node)
    }

    fn deliver(&mut self, cluster: &mut Cluster, node: usize, mail: Mail) {
        let now = cluster.cycle();
        let back = self.find_flow(node, mail.node, Path::Mailbox);
        let flow = back.map(|back| back ^ 1);
        if let Some(address) = self.scoreboard.mailed(node, flow, &mail.bytes, now) {
            let buffer = self.buffer(node);
            let start = (address - buffer.address) as usize;
            cluster.write(buffer.slice(start..start + mail.bytes.len()), &mail.bytes);
            self.last_progress = now;
        }
        flow.into_iter().for_each(|flow| self.stir(flow));
    }

    fn fill_slots(&mut self, cluster: &mut Cluster, node: usize) -> Result<(), Error> {
        while self.post_of(node).mailbox.life == cluster.life(node)
            && self.post_of(node).in_slots.len() < SLOTS.into()
            && let Some(flow) = self.post_of(node).turns.pop_front()
        {
            let number = self.flows[flow].posted - self.flows[flow].unmailed.len() as u64;
            let Some(bytes) = self.flows[flow].unmailed.pop_front() else { continue };
            let (to, has_more) = (self.addressee(flow), !self.flows[flow].unmailed.is_empty());
            let post = self.post_of(node);
            cluster.post_mail(&mut post.mailbox, to, &bytes)?;
            post.in_slots.push_back((flow, number));
            post.turns.extend(has_more.then_some(flow));
        }
        Ok(())
    }

    fn addressee(&self, flow: FlowId) -> Address {
        match self.connections[flow / 2].ends[flow % 2].map(|end| end.link) {
            Some(Link::Mailbox(address)) => address,
            _ => unreachable!("a flow with messages waiting is not joined again"),
        }
    }

    fn post_of(&mut self, node: usize) -> &mut Post {
        self.posts[node].as_mut().expect("the node has opened its mailbox")
    }
}
