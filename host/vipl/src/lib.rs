//! VIPL for Rust: messages, mailboxes, RDMA and shared memory between processes under `scivia run`.
//!
//! A posted [`Buffer`] belongs to its [`Vi`] until it comes back in a [`Completion`]. Memory that a
//! peer may write is [`SharedMemory`], which is reached only by atomic accesses. Every object keeps
//! alive what it was made from, and cleans up when dropped. Posting and polling never call the
//! kernel agent. A timeout is simulated time, and `None` is endless.
//!
//! ```no_run
//! use scivia_vipl::{Nic, ViOptions};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let nic = Nic::open("scivia0")?;
//! let tag = nic.create_tag()?;
//! let vi = tag.create_vi(ViOptions::default())?;
//! vi.post_receive(tag.buffer(64)?)?;
//! nic.listen(b"echo", None)?.accept(&vi)?;
//!
//! let message = vi.wait_receive(None)?.success()?;
//! vi.post_send(message)?;
//! vi.wait_send(None)?.success()?;
//! # Ok(())
//! # }
//! ```

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("descriptors are laid out for a 64-bit little-endian CPU");

mod buffer;
mod mailbox;
mod nic;
pub mod raw;
mod shared;
mod slots;
mod tag;
mod vi;
mod work;

pub use buffer::Buffer;
pub use mailbox::Mailbox;
pub use nic::{CompletionQueue, Nic, Request, retry};
pub use raw::{Entry, Mail, Undelivered, Window, Word};
pub use scivia_host::agent::{
    Address, AsyncError, ErrorCode, Limits, MailboxOptions, NicInfo, ProcessId, Refusal as Error,
    Reliability, Resource, Service, ViId, ViState,
};
pub use scivia_spec::mailbox::{
    Address as MailAddress, Failure as MailFailure, MAX_BYTES as MAIL_BYTES,
};
pub use scivia_spec::{descriptor::Side, lock::Lock, window::Fault};
pub use shared::{Access, Export, Remote, SharedMemory};
pub use tag::Tag;
pub use vi::{Vi, ViOptions};
pub use work::{Completion, Failure, NotPosted, Work};
