//! The kernel agent: the privileged software of one node.
//!
//! It serves [`Call`]s for two devices, the NIC and the loopback, with one set of managers for
//! each. It never waits for a process or another node. A call that must wait stays open, and is
//! answered in a later turn: another call, an interrupt or a timer.

pub(crate) mod adapter;
mod calls;
mod managers;
mod messages;
mod messenger;
mod node;
#[cfg(test)]
mod tests;

pub use calls::{
    Address, Answer, Answered, AsyncError, Call, CqId, CqInfo, ErrorCode, ExportId, ImportId,
    ImportInfo, Limits, MAX_DISCRIMINATOR, MailboxId, MailboxInfo, MailboxOptions, Mapping,
    MemoryAttributes, NicId, NicInfo, Port, ProcessId, Queue, Refusal, Region, Reliability, Reply,
    RequestId, Resource, Service, TagId, ViAttributes, ViId, ViInfo, ViState,
};
use managers::Caller;
pub use node::Agent;
