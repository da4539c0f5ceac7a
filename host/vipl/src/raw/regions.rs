//! Registered memory, and the process's own record of it, which posting consults with no call.

use std::{collections::BTreeMap, ops::Range};

use scivia_host::agent::{Call, Reply};
use scivia_spec::{descriptor::Segment, page_table::PAGE_BYTES};

use super::{ExportId, MemoryAttributes, Nic, Region, TagId, invalid, lock};
use crate::Error;

/// By handle and first address. Two regions may have one handle.
#[derive(Default)]
pub(super) struct Regions(BTreeMap<(u32, u64), (u64, MemoryAttributes)>);

impl Regions {
    /// The regions of a handle whose pages hold all of these bytes.
    fn holding(
        &self,
        handle: u32,
        address: u64,
        length: u64,
    ) -> impl Iterator<Item = (u64, MemoryAttributes)> {
        let end = address.saturating_add(length);
        let regions = self.0.range((handle, 0)..=(handle, u64::MAX));
        regions.filter_map(move |(&(_, start), &(bytes, attributes))| {
            let pages = start - start % PAGE_BYTES..(start + bytes).next_multiple_of(PAGE_BYTES);
            (pages.contains(&address) && end <= pages.end).then_some((start, attributes))
        })
    }

    /// What the device will find when it translates these bytes for a VI with that tag.
    pub fn find(
        &self,
        tag: TagId,
        handle: u32,
        address: u64,
        length: u64,
    ) -> Option<MemoryAttributes> {
        self.holding(handle, address, length).map(|(_, found)| found).find(|found| found.tag == tag)
    }
}

impl Nic {
    /// Reads what the device would for a VI with that tag. False leaves the reading to the device.
    pub(super) fn read(&self, tag: TagId, from: Segment, to: &mut [u8]) -> bool {
        let (handle, regions) = (from.handle.0, lock(&self.regions));
        let mut holders = regions.holding(handle, from.address, to.len() as u64);
        holders.find(|(_, found)| found.tag == tag).is_some_and(|(address, _)| {
            let region = Region { nic: self.info().nic, address, handle };
            self.system.read_registered(region, from.address, to)
        })
    }

    /// Pins the pages of these bytes, and lets the device reach all of those pages.
    ///
    /// # Safety
    /// Until it is deregistered, the pages must bear whatever the attributes allow peers to do.
    pub unsafe fn register(
        &self,
        address: u64,
        length: u64,
        attributes: MemoryAttributes,
    ) -> Result<Region, Error> {
        let call = Call::Register { nic: self.info().nic, address, length, attributes };
        let region = ask!(self, call, Reply::Registered(region) => region)?;
        lock(&self.regions).0.insert((region.handle, address), (length, attributes));
        Ok(region)
    }

    /// Revokes the region's exports too. Nothing lands through its handle afterwards.
    pub fn deregister(&self, region: Region) -> Result<(), Error> {
        ask!(self, Call::Deregister { region })?;
        lock(&self.regions).0.remove(&(region.handle, region.address));
        Ok(())
    }

    /// Whether the process still has the region's own memory at these addresses. Once it has
    /// unmapped them, the device goes on seeing the old. It takes a system call.
    pub fn still_maps(&self, region: Region, addresses: Range<u64>) -> bool {
        let start = addresses.start - addresses.start % PAGE_BYTES;
        let end = addresses.end.checked_next_multiple_of(PAGE_BYTES).filter(|&end| end > start);
        self.query_memory(region).is_ok()
            && end.is_some_and(|end| self.system.still_maps(region, start..end))
    }

    pub fn query_memory(&self, region: Region) -> Result<MemoryAttributes, Error> {
        ask!(self, Call::QueryMemory { region }, Reply::Memory(attributes) => attributes)
    }

    /// # Safety
    /// As for [`register`](Self::register).
    pub unsafe fn set_memory(
        &self,
        region: Region,
        attributes: MemoryAttributes,
    ) -> Result<(), Error> {
        ask!(self, Call::SetMemory { region, attributes })?;
        if let Some(known) = lock(&self.regions).0.get_mut(&(region.handle, region.address)) {
            known.1 = attributes;
        }
        Ok(())
    }

    /// Offers registered bytes to importers, with the region's RDMA rights.
    pub fn export(
        &self,
        handle: u32,
        address: u64,
        length: u64,
        number: u64,
    ) -> Result<ExportId, Error> {
        let holder = lock(&self.regions).holding(handle, address, length).next();
        let (start, _) = holder.ok_or_else(|| invalid("the handle does not cover those bytes"))?;
        let region = Region { nic: self.info().nic, address: start, handle };
        ask!(self, Call::Export { region, address, length, number }, Reply::Exported(id) => id)
    }

    pub fn revoke(&self, export: ExportId) -> Result<(), Error> {
        ask!(self, Call::Revoke { export })
    }
}
