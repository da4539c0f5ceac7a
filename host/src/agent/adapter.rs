//! All that the managers know of a device.

use std::time::Duration;

use scivia_spec::{
    export::Span,
    page_table::{Handle, Rights},
    via::Fault,
};

use super::{Limits, Mapping, Service};
use crate::{Error, MailboxAttributes, Side};

/// A device, for the length of one of the agent's turns.
///
/// The managers check ownership and keep to each call's conditions. No call waits for another
/// node: what might, such as [`Adapter::try_close`], is repeated instead.
pub(crate) trait Adapter {
    fn facts(&self) -> Facts;
    fn now(&self) -> Duration;
    /// What has happened since the last call, in order.
    fn take_events(&mut self) -> Result<Vec<Event>, Error>;
    /// Starts a datagram, which ends in an [`Event::Sent`]. At most one is open to each node.
    fn send_datagram(&mut self, node: u16, bytes: &[u8]) -> Result<(), Error>;

    fn create_tag(&mut self) -> Result<u16, Error>;
    fn destroy_tag(&mut self, tag: u16) -> Result<(), Error>;

    /// Pins the calling process's pages.
    fn register(&mut self, address: u64, length: u64, access: Access) -> Result<Handle, Error>;
    fn set_access(&mut self, handle: Handle, access: Access) -> Result<(), Error>;
    /// Nothing reads or lands through the handle afterwards.
    fn deregister(&mut self, handle: Handle) -> Result<(), Error>;

    /// Opens an idle context, and gives its index and doorbell.
    fn create_context(&mut self, setup: Setup) -> Result<(u16, Mapping), Error>;
    /// Changes an open context's rights to RDMA, and before it is connected its level too.
    fn amend(&mut self, context: u16, setup: Setup) -> Result<(), Error>;
    /// [`Error::NotIdle`] if the context has broken.
    fn connect(&mut self, context: u16, far_end: FarEnd) -> Result<(), Error>;
    /// Breaks a context without a fault, so that it flushes.
    fn break_context(&mut self, context: u16) -> Result<(), Error>;
    fn health(&mut self, context: u16) -> Result<Health, Error>;
    /// True once the context has flushed, its packets have arrived or failed, and it is closed.
    fn try_close(&mut self, context: u16) -> Result<bool, Error>;
    /// Makes a closed context idle.
    fn reopen(&mut self, context: u16, setup: Setup) -> Result<(), Error>;
    /// Frees a closed context.
    fn free_context(&mut self, context: u16) -> Result<(), Error>;

    /// Pins the calling process's ring, and gives the queue's index and doorbell.
    fn create_cq(&mut self, address: u64, entries: u32) -> Result<(u16, Mapping), Error>;
    fn resize_cq(&mut self, cq: u16, address: u64, entries: u32) -> Result<(), Error>;
    /// Unbinds any contexts, and unpins the ring.
    fn destroy_cq(&mut self, cq: u16) -> Result<(), Error>;
    /// Each completion is either in memory when this returns, or followed by an [`Event::Woke`].
    fn arm(&mut self, source: Source) -> Result<(), Error>;

    /// Gives the mailbox's number and page. A device need have none.
    fn open_mailbox(&mut self, _: &MailboxAttributes) -> Result<(u8, Mapping), Error> {
        Err(Error::Exhausted("mailboxes, which only the card has"))
    }
    fn set_senders(&mut self, _mailbox: u8, _: Option<&[u16]>) -> Result<(), Error> {
        Err(Error::Unknown("mailbox"))
    }
    fn close_mailbox(&mut self, _mailbox: u8) -> Result<(), Error> {
        Err(Error::Unknown("mailbox"))
    }

    fn export(
        &mut self,
        handle: Handle,
        address: u64,
        length: u64,
        writable: bool,
    ) -> Result<Span, Error>;
    fn revoke(&mut self, span: Span) -> Result<(), Error>;
    fn import(&mut self, node: u16, span: Span) -> Result<Window, Error>;
    /// Makes every later access to an import fault, whatever its exporter does.
    fn sever(&mut self, import: u16) -> Result<(), Error>;
    /// True once the import's accesses have ended, and it is free.
    fn try_unimport(&mut self, import: u16) -> Result<bool, Error>;
}

/// What never changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub node: u16,
    pub nodes: u16,
    pub limits: Limits,
    /// A device that takes longer to close something has failed.
    pub patience: Duration,
}

/// Who may use a region, and how.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub tag: u16,
    pub rights: Rights,
}

/// What a context is told of its VI.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub tag: u16,
    pub service: Service,
    /// The completion queue of each [`Side`].
    pub cqs: [Option<u16>; 2],
}

/// The other end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FarEnd {
    pub node: u16,
    pub context: u16,
    /// Both ends give the same. It keeps out packets of other connections.
    pub number: u16,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Health {
    pub broken: bool,
    /// What broke it, if anything.
    pub fault: Fault,
    /// It is broken, and some descriptor or packet is still unfinished.
    pub working: bool,
}

/// A queue that can be armed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Work(u16, Side),
    Completions(u16),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub index: u16,
    pub pages: Mapping,
    pub control: Mapping,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// The context may have broken: [`Adapter::health`] tells.
    Broke(u16),
    Woke(Source),
    /// The completion queue has lost an entry.
    Overflowed(u16),
    /// Some events are missing, though none about a datagram is.
    Lost,
    Datagram {
        from: u16,
        bytes: Vec<u8>,
    },
    Sent {
        to: u16,
        outcome: Outcome,
    },
}

/// How a datagram ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Delivered,
    /// It did not arrive, and may be sent again.
    Busy,
    /// It may have arrived.
    Unreachable,
}
