//! The address space of the one process on a host. Neighbouring pages lie far apart in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use scivia_spec::pci::PAGE_BYTES;

use crate::pcie::Memory;

/// Where node 0's process starts. The nodes differ, so that a peer's address is never one's own.
const BASE: u64 = 0x7f00_4000_0000;
const NODE_STRIDE: u64 = 0x1_0013_7000;

pub(super) struct Process {
    base: u64,
    /// The physical address of each page from `base` on.
    pages: Vec<u64>,
    /// The reverse: the process's address of each physical page.
    addresses: BTreeMap<u64, u64>,
}

impl Process {
    pub fn new(node: usize) -> Self {
        let base = BASE + node as u64 * NODE_STRIDE;
        Self { base, pages: Vec::new(), addresses: BTreeMap::new() }
    }

    /// Moves a process that has no pages yet.
    pub fn shift(&mut self, pages: u64) {
        self.base += pages * PAGE_BYTES;
    }

    /// Maps whole pages of zeros, at least one, and gives their address.
    pub fn allocate(&mut self, memory: &mut Memory, bytes: usize) -> u64 {
        let start = self.end();
        for _ in 0..(bytes as u64).div_ceil(PAGE_BYTES).max(1) {
            let physical = memory.allocate(1);
            self.addresses.insert(physical, self.end());
            self.pages.push(physical);
        }
        start
    }

    pub fn physical(&self, address: u64) -> Option<u64> {
        let page = self.pages.get((address.checked_sub(self.base)? / PAGE_BYTES) as usize)?;
        Some(page + address % PAGE_BYTES)
    }

    pub fn address(&self, physical: u64) -> Option<u64> {
        let offset = physical % PAGE_BYTES;
        Some(self.addresses.get(&(physical - offset))? + offset)
    }

    pub fn read(&self, memory: &Memory, address: u64, bytes: &mut [u8]) {
        for (physical, part) in self.pieces(address, bytes.len()) {
            memory.read(physical, &mut bytes[part]);
        }
    }

    pub fn write(&self, memory: &mut Memory, address: u64, bytes: &[u8]) {
        for (physical, part) in self.pieces(address, bytes.len()) {
            memory.write(physical, &bytes[part]);
        }
    }

    fn end(&self) -> u64 {
        self.base + self.pages.len() as u64 * PAGE_BYTES
    }

    /// Cuts a run of bytes at the ends of pages.
    fn pieces(&self, address: u64, length: usize) -> impl Iterator<Item = (u64, Range<usize>)> {
        let mut done = 0;
        std::iter::from_fn(move || {
            (done < length).then(|| {
                let here = address + done as u64;
                let part = done..length.min(done + (PAGE_BYTES - here % PAGE_BYTES) as usize);
                done = part.end;
                let physical = self.physical(here);
                (physical.unwrap_or_else(|| panic!("the process has no page at {here:#x}")), part)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pcie::Placement;

    #[test]
    fn bytes_cross_pages_that_are_physically_apart() {
        let (mut memory, mut process) = (Memory::new(Placement::Mixed, 1), Process::new(3));
        let last_of_a_page = process.allocate(&mut memory, 4097) + 4095;
        process.write(&mut memory, last_of_a_page, &[1, 2]);
        let mut bytes = [9; 4];
        process.read(&memory, last_of_a_page - 1, &mut bytes);
        assert_eq!(bytes, [0, 1, 2, 0]);

        let [first, second] = [0, 1].map(|step| process.physical(last_of_a_page + step).unwrap());
        assert_ne!(first + 1, second);
        assert_eq!(process.address(first), Some(last_of_a_page));
        assert_eq!(process.physical(last_of_a_page + 4097), None);
    }
}
