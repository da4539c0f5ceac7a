//! What a call gives, or why it fails.

use serde::{Deserialize, Serialize};

use super::*;

pub type Answer = Result<Reply, Refusal>;

/// An answer, and the call that it ends.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answered {
    pub process: ProcessId,
    /// As the call was given it.
    pub ticket: u64,
    pub answer: Answer,
}

/// What a call gives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    Done,
    Nic(NicInfo),
    Tag(TagId),
    Registered(Region),
    Memory(MemoryAttributes),
    Vi(ViInfo),
    #[non_exhaustive]
    ViStatus {
        state: ViState,
        attributes: ViAttributes,
    },
    #[non_exhaustive]
    Incoming {
        request: RequestId,
        from: Address,
        remote: Service,
    },
    /// What the peer's VI offers.
    Connected(Service),
    Cq(CqInfo),
    Wakeups(u64),
    Errors(Vec<AsyncError>),
    Exported(ExportId),
    Imported(ImportInfo),
    Lost(Vec<ViId>),
    Mailbox(MailboxInfo),
}

/// Why a call failed. Each is one of VIPL's return codes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    #[error("it has not finished yet")]
    NotDone,
    /// An object of another process is refused like one that does not exist.
    #[error("{0}")]
    InvalidParameter(String),
    /// Something has run out or is still in use, or the device has failed.
    #[error("{0}")]
    Resource(String),
    #[error("the time ran out")]
    Timeout,
    #[error("the peer rejected the connection")]
    Rejected,
    #[error("the two VIs differ in their reliability levels")]
    InvalidReliability,
    #[error("the largest transfer is beyond the device's, or differs from the peer's")]
    InvalidMtu,
    #[error("the process has no such protection tag")]
    InvalidTag,
    #[error("RDMA read needs a reliable level")]
    InvalidRdmaRead,
    #[error("the VI's state does not allow it")]
    InvalidState,
    #[error("nothing waits at that address")]
    NoMatch,
    #[error("the peer's node does not answer")]
    NotReachable,
}
