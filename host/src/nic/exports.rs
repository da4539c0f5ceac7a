//! The manager of exports.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use scivia_spec::export::Span;
use scivia_spec::{
    export::{MAX_EXPORTS, MAX_PAGES, offset},
    page_table::{Handle, PAGE_BITS, PAGE_BYTES},
    registers::{self as reg, export_access, export_fence, export_install, export_limits},
};

use super::{
    extents::Extents,
    memory::{Grant, Memory, Owner},
    node,
};
use crate::{Device, Driver, Error, NodeInfo, Tag};

/// Who may do what through an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportAttributes {
    /// Peers may store and lock as well as load.
    pub writable: bool,
    /// The one node that may use it, or `None` for all.
    pub node: Option<u16>,
}

impl ExportAttributes {
    /// Open to every node.
    pub fn new(writable: bool) -> Self {
        Self { writable, node: None }
    }

    #[must_use]
    pub fn with_node(self, node: u16) -> Self {
        Self { node: Some(node), ..self }
    }
}

#[derive(Debug)]
struct Export {
    span: Span,
    region: Handle,
    /// The region's pages that come before its first.
    skipped: usize,
    /// Its pages in the resident space.
    resident: Range<u64>,
}

impl Export {
    fn write_entries(&self, device: &mut impl Device, memory: &Memory) {
        node::write(device, reg::RESIDENT_PAGE, self.resident.start);
        let entries = memory.entries(self.region, self.span.key()).skip(self.skipped);
        for (_, entry) in self.resident.clone().zip(entries) {
            node::write(device, reg::RESIDENT_LOW, entry.encode() & u64::from(u32::MAX));
            node::write(device, reg::RESIDENT_HIGH, entry.encode() >> u32::BITS);
        }
    }
}

#[derive(Debug)]
pub(crate) struct Exports {
    slots: usize,
    live: BTreeMap<u16, Export>,
    space: Extents,
    /// The latest key of each slot that has been installed.
    keys: Vec<u16>,
    first_key: u16,
    next_slot: usize,
    patience: Duration,
}

impl Exports {
    /// If the node was `used` by an earlier driver, withdraws what that left.
    pub fn open(device: &mut impl Device, node: &NodeInfo, used: bool) -> Result<Self, Error> {
        let word = node::read(device, reg::EXPORT_LIMITS)?;
        let (slots, pages) = (export_limits::EXPORTS.get(word), export_limits::PAGES.get(word));
        if slots > MAX_EXPORTS || pages > MAX_PAGES {
            return Err(Error::Nonsense { register: "EXPORT_LIMITS", value: word as u32 });
        }
        let exports = Self {
            slots: slots as usize,
            live: BTreeMap::new(),
            space: Extents::new(pages),
            keys: Vec::new(),
            // Peers may still hold imports from before a reset, whose keys nobody remembers.
            first_key: (device.now().as_nanos() % u128::from(offset::KEY.max())) as u16 + 1,
            next_slot: 0,
            patience: node.patience(),
        };
        if used {
            node::write(device, reg::EXPORT_SLOTS, 0);
            exports.fence(device)?;
        }
        Ok(exports)
    }

    /// Takes a slot, its next key and resident pages. Slots rotate, and so do the keys of each.
    fn place(&mut self, address: u64, length: u64) -> Result<(Span, Range<u64>), Error> {
        let slot = (self.next_slot..self.slots)
            .chain(0..self.next_slot)
            .find(|&slot| !self.live.contains_key(&(slot as u16)))
            .ok_or(Error::Exhausted("exports"))?;
        let pages = (address % PAGE_BYTES + length).div_ceil(PAGE_BYTES);
        let resident = self.space.take(pages).ok_or(Error::Exhausted("room for exported pages"))?;
        match self.keys.get_mut(slot) {
            Some(key) => *key = *key % offset::KEY.max() as u16 + 1,
            None => self.keys.push(self.first_key),
        }
        self.next_slot = slot + 1;
        let first = resident.start * PAGE_BYTES + address % PAGE_BYTES;
        Ok((Span::new(slot as u16, self.keys[slot], first, length), resident))
    }

    /// Opens an export whose entries have been written.
    fn install(
        &self,
        device: &mut impl Device,
        span: Span,
        tag: Tag,
        attributes: ExportAttributes,
    ) {
        let access = export_access::WRITABLE.put(attributes.writable.into())
            | export_access::ANY_NODE.put(attributes.node.is_none().into())
            | export_access::TAG.put(tag.0.into())
            | export_access::NODE.put(attributes.node.unwrap_or(0).into());
        let slot = export_install::SLOT.put(span.export().into());
        node::write(device, reg::EXPORT_FIRST, span.address());
        node::write(device, reg::EXPORT_LAST, span.address() + span.length - 1);
        node::write(device, reg::EXPORT_ACCESS, access);
        node::write(device, reg::EXPORT_INSTALL, slot | export_install::VALID.put(1));
        node::write(device, reg::EXPORT_SLOTS, self.keys.len() as u64);
    }

