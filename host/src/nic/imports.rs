//! The manager of imports: other nodes' memory, mapped into the window BAR.

use std::{collections::BTreeMap, time::Duration};

use scivia_spec::{
    export::Span,
    pci::{PAGE_BYTES, WINDOW_BAR},
    registers::{self as reg, import_drain, import_last, import_layout, import_map},
    registers::{import_offset, import_peer},
    window::{self, Atomic, ControlPage, Layout, control},
};

use super::{node, rotation::after};
use crate::{Device, Driver, Error, NodeInfo, Tag};

/// Another node's export, as this node's CPUs reach it.
///
/// Give its process [`mapped_bytes`](Self::mapped_bytes) from [`window`](Self::window), and the
/// page at [`control`](Self::control). No other process may have either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    index: u16,
    /// Tells it from the others that have had its slot.
    serial: u64,
    layout: Layout,
    span: Span,
}

impl Import {
    pub fn index(self) -> u16 {
        self.index
    }

    /// Where its first page lies in the window BAR.
    pub fn window(self) -> u64 {
        self.layout.window(self.index.into())
    }

    /// Where its first byte lies in that page: as in the exporter's.
    pub fn start(self) -> u64 {
        self.span.offset % PAGE_BYTES
    }

    pub fn length(self) -> u64 {
        self.span.length
    }

    /// The length of its pages.
    pub fn mapped_bytes(self) -> u64 {
        self.span.mapped_bytes()
    }

    /// Where its control page lies in the window BAR.
    pub fn control(self) -> u64 {
        self.layout.control(self.index.into())
    }

    /// Waits for all earlier stores, and says if an access to this import has failed since the
    /// last barrier. It needs no privilege.
    pub fn barrier(self, device: &mut impl Device) -> Result<(), Error> {
        window::barrier(&mut Page(device, self.control()))
    }

    /// Runs a lock after all earlier stores, and gives the old value. It needs no privilege.
    pub fn lock(self, device: &mut impl Device, atomic: Atomic) -> Result<u64, Error> {
        window::lock(&mut Page(device, self.control()), atomic)
    }
}

/// The control page at an offset of a device's window BAR.
struct Page<'a, D>(&'a mut D, u64);

impl<D: Device> ControlPage for Page<'_, D> {
    type Error = Error;

    fn store(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        self.0.store(WINDOW_BAR, self.1 + offset, bytes);
        Ok(())
    }

    fn load(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.0.load(WINDOW_BAR, self.1 + offset, bytes).map_err(Error::Device)
    }
}

#[derive(Debug)]
struct Slot {
    serial: u64,
    tag: Tag,
    /// It is unmapped, and a drain has been started since.
    draining: bool,
}

/// Hands out slots in rotation, so that a freed one stays unmapped for as long as it can.
#[derive(Debug)]
pub(crate) struct Imports {
    layout: Layout,
    slots: BTreeMap<u16, Slot>,
    pub latest: u16,
    serials: u64,
}

impl Imports {
    pub fn count(&self) -> u64 {
        self.layout.imports
    }

    /// If the node was `used` by an earlier driver, withdraws what that left.
    pub fn open(device: &mut impl Device, node: &NodeInfo, used: bool) -> Result<Self, Error> {
        let word = node::read(device, reg::IMPORT_LAYOUT)?;
        let slot_bytes = 1 << import_layout::SLOT_BITS.get(word);
        let layout = Layout::new(import_layout::COUNT.get(word), slot_bytes);
        if used {
            (1..=layout.imports as u16).for_each(|index| unmap(device, index));
            node::write(device, reg::IMPORT_DRAIN, 0);
            wait_for_drain(device, node.patience())?;
        }
        Ok(Self { layout, slots: BTreeMap::new(), latest: 0, serials: 0 })
    }

    pub fn with_tag(&self, tag: Tag) -> Vec<u16> {
        self.slots.iter().filter(|(_, slot)| slot.tag == tag).map(|(&index, _)| index).collect()
    }

    fn slot(&mut self, import: Import) -> Result<&mut Slot, Error> {
        let slot = self.slots.get_mut(&import.index).filter(|slot| slot.serial == import.serial);
        slot.ok_or(Error::Unknown("import"))
    }
}

impl Driver {
    /// How many imports the node can hold, and how large.
    pub fn window_layout(&self) -> Layout {
        self.imports.layout
    }

