//! The process's share of the card: one protection tag, and one completion queue for all its VIs.

use std::sync::Arc;

use scivia_vipl::raw::{CompletionQueue, Nic, TagId};

pub type Refused<T = ()> = Result<T, scivia_vipl::Error>;

pub struct Port {
    pub nic: Arc<Nic>,
    pub tag: TagId,
    pub completions: Arc<CompletionQueue>,
    /// Entries that no VI has claimed.
    room: usize,
}

impl Port {
    pub fn open(nic: Arc<Nic>, entries: usize) -> Refused<Self> {
        let room = entries.min(nic.info().limits.cq_entries as usize);
        let (tag, completions) = (nic.create_tag()?, CompletionQueue::create(&nic, room as u32)?);
        // One descriptor may be posted again before its entry is read.
        Ok(Self { nic, tag, completions, room: room - 1 })
    }

    /// Keeps an entry for each of a VI's descriptors, so that the queue cannot overflow.
    pub fn claim(&mut self, descriptors: usize) -> Refused {
        let full = || "the completion queue is full; lower SCIVIA_MPI_CREDITS".into();
        self.room = self
            .room
            .checked_sub(descriptors)
            .ok_or_else(|| scivia_vipl::Error::Resource(full()))?;
        Ok(())
    }
}
