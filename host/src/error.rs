//! Why the driver refused a call.

use std::time::Duration;

use scivia_spec::{descriptor, registers, via::State};

use crate::DeviceError;

/// A call that fails for its arguments or for want of room changes nothing. One that fails while
/// it waits for the node may be repeated, and keeps its pages pinned until then.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("a register read failed: {0}")]
    Device(#[source] DeviceError),
    #[error("the device is not a scivia node: its identity reads {0:#010x}")]
    NotANode(u32),
    #[error("the node has interface version {0}; this driver needs {needed}", needed = registers::INTERFACE_VERSION)]
    Version(u32),
    #[error("{register} reads {value:#010x}, which no working node gives")]
    Nonsense { register: &'static str, value: u32 },
    #[error("gave up after {limit:?} of waiting for {what}")]
    Timeout { what: &'static str, limit: Duration },
    #[error("out of {0}")]
    Exhausted(&'static str),
    #[error("no such {0}: it was never made, or has been destroyed")]
    Unknown(&'static str),
    #[error("{what} is {value}, but must be from {least} to {most}")]
    OutOfRange { what: &'static str, value: u64, least: u64, most: u64 },
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("the protection tag still has VIs, mailboxes, imports or registered memory")]
    TagInUse,
    #[error("the page at {0:#x} is not mapped")]
    NotMapped(u64),
    #[error("the node cannot reach physical address {0:#x}")]
    Unreachable(u64),
    #[error("the VI is {0:?}, and only an idle one can connect; disconnect it first")]
    NotIdle(State),
    #[error("another VI still holds that number for the same peer VI; choose another number")]
    ConnectionInUse,
    #[error("mailbox {0} is in use; choose another number")]
    MailboxInUse(u8),
    #[error("the VI is being closed; repeat the call that failed")]
    Closing,
    #[error(
        "a descriptor holds at most {} segments, an RDMA's remote address included",
        descriptor::MAX_SEGMENTS
    )]
    TooManySegments,
    #[error("an access to an import failed: {0}")]
    Window(#[from] scivia_spec::window::Fault),
    #[error("the queue is full; poll it first")]
    QueueFull,
}

impl Error {
    /// Refuses a `value` outside `least..=most`.
    pub(crate) fn unless_within(
        what: &'static str,
        value: u64,
        least: u64,
        most: u64,
    ) -> Result<(), Self> {
        if (least..=most).contains(&value) {
            Ok(())
        } else {
            Err(Self::OutOfRange { what, value, least, most })
        }
    }
}
