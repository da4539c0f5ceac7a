//! What a testbench does on AXI4 nodes: write, read, lock, and look at the memory.

use scivia_spec::axi::Config;
use scivia_spec::window::{Atomic, Fault};

use super::{AxiHost, HostSide};
use crate::axi::{Manager, Ram, Reply, Ticket, reach};
use crate::cluster::check_host;
use crate::{Cluster, Error};

/// For designs with `host.bus: axi4`.
impl Cluster {
    /// The manager on a node's `s_axi`, for bursts of any kind and for many at once.
    ///
    /// # Panics
    /// Unless it is an AXI4 node.
    pub fn manager(&mut self, node: usize) -> &mut Manager {
        &mut self.axi(node).manager
    }

    /// The memory on a node's `m_axi`.
    ///
    /// # Panics
    /// Unless it is an AXI4 node.
    pub fn ram(&mut self, node: usize) -> &mut Ram {
        &mut self.axi(node).ram
    }

    /// Writes at an address of the node's `s_axi`, and runs until the last response has come.
    pub fn axi_write(&mut self, node: usize, address: u64, bytes: &[u8]) -> Result<Reply, Error> {
        self.check_addresses(node, address, bytes.len())?;
        let ticket = self.manager(node).write(0, address, bytes);
        self.axi_wait(node, ticket)
    }

    /// Reads, likewise.
    pub fn axi_read(&mut self, node: usize, address: u64, length: usize) -> Result<Reply, Error> {
        self.check_addresses(node, address, length)?;
        let ticket = self.manager(node).read(0, address, length);
        self.axi_wait(node, ticket)
    }

    /// Runs until the node's [`manager`](Self::manager) has this reply.
    pub fn axi_wait(&mut self, node: usize, ticket: Ticket) -> Result<Reply, Error> {
        self.axi_config(node)?;
        loop {
            let backlog = self.manager(node).backlog();
            match self.await_axi(node, "a response on s_axi", |axi| axi.manager.reply(ticket)) {
                // A long transfer may outlast the cluster's patience.
                Err(Error::Hang { .. }) if self.manager(node).backlog() < backlog => {}
                result => return result,
            }
        }
    }

    /// Has `node` lock an offset of `target` by its registers, and runs until it has the old value.
    pub fn axi_atomic(
        &mut self,
        node: usize,
        target: u16,
        atomic: Atomic,
    ) -> Result<Result<u64, Fault>, Error> {
        let number = self.start_axi_atomic(node, target, atomic)?;
        self.await_axi(node, "an atomic operation", |axi| axi.atomics.result(number))
    }

    /// Gives a number for `poll_axi_atomic`. Those of one node run in turn.
    #[doc(hidden)]
    pub fn start_axi_atomic(
        &mut self,
        node: usize,
        target: u16,
        atomic: Atomic,
    ) -> Result<u64, Error> {
        reach::registers(self.axi_config(node)?, "an atomic needs").map_err(Error::Input)?;
        if atomic.offset >= reach::OFFSETS {
            return Err(Error::Input(format!("{:#x} is beyond the last offset", atomic.offset)));
        }
        Ok(self.axi(node).atomics.start(target, atomic))
    }

    #[doc(hidden)]
    pub fn poll_axi_atomic(&mut self, node: usize, number: u64) -> Option<Result<u64, Fault>> {
        self.axi(node).atomics.result(number)
    }

    pub(crate) fn is_axi(&self) -> bool {
        self.design.axi().is_some()
    }

    /// Empties the memories' logs, which a long run would fill.
    pub(crate) fn forget_touches(&mut self) {
        let hosts = self.boards.iter_mut().filter_map(|board| board.host.axi_mut());
        hosts.for_each(|axi| drop(axi.ram.take_log()));
    }

    fn await_axi<T>(
        &mut self,
        node: usize,
        awaited: &str,
        mut poll: impl FnMut(&mut AxiHost) -> Option<T>,
    ) -> Result<T, Error> {
        let life = self.life(node);
        self.wait(awaited, &mut |_| Ok(()), |cluster| match poll(cluster.axi(node)) {
            None if cluster.life(node) != life || cluster.is_killed(node) => Err(Error::Down(node)),
            answer => Ok(answer),
        })
    }

    fn check_addresses(&self, node: usize, address: u64, length: usize) -> Result<(), Error> {
        let bits = self.axi_config(node)?.address_bits;
        if u128::from(address) + length as u128 > 1 << bits {
            return Err(Error::Input(format!(
                "{length} bytes at {address:#x} pass the end of s_axi's {bits}-bit addresses"
            )));
        }
        Ok(())
    }

    pub(super) fn axi_config(&self, node: usize) -> Result<&Config, Error> {
        check_host(&self.design, node).map_err(Error::Input)?;
        self.design.axi().ok_or_else(|| {
            Error::Input("a PCI Express node has no AXI4 ports; set `host.bus` to axi4".into())
        })
    }

    fn axi(&mut self, node: usize) -> &mut AxiHost {
        match &mut self.boards[node].host {
            HostSide::Axi(axi) => axi,
            _ => panic!("node {node} has no AXI4 ports: it is a switch, or `host.bus` is pcie"),
        }
    }
}