    /// Returns when no request that has arrived so far can still reach memory.
    fn fence(&self, device: &mut impl Device) -> Result<(), Error> {
        node::write(device, reg::EXPORT_FENCE, 0);
        node::wait(device, "accesses to exported memory to finish", self.patience, |device| {
            let busy = export_fence::BUSY.is_set(node::read(device, reg::EXPORT_FENCE)?);
            Ok((!busy).then_some(()))
        })
    }

    /// Revokes with one fence, and only then frees the slots and pages.
    fn revoke(&mut self, device: &mut impl Device, slots: &[u16]) -> Result<(), Error> {
        if slots.is_empty() {
            return Ok(());
        }
        for &slot in slots {
            node::write(device, reg::EXPORT_INSTALL, export_install::SLOT.put(slot.into()));
        }
        self.fence(device)?;
        for export in slots.iter().filter_map(|slot| self.live.remove(slot)) {
            self.space.give_back(export.resident);
        }
        Ok(())
    }

    fn slots_of(&self, regions: &[Handle]) -> Vec<u16> {
        let exports = self.live.iter().filter(|(_, export)| regions.contains(&export.region));
        exports.map(|(&slot, _)| slot).collect()
    }

    pub fn revoke_regions(
        &mut self,
        device: &mut impl Device,
        regions: &[Handle],
    ) -> Result<(), Error> {
        self.revoke(device, &self.slots_of(regions))
    }

    /// Copies a region's changed entries, and returns when no access can use the old ones.
    pub fn refresh(
        &self,
        device: &mut impl Device,
        memory: &Memory,
        region: Handle,
    ) -> Result<(), Error> {
        let slots = self.slots_of(&[region]);
        slots.iter().for_each(|slot| self.live[slot].write_entries(device, memory));
        if slots.is_empty() { Ok(()) } else { self.fence(device) }
    }
}

impl Driver {
    /// Opens `length` bytes of a region, from `address`, to other nodes' windows. Stores and locks
    /// reach just those bytes, and loads the whole of their pages. The region must allow remote
    /// reads, and remote writes too if the export is writable.
    pub fn export(
        &mut self,
        device: &mut impl Device,
        region: Handle,
        address: u64,
        length: u64,
        attributes: ExportAttributes,
    ) -> Result<Span, Error> {
        let grant = self.memory.grant(region)?;
        check(&self.node, grant, address, length, attributes)?;
        let (span, resident) = self.exports.place(address, length)?;
        let skipped = ((address >> PAGE_BITS) - (grant.address >> PAGE_BITS)) as usize;
        let export = Export { span, region, skipped, resident };
        export.write_entries(device, &self.memory);
        self.exports.install(device, span, grant.tag, attributes);
        self.exports.live.insert(span.export(), export);
        // A peer may learn the span by another path, and use it while the writes are on their way.
        if let Err(error) = node::read(device, reg::EXPORT_SLOTS) {
            // If this fails too, the export goes with its region.
            self.revoke(device, span).ok();
            return Err(error);
        }
        Ok(span)
    }

    /// Withdraws an export. Once this succeeds nothing reads or lands through it, and every later
    /// access faults.
    pub fn revoke(&mut self, device: &mut impl Device, span: Span) -> Result<(), Error> {
        match self.exports.live.get(&span.export()) {
            Some(export) if export.span == span => self.exports.revoke(device, &[span.export()]),
            _ => Err(Error::Unknown("export")),
        }
    }

    pub(super) fn reclaim_exports(
        &mut self,
        device: &mut impl Device,
        tag: Tag,
    ) -> Result<(), Error> {
        self.exports.revoke_regions(device, &self.memory.handles(Owner::Process, tag))
    }
}

fn check(
    node: &NodeInfo,
    region: Grant,
    address: u64,
    length: u64,
    attributes: ExportAttributes,
) -> Result<(), Error> {
    let last = region.address + (region.length - 1);
    Error::unless_within("the export's address", address, region.address, last)?;
    Error::unless_within("the export's length", length, 1, last - address + 1)?;
    if let Some(peer) = attributes.node {
        Error::unless_within("the importing node", peer.into(), 0, node.nodes as u64 - 1)?;
    }
    if attributes.writable && !(region.rights.write && region.rights.remote_write) {
        Err(Error::Forbidden("a writable export needs a region that allows remote writes"))
    } else if !region.rights.remote_read {
        Err(Error::Forbidden("an export needs a region that allows remote reads"))
    } else {
        Ok(())
    }
}
