//! An open device, and what is made straight from it.

use std::{sync::Arc, time::Duration};

use crate::{
    Address, AsyncError, Entry, Error, NicInfo, Service, Tag, Vi, Window,
    raw::{self, RequestId},
};

/// This node's card, or its loopback device. It closes when all that was made from it is dropped.
#[derive(Clone, Debug)]
pub struct Nic(pub(crate) Arc<raw::Nic>);

impl Nic {
    /// Opens the loopback device if the name is `loopback`, and otherwise this node's card.
    pub fn open(name: &str) -> Result<Self, Error> {
        raw::Nic::open(name).map(Self)
    }

    /// Its node, this process and its limits.
    pub fn info(&self) -> &NicInfo {
        self.0.info()
    }

    /// Simulated time.
    pub fn now(&self) -> Duration {
        self.0.now()
    }

    /// Lets simulated time pass. Call it in a loop that waits for [shared memory](crate::SharedMemory)
    /// to change, and the run stays repeatable.
    pub fn relax(&self) {
        self.0.relax();
    }

    pub fn create_tag(&self) -> Result<Tag, Error> {
        Ok(Tag::new(&self.0, self.0.create_tag()?, true))
    }

    pub fn create_completion_queue(&self, entries: u32) -> Result<CompletionQueue, Error> {
        raw::CompletionQueue::create(&self.0, entries).map(CompletionQueue)
    }

    /// Waits for one client to ask for this discriminator.
    pub fn listen(
        &self,
        discriminator: &[u8],
        timeout: Option<Duration>,
    ) -> Result<Request, Error> {
        let (id, from, service) = self.0.listen(discriminator, timeout)?;
        Ok(Request { nic: self.0.clone(), id: Some(id), from, service })
    }

    /// Maps what a process of that node has [exported](crate::SharedMemory::export).
    /// [`Error::NoMatch`] means that nothing has the number yet: see [`retry`].
    pub fn import(
        &self,
        node: u16,
        number: u64,
        timeout: Option<Duration>,
    ) -> Result<Window, Error> {
        Window::import(&self.0, node, number, timeout)
    }

    /// The nodes that answer, this one included.
    pub fn discover(&self) -> Result<Vec<u16>, Error> {
        self.0.discover()
    }

    /// The errors since the last call that no call or completion could report, oldest first.
    pub fn take_errors(&self) -> Result<Vec<AsyncError>, Error> {
        self.0.take_errors()
    }
}

/// Repeats a request for as long as it gives [`Error::NoMatch`].
pub fn retry<T>(mut request: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    loop {
        match request() {
            Err(Error::NoMatch) => {}
            ended => return ended,
        }
    }
}

/// A client that waits for its answer. Dropping this rejects it.
#[derive(Debug)]
#[must_use]
pub struct Request {
    nic: Arc<raw::Nic>,
    id: Option<RequestId>,
    pub from: Address,
    /// What the client's VI offers.
    pub service: Service,
}

impl Request {
    /// The VI must agree with the client's in reliability and largest transfer.
    pub fn accept(mut self, vi: &Vi) -> Result<(), Error> {
        self.id.map_or(Ok(()), |id| vi.raw().accept(id))?;
        self.id = None;
        Ok(())
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        let _ = self.id.map(|id| self.nic.reject(id));
    }
}

/// Tells which queue of several VIs has a completion to take. A clone is the same queue.
#[derive(Clone, Debug)]
pub struct CompletionQueue(pub(crate) Arc<raw::CompletionQueue>);

impl CompletionQueue {
    /// Takes the oldest entry. Where an overflow lost some, it gives [`Error::Resource`] once.
    pub fn poll(&self) -> Result<Option<Entry>, Error> {
        let entry = self.0.take()?;
        if entry.is_none() {
            self.0.nic().relax();
        }
        Ok(entry)
    }

    pub fn wait(&self, timeout: Option<Duration>) -> Result<Entry, Error> {
        self.0.wait(timeout)
    }

    /// Keeps the entries, and is refused if there are more than that many.
    pub fn resize(&self, entries: u32) -> Result<(), Error> {
        self.0.resize(entries)
    }
}