    /// Maps what node `peer` has exported, or any part of it. The exporter is not asked: a wrong
    /// span makes each access fail.
    pub fn import(
        &mut self,
        device: &mut impl Device,
        tag: Tag,
        peer: u16,
        span: Span,
    ) -> Result<Import, Error> {
        self.tags.check(tag)?;
        let imports = &mut self.imports;
        let (layout, start) = (imports.layout, span.offset % PAGE_BYTES);
        let offset_bits = import_offset::OFFSET_LOW.width + import_peer::OFFSET_HIGH.width;
        Error::unless_within("the node", peer.into(), 0, self.node.nodes as u64 - 1)?;
        Error::unless_within("an import's offset", span.offset, 0, (1 << offset_bits) - 1)?;
        let longest = layout.slot_bytes.saturating_sub(start);
        Error::unless_within("an import's length", span.length, 1, longest)?;
        let index = after(imports.latest, layout.imports as u16)
            .find(|index| !imports.slots.contains_key(index))
            .ok_or(Error::Exhausted("imports"))?;
        let import = Import { index, serial: imports.serials, layout, span };

        // The control page still holds the last owner's operands and faults.
        device.store(WINDOW_BAR, import.control(), &[0; control::FAULT as usize + 8]);
        let high = span.offset >> import_offset::OFFSET_LOW.width;
        let place = import_peer::NODE.put(peer.into()) | import_peer::OFFSET_HIGH.put(high);
        node::write(device, reg::IMPORT_OFFSET, span.offset & import_offset::OFFSET_LOW.max());
        node::write(device, reg::IMPORT_PEER, place);
        node::write(device, reg::IMPORT_LAST, import_last::BYTE.put(start + span.length - 1));
        let mapping = import_map::MAPPED.mask() | import_map::IMPORT.put(index.into());
        node::write(device, reg::IMPORT_MAP, mapping);
        // Another CPU's stores must find the entry in place.
        node::read(device, reg::IMPORT_LAYOUT).inspect_err(|_| unmap(device, index))?;

        imports.slots.insert(index, Slot { serial: import.serial, tag, draining: false });
        imports.latest = index;
        imports.serials += 1;
        Ok(import)
    }

    /// Makes every later access fail with `Unmapped`, and keeps the slot. It never waits.
    pub fn sever_import(&mut self, device: &mut impl Device, import: Import) -> Result<(), Error> {
        self.imports.slot(import)?;
        unmap(device, import.index);
        Ok(())
    }

    /// Unmaps an import, and frees its slot if all earlier accesses have ended. Repeat it until it
    /// gives `true`. Its pages must have been taken from the process first.
    pub fn try_unimport(
        &mut self,
        device: &mut impl Device,
        import: Import,
    ) -> Result<bool, Error> {
        if !std::mem::replace(&mut self.imports.slot(import)?.draining, true) {
            unmap(device, import.index);
            node::write(device, reg::IMPORT_DRAIN, 0);
        }
        let drained = is_drained(device)?;
        if drained {
            self.imports.slots.remove(&import.index);
        }
        Ok(drained)
    }

    /// Like [`try_unimport`](Self::try_unimport), but it waits, perhaps for a dead peer's timeout.
    pub fn unimport(&mut self, device: &mut impl Device, import: Import) -> Result<(), Error> {
        self.imports.slot(import)?;
        self.free_imports(device, &[import.index])
    }

    pub(super) fn reclaim_imports(
        &mut self,
        device: &mut impl Device,
        tag: Tag,
    ) -> Result<(), Error> {
        self.free_imports(device, &self.imports.with_tag(tag))
    }

    fn free_imports(&mut self, device: &mut impl Device, indices: &[u16]) -> Result<(), Error> {
        if !indices.is_empty() {
            indices.iter().for_each(|&index| unmap(device, index));
            node::write(device, reg::IMPORT_DRAIN, 0);
            wait_for_drain(device, self.node.patience())?;
            self.imports.slots.retain(|index, _| !indices.contains(index));
        }
        Ok(())
    }
}

fn unmap(device: &mut impl Device, index: u16) {
    node::write(device, reg::IMPORT_MAP, import_map::IMPORT.put(index.into()));
}

fn is_drained(device: &mut impl Device) -> Result<bool, Error> {
    Ok(!import_drain::BUSY.is_set(node::read(device, reg::IMPORT_DRAIN)?))
}

/// A late failure would otherwise be reported to the slot's next owner.
fn wait_for_drain(device: &mut impl Device, patience: Duration) -> Result<(), Error> {
    node::wait(device, "the window to drain", patience, |device| {
        Ok(is_drained(device)?.then_some(()))
    })
}
