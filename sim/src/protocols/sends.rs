//! VIA's sends: a VI for each pair, with receives posted ahead and one completion queue for them.
//! The receiver returns credits by RDMA.

use std::collections::BTreeMap;

use scivia_host::{Ring, Side};
use scivia_spec::descriptor::ALIGNMENT;
use scivia_spec::notify::{ENTRY_BYTES, Entry, Reader, ring_bytes};
use scivia_spec::pci::DOORBELL_BAR;

use super::cpu::{Cpu, LINE};
use super::port::Port;
use crate::cluster::Call;
use crate::{Buffer, Cluster, Endpoint, Error};

/// Receives that are posted for each peer.
pub(super) const CREDITS: u64 = 8;
/// So many are returned at a time, and so many entries of the queue freed.
pub(super) const BATCH: u64 = CREDITS / 2;

/// For each peer: a line for its credits, one for ours, and buffers for receives and for sends.
fn block_bytes(size: usize) -> usize {
    2 * LINE + 2 * CREDITS as usize * size.next_multiple_of(LINE)
}

fn entries(nodes: usize) -> u64 {
    CREDITS * nodes as u64
}

/// With a descriptor for each buffer, and the queue.
pub(super) fn bytes(nodes: usize, size: usize) -> usize {
    let descriptors = (2 * CREDITS * ALIGNMENT) as usize;
    (nodes - 1) * (block_bytes(size) + descriptors) + ring_bytes(entries(nodes)) as usize
}

struct Peer {
    end: Endpoint,
    block: Buffer,
    far_block: Buffer,
    size: usize,
    sent: u64,
    received: u64,
    /// Sends and writes whose completions have not been taken.
    unreaped: u64,
}

impl Peer {
    fn buffer(&self, side: Side, number: u64) -> Buffer {
        let index = side as u64 * CREDITS + number % CREDITS;
        let start = 2 * LINE + index as usize * self.size.next_multiple_of(LINE);
        self.block.slice(start..start + self.size)
    }

    /// Pays for a descriptor and its doorbell, and takes old completions when there are many.
    async fn prepare(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<(), Error> {
        while self.unreaped >= 2 * CREDITS {
            let completion = cpu.cluster().poll_send(self.end)?;
            if completion.is_some_and(|completion| !completion.is_ok()) {
                return Err(cpu.failure(format!("a send ended as {completion:x?}")));
            }
            self.unreaped -= u64::from(completion.is_some());
            cpu.spend(if completion.is_some() { cpu.costs().missed } else { cpu.costs().cached })
                .await;
        }
        self.unreaped += 1;
        cpu.await_card(cpu.costs().cached + cpu.costs().combined).await;
        Ok(())
    }
}

pub(super) struct Sends {
    peers: BTreeMap<usize, Peer>,
    queue: Buffer,
    doorbell: u64,
    reader: Reader,
    memory: usize,
}

impl Sends {
    pub fn join(cluster: &mut Cluster, size: usize) -> Result<Vec<Self>, Error> {
        let (nodes, mut ports, mut queues) = (cluster.design().nodes(), Vec::new(), Vec::new());
        let entries = entries(nodes);
        for node in 0..nodes {
            let (queue, tag) =
                (cluster.buffer(node, ring_bytes(entries) as usize)?, cluster.tag(node)?);
            let ring = Ring { address: queue.address, handle: queue.handle, entries };
            let doorbell = cluster.driver(node, |driver, device| {
                queues.push(driver.create_completion_queue(device, tag, ring)?);
                Ok(driver.completion_queue_doorbell(queues[node]))
            })?;
            let (reader, memory) = (Reader::new(entries), bytes(nodes, size));
            ports.push(Self { peers: BTreeMap::new(), queue, doorbell, reader, memory });
        }
        let hub = cluster.buffer(0, nodes * block_bytes(size))?;
        for other in 1..nodes {
            let ends = cluster.connect(0, other)?;
            let near = hub.slice(other * block_bytes(size)..(other + 1) * block_bytes(size));
            let blocks = [near, cluster.buffer(other, block_bytes(size))?];
            for (side, end) in ends.into_iter().enumerate() {
                let (block, far_block) = (blocks[side], blocks[side ^ 1]);
                let peer = Peer { end, block, far_block, size, sent: 0, received: 0, unreaped: 0 };
                cluster.driver(end.node, |driver, device| {
                    driver.bind(device, end.vi, Side::Receive, queues[end.node])
                })?;
                for number in 0..CREDITS {
                    cluster.post_receive(end, &[peer.buffer(Side::Receive, number)])?;
                }
                cluster.alone(Call::flush(end.node))?;
                ports[end.node].peers.insert(far_block.node, peer);
            }
        }
        Ok(ports)
    }
}

impl Port for Sends {
    async fn try_send(
        &mut self,
        cpu: &mut Cpu<'_, '_>,
        to: usize,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        let peer = self.peers.get_mut(&to).expect("the two are joined");
        if peer.sent == cpu.read_word(peer.block.slice(0..8)).await + CREDITS {
            return Ok(false);
        }
        let buffer = peer.buffer(Side::Send, peer.sent);
        peer.sent += 1;
        cpu.write(buffer, bytes).await;
        peer.prepare(cpu).await?;
        cpu.cluster().post_send(peer.end, &[buffer]).map(|()| true)
    }

    async fn poll(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<Option<Vec<u8>>, Error> {
        let start = self.reader.offset() as usize;
        let word = cpu.read_word(self.queue.slice(start..start + ENTRY_BYTES as usize)).await;
        let Some(entry) = self.reader.take(word as u32) else { return Ok(None) };
        let is_named =
            |peer: &&mut Peer| entry == Entry::Completed { vi: peer.end.vi.index(), receive: true };
        let peer = self.peers.values_mut().find(is_named);
        let peer =
            peer.ok_or_else(|| cpu.failure(format!("its completion queue gave {entry:?}")))?;
        let completion = cpu.cluster().poll_receive(peer.end)?;
        if !completion.is_some_and(|completion| completion.is_ok()) {
            return Err(cpu.failure(format!("a receive ended as {completion:x?}")));
        }
        cpu.spend(cpu.costs().missed).await;
        let buffer = peer.buffer(Side::Receive, peer.received);
        let bytes = cpu.read(buffer).await;
        cpu.await_card(cpu.costs().cached + cpu.costs().combined).await;
        cpu.cluster().post_receive(peer.end, &[buffer])?;

        peer.received += 1;
        if peer.received.is_multiple_of(BATCH) {
            // A write that reads its source late finds a count whose receives have been posted.
            let count = peer.block.slice(LINE..LINE + 8);
            cpu.write(count, &peer.received.to_le_bytes()).await;
            peer.prepare(cpu).await?;
            cpu.cluster().post_rdma_write(peer.end, &[count], peer.far_block.slice(0..8))?;
        }
        if u64::from(self.reader.taken()).is_multiple_of(BATCH) {
            cpu.await_card(cpu.costs().uncached).await;
            let taken = self.reader.taken().to_le_bytes();
            cpu.cluster().host(cpu.node).write(DOORBELL_BAR, self.doorbell, &taken);
        }
        Ok(Some(bytes))
    }

    fn memory(&self) -> usize {
        self.memory
    }
}
