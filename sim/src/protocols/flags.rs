//! A slot for each pair, with a flag that says "full" and another that says "empty again".
//!
//! A flag holds the count of messages so far, modulo 256, so nobody has to clear one.

use super::cpu::{Cpu, LINE};
use super::port::{Port, Shared};
use crate::{Cluster, Error};

/// Packed flags are tested so many at a time.
pub(super) const FLAGS_IN_A_WORD: usize = 4;

/// A node's memory has each sender's flag, then each receiver's, then each sender's slot.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    nodes: usize,
    size: usize,
    /// Bytes from one flag to the next.
    stride: usize,
}

impl Layout {
    pub fn new(nodes: usize, size: usize, is_packed: bool) -> Self {
        Self { nodes, size, stride: if is_packed { 1 } else { LINE } }
    }

    fn full(self, sender: usize) -> usize {
        sender * self.stride
    }

    fn empty(self, receiver: usize) -> usize {
        self.full(self.nodes).next_multiple_of(LINE) + self.full(receiver)
    }

    fn slot(self, sender: usize) -> usize {
        2 * self.empty(0) + sender * self.size.next_multiple_of(LINE)
    }

    pub fn bytes(self) -> usize {
        self.slot(self.nodes)
    }
}

pub(super) struct Flags {
    shared: Shared,
    layout: Layout,
    /// For each peer.
    sent: Vec<u8>,
    received: Vec<u8>,
    /// The sender whose flag is tested next.
    cursor: usize,
}

impl Flags {
    pub fn join(cluster: &mut Cluster, size: usize, is_packed: bool) -> Result<Vec<Self>, Error> {
        let layout = Layout::new(cluster.design().nodes(), size, is_packed);
        let zeros = vec![0; layout.nodes];
        let port = |shared| Self {
            shared,
            layout,
            sent: zeros.clone(),
            received: zeros.clone(),
            cursor: 0,
        };
        Ok(Shared::star(cluster, layout.bytes())?.into_iter().map(port).collect())
    }
}

impl Port for Flags {
    async fn try_send(
        &mut self,
        cpu: &mut Cpu<'_, '_>,
        to: usize,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        let (layout, window) = (self.layout, self.shared.peers[&to]);
        if cpu.read(self.shared.at(layout.empty(to), 1)).await != [self.sent[to]] {
            return Ok(false);
        }
        self.sent[to] = self.sent[to].wrapping_add(1);
        cpu.store_lines(window, layout.slot(cpu.node), bytes).await?;
        cpu.store(window, layout.full(cpu.node), &[self.sent[to]]).await?;
        Ok(true)
    }

    async fn poll(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<Option<Vec<u8>>, Error> {
        let (layout, first) = (self.layout, self.cursor);
        let width = if layout.stride == 1 { FLAGS_IN_A_WORD } else { 1 };
        let end = layout.nodes.min((first + 1).next_multiple_of(width));
        let flags = cpu.read(self.shared.at(layout.full(first), end - first)).await;
        let found = (first..end).zip(flags).find(|&(sender, flag)| flag != self.received[sender]);
        self.cursor = found.map_or(end, |(sender, _)| sender + 1) % layout.nodes;
        let Some((sender, count)) = found else { return Ok(None) };
        let bytes = cpu.read(self.shared.at(layout.slot(sender), layout.size)).await;
        self.received[sender] = count;
        cpu.store(self.shared.peers[&sender], layout.empty(cpu.node), &[count]).await?;
        Ok(Some(bytes))
    }

    fn memory(&self) -> usize {
        self.shared.own.length
    }
}
