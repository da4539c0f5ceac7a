//! A VI that owns what is posted on it.

use std::{mem::ManuallyDrop, time::Duration};

use crate::{
    Address, Completion, CompletionQueue, Error, Nic, NotPosted, ProcessId, Reliability, Service,
    Side, Tag, ViId, ViState, Work,
    raw::{self, ViAttributes},
    slots::Slots,
};

/// How to make a [`Vi`]. Start from the default, and change fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViOptions {
    /// By default reliable reception and 1 MiB a message, with RDMA allowed.
    pub service: Service,
    /// How much [`Work`] each queue holds; by default 256.
    pub depth: usize,
    /// The most buffers in one [`Work`]; by default 1.
    pub buffers: usize,
    pub send_cq: Option<CompletionQueue>,
    pub receive_cq: Option<CompletionQueue>,
}

impl Default for ViOptions {
    fn default() -> Self {
        let reliability = Reliability::Reception;
        let service = Service::new(reliability, 1 << 20).with_rdma_write(true).with_rdma_read(true);
        Self { service, depth: 256, buffers: 1, send_cq: None, receive_cq: None }
    }
}

/// An endpoint with a send queue and a receive queue, each of which completes in order. Dropping it
/// disconnects it.
#[derive(Debug)]
pub struct Vi {
    raw: raw::Vi,
    /// By [`Side`].
    slots: ManuallyDrop<[Slots; 2]>,
    tag: Tag,
}

impl Tag {
    /// An idle VI that may use this tag's memory. Receives may be posted at once.
    pub fn create_vi(&self, options: ViOptions) -> Result<Vi, Error> {
        let slots = Slots::pair(self, options.depth, options.buffers)?;
        let attributes = ViAttributes::new(self.id(), options.service);
        let [send_cq, receive_cq] = [options.send_cq, options.receive_cq].map(|cq| Some(cq?.0));
        let raw = raw::Vi::create(self.nic(), attributes, send_cq, receive_cq)?;
        Ok(Vi { raw, slots: ManuallyDrop::new(slots), tag: self.clone() })
    }
}

impl Nic {
    /// Joins a VI that another process of this node has [granted](Vi::grant) to this one. Only the
    /// `depth` and `buffers` of the options count. Make buffers from the VI's [tag](Vi::tag).
    ///
    /// # Safety
    /// As for [`Vi::grant`].
    pub unsafe fn attach(&self, vi: ViId, options: ViOptions) -> Result<Vi, Error> {
        let raw = raw::Vi::attach(&self.0, vi)?;
        let tag = Tag::new(&self.0, raw.attributes().tag, false);
        let slots = Slots::pair(&tag, options.depth, options.buffers)
            .inspect_err(|_| drop(raw.destroy()))?;
        Ok(Vi { raw, slots: ManuallyDrop::new(slots), tag })
    }
}

impl Vi {
    pub(crate) fn raw(&self) -> &raw::Vi {
        &self.raw
    }

    /// Its name in completion queues and errors.
    pub fn id(&self) -> ViId {
        self.raw.id()
    }

    pub fn tag(&self) -> &Tag {
        &self.tag
    }

    pub fn state(&self) -> Result<ViState, Error> {
        self.raw.state()
    }

    /// Asks a [listening](Nic::listen) server, and tells what its VI offers. [`Error::NoMatch`] means
    /// that nobody listens there yet: see [`retry`](crate::retry).
    pub fn connect(&self, server: &Address, timeout: Option<Duration>) -> Result<Service, Error> {
        self.raw.connect(&[], server, timeout)
    }

    /// Connects to a peer that does the same, with the discriminators the other way round.
    pub fn connect_peer(
        &self,
        local: &[u8],
        peer: &Address,
        timeout: Option<Duration>,
    ) -> Result<Service, Error> {
        self.raw.request_peer(local, peer, timeout)?;
        self.raw.peer_result(true)
    }

    /// Makes the VI idle from any state. What was unfinished completes as flushed.
    pub fn disconnect(&self) -> Result<(), Error> {
        self.raw.disconnect()
    }

    /// Lets another process of this node [attach](Nic::attach) the VI.
    ///
    /// # Safety
    /// Each process can have the device write the other's memory under the VI's tag, so they must
    /// trust each other. Neither may post on a queue while the other has unfinished work there.
    pub unsafe fn grant(&self, to: ProcessId) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.raw.grant(to) }
    }

    /// Posts a send or an RDMA. A [`Buffer`](crate::Buffer) alone is a send of its bytes.
    pub fn post_send(&self, work: impl Into<Work>) -> Result<(), NotPosted> {
        self.slots[Side::Send as usize].post(&self.raw, work.into())
    }

    /// Offers the buffers' whole capacity to the next message.
    pub fn post_receive(&self, work: impl Into<Work>) -> Result<(), NotPosted> {
        self.slots[Side::Receive as usize].post(&self.raw, work.into())
    }

    /// Takes the oldest work of a queue, if it is done.
    pub fn poll(&self, side: Side) -> Result<Option<Completion>, Error> {
        let done = self.raw.take(side)?;
        if done.is_none() {
            self.raw.nic().relax();
        }
        Ok(done.map(|done| self.slots[side as usize].complete(done)))
    }

    pub fn wait_send(&self, timeout: Option<Duration>) -> Result<Completion, Error> {
        self.wait(Side::Send, timeout)
    }

    pub fn wait_receive(&self, timeout: Option<Duration>) -> Result<Completion, Error> {
        self.wait(Side::Receive, timeout)
    }

    fn wait(&self, side: Side, timeout: Option<Duration>) -> Result<Completion, Error> {
        Ok(self.slots[side as usize].complete(self.raw.wait(side, timeout)?))
    }
}

impl Drop for Vi {
    fn drop(&mut self) {
        let _ = self.raw.disconnect();
        if self.raw.destroy().is_ok() || self.raw.nic().is_closed() {
            // SAFETY: dropped only here. What the device may still write is leaked.
            unsafe { ManuallyDrop::drop(&mut self.slots) }
        }
    }
}
