//! All that the driver knows of the machine that it runs on.

use std::time::Duration;

use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR};

/// Why a load got no answer.
pub type DeviceError = Box<dyn std::error::Error + Send + Sync>;

/// One node, the host's memory and its clock.
///
/// Writes of every kind take effect in the order of the calls, so a doorbell never overtakes its
/// descriptor. Only loads may block.
pub trait Device {
    /// Posts bytes to a BAR. Those in one aligned 64 bytes go as one write if the host can gather
    /// them.
    fn store(&mut self, bar: u64, offset: u64, bytes: &[u8]);

    /// Loads bytes from a BAR, after every earlier store. The answer follows every write to memory
    /// that the node had finished.
    fn load(&mut self, bar: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError>;

    /// Whether the node has raised its interrupt since the last call.
    fn take_interrupt(&mut self) -> bool;

    /// Starts or stops holding back the other CPUs' stores to windows. A [`Manager`](crate::Manager)
    /// does so while it has frozen the fabric: stores that found no way out would fill the node's
    /// port, and its own accesses could not pass them. A host that maps no window need do nothing.
    fn hold_window_stores(&mut self, held: bool);

    /// Reads the register at a byte offset into BAR0.
    fn read_register(&mut self, offset: u64) -> Result<u32, DeviceError> {
        let mut bytes = [0; 4];
        self.load(REGISTER_BAR, offset, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    /// Posts a write to the register at a byte offset into BAR0.
    fn write_register(&mut self, offset: u64, value: u32) {
        self.store(REGISTER_BAR, offset, &value.to_le_bytes());
    }

    /// Posts words to BAR2 from a byte offset, as one store.
    fn write_doorbell(&mut self, offset: u64, words: &[u64]) {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.store(DOORBELL_BAR, offset, &bytes);
    }

    /// Takes a pinned page of any contents for the driver's own use, and gives its physical
    /// address. `None` when memory has run out.
    fn allocate_page(&mut self) -> Option<u64>;

    /// Pins the calling process's page that starts at `address`, and gives its physical address.
    /// Pins of one page add up. `None` when the page is not mapped.
    fn pin_page(&mut self, address: u64) -> Option<u64>;

    /// Undoes one [`Device::allocate_page`] or [`Device::pin_page`].
    fn release_page(&mut self, physical: u64);

    /// Reads from inside one pinned page.
    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]);

    /// Writes inside one pinned page. The node sees each aligned 8 bytes change as one.
    fn write_memory(&mut self, physical: u64, bytes: &[u8]);

    /// Time since some fixed moment. It must advance while registers are read.
    fn now(&self) -> Duration;
}
