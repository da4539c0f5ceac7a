//! The frames of each registered region, so that the CPU can read what the device would.

use std::ptr;

use scivia_channel::{Backing, Frame, Pages};
use scivia_host::agent::Region;

use super::Pins;

impl Pins {
    pub fn remember(&mut self, region: Region, pages: Vec<Pages>) {
        self.regions.insert(region, pages);
    }

    pub fn forget(&mut self, region: Region) {
        self.regions.remove(&region);
    }

    /// A region also ends with its NIC handle, or with a reset. The frames come in order.
    pub(super) fn forget_regions_on(&mut self, released: &[Frame]) {
        let is_hit = |&Pages { first, length, .. }: &Pages| {
            let next = released.get(released.partition_point(|frame| *frame < first));
            next.is_some_and(|frame| *frame < Frame { offset: first.offset + length, ..first })
        };
        self.regions.retain(|_, pages| !pages.iter().any(is_hit));
    }

    /// `None` unless the region's pages hold all of the bytes.
    pub fn read(&self, region: Region, mut address: u64, mut bytes: &mut [u8]) -> Option<()> {
        let all = self.regions.get(&region)?;
        while !bytes.is_empty() {
            let pages =
                all.iter().find(|it| (it.address..it.address + it.length).contains(&address))?;
            let skipped = address - pages.address;
            let (part, rest) =
                bytes.split_at_mut(bytes.len().min((pages.length - skipped) as usize));
            let offset = pages.first.offset + skipped;
            match pages.first.backing {
                Backing::File(_) => self.frames.as_ref()?.read(offset, part).ok()?,
                // SAFETY: an alias is readable, and its regions are forgotten before it is unmapped.
                Backing::Alias => unsafe {
                    part.as_mut_ptr()
                        .copy_from(ptr::with_exposed_provenance(offset as usize), part.len());
                },
            }
            address += part.len() as u64;
            bytes = rest;
        }
        Some(())
    }
}
