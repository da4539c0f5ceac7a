//! The names of a node's objects. An agent never gives the same one twice.

use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u64);
    )+};
}

names! {
    /// A process. The agent's host chooses it, and vouches for it in each call.
    ProcessId,
    /// One opening of a device by a process.
    NicId,
    /// A protection tag.
    TagId,
    /// A VI.
    ViId,
    /// A completion queue.
    CqId,
    /// A connection request that waits to be accepted or rejected.
    RequestId,
    /// Memory that is offered to importers.
    ExportId,
    /// A window onto an export.
    ImportId,
    /// A mailbox.
    MailboxId,
}
