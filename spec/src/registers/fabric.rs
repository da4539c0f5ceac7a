//! The registers of a node that has several rings' fabric. A plain ring's node reads them as 0.

/// The offset of the fabric's own counters.
pub const FABRIC_COUNTERS: u64 = 0x700;

/// The offset of one link's counters. Those at [`COUNTERS`](super::COUNTERS) are sums over all links.
pub const LINK_COUNTERS: u64 = 0x740;

registers! {
    /// Chooses the link whose own counters are at 0x740, in the order of their sums at 0x100.
    LINK_SELECT, link_select: 0x780, ReadWrite {
        /// 0 after reset. A link that the node lacks has counted nothing.
        LINK: 2..=0,
    }
}
