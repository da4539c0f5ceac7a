//! A protection tag, and the pages that are registered under it.

use std::{mem::ManuallyDrop, sync::Arc};

use crate::{
    Error,
    raw::{self, MemoryAttributes, Pages, Region, TagId},
};

/// Joins VIs to the memory that they may use. A clone is the same tag.
#[derive(Clone, Debug)]
pub struct Tag(Arc<Held>);

#[derive(Debug)]
struct Held {
    nic: Arc<raw::Nic>,
    id: TagId,
    /// A guest only borrows the tag of the VI that it has attached.
    owned: bool,
}

impl Tag {
    pub(crate) fn new(nic: &Arc<raw::Nic>, id: TagId, owned: bool) -> Self {
        Self(Arc::new(Held { nic: nic.clone(), id, owned }))
    }

    pub(crate) fn nic(&self) -> &Arc<raw::Nic> {
        &self.0.nic
    }

    pub fn id(&self) -> TagId {
        self.0.id
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.owned {
            let _ = self.nic.destroy_tag(self.id);
        }
    }
}

/// Zeroed pages, registered for as long as they live.
#[derive(Debug)]
pub(crate) struct Block {
    pub pages: ManuallyDrop<Pages>,
    pub region: Region,
    pub tag: Tag,
}

impl Block {
    /// With either right, its bytes must be reached only by atomic accesses.
    pub fn new(tag: &Tag, bytes: usize, rdma_write: bool, rdma_read: bool) -> Result<Self, Error> {
        let pages = Pages::new(bytes)?;
        let attributes =
            MemoryAttributes::new(tag.id()).with_rdma_write(rdma_write).with_rdma_read(rdma_read);
        // SAFETY: the pages hold nothing else, and outlive the registration.
        let region =
            unsafe { tag.nic().register(pages.address(), pages.bytes() as u64, attributes) }?;
        Ok(Self { pages: ManuallyDrop::new(pages), region, tag: tag.clone() })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let nic = self.tag.nic();
        if nic.deregister(self.region).is_ok() || nic.is_closed() {
            // SAFETY: dropped only here. Pages that the device may still reach are leaked.
            unsafe { ManuallyDrop::drop(&mut self.pages) }
        }
    }
}
