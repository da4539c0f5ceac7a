//! The manager of completion queues, and the driver's calls on them.

use scivia_spec::descriptor::Side;
use scivia_spec::notify::{MAX_QUEUE_ENTRIES, QueueCommand, queue_doorbell};
use scivia_spec::page_table::{Handle, PAGE_BYTES};
use scivia_spec::registers::{self as reg, queue_command, queue_ring, queue_shape, queue_status};

use super::node;
use crate::{Device, Driver, Error, NodeInfo, Tag, Vi};

/// Gathers the completions of any number of work queues in one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CompletionQueue {
    index: u16,
    /// Tells it from the others that have had its index.
    serial: u64,
}

impl CompletionQueue {
    /// How an [`Event`](crate::Event) names it.
    pub fn index(self) -> u16 {
        self.index
    }
}

/// Where the node writes a queue's entries: [`ring_bytes`](scivia_spec::notify::ring_bytes) of
/// zeros from the start of a page, registered as writable under the queue's tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    pub address: u64,
    pub handle: Handle,
    /// How many may be left unpolled.
    pub entries: u64,
}

#[derive(Debug)]
pub(crate) struct CompletionQueues {
    slots: Vec<Option<(CompletionQueue, Tag)>>,
    /// For each context, the queues that its sides are bound to.
    bindings: Vec<[Option<u16>; 2]>,
    /// Where the search for a free queue starts.
    pub first: usize,
    created: u64,
}

impl CompletionQueues {
    /// Closes whatever an earlier driver left open.
    pub fn open(device: &mut impl Device, node: &NodeInfo) -> Self {
        command(device, QueueCommand::Clear, 0);
        Self {
            slots: vec![None; node.contexts],
            bindings: vec![[None; 2]; node.contexts],
            first: 0,
            created: 0,
        }
    }

    fn tag(&self, queue: CompletionQueue) -> Result<Tag, Error> {
        let slot = self.slots.get(usize::from(queue.index)).copied().flatten();
        let live = slot.filter(|&(live, _)| live == queue);
        live.map(|(_, tag)| tag).ok_or(Error::Unknown("completion queue"))
    }

    pub fn with_tag(&self, tag: Tag) -> Vec<CompletionQueue> {
        let live = self.slots.iter().flatten();
        live.filter(|(_, own)| *own == tag).map(|&(queue, _)| queue).collect()
    }

    /// Leaves nothing of a VI that has closed for the next one in its context.
    pub fn forget(&mut self, device: &mut impl Device, context: u16) {
        for side in [Side::Send, Side::Receive] {
            self.bind(device, context, side, None);
        }
    }

    fn bind(&mut self, device: &mut impl Device, context: u16, side: Side, queue: Option<u16>) {
        self.bindings[usize::from(context)][side as usize] = queue;
        let verb = if queue.is_some() { QueueCommand::Bind } else { QueueCommand::Unbind };
        command(device, verb, work_queue(context, side) | named(queue.unwrap_or(0)));
    }
}

impl Driver {
    /// Makes an empty queue. `tag` is that of the ring's memory; VIs of any tag may be bound to it.
    pub fn create_completion_queue(
        &mut self,
        device: &mut impl Device,
        tag: Tag,
        ring: Ring,
    ) -> Result<CompletionQueue, Error> {
        self.tags.check(tag)?;
        let queues = &mut self.completion_queues;
        let free = super::rotation::empty_slot(&queues.slots, queues.first);
        let index = free.ok_or(Error::Exhausted("completion queues"))?;
        start(device, index as u16, tag, ring)?;
        queues.created += 1;
        let queue = CompletionQueue { index: index as u16, serial: queues.created };
        queues.slots[index] = Some((queue, tag));
        Ok(queue)
    }

    /// Moves a queue to a new ring, and loses nothing. On return the old ring has all its entries:
    /// take those first, without ringing the doorbell for them. The queue is no longer armed.
    pub fn move_completion_queue(
        &mut self,
        device: &mut impl Device,
        queue: CompletionQueue,
        ring: Ring,
    ) -> Result<(), Error> {
        start(device, queue.index, self.completion_queues.tag(queue)?, ring)?;
        self.leave_old_ring(device)
    }

