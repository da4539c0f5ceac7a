//! What calls and replies carry.

use serde::{Deserialize, Serialize};

use super::{CqId, ImportId, MailboxId, NicId, ProcessId, ViAttributes, ViId};

/// One of a node's two devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Port {
    Nic,
    /// Joins the processes of one node, in software.
    Loopback,
}

/// Whole pages of one of a device's BARs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mapping {
    pub port: Port,
    /// As [`scivia_spec::pci`] numbers them.
    pub bar: u64,
    pub offset: u64,
    pub length: u64,
    /// The name of the VI, queue, mailbox or import. Its pages may pass to another; its name never does.
    pub object: u64,
}

impl Mapping {
    /// Pages that belong to no object yet.
    pub(crate) fn new(port: Port, bar: u64, offset: u64, length: u64) -> Self {
        Self { port, bar, offset, length, object: 0 }
    }

    pub(crate) fn of(self, object: u64) -> Self {
        Self { object, ..self }
    }

    /// Whether it has `length` bytes at `offset` from its start.
    pub fn holds(&self, offset: u64, length: usize) -> bool {
        offset.checked_add(length as u64).is_some_and(|end| end <= self.length)
    }
}

/// A device, and who has opened it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NicInfo {
    pub nic: NicId,
    pub port: Port,
    /// The caller, as [`Call::GrantVi`](super::Call::GrantVi) names it.
    pub process: ProcessId,
    pub node: u16,
    /// Nodes in the cluster. The loopback device reaches only its own.
    pub nodes: u16,
    pub limits: Limits,
}

/// The most that a device offers, to all processes together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    pub vis: u32,
    pub cqs: u32,
    pub cq_entries: u32,
    pub mailboxes: u32,
    pub tags: u32,
    pub regions: u32,
    pub registered_bytes: u64,
    /// Unfinished descriptors on one work queue.
    pub descriptors: u32,
    /// Segments in one descriptor.
    pub segments: u32,
    /// Bytes in one message.
    pub transfer: u32,
    /// Bytes in one packet.
    pub packet: u32,
}

/// A registration, by the handle that descriptors carry and the address where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Region {
    pub nic: NicId,
    pub address: u64,
    pub handle: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ViInfo {
    pub vi: ViId,
    /// Its context, by which a completion queue's entries name it.
    pub index: u16,
    pub doorbell: Mapping,
    pub attributes: ViAttributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ViState {
    Idle,
    Connected,
    ConnectPending,
    Error,
}

/// One end of a connection that is asked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub node: u16,
    pub discriminator: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CqInfo {
    pub cq: CqId,
    pub doorbell: Mapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MailboxInfo {
    pub mailbox: MailboxId,
    /// How senders name it.
    pub number: u8,
    pub doorbell: Mapping,
}

/// Something that a process can sleep on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Queue {
    Send(ViId),
    Receive(ViId),
    Completions(CqId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImportInfo {
    pub import: ImportId,
    /// The exported pages.
    pub window: Mapping,
    /// The page for barriers and atomics.
    pub control: Mapping,
    /// Where in the window the first exported byte lies.
    pub start: u64,
    pub length: u64,
    pub writable: bool,
}

/// An error that no call and no descriptor could report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AsyncError {
    pub code: ErrorCode,
    pub resource: Resource,
}

/// What an [`AsyncError`] befell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Resource {
    Nic,
    Vi(ViId),
    Cq(CqId),
    Import(ImportId),
}

/// The part of VIPL's `VIP_ERROR_CODE` that the agent reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorCode {
    /// `POST_DESC`: a descriptor broke a VI that was not connected.
    PostDescriptor,
    /// `CONN_LOST`: the connection broke or the peer left it; or an export was revoked.
    ConnectionLost,
    /// `RECVQ_EMPTY`: a message found no receive.
    ReceiveQueueEmpty,
    /// `VI_OVERRUN`: too many descriptors were posted.
    ViOverrun,
    /// `RDMAW_PROT`: an RDMA write was refused.
    RdmaWriteProtection,
    /// `RDMAR_PROT`: an RDMA read was refused.
    RdmaReadProtection,
    /// `COMP_PROT`: a Status could not be written.
    CompletionProtection,
    /// `CATASTROPHIC`: a completion queue overflowed, or the device failed.
    Catastrophic,
}
