//! Exports, and the windows and control pages of their imports.

use std::collections::BTreeMap;

use scivia_spec::{
    export::Span,
    lock::{Lock, Width, lock_command},
    page_table::{Handle, PAGE_BYTES},
    pci::WINDOW_BAR,
    window::{
        Fault, Layout, MAX_IMPORTS, MAX_SLOT_BYTES, Place,
        control::{self, command},
    },
};

use super::{
    free_index,
    memory::{Memory, Need, Runs},
};
use crate::{
    Device, Error, Segment,
    agent::{Mapping, Port, adapter::Window},
};

const LAYOUT: Layout = Layout::new(MAX_IMPORTS, MAX_SLOT_BYTES);
/// Where a lock's operands and command end in a control page.
const REQUEST_BYTES: usize = control::COMMAND as usize + 4;

#[derive(Clone, Copy, Debug)]
struct Export {
    handle: Handle,
    address: u64,
    length: u64,
    writable: bool,
}

#[derive(Debug)]
struct Import {
    span: Span,
    /// What has stopped it.
    fault: Option<Fault>,
    /// The start of its control page. A command of 0 means that no lock is ready.
    request: [u8; REQUEST_BYTES],
    lock_fault: Option<Fault>,
}

#[derive(Debug, Default)]
pub(super) struct Windows {
    /// No span is given twice, so a stale import finds nothing.
    exports: BTreeMap<Span, Export>,
    exported: u64,
    imports: BTreeMap<u16, Import>,
}

impl Windows {
    pub fn export(
        &mut self,
        handle: Handle,
        address: u64,
        length: u64,
        writable: bool,
    ) -> Result<Span, Error> {
        Error::unless_within(
            "the export's length",
            length,
            1,
            MAX_SLOT_BYTES - address % PAGE_BYTES,
        )?;
        self.exported += 1;
        let span = Span { offset: self.exported * PAGE_BYTES + address % PAGE_BYTES, length };
        self.exports.insert(span, Export { handle, address, length, writable });
        Ok(span)
    }

    pub fn revoke(&mut self, span: Span) {
        self.exports.remove(&span);
    }

    pub fn import(&mut self, span: Span) -> Result<Window, Error> {
        let index = free_index(&self.imports, 1..MAX_IMPORTS as u16 + 1)
            .ok_or(Error::Exhausted("imports"))?;
        self.imports.insert(index, Import { span, fault: None, request: [0; _], lock_fault: None });
        let mapping = |offset, length| Mapping::new(Port::Loopback, WINDOW_BAR, offset, length);
        let pages = mapping(LAYOUT.window(index.into()), span.mapped_bytes());
        Ok(Window { index, pages, control: mapping(LAYOUT.control(index.into()), PAGE_BYTES) })
    }

    pub fn unimport(&mut self, index: u16) {
        self.imports.remove(&index);
    }

    pub fn store(&mut self, device: &mut dyn Device, memory: &Memory, offset: u64, bytes: &[u8]) {
        match self.locate(offset) {
            Some((Place::Window { offset, .. }, import, export)) => {
                match import.reach(export, memory, Need::RemoteWrite, offset, bytes.len()) {
                    Ok(runs) => runs.write(device, bytes),
                    Err(fault) => import.fault = Some(fault),
                }
            }
            Some((Place::Control { offset: control::FAULT, .. }, import, _)) => import.fault = None,
            Some((Place::Control { offset, .. }, import, _)) => {
                let request = import.request.iter_mut().skip(offset as usize);
                request.zip(bytes).for_each(|(place, &byte)| *place = byte);
            }
            None => {}
        }
    }

    /// Leaves `bytes` as they are where the load fails.
    pub fn load(
        &mut self,
        device: &mut dyn Device,
        memory: &Memory,
        offset: u64,
        bytes: &mut [u8],
    ) {
        let report = |fault: Option<Fault>| fault.map_or(0, Fault::status);
        let Some((place, import, export)) = self.locate(offset) else { return };
        let word = match place {
            Place::Window { offset, .. } => {
                match import.reach(export, memory, Need::RemoteRead, offset, bytes.len()) {
                    Ok(runs) => runs.read(device, bytes),
                    Err(fault) => import.fault = Some(fault),
                }
                return;
            }
            Place::Control { offset: control::FAULT, .. } => report(import.fault),
            Place::Control { offset: control::COMMAND, .. } => report(import.lock_fault),
            Place::Control { offset: control::RESULT, .. } if bytes.len() == 8 => {
                let old = import.lock(device, export, memory);
                import.lock_fault = old.err();
                old.unwrap_or(u64::MAX)
            }
            Place::Control { .. } => return,
        };
        bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    }

    fn locate(&mut self, offset: u64) -> Option<(Place, &mut Import, Option<Export>)> {
        let place = LAYOUT.locate(offset)?;
        let (Place::Window { import, .. } | Place::Control { import, .. }) = place;
        let import = self.imports.get_mut(&(import as u16))?;
        let export = self.exports.get(&import.span).copied();
        Some((place, import, export))
    }
}

impl Import {
    /// The memory behind bytes of the window. Loads are bounded to the page, and stores to the byte.
    fn reach(
        &self,
        export: Option<Export>,
        memory: &Memory,
        need: Need,
        offset: u64,
        length: usize,
    ) -> Result<Runs, Fault> {
        self.fault.map_or(Ok(()), Err)?;
        let end = offset + length as u64;
        if end > self.span.mapped_bytes() {
            return Err(Fault::Unmapped);
        }
        let Export { handle, address, length: exported, writable } =
            export.ok_or(Fault::NoSuchAddress)?;
        let start = address % PAGE_BYTES;
        match need {
            Need::RemoteWrite if offset < start || end > start + exported => {
                Err(Fault::NoSuchAddress)
            }
            Need::RemoteWrite if !writable => Err(Fault::Forbidden),
            _ => {
                let segment =
                    Segment { address: address - start + offset, handle, length: length as u32 };
                let runs =
                    memory.tag(handle).and_then(|tag| memory.translate(tag, need, &[segment]));
                runs.ok_or(Fault::Forbidden)
            }
        }
    }

    /// Runs the lock that is ready, and gives the word that holds the old value.
    fn lock(
        &mut self,
        device: &mut dyn Device,
        export: Option<Export>,
        memory: &Memory,
    ) -> Result<u64, Fault> {
        let word = |at: u64| {
            u64::from_le_bytes(std::array::from_fn(|byte| {
                *self.request.get(at as usize + byte).unwrap_or(&0)
            }))
        };
        let [data, arg, order] = [control::DATA, control::ARGUMENT, control::COMMAND].map(word);
        self.request[control::COMMAND as usize..].fill(0);
        let (code, offset) = (command::CODE.get(order), command::OFFSET.get(order));
        if code == 0 {
            return Err(Fault::NoLock);
        }
        let width = if lock_command::WIDE.is_set(code) { Width::Eight } else { Width::Four };
        let lock = Lock::from_code(lock_command::LOCK.get(code));
        let lock =
            lock.filter(|_| offset.is_multiple_of(width.bytes())).ok_or(Fault::Unsupported)?;
        let length = width.bytes() as usize;
        let runs = self.reach(export, memory, Need::RemoteWrite, offset, length)?;
        let mut old = [0; 8];
        runs.read(device, &mut old[..length]);
        let old = u64::from_le_bytes(old);
        let new = lock.apply(width, old, width.pick(offset, data), width.pick(offset, arg));
        if new != old {
            runs.write(device, &new.to_le_bytes()[..length]);
        }
        Ok(width.place(offset, old))
    }
}
