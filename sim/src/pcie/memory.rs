//! A host's physical memory: sparse, with pages scattered over the address space.

use super::Placement;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::pci::{ADDRESS_BITS, PAGE_BYTES};
use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

const PAGE: usize = PAGE_BYTES as usize;
/// From 1 MiB to 3 GiB; the BARs lie above.
const LOW_FRAMES: Range<u64> = 0x100..0xC_0000;
const HIGH_FRAMES: Range<u64> = 1 << 20..1 << (ADDRESS_BITS - 12);
const PLACEMENT_TRIES: usize = 10_000;

/// Physical memory. Only allocated pages exist, and no two allocations touch.
pub struct Memory {
    frames: HashMap<u64, Frame, BuildHasherDefault<FrameHasher>>,
    placement: Placement,
    random: Xoshiro256PlusPlus,
}

enum Frame {
    /// It has never been written, and has this in every byte. Most of a large cluster's stay so.
    Blank(u8),
    Own(Box<[u8; PAGE]>),
    /// A page of a real process, at this offset of a file.
    Lent(Arc<File>, u64),
}

impl Memory {
    pub fn new(placement: Placement, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { frames: HashMap::default(), placement, random }
    }

    /// The address of `pages` new, contiguous pages of zeros.
    ///
    /// # Panics
    /// If [`Placement::Low`] leaves no room.
    pub fn allocate(&mut self, pages: usize) -> u64 {
        let pages = pages as u64;
        for _ in 0..PLACEMENT_TRIES {
            let low = match self.placement {
                Placement::Low => true,
                Placement::High => false,
                Placement::Mixed => self.random.random(),
            };
            let region = if low { LOW_FRAMES } else { HIGH_FRAMES };
            let first = self.random.random_range(region.clone());
            let end = first + pages;
            if end <= region.end && (first - 1..=end).all(|frame| !self.frames.contains_key(&frame))
            {
                self.frames.extend((first..end).map(|frame| (frame, Frame::Blank(0))));
                return first * PAGE_BYTES;
            }
        }
        panic!("the host has no room for {pages} more pages below 4 GiB");
    }

    /// The address of a new page that has this in every byte.
    pub(crate) fn allocate_filled(&mut self, byte: u8) -> u64 {
        self.add(Frame::Blank(byte))
    }

    /// The address of a new page whose bytes are those at `offset` in `file`.
    pub(crate) fn borrow_page(&mut self, file: Arc<File>, offset: u64) -> u64 {
        self.add(Frame::Lent(file, offset))
    }

    fn add(&mut self, frame: Frame) -> u64 {
        let address = self.allocate(1);
        self.frames.insert(address / PAGE_BYTES, frame);
        address
    }

    /// Removes the page at `address`. The node's reads of it then fail, and a write is a violation.
    pub fn free(&mut self, address: u64) {
        self.frames.remove(&(address / PAGE_BYTES));
    }

    pub fn contains(&self, address: u64) -> bool {
        self.frames.contains_key(&(address / PAGE_BYTES))
    }

    /// # Panics
    /// If a byte is not allocated.
    pub fn read(&self, mut address: u64, mut bytes: &mut [u8]) {
        while !bytes.is_empty() {
            let start = address as usize % PAGE;
            let (part, rest) = bytes.split_at_mut(bytes.len().min(PAGE - start));
            match self.frames.get(&(address / PAGE_BYTES)).unwrap_or_else(|| absent(address)) {
                Frame::Blank(byte) => part.fill(*byte),
                Frame::Own(page) => part.copy_from_slice(&page[start..][..part.len()]),
                // Memory that a process shared with others is out of reach once it has died.
                Frame::Lent(file, offset) => {
                    file.read_exact_at(part, offset + start as u64)
                        .unwrap_or_else(|_| part.fill(0));
                }
            }
            address += part.len() as u64;
            bytes = rest;
        }
    }

    /// # Panics
    /// If a byte is not allocated.
    pub fn write(&mut self, mut address: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let start = address as usize % PAGE;
            let (part, rest) = bytes.split_at(bytes.len().min(PAGE - start));
            let frame =
                self.frames.get_mut(&(address / PAGE_BYTES)).unwrap_or_else(|| absent(address));
            match frame {
                Frame::Blank(byte) => {
                    *frame = Frame::Own(Box::new([*byte; PAGE]));
                    continue;
                }
                Frame::Own(page) => page[start..][..part.len()].copy_from_slice(part),
                Frame::Lent(file, offset) => write_in_order(file, *offset + start as u64, part),
            }
            address += part.len() as u64;
            bytes = rest;
        }
    }
}

/// The process may be watching the last word, and the kernel copies in any order.
fn write_in_order(file: &File, offset: u64, bytes: &[u8]) {
    let last_word = ((offset + bytes.len() as u64 - 1) & !7).max(offset);
    let (most, last) = bytes.split_at((last_word - offset) as usize);
    // As in `read`: if this fails, nobody is left to look.
    let _ = file.write_all_at(most, offset).and_then(|()| file.write_all_at(last, last_word));
}

fn absent(address: u64) -> ! {
    panic!("the host has no memory at {address:#x}")
}

/// Frame numbers are random already, and drivers poll memory every cycle: one multiply is enough.
#[derive(Default)]
struct FrameHasher(u64);

impl Hasher for FrameHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, frame: u64) {
        self.0 = (self.0 ^ frame).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
