//! What a process chooses for its memory, its VIs and its mailboxes.

use scivia_spec::via;
use serde::{Deserialize, Serialize};

use super::TagId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MemoryAttributes {
    pub tag: TagId,
    /// The device may write it. False for pages that the process itself may only read.
    pub writable: bool,
    pub rdma_write: bool,
    pub rdma_read: bool,
}

impl MemoryAttributes {
    /// Writable, and closed to peers.
    pub fn new(tag: TagId) -> Self {
        Self { tag, writable: true, rdma_write: false, rdma_read: false }
    }

    pub fn with_writable(self, writable: bool) -> Self {
        Self { writable, ..self }
    }

    pub fn with_rdma_write(self, rdma_write: bool) -> Self {
        Self { rdma_write, ..self }
    }

    pub fn with_rdma_read(self, rdma_read: bool) -> Self {
        Self { rdma_read, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reliability {
    Unreliable,
    Delivery,
    Reception,
}

impl From<Reliability> for via::Reliability {
    fn from(level: Reliability) -> Self {
        match level {
            Reliability::Unreliable => Self::Unreliable,
            Reliability::Delivery => Self::Delivery,
            Reliability::Reception => Self::Reception,
        }
    }
}

/// What a VI offers its peer. The two must agree on the first two fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Service {
    pub reliability: Reliability,
    /// Bytes in the longest message.
    pub max_transfer: u32,
    pub rdma_write: bool,
    pub rdma_read: bool,
}

impl Service {
    /// It allows no RDMA.
    pub fn new(reliability: Reliability, max_transfer: u32) -> Self {
        Self { reliability, max_transfer, rdma_write: false, rdma_read: false }
    }

    pub fn with_rdma_write(self, rdma_write: bool) -> Self {
        Self { rdma_write, ..self }
    }

    pub fn with_rdma_read(self, rdma_read: bool) -> Self {
        Self { rdma_read, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ViAttributes {
    pub tag: TagId,
    pub service: Service,
}

impl ViAttributes {
    pub fn new(tag: TagId, service: Service) -> Self {
        Self { tag, service }
    }
}

/// What a mailbox takes, and from whom.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MailboxOptions {
    /// 24 bits that a message must show.
    pub key: u32,
    /// Messages that its ring holds: a power of two from 4 to 4,096.
    pub cells: u32,
    /// Any free one, if none is given.
    pub number: Option<u8>,
    /// The nodes that may send to it; all, if none are given.
    pub senders: Option<Vec<u16>>,
}

impl MailboxOptions {
    /// Any mailbox, with 64 cells, for every node.
    pub fn new(key: u32) -> Self {
        Self { key, cells: 64, number: None, senders: None }
    }

    pub fn with_cells(self, cells: u32) -> Self {
        Self { cells, ..self }
    }

    pub fn with_number(self, number: u8) -> Self {
        Self { number: Some(number), ..self }
    }

    pub fn with_senders(self, nodes: &[u16]) -> Self {
        Self { senders: Some(nodes.into()), ..self }
    }
}
