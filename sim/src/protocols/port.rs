//! What each protocol offers its CPU, and what those over windows have in common.

use std::collections::BTreeMap;

use super::cpu::Cpu;
use crate::{Buffer, Cluster, Error, Window};

/// One node's end of a protocol.
pub(super) trait Port {
    /// Sends a message, unless flow control forbids that now. Either way it takes time.
    async fn try_send(
        &mut self,
        cpu: &mut Cpu<'_, '_>,
        to: usize,
        bytes: &[u8],
    ) -> Result<bool, Error>;

    /// Looks at one place where a message may show, and takes it if it does.
    async fn poll(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<Option<Vec<u8>>, Error>;

    /// The bytes of host memory that it would use for traffic with all other nodes.
    fn memory(&self) -> usize;
}

/// A node's exported memory, and its windows onto its peers'.
pub(super) struct Shared {
    pub own: Buffer,
    pub peers: BTreeMap<usize, Window>,
}

impl Shared {
    /// Gives each node so many bytes, and joins node 0 to every other.
    pub fn star(cluster: &mut Cluster, bytes: usize) -> Result<Vec<Self>, Error> {
        let (mut nodes, mut exports) = (Vec::new(), Vec::new());
        for node in 0..cluster.design().nodes() {
            let own = cluster.buffer(node, bytes)?;
            exports.push(cluster.export(own, true)?);
            nodes.push(Self { own, peers: BTreeMap::new() });
        }
        for (node, peer) in (1..nodes.len()).flat_map(|other| [(0, other), (other, 0)]) {
            nodes[node].peers.insert(peer, cluster.import(node, exports[peer])?);
        }
        Ok(nodes)
    }

    pub fn at(&self, offset: usize, length: usize) -> Buffer {
        self.own.slice(offset..offset + length)
    }
}
