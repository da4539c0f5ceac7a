//! Binds pages of this process to frames that the machine can reach.
//!
//! A private page moves onto a file that the machine opens too, and moves off it when its last pin
//! goes. A page that the program shares with others must stay where it is, so it gets a second
//! mapping. Either way the frame outlives the program's own mapping of it.

mod advice;
mod areas;
mod frames;
mod regions;
mod standstill;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use scivia_channel::{Backing, Frame, Pages};
use scivia_host::agent::{Refusal, Region};
use scivia_spec::pci::PAGE_BYTES;

pub use areas::{Area, mapped};
use frames::Frames;

static PINS: Mutex<Pins> = Mutex::new(Pins { frames: None, regions: BTreeMap::new() });

pub struct Pins {
    frames: Option<Frames>,
    regions: BTreeMap<Region, Vec<Pages>>,
}

impl Pins {
    pub fn lock() -> MutexGuard<'static, Self> {
        crate::lock(&PINS)
    }

    pub fn try_lock() -> Option<MutexGuard<'static, Self>> {
        PINS.try_lock().ok()
    }

    /// Gives a frame to each page that holds one of these bytes.
    pub fn bind(
        &mut self,
        address: u64,
        length: u64,
        writable: bool,
    ) -> Result<Vec<Pages>, Refusal> {
        let invalid =
            |why| Refusal::InvalidParameter(format!("the {length} bytes at {address:#x} {why}"));
        let failed = |error| Refusal::Resource(format!("cannot pin memory: {error}"));
        // The agent refuses an empty region, and one that is larger than its address space.
        if !(1..=u32::MAX.into()).contains(&length) {
            return Ok(Vec::new());
        }
        let end =
            address.checked_add(length).and_then(|end| end.checked_next_multiple_of(PAGE_BYTES));
        let pages = address - address % PAGE_BYTES..end.ok_or_else(|| invalid("wrap around"))?;
        deepen_stack();
        let areas = areas::collect(|area| area.clip(pages.clone())).map_err(failed)?;
        let have = |right| {
            let granted = areas.iter().filter(|area| area.protection & right != 0);
            granted.map(|area| area.length() as u64).sum::<u64>() == pages.end - pages.start
        };
        if !have(libc::PROT_READ) {
            return Err(invalid("are not all mapped"));
        }
        if writable && !have(libc::PROT_WRITE) {
            return Err(invalid("are not all writable"));
        }
        self.bind_areas(areas).map_err(failed)
    }

    fn bind_areas(&mut self, areas: Vec<Area>) -> io::Result<Vec<Pages>> {
        let frames = match &mut self.frames {
            Some(frames) => frames,
            none => none.insert(Frames::create()?),
        };
        let (mut bound, mut moving) = (Vec::new(), Vec::new());
        for mut area in areas {
            if !area.is_shared {
                frames.place(&mut area)?;
                moving.push(area);
            }
            let first = if area.is_shared && !frames.holds(&area) {
                Frame { backing: Backing::Alias, offset: alias(&area)? }
            } else {
                Frame { backing: Backing::File(frames.descriptor()), offset: area.offset }
            };
            bound.push(Pages { address: area.start, length: area.length() as u64, first });
        }
        if !moving.is_empty() {
            // SAFETY: no thread runs.
            let move_onto = |area| unsafe { frames.move_onto(area) };
            standstill::run(|| moving.iter().try_for_each(move_onto))?;
        }
        Ok(bound)
    }

    /// Lets go of frames, which come in order. A page that cannot move stays good where it is.
    pub fn release(&mut self, released: &[Frame]) {
        self.forget_regions_on(released);
        let mut offsets: Vec<Range<u64>> = Vec::new();
        for run in
            released.chunk_by(|a, b| (a.backing, a.offset + PAGE_BYTES) == (b.backing, b.offset))
        {
            let (start, length) = (run[0].offset, run.len() as u64 * PAGE_BYTES);
            match run[0].backing {
                Backing::File(_) => offsets.push(start..start + length),
                // SAFETY: only the machine knew of the alias.
                Backing::Alias => unsafe {
                    libc::munmap(start as *mut c_void, length as usize);
                },
            }
        }
        let Some(frames) = self.frames.as_ref().filter(|_| !offsets.is_empty()) else { return };
        // The program may unmap these pages at any moment, so they are looked for at a standstill.
        let moved = standstill::run(|| {
            areas::for_each(|area| {
                let parts = offsets.iter().filter_map(|offsets| area.clip_offsets(offsets));
                // SAFETY: no thread runs.
                parts
                    .filter(|part| frames.holds(part))
                    .try_for_each(|part| unsafe { frames.move_off(&part) })
            })
        });
        if moved.is_ok() {
            offsets.iter().for_each(|offsets| frames.discard(offsets));
        }
    }

    /// Moves every page off its frame, for a `fork`.
    pub fn lift(&mut self) -> Vec<Area> {
        let Some(frames) = &self.frames else { return Vec::new() };
        let lifted = areas::collect(|area| frames.holds(&area).then_some(area)).and_then(|held| {
            // SAFETY: no thread runs.
            standstill::run(|| held.iter().try_for_each(|area| unsafe { frames.move_off(area) }))?;
            Ok(held)
        });
        lifted.unwrap_or_else(|error| cannot_fork(&error))
    }

    /// Undoes [`lift`](Self::lift), with what the program has written since.
    pub fn put_back(&mut self, lifted: &[Area]) {
        let Some(frames) = &self.frames else { return };
        // SAFETY: no thread runs.
        let move_back = |area| match unsafe { frames.move_onto(area) } {
            // Another thread has unmapped it.
            Err(error) if error.raw_os_error() == Some(libc::EFAULT) => Ok(()),
            moved => moved,
        };
        let moved = standstill::run(|| lifted.iter().try_for_each(move_back));
        moved.unwrap_or_else(|error| cannot_fork(&error));
    }

    /// Drops what a child has inherited.
    pub fn disown(&mut self) {
        self.frames = None;
        self.regions.clear();
    }
}

/// Going on would leave the parent sharing pages with its child, or with the device no longer.
fn cannot_fork(error: &io::Error) -> ! {
    eprintln!("scivia: cannot copy the pinned pages for a fork: {error}");
    std::process::abort()
}

/// Maps a shared area a second time, and gives that address.
fn alias(area: &Area) -> io::Result<u64> {
    // SAFETY: with an old length of 0, it leaves the area alone and picks unused addresses.
    unsafe {
        let alias = libc::mremap(area.start as *mut c_void, 0, area.length(), libc::MREMAP_MAYMOVE);
        libc::madvise(mapped(alias)?, area.length(), libc::MADV_DONTFORK);
        Ok(alias as u64)
    }
}

/// The main stack can grow only while its lowest page is the kernel's own.
#[inline(never)]
fn deepen_stack() {
    std::hint::black_box(&mut [0u8; 2 * PAGE_BYTES as usize]);
}
