//! A host whose processes have memory, and whose NIC has only registers.

use std::{collections::BTreeMap, time::Duration};

use scivia_spec::{
    page_table::PAGE_BYTES,
    registers::{self as reg, context_status},
};

use crate::{Device, DeviceError, agent::ProcessId};

/// Every process's pages end here.
pub const UNMAPPED: u64 = 1 << 24;
const DRIVER: ProcessId = ProcessId(0xffff);

#[derive(Default)]
pub struct Host {
    pub now: Duration,
    pub caller: u64,
    /// Contexts never finish closing.
    pub is_stuck: bool,
    /// Register reads fail.
    pub is_dead: bool,
    bytes: BTreeMap<u64, Vec<u8>>,
    pins: BTreeMap<u64, u32>,
    allocated: u64,
}

/// Neighbouring pages lie apart, and in the other order.
fn physical(process: ProcessId, address: u64) -> u64 {
    (process.0 << 32) + 3 * (UNMAPPED - address / PAGE_BYTES * PAGE_BYTES) + address % PAGE_BYTES
}

impl Host {
    /// Pins on a process's pages.
    pub fn pins(&self, process: ProcessId) -> u32 {
        self.pins.range(process.0 << 32..(process.0 + 1) << 32).map(|(_, pins)| pins).sum()
    }

    pub fn peek(&mut self, process: ProcessId, address: u64, length: usize) -> Vec<u8> {
        (address..)
            .take(length)
            .map(|address| self.rest_of_page(physical(process, address))[0])
            .collect()
    }

    pub fn poke(&mut self, process: ProcessId, address: u64, bytes: &[u8]) {
        for (address, &byte) in (address..).zip(bytes) {
            self.rest_of_page(physical(process, address))[0] = byte;
        }
    }

    fn rest_of_page(&mut self, physical: u64) -> &mut [u8] {
        let page =
            self.bytes.entry(physical / PAGE_BYTES).or_insert_with(|| vec![0; PAGE_BYTES as usize]);
        &mut page[(physical % PAGE_BYTES) as usize..]
    }

    fn pinned(&mut self, physical: u64, length: usize) -> &mut [u8] {
        assert!(
            self.pins.contains_key(&(physical - physical % PAGE_BYTES)),
            "{physical:#x} is not pinned"
        );
        &mut self.rest_of_page(physical)[..length]
    }

    fn pin(&mut self, physical: u64) -> u64 {
        *self.pins.entry(physical).or_default() += 1;
        physical
    }
}

impl Device for Host {
    fn store(&mut self, _: u64, _: u64, _: &[u8]) {}

    fn load(&mut self, _: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError> {
        if self.is_dead {
            return Err("the card is gone".into());
        }
        self.now += Duration::from_micros(1);
        let value = match offset {
            reg::IDENTITY => reg::MAGIC,
            reg::VERSION => reg::INTERFACE_VERSION,
            reg::NODE => reg::node::NODES.put(2),
            reg::CONTEXTS => reg::contexts::COUNT.put(2),
            reg::CONTEXT_STATUS => context_status::WORKING.put(self.is_stuck.into()),
            _ => 0,
        };
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        Ok(())
    }

    fn hold_window_stores(&mut self, _: bool) {}

    fn take_interrupt(&mut self) -> bool {
        false
    }

    fn allocate_page(&mut self) -> Option<u64> {
        self.allocated += PAGE_BYTES;
        Some(self.pin(physical(DRIVER, self.allocated)))
    }

    fn pin_page(&mut self, address: u64) -> Option<u64> {
        (address < UNMAPPED).then(|| self.pin(physical(ProcessId(self.caller), address)))
    }

    fn release_page(&mut self, physical: u64) {
        *self.pins.get_mut(&physical).expect("the page is pinned") -= 1;
        self.pins.retain(|_, pins| *pins > 0);
    }

    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(self.pinned(physical, bytes.len()));
    }

    fn write_memory(&mut self, physical: u64, bytes: &[u8]) {
        self.pinned(physical, bytes.len()).copy_from_slice(bytes);
    }

    fn now(&self) -> Duration {
        self.now
    }
}
