//! The node's own address space: memory handles, and the page table behind them.
//!
//! A handle maps a process address to one of the node's [`PAGES`] pages, and that page's entry
//! names a frame of host memory. The table lies in host memory, in pages that need not be
//! neighbours: the node keeps a directory of their frames on chip, so a walk is one host read.

use crate::layout;

pub const PAGE_BITS: usize = 12;
pub const PAGE_BYTES: u64 = 1 << PAGE_BITS;
/// Pages in the node's address space.
pub const PAGES: u64 = 1 << handle::DELTA.width;
/// An entry is one little-endian word.
pub const ENTRY_BYTES: u64 = 8;
/// Entries in one page of the table.
pub const ENTRIES_PER_PAGE: u64 = PAGE_BYTES / ENTRY_BYTES;
/// Pages of the table that the directory can name.
pub const DIRECTORY_SLOTS: u64 = PAGES / ENTRIES_PER_PAGE;

/// The TLB's counters, in the order of `counter_select`.
pub const COUNTERS: &[&str] = &["tlb_hits", "tlb_misses", "tlb_faults", "tlb_walk_errors"];
/// The TLB's queues, in the order of its `occupied` bits.
pub const QUEUES: &[&str] = &[
    "send_data",
    "descriptors",
    "incoming_data",
    "status",
    "queue_entries",
    "mail",
    "page_walker",
    "invalidation",
];

layout! {
    /// A memory handle, as descriptors and RDMA requests carry it.
    pub mod handle {
        /// Must equal the key of the page, so that a stale handle is refused.
        KEY: 31..=20,
        /// Added to bits 31:12 of a process address, with no carry out, gives the node's page.
        DELTA: 19..=0,
    }

    /// An entry of the page table.
    pub mod entry {
        /// The page is registered. The node never caches an entry without this bit.
        VALID: 63,
        /// The node may write the page.
        WRITE: 62,
        /// A peer may write the page by RDMA, if WRITE is set too.
        REMOTE_WRITE: 61,
        /// A peer may read the page by RDMA.
        REMOTE_READ: 60,
        /// Must equal the key of the handle.
        KEY: 59..=48,
        /// Must equal the protection tag of the context.
        TAG: 47..=36,
        /// Bits 47:12 of the page's physical address.
        FRAME: 35..=0,
    }
}

/// Names a registered region to the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(pub u32);

impl Handle {
    /// The handle that maps the process page of `address` to the node's `page`.
    pub const fn new(key: u16, address: u64, page: u64) -> Self {
        let delta = page.wrapping_sub(address >> PAGE_BITS) % PAGES;
        Self((handle::KEY.put(key as u64) | handle::DELTA.put(delta)) as u32)
    }

    pub const fn key(self) -> u16 {
        handle::KEY.get(self.0 as u64) as u16
    }

    /// The node's page for a process address.
    pub const fn page(self, address: u64) -> u64 {
        ((address >> PAGE_BITS) + handle::DELTA.get(self.0 as u64)) % PAGES
    }
}

/// What may be done to a page besides reading it for a local descriptor, which is always allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rights {
    pub write: bool,
    pub remote_write: bool,
    pub remote_read: bool,
}

impl Rights {
    /// Enough to send from.
    pub const READ_ONLY: Self = Self { write: false, remote_write: false, remote_read: false };
    /// Enough to receive into, and to hold descriptors.
    pub const LOCAL: Self = Self { write: true, ..Self::READ_ONLY };
    /// Open to a peer's RDMA as well.
    pub const ALL: Self = Self { write: true, remote_write: true, remote_read: true };
}

/// A valid entry of the page table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The physical address divided by [`PAGE_BYTES`].
    pub frame: u64,
    pub tag: u16,
    pub key: u16,
    pub rights: Rights,
}

impl Entry {
    /// The word of a page that is not registered.
    pub const INVALID: u64 = 0;

    /// # Panics
    /// If the frame, the tag or the key is wider than its field.
    pub const fn encode(self) -> u64 {
        entry::VALID.put(1)
            | entry::WRITE.put(self.rights.write as u64)
            | entry::REMOTE_WRITE.put(self.rights.remote_write as u64)
            | entry::REMOTE_READ.put(self.rights.remote_read as u64)
            | entry::KEY.put(self.key as u64)
            | entry::TAG.put(self.tag as u64)
            | entry::FRAME.put(self.frame)
    }

    /// The entry in a word, if it is valid.
    pub fn decode(word: u64) -> Option<Self> {
        entry::VALID.is_set(word).then(|| Self {
            frame: entry::FRAME.get(word),
            tag: entry::TAG.get(word) as u16,
            key: entry::KEY.get(word) as u16,
            rights: Rights {
                write: entry::WRITE.is_set(word),
                remote_write: entry::REMOTE_WRITE.is_set(word),
                remote_read: entry::REMOTE_READ.is_set(word),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handle_maps_neighbouring_pages_to_neighbours_across_4_gib() {
        let address = 0x7f12_ffff_f800;
        let handle = Handle::new(0xabc, address, 5);
        assert_eq!(handle, Handle(0xabc0_0006));
        assert_eq!([handle.page(address), handle.page(address + 0x800)], [5, 6]);
    }

    #[test]
    fn entry_has_the_documented_bits() {
        let entry = Entry { frame: 0x9_8765_4321, tag: 0xdef, key: 0xabc, rights: Rights::LOCAL };
        assert_eq!(entry.encode(), 0xcabc_def9_8765_4321);
        assert_eq!(Entry::decode(entry.encode()), Some(entry));
        assert_eq!(Entry::decode(u64::MAX >> 1), None);
    }
}
