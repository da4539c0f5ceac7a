//! The core that the safe API and the C library share: VIPL with the caller's own memory.
//!
//! Use it to register memory that already exists, or to lay out descriptors by hand. Every object
//! may be used from many threads. Once one is closed, its methods give
//! [`Error::InvalidParameter`], and so do the waits that were under way.

/// Makes a system call, and takes its reply apart.
macro_rules! ask {
    ($nic:expr, $call:expr) => {
        $nic.call($call).map(drop)
    };
    ($nic:expr, $call:expr, $reply:pat => $value:expr) => {
        $nic.call($call).and_then(|reply| match reply {
            $reply => Ok($value),
            other => Err($crate::Error::Resource(format!("the agent answered {other:?}"))),
        })
    };
}

mod connections;
mod cq;
mod descriptor;
mod losses;
mod mailbox;
mod nic;
mod pages;
mod regions;
mod vi;
mod window;
mod work_queue;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cq::{CompletionQueue, Entry};
use descriptor::Descriptor;
pub use descriptor::Done;
pub use mailbox::{Mail, Mailbox, Undelivered};
pub use nic::Nic;
pub(crate) use pages::Pages;
pub use scivia_host::agent::{
    CqId, ExportId, ImportId, MAX_DISCRIMINATOR, MailboxId, MemoryAttributes, NicId, Port, Queue,
    Region, RequestId, TagId, ViAttributes,
};
pub use vi::Vi;
pub use window::{Window, Word};

use crate::Error;

/// No lock here is held while a caller's code runs, so a panic leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn invalid(why: &str) -> Error {
    Error::InvalidParameter(why.into())
}

/// A mapping fails only once the agent has taken it away.
fn unmapped(error: scivia_guest::Error) -> Error {
    Error::InvalidParameter(error.to_string())
}
