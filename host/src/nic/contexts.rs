//! The manager of VIs: their contexts on the node, and their connections.

mod commands;
mod values;

use std::time::Duration;

use scivia_spec::{
    descriptor::{self, Side},
    page_table::{PAGE_BYTES, Rights},
    registers::{self as reg, context_command, context_peer},
    via::{Command, Fault, State},
};
pub use values::{Peer, Vi, ViAttributes, ViStatus};

use super::{
    memory::{Grant, Memory, Owner},
    node,
    rotation::empty_slot,
    work_queue::WorkQueue,
};
use crate::{Device, Error, NodeInfo, Tag};

#[derive(Debug)]
pub(crate) struct Context {
    vi: Vi,
    pub attributes: ViAttributes,
    /// False from the first attempt to close it, after which the node ignores its doorbells.
    pub open: bool,
    /// Kept until the context has closed, since until then it may send.
    peer: Option<Peer>,
    /// The send queue and the receive queue, if the driver keeps them.
    pub queues: Option<[WorkQueue; 2]>,
}

#[derive(Debug)]
pub(crate) struct Contexts {
    slots: Vec<Option<Context>>,
    /// Where the search for a free context starts.
    pub first: usize,
    created: u64,
    nodes: u64,
    patience: Duration,
}

impl Contexts {
    pub fn new(node: &NodeInfo) -> Self {
        let slots = (0..node.contexts).map(|_| None).collect();
        Self { slots, first: 0, created: 0, nodes: node.nodes as u64, patience: node.patience() }
    }

    /// Closes whatever an earlier driver left open.
    pub fn close_all(&self, device: &mut impl Device) -> Result<(), Error> {
        let mut indices = 0..self.slots.len() as u16;
        // Begun together, the waits for dead peers overlap.
        indices.clone().for_each(|index| commands::post(device, index, Command::Close, 0));
        indices.try_for_each(|index| {
            node::wait(device, "a VI to close", self.patience, |device| {
                Ok((!commands::run(device, index, Command::Close, 0)?.working).then_some(()))
            })
        })
    }

    pub fn get(&mut self, vi: Vi) -> Result<&mut Context, Error> {
        let context = self.slots.get_mut(usize::from(vi.index)).and_then(Option::as_mut);
        context.filter(|context| context.vi == vi).ok_or(Error::Unknown("VI"))
    }

    pub fn with_tag(&self, tag: Tag) -> Vec<Vi> {
        let contexts = self.slots.iter().flatten();
        contexts.filter(|context| context.attributes.tag == tag).map(|context| context.vi).collect()
    }

    pub fn create(
        &mut self,
        device: &mut impl Device,
        memory: &mut Memory,
        attributes: ViAttributes,
    ) -> Result<Vi, Error> {
        let index = empty_slot(&self.slots, self.first).ok_or(Error::Exhausted("VIs"))?;
        let vi = Vi { index: index as u16, serial: self.created + 1 };
        let queues =
            attributes.queue_depth.map(|depth| rings(device, memory, vi, attributes.tag, depth));
        let context =
            Context { vi, attributes, open: false, peer: None, queues: queues.transpose()? };
        self.created += 1;
        self.slots[index].insert(context).open(device);
        Ok(vi)
    }

    pub fn check_peer(&self, peer: Peer) -> Result<(), Error> {
        let [node, peer_vi, connection] = [peer.node, peer.vi, peer.connection].map(u64::from);
        Error::unless_within("the peer's node", node, 0, self.nodes - 1)?;
        Error::unless_within("the peer's VI", peer_vi, 0, context_peer::VI.max())?;
        Error::unless_within("the connection", connection, 0, context_command::CONNECTION.max())?;
        // A packet does not name the VI that sent it, so the peer could not tell two holders apart.
        if self.slots.iter().flatten().any(|context| context.peer == Some(peer)) {
            return Err(Error::ConnectionInUse);
        }
        Ok(())
    }

