//! How a peer names exported memory, and how it is answered.
//!
//! The pages of every export lie side by side in the node's *resident space*, whose entries stay in
//! the TLB. A request's offset holds an address in that space, the export that must cover it, and
//! the key that its page must have. So the node looks the export and the page up at once.
//!
//! | Command | Lane | Bytes | Data |
//! |---|---|---|---|
//! | `writesb`, `readsb` | stores, loads | From the offset to the byte of its 16 in the command's bits 3:0 | In their places in the 16 |
//! | `nwrite16`, `nwrite64`, `nwrite256` | stores | As named, aligned | |
//! | `nread` | loads | 64, or 256 if [`LONG_READ`] is set; aligned but for that bit | |
//! | `locksb` | loads | See [`crate::lock`] | |

use crate::layout;
use crate::page_table::{PAGE_BITS, PAGE_BYTES};

/// The counters, in the order of `counted`.
pub const COUNTERS: &[&str] = &["export_stores", "export_loads", "export_locks", "export_faults"];
/// The bits of `occupied`.
pub const QUEUES: &[&str] = &["stores", "loads", "lock"];

/// The most exports that an offset can name.
pub const MAX_EXPORTS: u64 = 1 << offset::EXPORT.width;
/// The most pages that a resident space can have.
pub const MAX_PAGES: u64 = 1 << (offset::ADDRESS.width - PAGE_BITS);
/// The bit of an `nread`'s offset that asks for 256 bytes rather than 64.
pub const LONG_READ: usize = 5;

layout! {
    /// The offset of a store, load or lock.
    pub mod offset {
        /// A slot of the export table.
        EXPORT: 47..=38,
        /// Must equal the key of the page, so that a stale import is refused.
        KEY: 37..=26,
        /// A byte of the resident space. Bits 11:0 are those of the exporter's own address.
        ADDRESS: 25..=0,
    }
}

/// The status of a result. After any but `DONE` nothing has been written, and no data follow.
pub mod status {
    pub const DONE: u64 = 0;
    /// The export does not allow this node this access, or the page's key, tag or rights forbid it.
    pub const FORBIDDEN: u64 = 1;
    /// The host failed the read.
    pub const DATA_ERROR: u64 = 5;
    /// The command is unknown, misaligned or on the wrong lane.
    pub const UNSUPPORTED: u64 = 6;
    /// There is no such export, it has been revoked, or the bytes lie outside it.
    pub const NO_SUCH_ADDRESS: u64 = 7;
}

/// What a peer must be told to import an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte. Byte `n` is at `offset + n`.
    pub offset: u64,
    pub length: u64,
}

impl Span {
    /// # Panics
    /// If the slot, the key or the address is wider than its field.
    pub const fn new(export: u16, key: u16, address: u64, length: u64) -> Self {
        let name = offset::EXPORT.put(export as u64) | offset::KEY.put(key as u64);
        Self { offset: name | offset::ADDRESS.put(address), length }
    }

    /// The length of the whole pages that hold it.
    pub const fn mapped_bytes(self) -> u64 {
        (self.offset % PAGE_BYTES + self.length).next_multiple_of(PAGE_BYTES)
    }

    pub const fn export(self) -> u16 {
        offset::EXPORT.get(self.offset) as u16
    }

    pub const fn key(self) -> u16 {
        offset::KEY.get(self.offset) as u16
    }

    /// Where it starts in the resident space.
    pub const fn address(self) -> u64 {
        offset::ADDRESS.get(self.offset)
    }
}
