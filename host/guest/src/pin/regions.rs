//! The frames of each registered region, so that the CPU can see what the device would.

use std::ops::Range;
use std::ptr;

use scivia_channel::{Backing, Frame, Pages};
use scivia_host::agent::Region;

use super::{Area, Pins, areas};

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

    /// Whether the process still has the region's frames at these addresses.
    pub fn still_maps(&self, region: Region, addresses: Range<u64>) -> Option<bool> {
        let (bound, mapped) = (self.regions.get(&region)?, areas::collect(Some).ok()?);
        let is_frame = |area: &Area, Frame { backing, offset }| match backing {
            Backing::File(_) => {
                self.frames.as_ref().is_some_and(|frames| frames.holds(area))
                    && area.offset == offset
            }
            Backing::Alias => {
                let alias = mapped.iter().find_map(|alias| alias.clip(offset..u64::MAX));
                alias.is_some_and(|alias| {
                    area.is_shared && (alias.file, alias.offset) == (area.file, area.offset)
                })
            }
        };
        let mut found = 0;
        for &Pages { address, length, first } in bound {
            let part = addresses.start.max(address)..addresses.end.min(address + length);
            for area in mapped.iter().filter_map(|area| area.clip(part.clone())) {
                let frame = Frame { offset: first.offset + (area.start - address), ..first };
                found += if is_frame(&area, frame) { area.length() as u64 } else { 0 };
            }
        }
        Some(found == addresses.end - addresses.start)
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
