//! A device with registers that hold what they are told, and memory that must be pinned.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR};
use scivia_spec::{page_table::PAGE_BYTES, registers as reg};

use crate::{Device, DeviceError, Driver, Tag, Vi, ViAttributes};

/// The process's pages end here.
pub const UNMAPPED: u64 = 1 << 30;

#[derive(Default)]
pub struct Mock {
    pub registers: HashMap<u64, u32>,
    pub register_writes: Vec<(u64, u32)>,
    pub register_reads: u32,
    pub doorbells: Vec<(u64, Vec<u64>)>,
    /// Stores to other BARs: which, where and what.
    pub stores: Vec<(u64, u64, Vec<u8>)>,
    /// What the next loads from other BARs give.
    pub loads: VecDeque<Vec<u8>>,
    pub interrupt: bool,
    /// The pinned pages, in the order of pinning.
    pub pages: Vec<(u64, Vec<u8>)>,
    pub next_physical: u64,
}

impl Mock {
    pub fn new() -> Self {
        let registers = [
            (reg::IDENTITY, reg::MAGIC as u32),
            (reg::VERSION, reg::INTERFACE_VERSION as u32),
            (reg::NODE, 0x0005_0003),
            (reg::CONTEXTS, 2),
            (reg::TLB_SIZE, 0x0004_0040),
            (reg::TIMEOUT, 1000),
        ];
        Self { registers: registers.into(), ..Self::default() }
    }

    pub fn opened() -> (Self, Driver, Tag) {
        let mut device = Self::new();
        let mut driver = Driver::open(&mut device).unwrap();
        let tag = driver.create_tag().unwrap();
        (device, driver, tag)
    }

    pub fn with_vi(queue_depth: usize) -> (Self, Driver, Vi) {
        let (mut device, mut driver, tag) = Self::opened();
        let vi = driver.create_vi(&mut device, ViAttributes::new(tag, queue_depth)).unwrap();
        (device, driver, vi)
    }

    fn memory(&mut self, physical: u64, length: usize) -> &mut [u8] {
        let page =
            self.pages.iter_mut().find(|(start, _)| physical / PAGE_BYTES == start / PAGE_BYTES);
        &mut page.expect("the page is pinned").1[(physical % PAGE_BYTES) as usize..][..length]
    }
}

impl Device for Mock {
    fn store(&mut self, bar: u64, offset: u64, bytes: &[u8]) {
        match bar {
            REGISTER_BAR => {
                let values = bytes.as_chunks().0.iter().map(|&value| u32::from_le_bytes(value));
                self.register_writes.extend((offset..).step_by(4).zip(values));
            }
            DOORBELL_BAR => {
                let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
                self.doorbells.push((offset, words.collect()));
            }
            _ => self.stores.push((bar, offset, bytes.to_vec())),
        }
    }

    fn load(&mut self, bar: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError> {
        if bar != REGISTER_BAR {
            bytes.copy_from_slice(&self.loads.pop_front().ok_or("the load has no answer")?);
            return Ok(());
        }
        for (offset, value) in (offset..).step_by(4).zip(bytes.as_chunks_mut().0) {
            self.register_reads += 1;
            *value = self.registers.get(&offset).copied().unwrap_or(0).to_le_bytes();
        }
        Ok(())
    }

    fn hold_window_stores(&mut self, _: bool) {}

    fn take_interrupt(&mut self) -> bool {
        std::mem::take(&mut self.interrupt)
    }

    fn allocate_page(&mut self) -> Option<u64> {
        self.next_physical += 3 * PAGE_BYTES;
        self.pages.push((self.next_physical, vec![0xff; PAGE_BYTES as usize]));
        Some(self.next_physical)
    }

    fn pin_page(&mut self, address: u64) -> Option<u64> {
        (address < UNMAPPED).then(|| self.allocate_page()).flatten()
    }

    fn release_page(&mut self, physical: u64) {
        let index = self.pages.iter().position(|&(start, _)| start == physical);
        self.pages.remove(index.expect("the page is pinned"));
    }

    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.memory(physical, bytes.len()));
    }

    fn write_memory(&mut self, physical: u64, bytes: &[u8]) {
        self.memory(physical, bytes.len()).copy_from_slice(bytes);
    }

    fn now(&self) -> Duration {
        Duration::from_millis(self.register_reads.into())
    }
}
