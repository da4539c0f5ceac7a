//! Takes a node over, and gives it up.

use std::time::Duration;

use scivia_spec::registers::{self as reg, links};

use super::{
    completion_queues::CompletionQueues,
    contexts::Contexts,
    events,
    exports::Exports,
    imports::Imports,
    mailboxes::Mailboxes,
    memory::{Memory, Owner},
    node,
    page_table::PageTable,
    tags::Tags,
};
use crate::{Device, Error, NodeInfo, Tag};

/// Drives one node through its registers. Every call must be given the same [`Device`].
///
/// Every wait is bounded. Posting and polling never wait, and read no register.
#[derive(Debug)]
pub struct Driver {
    pub(super) node: NodeInfo,
    pub(super) tags: Tags,
    pub(super) memory: Memory,
    pub(super) contexts: Contexts,
    pub(super) completion_queues: CompletionQueues,
    pub(super) mailboxes: Mailboxes,
    pub(super) imports: Imports,
    pub(super) exports: Exports,
}

impl Driver {
    /// Learns the node's build, and takes it over from any earlier driver.
    ///
    /// Unless the node has been reset, that driver's pages must stay pinned until this succeeds.
    /// DMA to them may wait in the node, even while bus mastering is off.
    pub fn open(device: &mut impl Device) -> Result<Self, Error> {
        let node = NodeInfo::discover(device)?;
        let used = node::read(device, reg::TABLE_PAGES)? != 0;
        let table = PageTable::install(device, node.patience())?;
        let contexts = Contexts::new(&node);
        let completion_queues = CompletionQueues::open(device, &node);
        let mailboxes = Mailboxes::open(device, used)?;
        let imports = Imports::open(device, &node, used)?;
        let exports = Exports::open(device, &node, used)?;
        if used {
            // Memory goes first, since closing a VI may have to wait for a dead peer.
            table.invalidate(device)?;
            contexts.close_all(device)?;
            events::discard_all(device, &node)?;
        }
        Ok(Self {
            node,
            tags: Tags::default(),
            memory: Memory::new(table),
            contexts,
            completion_queues,
            mailboxes,
            imports,
            exports,
        })
    }

    /// Closes every VI and frees every page. Dropping the driver instead leaves them pinned.
    pub fn release_all(&mut self, device: &mut impl Device) -> Result<(), Error> {
        self.tags.all().into_iter().try_for_each(|tag| self.reclaim(device, tag))?;
        self.memory.table.remove(device)
    }

    pub fn node(&self) -> &NodeInfo {
        &self.node
    }

    /// Waits until the node's ring works. With a limit of zero it looks once.
    pub fn wait_for_link(&self, device: &mut impl Device, limit: Duration) -> Result<(), Error> {
        node::wait(device, "the link to come up", limit, |device| {
            Ok((links::UP.get(node::read(device, reg::LINKS)?) != 0).then_some(()))
        })
    }

    /// Reads every counter.
    pub fn counters(&self, device: &mut impl Device) -> Result<Vec<(&'static str, u32)>, Error> {
        reg::counters()
            .map(|(name, offset)| Ok((name, node::read(device, offset)? as u32)))
            .collect()
    }

    pub fn create_tag(&mut self) -> Result<Tag, Error> {
        self.tags.create()
    }

    /// Destroys a tag that has no VIs and no memory.
    pub fn destroy_tag(&mut self, tag: Tag) -> Result<(), Error> {
        self.tags.check(tag)?;
        let regions = self.memory.handles(Owner::Process, tag);
        let queues = self.completion_queues.with_tag(tag);
        let has_imports = !self.imports.with_tag(tag).is_empty();
        if has_imports
            || !regions.is_empty()
            || !queues.is_empty()
            || !self.mailboxes.with_tag(tag).is_empty()
            || !self.contexts.with_tag(tag).is_empty()
        {
            return Err(Error::TagInUse);
        }
        self.tags.destroy(tag);
        Ok(())
    }

    /// Destroys a tag with all its VIs and registrations, as when its process dies.
    pub fn reclaim(&mut self, device: &mut impl Device, tag: Tag) -> Result<(), Error> {
        self.tags.check(tag)?;
        for queue in self.completion_queues.with_tag(tag) {
            self.destroy_completion_queue(device, queue)?;
        }
        for mailbox in self.mailboxes.with_tag(tag) {
            self.close_mailbox(device, mailbox)?;
        }
        self.reclaim_imports(device, tag)?;
        self.reclaim_exports(device, tag)?;
        // Memory goes first, since closing a VI may have to wait for a dead peer.
        self.memory.deregister(device, &self.memory.handles(Owner::Process, tag))?;
        self.contexts.with_tag(tag).into_iter().try_for_each(|vi| self.close_vi(device, vi))?;
        self.destroy_tag(tag)
    }
}
