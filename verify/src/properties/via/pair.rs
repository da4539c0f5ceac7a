//! A connection from node 0 to node 1.

use std::error::Error;

use scivia_host::{Completion, Device, Event, Peer, Vi, ViAttributes, ViStatus};
use scivia_sim::{Buffer, Cluster, Endpoint, Setup, pcie::Settings};
use scivia_spec::Field;
use scivia_spec::descriptor::{self, Descriptor, Doorbell, Operation, Side, status};
use scivia_spec::via::State;

use crate::hosts::MOST_EVENTS;
use crate::prelude::*;

pub type Fallible<T> = Result<T, Box<dyn Error>>;

const QUEUE_DEPTH: usize = 64;

/// Alters a VI's attributes.
pub trait Change: Fn(ViAttributes) -> ViAttributes + Copy {}
impl<F: Fn(ViAttributes) -> ViAttributes + Copy> Change for F {}

pub struct Pair {
    pub cluster: Cluster,
    pub sender: Endpoint,
    pub receiver: Endpoint,
    connection: u16,
}

impl Pair {
    /// With the design's default hosts.
    pub fn plain(rig: &Rig) -> Fallible<Self> {
        Self::new(rig, Setup::new(rig.design()).host)
    }

    pub fn new(rig: &Rig, host: Settings) -> Fallible<Self> {
        Self::on(rig.cluster(host)?)
    }

    pub fn on(mut cluster: Cluster) -> Fallible<Self> {
        let [sender, receiver] = cluster.connect(0, 1)?;
        Ok(Self { cluster, sender, receiver, connection: 1000 })
    }

    /// A registered buffer of random bytes.
    pub fn noise(&mut self, rig: &Rig, node: usize, length: usize) -> Fallible<Buffer> {
        let buffer = self.cluster.buffer(node, length)?;
        let mut bytes = vec![0; length];
        rig.rng().fill(&mut bytes[..]);
        self.cluster.write(buffer, &bytes);
        Ok(buffer)
    }

    /// Disconnects both ends, and drops what they had posted.
    pub fn disconnect(&mut self) -> Verdict {
        for end in [self.sender, self.receiver] {
            self.cluster.driver(end.node, |driver, device| driver.disconnect(device, end.vi))?;
            while self.cluster.poll_send(end)?.or(self.cluster.poll_receive(end)?).is_some() {}
        }
        Ok(())
    }

    /// Connects one end, to the other's context.
    pub fn connect_end(&mut self, own: Endpoint, other: Endpoint, connection: u16) -> Verdict {
        let peer = Peer::new(other.node as u16, other.vi.index(), connection);
        Ok(self.cluster.driver(own.node, |driver, device| driver.connect(device, own.vi, peer))?)
    }

    /// Connects the same two contexts anew.
    pub fn reconnect(&mut self) -> Verdict {
        self.disconnect()?;
        self.connect()
    }

    fn connect(&mut self) -> Verdict {
        self.connection += 1;
        self.connect_end(self.sender, self.receiver, self.connection)?;
        self.connect_end(self.receiver, self.sender, self.connection)
    }

    /// Those of the first two VIs.
    pub fn attributes(&mut self, node: usize) -> Fallible<ViAttributes> {
        let attributes = ViAttributes::new(self.cluster.tag(node)?, QUEUE_DEPTH);
        Ok(attributes.with_rdma_write(true).with_rdma_read(true))
    }

    pub fn create(&mut self, node: usize, queue_depth: usize) -> Fallible<Vi> {
        self.create_with(node, queue_depth, |vi| vi)
    }

    fn create_with(&mut self, node: usize, depth: usize, change: impl Change) -> Fallible<Vi> {
        let mut attributes = change(self.attributes(node)?);
        attributes.queue_depth = Some(depth);
        Ok(self.cluster.driver(node, |driver, device| driver.create_vi(device, attributes))?)
    }

    /// Replaces both VIs by ones with other attributes.
    pub fn recreate(&mut self, change: impl Change) -> Verdict {
        self.recreate_with_depth(QUEUE_DEPTH, change)
    }