    pub fn connect(&mut self, device: &mut impl Device, vi: Vi, peer: Peer) -> Result<(), Error> {
        if self.get(vi)?.peer.is_some() {
            return Err(Error::NotIdle(self.run(device, vi, Command::Query)?.state));
        }
        self.check_peer(peer)?;
        let context = self.get(vi)?;
        commands::describe(device, context.attributes);
        let place = context_peer::NODE.put(peer.node.into()) | context_peer::VI.put(peer.vi.into());
        node::write(device, reg::CONTEXT_PEER, place);
        context.peer = Some(peer);
        // The read also makes sure that this end is ready before the peer is told so.
        match commands::run(device, vi.index, Command::Connect, peer.connection)?.state {
            State::Connected => Ok(()),
            state => Err(Error::NotIdle(state)),
        }
    }

    /// Runs a command that takes no connection number.
    pub fn run(
        &mut self,
        device: &mut impl Device,
        vi: Vi,
        command: Command,
    ) -> Result<ViStatus, Error> {
        self.get(vi)?;
        commands::run(device, vi.index, command, 0)
    }

    pub fn amend(
        &mut self,
        device: &mut impl Device,
        vi: Vi,
        wanted: ViAttributes,
    ) -> Result<(), Error> {
        let context = self.get(vi)?;
        let held = context.attributes;
        let retags = wanted.tag != held.tag;
        if wanted.queue_depth != held.queue_depth || retags && context.queues.is_some() {
            return Err(Error::Forbidden("the driver's queues keep their depth and tag"));
        }
        if context.peer.is_some() && (retags || wanted.reliability != held.reliability) {
            return Err(Error::NotIdle(self.run(device, vi, Command::Query)?.state));
        }
        if retags {
            self.close(device, vi)?;
        }
        let context = self.get(vi)?;
        context.attributes = wanted;
        if retags {
            context.open(device);
        }
        commands::describe(device, wanted);
        self.run(device, vi, Command::Permit).map(drop)
    }

    /// Waits until the node has finished with the VI.
    pub fn close(&mut self, device: &mut impl Device, vi: Vi) -> Result<(), Error> {
        let patience = self.patience;
        let context = self.get(vi)?;
        node::wait(device, "a VI to close", patience, |device| {
            Ok(context.try_close(device)?.then_some(()))
        })
    }

    pub fn destroy(
        &mut self,
        device: &mut impl Device,
        memory: &mut Memory,
        vi: Vi,
    ) -> Result<(), Error> {
        self.close(device, vi)?;
        if let Some([sends, _]) = &self.get(vi)?.queues {
            memory.deregister(device, &[sends.handle])?;
        }
        self.slots[usize::from(vi.index)] = None;
        Ok(())
    }
}

impl Context {
    /// Only for a context that has closed.
    pub fn open(&mut self, device: &mut impl Device) {
        commands::describe(device, self.attributes);
        commands::post(device, self.vi.index, Command::Open, 0);
        (self.open, self.peer) = (true, None);
    }

    /// Whether the node has finished with the VI.
    pub fn try_close(&mut self, device: &mut impl Device) -> Result<bool, Error> {
        self.open = false;
        let status = commands::run(device, self.vi.index, Command::Close, 0)?;
        let faults = [status.send_fault, status.receive_fault];
        for (queue, fault) in self.queues.iter().flatten().zip(faults) {
            // The node cannot flush a chain past a descriptor that it failed to read or write.
            if !status.working && fault != Fault::None {
                queue.abandon(device);
            }
        }
        Ok(!status.working)
    }
}

/// A VI's two queues, in one region of the driver's memory.
fn rings(
    device: &mut impl Device,
    memory: &mut Memory,
    vi: Vi,
    tag: Tag,
    depth: usize,
) -> Result<[WorkQueue; 2], Error> {
    Error::unless_within("the queue depth", depth as u64, 1, descriptor::MAX_POSTED)?;
    let ring_pages = WorkQueue::ring_pages(depth);
    let length = 2 * ring_pages * PAGE_BYTES;
    let grant = Grant { owner: Owner::Driver, tag, address: 0, length, rights: Rights::LOCAL };
    let handle = memory.register(device, grant)?;
    Ok([(Side::Send, 0), (Side::Receive, ring_pages)].map(|(side, first_page)| {
        let pages = memory.pages(handle)[first_page as usize..][..ring_pages as usize].to_vec();
        WorkQueue::new(vi, side, handle, first_page * PAGE_BYTES, pages, depth)
    }))
}
