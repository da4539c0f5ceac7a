//! The cache of registrations of the program's memory.
//!
//! A registration holds frames, and not addresses. If the program has unmapped a buffer and got
//! another at the same address, the card would still see the old one. So each hit asks the system
//! whether the addresses still lead to those frames, however they came to be unmapped.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use scivia_spec::descriptor::Remote;
use scivia_spec::page_table::{Handle, PAGE_BYTES};
use scivia_vipl::raw::{MemoryAttributes, Nic, Region, TagId};

use super::statistics::Statistics;
use crate::datatype::Buffer;

/// Each may split a mapping of the process in three.
const MOST_ENTRIES: usize = 1024;

#[derive(Debug)]
struct Entry {
    region: Region,
    pages: Range<u64>,
    is_writable: bool,
}

/// Keeps a buffer registered.
#[derive(Clone, Debug)]
pub struct Pin {
    pub place: Remote,
    _entry: Rc<Entry>,
}

pub struct Registrations {
    nic: Arc<Nic>,
    tag: TagId,
    /// The least recently used is first.
    entries: Vec<Rc<Entry>>,
}

impl Registrations {
    pub fn new(nic: Arc<Nic>, tag: TagId) -> Self {
        Self { nic, tag, entries: Vec::new() }
    }

    /// Opens the first `length` bytes to RDMA. `None` means that they must be copied.
    pub fn pin(
        &mut self,
        buffer: &Buffer,
        length: usize,
        is_writable: bool,
        limit: usize,
        statistics: &mut Statistics,
    ) -> Option<Pin> {
        let address = buffer.dense_start().filter(|_| length > 0)? as u64;
        let end = address.checked_add(length as u64)?.checked_next_multiple_of(PAGE_BYTES)?;
        let pages = address - address % PAGE_BYTES..end;
        let entry = self.look_up(&pages, is_writable, statistics).or_else(|| {
            statistics.cache_misses += 1;
            self.register(pages, is_writable, limit as u64, statistics)
        });
        statistics.fallbacks += u64::from(entry.is_none());
        self.entries.push(entry.clone()?);
        entry.map(|entry| Pin {
            place: Remote { address, handle: Handle(entry.region.handle) },
            _entry: entry,
        })
    }

    /// Takes the entry out of the list.
    fn look_up(
        &mut self,
        pages: &Range<u64>,
        is_writable: bool,
        statistics: &mut Statistics,
    ) -> Option<Rc<Entry>> {
        for index in (0..self.entries.len()).rev() {
            let entry = &self.entries[index];
            let shared = entry.pages.start.max(pages.start)..entry.pages.end.min(pages.end);
            if shared.is_empty() {
                continue;
            }
            if !self.nic.still_maps(entry.region, shared.clone()) {
                statistics.cache_stale += u64::from(self.drop_if_idle(index));
            } else if shared == *pages && entry.is_writable >= is_writable {
                statistics.cache_hits += 1;
                return Some(self.entries.remove(index));
            }
        }
        None
    }

    fn register(
        &mut self,
        pages: Range<u64>,
        is_writable: bool,
        limit: u64,
        statistics: &mut Statistics,
    ) -> Option<Rc<Entry>> {
        let bytes = pages.end - pages.start;
        let room = limit.checked_sub(bytes)?;
        let attributes = MemoryAttributes::new(self.tag).with_rdma_read(true);
        let attributes = attributes.with_writable(is_writable).with_rdma_write(is_writable);
        loop {
            let held: u64 = self.entries.iter().map(|it| it.pages.end - it.pages.start).sum();
            if held <= room && self.entries.len() < MOST_ENTRIES {
                // SAFETY: only the job's own ranks have VIs under the tag, and they touch only what
                // a packet has offered them.
                match unsafe { self.nic.register(pages.start, bytes, attributes) } {
                    Ok(region) => return Some(Rc::new(Entry { region, pages, is_writable })),
                    Err(scivia_vipl::Error::Resource(_)) => {}
                    Err(_) => return None,
                }
            }
            (0..self.entries.len()).find(|&index| self.drop_if_idle(index))?;
            statistics.cache_evictions += 1;
        }
    }

    fn drop_if_idle(&mut self, index: usize) -> bool {
        let is_idle = Rc::strong_count(&self.entries[index]) == 1;
        if is_idle {
            // It fails only if the card has, and then so do the VIs.
            let _ = self.nic.deregister(self.entries.remove(index).region);
        }
        is_idle
    }
}
