//! What a program on a node does: allocate, register, connect, post and poll.

use std::ops::Range;

use scivia_host::Error::ConnectionInUse;
use scivia_host::{Completion, Device, Driver, Peer, Vi, ViAttributes};
use scivia_spec::descriptor::{Descriptor, Operation, Remote, Segment, Side};
use scivia_spec::page_table::{Handle, Rights};
use scivia_spec::registers::{self, context_command};

use super::{Call, Cluster, Meanwhile, NodeDevice};
use crate::Error;

/// Descriptors that each queue of an [`Endpoint`] holds.
const QUEUE_DEPTH: usize = 64;

/// A run of a process's memory, and the handle that a descriptor would name it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub node: usize,
    pub address: u64,
    pub length: usize,
    pub handle: Handle,
}

impl Buffer {
    /// These bytes of it. They may reach past its end, to provoke a protection error.
    pub fn slice(self, bytes: Range<usize>) -> Self {
        Self { address: self.address + bytes.start as u64, length: bytes.len(), ..self }
    }

    /// # Panics
    /// If it has 4 GiB or more.
    pub fn segment(self) -> Segment {
        let length = self.length.try_into().expect("a segment is shorter than 4 GiB");
        Segment { address: self.address, handle: self.handle, length }
    }

    pub fn remote(self) -> Remote {
        Remote { address: self.address, handle: self.handle }
    }
}

/// One end of a connection. It dies with a reset of its node.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint {
    pub node: usize,
    pub vi: Vi,
    pub(crate) life: u64,
}

impl Call<Buffer> {
    pub fn register(memory: Buffer, rights: Rights) -> Self {
        Self::new(memory.node, move |driver, device, tag| {
            let length = memory.length.max(1) as u64;
            Ok(Buffer {
                handle: driver.register(device, tag, memory.address, length, rights)?,
                ..memory
            })
        })
    }
}

impl Call<Endpoint> {
    pub fn create_endpoint(node: usize) -> Self {
        Self::new(node, move |driver, device, tag| {
            let attributes =
                ViAttributes::new(tag, QUEUE_DEPTH).with_rdma_write(true).with_rdma_read(true);
            Ok(Endpoint { node, vi: driver.create_vi(device, attributes)?, life: device.life() })
        })
    }
}

impl Call<()> {
    /// Waits until the node has taken every earlier doorbell.
    pub fn flush(node: usize) -> Self {
        Self::new(node, |_, device, _| {
            device.read_register(registers::IDENTITY).map(drop).map_err(scivia_host::Error::Device)
        })
    }
}

impl Cluster {
    /// Zeroed memory that starts on a page and is not registered, so its handle is void.
    ///
    /// # Panics
    /// On an AXI4 node, whose memory is its [`ram`](Self::ram).
    pub fn allocate(&mut self, node: usize, length: usize) -> Buffer {
        let pcie = self.boards[node].host.pcie_mut();
        let address = pcie.process.allocate(&mut pcie.host.memory, length);
        Buffer { node, address, length, handle: Handle::default() }
    }

    /// Zeroed memory, registered with all rights under the node's [`tag`](Self::tag).
    pub fn buffer(&mut self, node: usize, length: usize) -> Result<Buffer, Error> {
        self.need_pcie()?;
        let memory = self.allocate(node, length);
        self.register(memory, Rights::ALL)
    }

    /// The same memory with a new handle, under the node's [`tag`](Self::tag). Time may pass.
    pub fn register(&mut self, memory: Buffer, rights: Rights) -> Result<Buffer, Error> {
        self.alone(Call::register(memory, rights))
    }

    /// Time passes, until no DMA can reach the memory.
    pub fn deregister(&mut self, buffer: Buffer) -> Result<(), Error> {
        self.driver(buffer.node, |driver, device| driver.deregister(device, buffer.handle))
    }

    /// # Panics
    /// If the buffer is not allocated.
    pub fn read(&self, buffer: Buffer) -> Vec<u8> {
        let mut bytes = vec![0; buffer.length];
        self.read_into(buffer.node, buffer.address, &mut bytes);
        bytes
    }

    pub(crate) fn read_into(&self, node: usize, address: u64, bytes: &mut [u8]) {
        self.boards[node].host.read(address, bytes);
    }

    /// Writes from the buffer's start on.
    ///
    /// # Panics
    /// If the bytes do not fit, or the buffer is not allocated.
    pub fn write(&mut self, buffer: Buffer, bytes: &[u8]) {
        assert!(bytes.len() <= buffer.length, "the bytes are longer than the buffer");
        self.boards[buffer.node].host.write(buffer.address, bytes);
    }

