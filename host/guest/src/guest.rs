//! [`System`], as requests to the machine.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use scivia_channel::{MAX_ACCESS, Place, Request, Response};
use scivia_host::agent::{Answer, Call, Mapping, Refusal, Region, Reply};
use scivia_spec::notify::ring_bytes;

use crate::connection::ask;
use crate::pin::Pins;
use crate::{Error, System, polls};

static RESTARTS: AtomicU64 = AtomicU64::new(0);

pub struct Guest;

impl System for Guest {
    unsafe fn call(&self, call: Call) -> Answer {
        // Locked until the agent has pinned them, so that no other thread takes the frames away.
        let (mut pins, mut pages) = (None, Vec::new());
        if let Some((address, length, writable)) = named_memory(&call) {
            pages = pins.insert(Pins::lock()).bind(address, length, writable)?;
        }
        let request = Request::Call { call: call.clone(), pages: pages.clone() };
        let Response::Answer { answer, unpinned, restarts } = ask(&request) else {
            return Err(Refusal::Resource("the machine gave no answer".into()));
        };
        RESTARTS.fetch_max(restarts, Ordering::Relaxed);
        match (call, &answer, &mut pins) {
            (_, Ok(Reply::Registered(region)), Some(pins)) => pins.remember(*region, pages),
            (Call::Deregister { region }, Ok(_), pins) => pins.insert(Pins::lock()).forget(region),
            _ => {}
        }
        if unpinned {
            let mut pins = pins.unwrap_or_else(Pins::lock);
            if let Response::Unpinned(frames) = ask(&Request::TakeUnpinned) {
                pins.release(&frames);
            }
        }
        answer
    }

    fn read_registered(&self, region: Region, address: u64, bytes: &mut [u8]) -> bool {
        // Another thread may hold the lock for the length of a call.
        Pins::try_lock().is_some_and(|pins| pins.read(region, address, bytes).is_some())
    }

    fn still_maps(&self, region: Region, pages: Range<u64>) -> bool {
        Pins::lock().still_maps(region, pages).unwrap_or(false)
    }

    unsafe fn store(&self, mapping: &Mapping, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        store(Place { mapping: *mapping, offset }, bytes, false)
    }

    fn load(&self, mapping: &Mapping, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        load(Place { mapping: *mapping, offset }, bytes)
    }

    #[cfg(target_arch = "x86_64")]
    fn map(&self, mapping: &Mapping) -> Result<NonNull<u8>, Error> {
        crate::window::map(*mapping).map_err(Error::NoAddresses)
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn map(&self, _: &Mapping) -> Result<NonNull<u8>, Error> {
        Err(Error::Unsupported)
    }

    unsafe fn unmap(&self, _window: NonNull<u8>) {
        #[cfg(target_arch = "x86_64")]
        crate::window::unmap(_window);
    }

    fn now(&self) -> Duration {
        let Response::Time(now) = ask(&Request::Now) else { unreachable!("`Now` gives `Time`") };
        now
    }

    fn relax(&self) {
        if !polls::take()
            && let Response::Relaxed { spare, restarts } = ask(&Request::Relax)
        {
            polls::grant(spare);
            RESTARTS.fetch_max(restarts, Ordering::Relaxed);
        }
    }

    fn explain(&self, awaited: Option<String>) {
        ask(&Request::Explain(awaited));
    }

    fn abort(&self) {
        ask(&Request::Abort);
    }

    fn restarts(&self) -> u64 {
        RESTARTS.load(Ordering::Relaxed)
    }
}

/// The address and length of what a call pins, and whether the device may write it.
fn named_memory(call: &Call) -> Option<(u64, u64, bool)> {
    match *call {
        Call::Register { address, length, attributes, .. } => {
            Some((address, length, attributes.writable))
        }
        Call::CreateCq { address, entries, .. } | Call::ResizeCq { address, entries, .. } => {
            Some((address, ring_bytes(entries.into()), true))
        }
        _ => None,
    }
}

pub fn store(mut at: Place, mut bytes: &[u8], gather: bool) -> Result<(), Error> {
    check(at, bytes.len())?;
    while !bytes.is_empty() {
        let (part, rest) = bytes.split_at(bytes.len().min(room(at)));
        let Response::Done = ask(&Request::Store { at, bytes: part.to_vec(), gather }) else {
            return Err(Error::Unmapped);
        };
        at.offset += part.len() as u64;
        bytes = rest;
    }
    Ok(())
}

pub fn load(mut at: Place, mut bytes: &mut [u8]) -> Result<(), Error> {
    check(at, bytes.len())?;
    while !bytes.is_empty() {
        let (part, rest) = bytes.split_at_mut(bytes.len().min(room(at)));
        let Response::Bytes(loaded) = ask(&Request::Load { at, length: part.len() }) else {
            return Err(Error::Unmapped);
        };
        part.copy_from_slice(&loaded);
        at.offset += part.len() as u64;
        bytes = rest;
    }
    Ok(())
}

fn check(at: Place, length: usize) -> Result<(), Error> {
    at.mapping.holds(at.offset, length).then_some(()).ok_or(Error::Unmapped)
}

fn room(at: Place) -> usize {
    MAX_ACCESS - at.offset as usize % MAX_ACCESS
}
