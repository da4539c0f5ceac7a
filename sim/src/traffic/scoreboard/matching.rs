//! Finds the message to which a write belongs.

use std::ops::Range;

use super::{Flow, Message, Op, Scoreboard};

/// A message that a write could be part of.
pub(super) struct Match {
    pub flow: usize,
    pub index: usize,
    pub part: Range<usize>,
    pub misplaced: bool,
}

impl Flow {
    /// The messages that land on `node`, each with its index, unless none is ever near `address`.
    fn tenants(&self, node: usize, address: u64) -> impl Iterator<Item = (usize, &Message)> {
        let pulled = node == self.from;
        let near = if self.reach[usize::from(pulled)].contains(&address) { usize::MAX } else { 0 };
        let messages = self.messages.iter().take(near).enumerate();
        messages
            .filter(move |(_, message)| message.op != Op::Mailbox && message.op.pulls() == pulled)
    }

    /// The likeliest owner of a mailbox's message: first one that has not arrived, then one that
    /// has not failed, then the oldest.
    pub(super) fn addressed(&self, bytes: &[u8]) -> Option<usize> {
        let alike = self
            .messages
            .iter()
            .enumerate()
            .filter(|(_, message)| message.op == Op::Mailbox && message.payload == bytes);
        alike
            .min_by_key(|(_, message)| (message.arrived, message.has_failed()))
            .map(|(index, _)| index)
    }
}

impl Scoreboard {
    /// The likeliest owner of a write: first one that still lacks these bytes, then one that
    /// belongs here, then one that has not failed, then the oldest.
    ///
    /// The receiver chooses the place of a send, so after a loss or a duplicate a send turns up in
    /// another's buffer. Anything else in the wrong place is nobody's.
    pub(super) fn identify(&self, node: usize, address: u64, bytes: &[u8]) -> Option<Match> {
        let mut best = None;
        for &flow in &self.touching[node] {
            for (place, tenant) in self.flows[flow].tenants(node, address) {
                let Some(part) = tenant.part_at(address, bytes.len()) else { continue };
                for (index, message) in self.flows[flow].messages.iter().enumerate() {
                    let misplaced = index != place;
                    let may_be_here = !misplaced || (tenant.op, message.op) == (Op::Send, Op::Send);
                    if !may_be_here || !message.holds(&part, bytes) {
                        continue;
                    }
                    let rank = (message.has_landed(&part), misplaced, message.has_failed());
                    if best.as_ref().is_none_or(|(best, _)| rank < *best) {
                        best = Some((rank, Match { flow, index, part: part.clone(), misplaced }));
                    }
                }
            }
        }
        best.map(|(_, found)| found)
    }

    /// A window gathers neighbouring stores. If a write begins with the end of one that is under
    /// way and goes on, this is the length of that end.
    pub(super) fn seam(&self, node: usize, address: u64, bytes: &[u8]) -> Option<usize> {
        let flows = self.touching[node].iter();
        let tenants = flows.flat_map(|&flow| self.flows[flow].tenants(node, address));
        tenants.filter(|(_, message)| message.op == Op::Store).find_map(|(_, store)| {
            let part = store.part_at(address, 1)?.start..store.payload.len();
            let is_its_end = store.holds(&part, bytes.get(..part.len())?);
            (is_its_end && part.len() < bytes.len() && !store.has_landed(&part)).then(|| part.len())
        })
    }

    /// Charges wrong bytes to the newest message whose place they touch, or to none.
    pub(super) fn blame(&mut self, node: usize, address: u64, bytes: usize, now: u64) {
        for &flow in &self.touching[node] {
            let Flow { from, messages, .. } = &mut self.flows[flow];
            let touched = messages.iter_mut().rev().find(|message| {
                message.op.pulls() == (node == *from)
                    && message.address < address + bytes as u64
                    && address < message.address + message.payload.len() as u64
            });
            if let Some(message) = touched {
                message.corrupted = true;
                return;
            }
        }
        self.strays += 1;
        self.mishap.get_or_insert(format!(
            "in cycle {now}, node {node} wrote {bytes} bytes at {address:#x}, which are no message's"
        ));
    }
}
