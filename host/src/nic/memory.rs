//! The manager of registered memory.

use std::{collections::BTreeMap, ops::Range};

use scivia_spec::page_table::{Entry, Handle, PAGE_BITS, PAGE_BYTES, PAGES, Rights, handle};

use super::{
    extents::Extents,
    page_table::{self, PageTable},
    rotation,
};
use crate::{Device, Error, Tag};

/// Invalid pages after each region, so that running off its end faults whatever lies next.
const GUARD_PAGES: u64 = 1;

/// Who may deregister a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// It is the process's own memory, pinned.
    Process,
    /// It is memory that the driver allocated.
    Driver,
}

/// What to register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grant {
    pub owner: Owner,
    pub tag: Tag,
    pub address: u64,
    pub length: u64,
    pub rights: Rights,
}

#[derive(Debug)]
struct Region {
    grant: Grant,
    /// The node's pages, with any gap and the guard.
    extent: Range<u64>,
    /// The first of them that is mapped.
    first: u64,
    /// The physical address of each page.
    pinned: Vec<u64>,
}

impl Region {
    fn entries(&self, key: u16) -> impl Iterator<Item = Entry> {
        let Grant { tag, rights, .. } = self.grant;
        let entry = move |physical| Entry { frame: physical >> PAGE_BITS, tag: tag.0, key, rights };
        self.pinned.iter().copied().map(entry)
    }
}

#[derive(Debug)]
pub(crate) struct Memory {
    pub table: PageTable,
    space: Extents,
    regions: BTreeMap<Handle, Region>,
    pub latest_key: u16,
}

impl Memory {
    pub fn new(table: PageTable) -> Self {
        Self { table, space: Extents::new(PAGES), regions: BTreeMap::new(), latest_key: 0 }
    }

    pub fn register(&mut self, device: &mut impl Device, grant: Grant) -> Result<Handle, Error> {
        let Grant { address, length, .. } = grant;
        Error::unless_within("the length", length, 1, (u64::MAX - address).saturating_add(1))?;
        let pages = ((address + (length - 1)) >> PAGE_BITS) - (address >> PAGE_BITS) + 1;
        let (extent, handle) = self.place(address, pages)?;
        let mut region = Region { grant, extent, first: handle.page(address), pinned: vec![] };
        if let Err(error) = self.pin(device, &mut region, address, pages) {
            self.release(device, region);
            return Err(error);
        }
        self.latest_key = handle.key();
        self.regions.insert(handle, region);
        self.write_entries(device, handle);
        Ok(handle)
    }

    fn write_entries(&self, device: &mut impl Device, handle: Handle) {
        let region = &self.regions[&handle];
        for (page, entry) in (region.first..).zip(region.entries(handle.key())) {
            self.table.set(device, page, entry.encode());
        }
    }

    /// Changes a region's entries. The node may use the old ones until the next invalidation.
    pub fn change(&mut self, device: &mut impl Device, handle: Handle, tag: Tag, rights: Rights) {
        let grant = &mut self.regions.get_mut(&handle).expect("the caller has checked it").grant;
        (grant.tag, grant.rights) = (tag, rights);
        self.write_entries(device, handle);
    }

    /// Finds pages of the node for a region, and a handle that no other region has. Keys rotate,
    /// so a stale handle is refused until its key comes round again.
    fn place(&mut self, address: u64, pages: u64) -> Result<(Range<u64>, Handle), Error> {
        // Regions that lie equally far apart in both address spaces differ only in their keys.
        // When those run out, a gap breaks the pattern.
        let mut gap = 0;
        while let Some(extent) = self.space.take(gap + pages + GUARD_PAGES) {
            let handle = rotation::after(self.latest_key, handle::KEY.max() as u16)
                .map(|key| Handle::new(key, address, extent.start + gap))
                .find(|handle| !self.regions.contains_key(handle));
            match handle {
                Some(handle) => return Ok((extent, handle)),
                None => self.space.give_back(extent),
            }
            gap += 1;
        }
        Err(Error::Exhausted("room in the node's 4 GiB address space"))
    }

    /// Does the rest of what can fail, while the node cannot yet reach the region.
    fn pin(
        &mut self,
        device: &mut impl Device,
        region: &mut Region,
        address: u64,
        pages: u64,
    ) -> Result<(), Error> {
        for page in 0..pages {
            let start = address - address % PAGE_BYTES + page * PAGE_BYTES;
            region.pinned.push(match region.grant.owner {
                Owner::Process => page_table::pin_page(device, start)?,
                Owner::Driver => page_table::allocate_page(device)?,
            });
        }
        self.table.extend(device, region.first + pages)
    }

    /// Withdraws regions with one invalidation, and only then unpins them.
    pub fn deregister(
        &mut self,
        device: &mut impl Device,
        handles: &[Handle],
    ) -> Result<(), Error> {
        for handle in handles {
            let region = &self.regions[handle];
            for page in region.first..region.extent.end - GUARD_PAGES {
                self.table.set(device, page, Entry::INVALID);
            }
        }
        self.table.invalidate(device)?;
        for handle in handles {
            let region = self.regions.remove(handle).expect("it was there a moment ago");
            self.release(device, region);
        }
        Ok(())
    }

    fn release(&mut self, device: &mut impl Device, region: Region) {
        region.pinned.into_iter().for_each(|page| device.release_page(page));
        self.space.give_back(region.extent);
    }

    /// What a process has registered under a handle.
    pub fn grant(&self, handle: Handle) -> Result<Grant, Error> {
        let grant = self.regions.get(&handle).map(|region| region.grant);
        grant.filter(|grant| grant.owner == Owner::Process).ok_or(Error::Unknown("memory handle"))
    }

    /// The entry of each page of a region, but with another key.
    pub fn entries(&self, handle: Handle, key: u16) -> impl Iterator<Item = Entry> {
        self.regions[&handle].entries(key)
    }

    /// The physical address of each page of a region.
    pub fn pages(&self, handle: Handle) -> &[u64] {
        &self.regions[&handle].pinned
    }

    /// The regions that one owner has under a tag.
    pub fn handles(&self, owner: Owner, tag: Tag) -> Vec<Handle> {
        let regions =
            self.regions.iter().filter(|(_, r)| (r.grant.owner, r.grant.tag) == (owner, tag));
        regions.map(|(&handle, _)| handle).collect()
    }
}
