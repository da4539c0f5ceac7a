//! The ways in which managers and memories differ in their timing.

/// How one end of a bus behaves. The default is as fast as AXI4 allows. Fields may be added, so build one
/// with `..Pace::default()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// Cycles one way between the port and the CPU or memory.
    pub latency: u64,
    /// A manager holds each address, and each write's data, back for up to this many cycles, so
    /// either may come first. A RAM delays each burst as much, so those of different ids mingle.
    pub jitter: u64,
    /// The share of cycles in which READY is low, on each channel by itself.
    pub busy_percent: u8,
    /// The share of cycles in which the next item is held back, likewise.
    pub pause_percent: u8,
    /// READY waits for VALID. A RAM's AWREADY waits for write data too, and its WREADY for an address.
    pub waits_for_valid: bool,
    /// The most writes, and the most reads, that are open at once. At least one always may be.
    pub outstanding: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            latency: 0,
            jitter: 0,
            busy_percent: 0,
            pause_percent: 0,
            waits_for_valid: false,
            outstanding: 256,
        }
    }
}

impl Pace {
    pub(super) fn has_room(&self, open: usize) -> bool {
        open < self.outstanding.max(1)
    }
}
