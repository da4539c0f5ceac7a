//! Shared memory between nodes: export, import, store, load, lock and barrier.

use scivia_host::{Driver, ExportAttributes, Import, Span};
use scivia_spec::pci::WINDOW_BAR;
use scivia_spec::window::{Atomic, Fault, control};

use super::{Buffer, Call, Cluster, NodeDevice};
use crate::Error;
use crate::pcie::{Host, Ticket};

/// Memory that its node has opened to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exported {
    pub node: usize,
    pub span: Span,
}

/// An export, as the CPU of `node` has mapped it. It dies with a reset of that node.
///
/// Offsets count from the export's first byte. They may reach past its end, to provoke a fault,
/// but not past its slot.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub node: usize,
    pub import: Import,
    life: u64,
}

/// A load that has been started, for [`Cluster::poll_load`].
#[derive(Debug)]
pub struct OpenLoad {
    window: Window,
    ticket: Ticket,
}

/// Likewise a barrier.
#[derive(Debug)]
pub struct OpenBarrier(OpenLoad);

/// Likewise a lock. A window takes one at a time.
#[derive(Debug)]
pub struct OpenAtomic {
    load: OpenLoad,
    atomic: Atomic,
    /// Its result was all ones, so the load is now of its report.
    reporting: bool,
}

impl Call<Exported> {
    pub fn export(Buffer { node, address, length, handle }: Buffer, writable: bool) -> Self {
        Self::new(node, move |driver, device, _| {
            let attributes = ExportAttributes::new(writable);
            Ok(Exported {
                node,
                span: driver.export(device, handle, address, length as u64, attributes)?,
            })
        })
    }
}

impl Call<Window> {
    pub fn import(node: usize, exported: Exported) -> Self {
        let peer = exported.node.try_into().unwrap_or(u16::MAX);
        Self::new(node, move |driver, device, tag| {
            let import = driver.import(device, tag, peer, exported.span)?;
            Ok(Window { node, import, life: device.life() })
        })
    }
}

impl Cluster {
    /// Opens a registered buffer to every node. Time passes.
    pub fn export(&mut self, buffer: Buffer, writable: bool) -> Result<Exported, Error> {
        self.alone(Call::export(buffer, writable))
    }

    /// Time passes, until no access can reach the memory.
    pub fn revoke(&mut self, exported: Exported) -> Result<(), Error> {
        self.driver(exported.node, |driver, device| driver.revoke(device, exported.span))
    }

    /// Maps an export on `node`, under that node's [`tag`](Self::tag). Time passes.
    pub fn import(&mut self, node: usize, exported: Exported) -> Result<Window, Error> {
        self.alone(Call::import(node, exported))
    }

    /// Time passes, until earlier accesses have ended.
    pub fn unimport(&mut self, window: Window) -> Result<(), Error> {
        self.through(window, |driver, device| driver.unimport(device, window.import))
    }

    /// Posts stores, which the host cuts into TLPs. No time passes; to keep to the CPU's pace, wait
    /// while [`Host::cpu_is_stalled`].
    pub fn store(&mut self, window: Window, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        let offset = window.import.window() + self.in_slot(window, offset, bytes.len())?;
        self.cpu(window)?.write(WINDOW_BAR, offset, bytes);
        Ok(())
    }

    /// Runs until the bytes have come. Those of a failed load are all ones.
    pub fn load(&mut self, window: Window, offset: u64, length: usize) -> Result<Vec<u8>, Error> {
        let load = self.start_load(window, offset, length)?;
        self.wait("a load from a window", &mut |_| Ok(()), |cluster| cluster.poll_load(&load))
    }

    /// Runs until earlier stores have ended, and says if an access through this window has failed
    /// since the last barrier.
    pub fn barrier(&mut self, window: Window) -> Result<Result<(), Fault>, Error> {
        self.through(window, |_, device| apart(window.import.barrier(device)))
    }

    /// Runs until the lock has, and gives the old value.
    pub fn atomic(&mut self, window: Window, atomic: Atomic) -> Result<Result<u64, Fault>, Error> {
        let atomic = Atomic { offset: self.in_slot(window, atomic.offset, 1)?, ..atomic };
        self.through(window, |_, device| apart(window.import.lock(device, atomic)))
    }

