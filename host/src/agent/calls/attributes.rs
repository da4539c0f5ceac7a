//! What a process chooses for its memory and its VIs.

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