    /// Destroys a queue, and unbinds its work queues. On return the node has left its ring.
    pub fn destroy_completion_queue(
        &mut self,
        device: &mut impl Device,
        queue: CompletionQueue,
    ) -> Result<(), Error> {
        let queues = &mut self.completion_queues;
        queues.tag(queue)?;
        for context in 0..queues.bindings.len() {
            for side in [Side::Send, Side::Receive] {
                if queues.bindings[context][side as usize] == Some(queue.index) {
                    queues.bind(device, context as u16, side, None);
                }
            }
        }
        node::write(device, reg::QUEUE_SHAPE, 0);
        command(device, QueueCommand::Open, named(queue.index));
        self.leave_old_ring(device)?;
        self.completion_queues.slots[usize::from(queue.index)] = None;
        Ok(())
    }

    /// Where in the doorbell BAR the queue's page lies.
    pub fn completion_queue_doorbell(&self, queue: CompletionQueue) -> u64 {
        queue_doorbell(self.node.contexts, queue.index)
    }

    /// Sends a work queue's later completions to `queue`, until the VI is closed.
    pub fn bind(
        &mut self,
        device: &mut impl Device,
        vi: Vi,
        side: Side,
        queue: CompletionQueue,
    ) -> Result<(), Error> {
        self.contexts.get(vi)?;
        self.completion_queues.tag(queue)?;
        self.completion_queues.bind(device, vi.index(), side, Some(queue.index));
        Ok(())
    }

    /// Asks for one event at the work queue's next completion. On return every earlier completion
    /// is in memory, so a caller that polls once more before it sleeps misses none.
    pub fn arm(&mut self, device: &mut impl Device, vi: Vi, side: Side) -> Result<(), Error> {
        self.contexts.get(vi)?;
        command(device, QueueCommand::ArmWork, work_queue(vi.index(), side));
        node::read(device, reg::QUEUE_STATUS).map(drop)
    }

    /// Likewise for a completion queue's next entry.
    pub fn arm_completion_queue(
        &mut self,
        device: &mut impl Device,
        queue: CompletionQueue,
    ) -> Result<(), Error> {
        self.completion_queues.tag(queue)?;
        command(device, QueueCommand::ArmQueue, named(queue.index));
        node::read(device, reg::QUEUE_STATUS).map(drop)
    }

    fn leave_old_ring(&self, device: &mut impl Device) -> Result<(), Error> {
        node::wait(device, "a completion queue's last entry", self.node.patience(), |device| {
            let status = node::read(device, reg::QUEUE_STATUS)?;
            Ok((!queue_status::WRITING.is_set(status)).then_some(()))
        })
    }
}

fn start(device: &mut impl Device, index: u16, tag: Tag, ring: Ring) -> Result<(), Error> {
    Error::unless_within("the number of entries", ring.entries, 1, MAX_QUEUE_ENTRIES)?;
    Error::unless_within("the ring's offset in its page", ring.address % PAGE_BYTES, 0, 0)?;
    let key = queue_ring::KEY.put(ring.handle.key().into());
    node::write(
        device,
        reg::QUEUE_RING,
        key | queue_ring::PAGE.put(ring.handle.page(ring.address)),
    );
    let shape = queue_shape::ENTRIES.put(ring.entries) | queue_shape::TAG.put(tag.0.into());
    node::write(device, reg::QUEUE_SHAPE, shape);
    command(device, QueueCommand::Open, named(index));
    Ok(())
}

fn command(device: &mut impl Device, verb: QueueCommand, operands: u64) {
    node::write(device, reg::QUEUE_COMMAND, queue_command::COMMAND.put(verb as u64) | operands);
}

fn named(queue: u16) -> u64 {
    queue_command::QUEUE.put(queue.into())
}

fn work_queue(context: u16, side: Side) -> u64 {
    queue_command::VI.put(context.into()) | queue_command::RECEIVE.put(side as u64)
}