    pub fn recreate_with_depth(&mut self, queue_depth: usize, change: impl Change) -> Verdict {
        self.cluster.close(self.sender)?;
        self.cluster.close(self.receiver)?;
        self.sender.vi = self.create_with(0, queue_depth, change)?;
        self.receiver.vi = self.create_with(1, queue_depth, change)?;
        self.connect()
    }

    pub fn events(&mut self, node: usize) -> Fallible<Vec<Event>> {
        Ok(self.cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))?)
    }

    pub fn query(&mut self, end: Endpoint) -> Fallible<ViStatus> {
        Ok(self.cluster.driver(end.node, |driver, device| driver.query_vi(device, end.vi))?)
    }

    /// Posts receives, and waits until the node has their doorbells.
    pub fn expect(&mut self, receives: &[&[Buffer]]) -> Verdict {
        for scatter in receives {
            self.cluster.post_receive(self.receiver, scatter)?;
        }
        self.query(self.receiver).map(drop)
    }

    /// Writes a descriptor where the driver would not.
    pub fn place(&mut self, place: Buffer, segments: &[Buffer]) {
        let segments: Vec<_> = segments.iter().map(|buffer| buffer.segment()).collect();
        let bytes = Descriptor::new(Operation::Message, &segments).encode();
        self.cluster.write(place, &bytes.expect("a descriptor holds these segments"));
    }

    /// Rings one of an end's doorbells behind the driver's back.
    pub fn ring(&mut self, end: Endpoint, side: Side, place: Buffer) -> Verdict {
        let doorbell = Doorbell::plain(side, place.address, place.handle);
        Ok(self.cluster.driver(end.node, |_, device| {
            device.write_doorbell(end.vi.doorbell_page() + doorbell.offset(), doorbell.words());
            Ok(())
        })?)
    }

    /// Waits for a descriptor that was [`place`](Self::place)d.
    pub fn wait_at(&mut self, place: Buffer) -> Fallible<Completion> {
        let read = |cluster: &Cluster, offset: u64| {
            let bytes = cluster.read(place.slice(offset as usize..offset as usize + 4));
            u32::from_le_bytes(bytes.try_into().expect("four bytes were read"))
        };
        self.cluster.until("a Status", |cluster| read(cluster, descriptor::STATUS) != 0)?;
        let [status, length] =
            [descriptor::STATUS, descriptor::LENGTH].map(|at| read(&self.cluster, at));
        Ok(Completion { status, length, immediate: None })
    }

    /// Checks that both queues of a broken VI flush what is posted, however late.
    pub fn assert_flushes(&mut self, end: Endpoint) -> Verdict {
        let flushed = |operation| done(operation, Some(status::FLUSHED_ERROR));
        assert_eq!(self.query(end)?.state, State::Broken);
        self.cluster.post_send(end, &[])?;
        self.cluster.post_receive(end, &[])?;
        assert_eq!(self.cluster.wait_send(end)?.status, flushed(descriptor::SENT));
        assert_eq!(self.cluster.wait_receive(end)?.status, flushed(descriptor::RECEIVED));
        Ok(())
    }

    /// Checks that a message of several packets gets from one end to the other.
    pub fn assert_works(&mut self, rig: &Rig, [from, to]: [Endpoint; 2]) -> Verdict {
        let source = self.noise(rig, from.node, 600)?;
        let target = self.cluster.buffer(to.node, 600)?;
        self.cluster.post_receive(to, &[target])?;
        self.query(to)?;
        self.cluster.post_send(from, &[source])?;
        assert_eq!(self.cluster.wait_receive(to)?, received(600));
        assert_eq!(self.cluster.wait_send(from)?.status, done(descriptor::SENT, None));
        assert_eq!(self.cluster.read(target), self.cluster.read(source));
        Ok(())
    }
}

/// The Status of a descriptor that has ended this way.
pub fn done(operation: u64, error: Option<Field>) -> u32 {
    (status::DONE.mask() | status::OPERATION.put(operation) | error.map_or(0, Field::mask)) as u32
}

pub fn received(length: usize) -> Completion {
    Completion { status: done(descriptor::RECEIVED, None), length: length as u32, immediate: None }
}