    pub fn start_load(
        &mut self,
        window: Window,
        offset: u64,
        length: usize,
    ) -> Result<OpenLoad, Error> {
        let offset = window.import.window() + self.in_slot(window, offset, length)?;
        Ok(OpenLoad { window, ticket: self.cpu(window)?.load(WINDOW_BAR, offset, length) })
    }

    /// Gives the bytes, once, when they have come.
    pub fn poll_load(&mut self, load: &OpenLoad) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.cpu(load.window)?.reply(load.ticket).map(|reply| reply.bytes))
    }

    pub fn start_barrier(&mut self, window: Window) -> Result<OpenBarrier, Error> {
        self.load_control(window, control::FAULT, 4).map(OpenBarrier)
    }

    pub fn poll_barrier(
        &mut self,
        OpenBarrier(load): &OpenBarrier,
    ) -> Result<Option<Result<(), Fault>>, Error> {
        let verdict = self.poll_word(load)?.map(Fault::check);
        if let Some(Err(_)) = verdict {
            self.store_control(load.window, control::FAULT, &[0; 4])?;
        }
        Ok(verdict)
    }

    pub fn start_atomic(&mut self, window: Window, atomic: Atomic) -> Result<OpenAtomic, Error> {
        let atomic = Atomic { offset: self.in_slot(window, atomic.offset, 1)?, ..atomic };
        let request = atomic.request().map_err(|fault| Error::Input(fault.to_string()))?;
        self.store_control(window, control::DATA, &request)?;
        let load = self.load_control(window, control::RESULT, 8)?;
        Ok(OpenAtomic { load, atomic, reporting: false })
    }

    pub fn poll_atomic(
        &mut self,
        open: &mut OpenAtomic,
    ) -> Result<Option<Result<u64, Fault>>, Error> {
        let Some(word) = self.poll_word(&open.load)? else { return Ok(None) };
        if open.reporting {
            return Ok(Some(Fault::check(word).map(|()| u64::MAX)));
        }
        let old = open.atomic.old_value(word);
        if old.is_none() {
            open.load = self.load_control(open.load.window, control::COMMAND, 4)?;
            open.reporting = true;
        }
        Ok(old.map(Ok))
    }

    fn store_control(&mut self, window: Window, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        self.cpu(window)?.write(WINDOW_BAR, window.import.control() + offset, bytes);
        Ok(())
    }

    fn load_control(&mut self, window: Window, at: u64, length: usize) -> Result<OpenLoad, Error> {
        let ticket = self.cpu(window)?.load(WINDOW_BAR, window.import.control() + at, length);
        Ok(OpenLoad { window, ticket })
    }

    fn poll_word(&mut self, load: &OpenLoad) -> Result<Option<u64>, Error> {
        let word =
            |bytes: Vec<u8>| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(self.poll_load(load)?.map(word))
    }

    /// The offset from the slot's start.
    fn in_slot(&self, window: Window, offset: u64, length: usize) -> Result<u64, Error> {
        let first = window.import.start().saturating_add(offset);
        if first.saturating_add(length as u64) > self.design.params().import_bytes {
            return Err(Error::Input(format!("{length} bytes at {offset:#x} leave the window")));
        }
        Ok(first)
    }

    fn cpu(&mut self, window: Window) -> Result<&mut Host, Error> {
        let is_current = self.life(window.node) == window.life;
        is_current.then(|| self.host(window.node)).ok_or(Error::Down(window.node))
    }

    /// Calls the driver that made `window`.
    fn through<T>(
        &mut self,
        window: Window,
        call: impl FnOnce(&mut Driver, &mut NodeDevice) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        self.cpu(window)?;
        self.driver(window.node, call)
    }
}

/// Tells a fault, which is an answer, from the errors that mean there was none.
fn apart<T>(result: Result<T, scivia_host::Error>) -> Result<Result<T, Fault>, scivia_host::Error> {
    match result {
        Err(scivia_host::Error::Window(fault)) => Ok(Err(fault)),
        result => result.map(Ok),
    }
}