    /// Connects a new VI on each node, open to RDMA, with 64 descriptors a queue. Time passes.
    pub fn connect(&mut self, a: usize, b: usize) -> Result<[Endpoint; 2], Error> {
        let ends = [self.alone(Call::create_endpoint(a))?, self.alone(Call::create_endpoint(b))?];
        self.introduce(ends)?.into_iter().try_for_each(|call| self.alone(call))?;
        Ok(ends)
    }

    /// The calls that tell each end of the other.
    pub(crate) fn introduce(&mut self, ends: [Endpoint; 2]) -> Result<[Call<()>; 2], Error> {
        Ok(self.choose_peers(ends)?.map(|(own, peer)| {
            Call::new(own.node, move |driver, device, _| driver.connect(device, own.vi, peer))
        }))
    }

    /// Each end with its peer, under the next number that no stale VI on either node holds.
    fn choose_peers(&mut self, [a, b]: [Endpoint; 2]) -> Result<[(Endpoint, Peer); 2], Error> {
        let numbers = context_command::CONNECTION.max() as u16;
        let mut untried = numbers;
        loop {
            self.connections = self.connections % numbers + 1;
            untried -= 1;
            let peers = [(a, b), (b, a)].map(|(own, other)| {
                (own, Peer::new(other.node as u16, other.vi.index(), self.connections))
            });
            let check = |&(own, peer)| self.at_once(own, |driver, _| driver.check_peer(peer));
            match peers.iter().try_for_each(check) {
                Err(Error::Driver { cause: ConnectionInUse, .. }) if untried > 0 => {}
                checked => return checked.map(|()| peers),
            }
        }
    }

    /// Closes the VI and drops what was posted on it. Time passes.
    pub fn close(&mut self, end: Endpoint) -> Result<(), Error> {
        self.on(end, &mut |_| Ok(()), |driver, device| driver.close_vi(device, end.vi))
    }

    pub fn post_send(&mut self, end: Endpoint, gather: &[Buffer]) -> Result<(), Error> {
        self.at_once(end, |driver, device| driver.post_send(device, end.vi, &segments(gather)))
    }

    pub fn post_rdma_write(
        &mut self,
        end: Endpoint,
        gather: &[Buffer],
        to: Buffer,
    ) -> Result<(), Error> {
        self.at_once(end, |driver, device| {
            driver.post_rdma_write(device, end.vi, &segments(gather), to.remote())
        })
    }

    pub fn post_rdma_read(
        &mut self,
        end: Endpoint,
        scatter: &[Buffer],
        from: Buffer,
    ) -> Result<(), Error> {
        self.post(end, &Descriptor::new(Operation::RdmaRead(from.remote()), &segments(scatter)))
    }

    /// Posts anything on the send queue: this is the way to immediate data and fences.
    pub fn post(&mut self, end: Endpoint, work: &Descriptor) -> Result<(), Error> {
        self.at_once(end, |driver, device| driver.post(device, end.vi, Side::Send, work))
    }

    pub fn post_receive(&mut self, end: Endpoint, scatter: &[Buffer]) -> Result<(), Error> {
        self.at_once(end, |driver, device| driver.post_receive(device, end.vi, &segments(scatter)))
    }

    /// The oldest send or RDMA, if it has completed.
    pub fn poll_send(&mut self, end: Endpoint) -> Result<Option<Completion>, Error> {
        self.at_once(end, |driver, device| driver.poll_send(device, end.vi))
    }

    /// The oldest receive, if it has completed.
    pub fn poll_receive(&mut self, end: Endpoint) -> Result<Option<Completion>, Error> {
        self.at_once(end, |driver, device| driver.poll_receive(device, end.vi))
    }

    /// Runs until the oldest send or RDMA has completed.
    pub fn wait_send(&mut self, end: Endpoint) -> Result<Completion, Error> {
        self.wait("a send to complete", &mut |_| Ok(()), |cluster| cluster.poll_send(end))
    }

    /// Runs until the oldest receive has completed.
    pub fn wait_receive(&mut self, end: Endpoint) -> Result<Completion, Error> {
        self.wait("a receive to complete", &mut |_| Ok(()), |cluster| cluster.poll_receive(end))
    }

    fn at_once<T>(
        &mut self,
        end: Endpoint,
        call: impl FnOnce(&mut Driver, &mut NodeDevice) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        self.on(end, &mut |_| Ok(()), call)
    }

    /// Calls the driver that made `end`.
    pub(crate) fn on<T>(
        &mut self,
        end: Endpoint,
        meanwhile: Meanwhile,
        call: impl FnOnce(&mut Driver, &mut NodeDevice) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        if self.driver_life(end.node) != Some(end.life) {
            return Err(Error::Down(end.node));
        }
        self.call_open(end.node, meanwhile, |driver, device, _| call(driver, device))
    }
}

fn segments(buffers: &[Buffer]) -> Vec<Segment> {
    buffers.iter().map(|buffer| buffer.segment()).collect()
}
