//! The driver of a node.
//!
//! [`Driver`] joins a manager for each kind of thing that the node holds, and each file adds the
//! calls for one kind. Those need privilege. Posting and polling do not: they touch only
//! descriptors and doorbells.

mod adapter;
mod completion_queues;
mod contexts;
mod driver;
mod events;
mod exports;
mod extents;
mod imports;
mod mailboxes;
mod memory;
mod node;
mod page_table;
mod regions;
mod rotation;
mod routing;
mod scatter;
pub mod steward;
mod tags;
#[cfg(test)]
mod tests;
mod vis;
mod work_queue;

pub use completion_queues::{CompletionQueue, Ring};
pub use contexts::{Peer, Vi, ViAttributes, ViStatus};
pub use driver::Driver;
pub use events::{Event, Fate};
pub use exports::ExportAttributes;
pub use imports::Import;
pub use mailboxes::{Mailbox, MailboxAttributes};
pub use node::NodeInfo;
pub use regions::RegionInfo;
pub use routing::RoutingStatus;
pub use tags::Tag;
pub use work_queue::Completion;
pub(crate) use {adapter::Nic, extents::Extents, rotation::after, tags::Tags};
