//! The registers of BAR0, or of an AXI4 node's id FFFF: 32 bits each, little-endian. Other offsets
//! read as 0 and ignore writes.
//!
//! Each register is a constant with its offset, a module with its fields, and a row of
//! [`Bus::registers`].

use crate::{Field, export, link, mailbox, page_table, pci, transport, via, window};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    /// Reads as 0.
    WriteOnly,
    ReadWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub name: &'static str,
    pub doc: &'static str,
    pub offset: u64,
    pub access: Access,
    pub fields: &'static [Field],
}

macro_rules! registers {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident, $fields:ident: $offset:literal, $access:ident $layout:tt
    )+) => {
        $(
            $(#[doc = $doc])+
            pub const $name: u64 = $offset;
            crate::layout! { $(#[doc = $doc])+ pub mod $fields $layout }
        )+

        pub(super) const GROUP: &[super::Register] = &[$(super::Register {
            name: stringify!($name),
            doc: concat!($($doc),+).trim_ascii(),
            offset: $offset,
            access: super::Access::$access,
            fields: $fields::FIELDS,
        }),+];
    };
}

mod axi;
mod build;
mod buses;
mod coherence;
mod exports;
mod fabric;
mod imports;
mod mail;
mod notify;
mod routing;
mod steward;
mod table;
mod vis;

pub use {
    axi::*, build::*, buses::*, coherence::*, exports::*, fabric::*, imports::*, mail::*,
    notify::*, routing::*, steward::*, table::*, vis::*,
};

/// Every register of a PCI Express node but the counters, in order of offset.
pub fn all() -> impl Iterator<Item = &'static Register> {
    [
        build::GROUP,
        table::GROUP,
        vis::GROUP,
        notify::GROUP,
        mail::GROUP,
        imports::GROUP,
        exports::GROUP,
        routing::GROUP,
        steward::GROUP,
        fabric::GROUP,
    ]
    .into_iter()
    .flatten()
}

/// The offset of the first group of counters.
pub const COUNTERS: u64 = 0x100;
/// Counters are decoded in groups of 16.
pub const COUNTER_GROUP_BYTES: u64 = 0x40;

/// Each block's counters, and how many come before the first of them.
const BLOCK_COUNTERS: [(u64, &[&str]); 8] = [
    (0, link::COUNTERS),
    (16, transport::COUNTERS),
    (32, page_table::COUNTERS),
    (48, via::COUNTERS),
    (60, mailbox::COUNTERS),
    (64, window::COUNTERS),
    (72, export::COUNTERS),
    ((FABRIC_COUNTERS - COUNTERS) / 4, crate::fabric::COUNTERS),
];

/// The name and offset of each counter of a PCI Express node. They are read-only, start at 0 and wrap.
pub fn counters() -> impl Iterator<Item = (&'static str, u64)> {
    BLOCK_COUNTERS
        .into_iter()
        .flat_map(|(first, names)| names.iter().copied().zip((COUNTERS + 4 * first..).step_by(4)))
}

/// Bits that each block has in a node's `occupied` output.
const QUEUES_PER_BLOCK: usize = 8;
const QUEUE_GROUPS: [(&str, &[&str]); 12] = [
    ("link", link::QUEUES),
    ("transport", transport::QUEUES),
    ("pci", pci::QUEUES),
    ("tlb", page_table::QUEUES),
    ("via", via::QUEUES),
    ("target", via::TARGET_QUEUES),
    ("window", window::QUEUES),
    ("export", export::QUEUES),
    ("notify", crate::notify::QUEUES),
    ("fabric", crate::fabric::QUEUES),
    ("mailbox", mailbox::QUEUES),
    ("coherence", crate::coherence::QUEUES),
];

/// The queues that a node's `occupied` output says hold work, each as `block.queue`.
pub fn occupied_queues(occupied: u128) -> impl Iterator<Item = String> {
    QUEUE_GROUPS.into_iter().enumerate().flat_map(move |(group, (block, queues))| {
        let set = move |bit: usize| occupied >> (group * QUEUES_PER_BLOCK + bit) & 1 == 1;
        let queues = queues.iter().enumerate().filter(move |&(bit, _)| set(bit));
        queues.map(move |(_, queue)| format!("{block}.{queue}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_registers_share_an_offset_or_a_name() {
        let mut named: Vec<_> = all().map(|r| (r.name, r.offset)).chain(counters()).collect();
        named.sort_by_key(|&(_, offset)| offset);
        assert!(named.is_sorted_by(|a, b| a.1 + 4 <= b.1));
        named.sort();
        assert!(named.is_sorted_by(|a, b| a.0 < b.0));
    }

    #[test]
    fn occupied_bits_name_their_block_and_queue() {
        assert!(QUEUE_GROUPS.iter().all(|(_, queues)| queues.len() <= QUEUES_PER_BLOCK));
        assert!(occupied_queues(1 << 32 | 1 << 41).eq(["via.doorbell", "target.scatter"]));
    }
}
