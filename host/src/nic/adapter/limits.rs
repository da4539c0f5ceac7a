//! What the NIC offers.

use scivia_spec::{
    descriptor::{MAX_POSTED, MAX_SEGMENTS},
    notify::MAX_QUEUE_ENTRIES,
    page_table::{PAGE_BYTES, PAGES, entry},
    via::{BLOCK_BYTES, MAX_TRANSFER_BYTES},
};

use crate::{
    Driver,
    agent::{Limits, adapter::Facts},
};

pub(super) fn facts(driver: &Driver) -> Facts {
    let node = driver.node();
    let limits = Limits {
        vis: node.contexts as u32,
        cqs: node.contexts as u32,
        cq_entries: MAX_QUEUE_ENTRIES as u32,
        mailboxes: driver.mailboxes() as u32,
        // The agent keeps one.
        tags: entry::TAG.max() as u32 - 1,
        // A guard page follows each.
        regions: PAGES as u32 / 2,
        registered_bytes: (PAGES - 1) * PAGE_BYTES,
        descriptors: MAX_POSTED as u32,
        segments: MAX_SEGMENTS as u32,
        transfer: MAX_TRANSFER_BYTES as u32,
        packet: BLOCK_BYTES as u32,
    };
    Facts { node: node.id, nodes: node.nodes as u16, limits, patience: node.patience() }
}
