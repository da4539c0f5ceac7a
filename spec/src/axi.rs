//! The AXI4 node: its address map, and the codes of its ports.
//!
//! An address holds a node's id above a 48-bit offset. Its packets are those of [`crate::export`],
//! with that offset as theirs.

/// The bits of an offset, and of `m_axi`'s addresses.
pub const OFFSET_BITS: usize = 48;
/// The id whose offsets are the node's own registers.
pub const REGISTERS: u16 = 0xffff;
/// The registers take this many offsets from 0. Any other is DECERR.
pub const REGISTER_BYTES: u64 = 4096;
/// No burst crosses a multiple of this, so each lies in one window or none.
pub const WINDOW_GRAIN: u64 = 4096;
/// No packet crosses a multiple of this, so each lies in one export or none.
pub const EXPORT_GRAIN: u64 = 256;
/// The most exports, and the most windows.
pub const MAX_RANGES: usize = 16;

/// `AxBURST`.
pub mod burst {
    pub const FIXED: u64 = 0;
    pub const INCR: u64 = 1;
    pub const WRAP: u64 = 2;
}

/// `BRESP` and `RRESP`.
pub mod response {
    pub const OKAY: u64 = 0;
    pub const EXOKAY: u64 = 1;
    pub const SLVERR: u64 = 2;
    pub const DECERR: u64 = 3;
}

/// What a configuration decides about an AXI4 node. Fields may be added, so build one with `..Default::default()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// Of `s_axi`. Fewer than 64 need windows.
    pub address_bits: usize,
    /// Of both ports.
    pub id_bits: usize,
    /// No two overlap.
    pub exports: Vec<Export>,
    /// No two overlap. If there are any, they are the whole map of `s_axi`.
    pub windows: Vec<Window>,
    /// The node has `s_axil`, an AXI4-Lite port to its registers.
    pub has_register_port: bool,
    /// The range of every node's offsets that every node caches. It needs no export.
    pub coherence: Option<crate::coherence::Config>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            address_bits: 64,
            id_bits: 8,
            exports: Vec::new(),
            windows: Vec::new(),
            has_register_port: false,
            coherence: None,
        }
    }
}

/// Addresses of `m_axi` that other nodes may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    pub base: u64,
    pub size: u64,
    pub is_writable: bool,
}

/// Addresses of `s_axi` that lead to a node's offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub base: u64,
    pub size: u64,
    /// A node's id, or [`REGISTERS`].
    pub node: u16,
    pub offset: u64,
}

impl Config {
    /// The exports, without the coherent range: no access to that passes the caches.
    #[doc(hidden)]
    pub fn uncached_exports(&self) -> Vec<Export> {
        let cached = self.coherence.map_or(0..0, |it| it.base..it.base + it.size);
        let parts = self.exports.iter().flat_map(|&Export { base, size, is_writable }| {
            let ranges = [base..cached.start.min(base + size), cached.end.max(base)..base + size];
            let kept = ranges.into_iter().filter(|range| !range.is_empty());
            kept.map(move |it| Export { base: it.start, size: it.end - it.start, is_writable })
        });
        parts.collect()
    }

    /// An address of `s_axi` that leads to this offset of this node, if any does.
    pub fn address_of(&self, node: u16, offset: u64) -> Option<u64> {
        if self.windows.is_empty() {
            return Some(u64::from(node) << OFFSET_BITS | offset);
        }
        self.windows.iter().filter(|window| window.node == node).find_map(|window| {
            let within = offset.checked_sub(window.offset).filter(|&within| within < window.size);
            within.map(|within| window.base + within)
        })
    }
}
