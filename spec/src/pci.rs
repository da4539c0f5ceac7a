//! The node as a PCI Express function: its configuration space and BARs.

/// A placeholder: a product needs its own id from the PCI-SIG.
pub const VENDOR_ID: u64 = 0x1234;
pub const DEVICE_ID: u64 = 0x5C1A;

/// The 32-bit BAR that holds the registers.
pub const REGISTER_BAR: u64 = 0;
pub const REGISTER_BAR_BYTES: u64 = 1 << 20;
/// The 64-bit BAR that holds a doorbell page for each context, completion queue and mailbox.
pub const DOORBELL_BAR: u64 = 2;
/// The 64-bit BAR through which the CPU reaches other nodes' memory.
pub const WINDOW_BAR: u64 = 4;
pub const BARS: usize = 6;

/// No request crosses a multiple of this.
pub const PAGE_BYTES: u64 = 4096;
/// The width of the physical addresses that the node can reach.
pub const ADDRESS_BITS: usize = 48;

/// The node cuts its completions at multiples of this.
pub const COMPLETION_BOUNDARY: u64 = 128;
/// So many reads of the window BAR can wait without holding up any other TLP.
pub const WAITING_WINDOW_READS: usize = 500;

/// The contexts' pages come first and then the completion queues', each padded to a power of two.
/// Any mailboxes' fill the upper half of a BAR that is larger for them.
pub const fn doorbell_bar_bytes(contexts: usize, mailboxes: usize) -> u64 {
    let halves = if mailboxes == 0 { 1 } else { 2 };
    halves * crate::mailbox::first_page(contexts, mailboxes) * PAGE_BYTES
}

/// The bytes that a maximum payload or read request code stands for.
pub const fn size_of_code(code: u64) -> usize {
    128 << code
}

/// The code of a power of two from 128 to 4,096.
pub const fn code_of_size(bytes: usize) -> u64 {
    (bytes / 128).ilog2() as u64
}

/// What each bit of the port's `occupied` output stands for, from bit 0.
pub const QUEUES: &[&str] = &[
    "send_data_reads",
    "descriptor_reads",
    "page_walker_reads",
    "export_reads",
    "transmitter",
    "completer",
    "window_reads",
    "stores",
];

/// Byte offsets in configuration space.
pub mod offset {
    pub const ID: u64 = 0x00;
    pub const COMMAND: u64 = 0x04;
    pub const CLASS: u64 = 0x08;
    pub const CACHE_LINE: u64 = 0x0C;
    pub const BAR0: u64 = 0x10;
    pub const BAR2: u64 = 0x18;
    pub const BAR3: u64 = 0x1C;
    pub const BAR4: u64 = 0x20;
    pub const BAR5: u64 = 0x24;
    pub const SUBSYSTEM: u64 = 0x2C;
    pub const CAPABILITIES: u64 = 0x34;
    /// The power management capability.
    pub const POWER: u64 = 0x40;
    pub const POWER_CONTROL: u64 = POWER + 0x04;
    /// The MSI capability.
    pub const MSI: u64 = 0x50;
    pub const MSI_ADDRESS_LOW: u64 = MSI + 0x04;
    pub const MSI_ADDRESS_HIGH: u64 = MSI + 0x08;
    pub const MSI_DATA: u64 = MSI + 0x0C;
    /// The PCI Express capability.
    pub const EXPRESS: u64 = 0x60;
    pub const DEVICE_CAPABILITIES: u64 = EXPRESS + 0x04;
    pub const DEVICE_CONTROL: u64 = EXPRESS + 0x08;
    pub const LINK_CAPABILITIES: u64 = EXPRESS + 0x0C;
    pub const LINK_CONTROL: u64 = EXPRESS + 0x10;
    pub const DEVICE_CAPABILITIES_2: u64 = EXPRESS + 0x24;
    pub const DEVICE_CONTROL_2: u64 = EXPRESS + 0x28;
}

/// What never changes in configuration space.
pub mod value {
    use super::{
        EXPRESS_CAPABILITY_ID, MSI_CAPABILITY_ID, POWER_CAPABILITY_ID, code_of_size, offset,
    };
    use super::{bar, capability, device_capabilities, msi_control};

    pub const ID: u64 = super::DEVICE_ID << 16 | super::VENDOR_ID;
    /// Class 02, subclass 80 (another network controller), revision 1.
    pub const CLASS: u64 = 0x0280_0001;
    pub const WIDE_BAR_FLAGS: u64 = bar::WIDE.mask() | bar::PREFETCHABLE.mask();
    pub const POWER: u64 = capability::ID.put(POWER_CAPABILITY_ID)
        | capability::NEXT.put(offset::MSI)
        | capability::VERSION.put(3);
    /// The function keeps its state in D3.
    pub const NO_SOFT_RESET: u64 = 1 << 3;
    /// One vector, which cannot be masked.
    pub const MSI: u64 = capability::ID.put(MSI_CAPABILITY_ID)
        | capability::NEXT.put(offset::EXPRESS)
        | msi_control::WIDE.mask();
    /// An endpoint, and the last capability.
    pub const EXPRESS: u64 = capability::ID.put(EXPRESS_CAPABILITY_ID) | capability::VERSION.put(2);
    pub const DEVICE_CAPABILITIES: u64 = device_capabilities::MAX_PAYLOAD.put(code_of_size(512))
        | device_capabilities::ROLE_BASED_ERRORS.mask();
    /// Four lanes at 2.5 GT/s, which fill 64 bits at 125 MHz.
    pub const LINK: u64 = 4 << 4 | 1;
    pub const LINK_STATUS: u64 = LINK << 16;
    /// The bits of the link control register that software expects to read back.
    pub const LINK_CONTROL_BITS: u64 = 0xCB;
    /// The completion timeouts of range A can be chosen.
    pub const DEVICE_CAPABILITIES_2: u64 = 1;
}

/// Completion timeouts: codes for device control 2, and their periods. A read fails after one to
/// two periods, which at 125 MHz lies in the range that its code stands for.
pub mod timeout {
    /// 50 µs to 100 µs.
    pub const SHORT: u64 = 1;
    pub const SHORT_CYCLES: u64 = 6_250;
    /// 1 ms to 10 ms.
    pub const MEDIUM: u64 = 2;
    pub const MEDIUM_CYCLES: u64 = 1 << 18;
    /// 50 µs to 50 ms, and better no less than 10 ms.
    pub const DEFAULT_CYCLES: u64 = 1 << 21;
}

const POWER_CAPABILITY_ID: u64 = 0x01;
pub const MSI_CAPABILITY_ID: u64 = 0x05;
pub const EXPRESS_CAPABILITY_ID: u64 = 0x10;

crate::layout! {
    /// The command register, and the status register above it.
    pub mod command {
        /// The BARs answer.
        MEMORY: 1,
        /// The node may read and write host memory.
        BUS_MASTER: 2,
        PARITY_RESPONSE: 6,
        SYSTEM_ERRORS: 8,
        HAS_CAPABILITIES: 20,
        /// A read was answered with Completer Abort. Write 1 to clear, as the two below.
        RECEIVED_ABORT: 28,
        /// A read was answered with Unsupported Request.
        RECEIVED_UNSUPPORTED: 29,
        /// A poisoned TLP arrived.
        RECEIVED_POISON: 31,
    }

    /// The low bits of a memory BAR.
    pub mod bar {
        /// The next BAR holds the upper 32 bits.
        WIDE: 2,
        PREFETCHABLE: 3,
        ADDRESS: 31..=4,
    }

    /// The first doubleword of a capability.
    pub mod capability {
        ID: 7..=0,
        /// The offset of the next one, or 0.
        NEXT: 15..=8,
        VERSION: 18..=16,
    }

    /// The first doubleword of the MSI capability.
    pub mod msi_control {
        ENABLED: 16,
        /// The base-2 logarithm of the vectors that the host grants. The node uses one.
        VECTORS_GRANTED: 22..=20,
        /// The address has 64 bits.
        WIDE: 23,
    }

    pub mod device_capabilities {
        MAX_PAYLOAD: 2..=0,
        ROLE_BASED_ERRORS: 15,
    }

    /// The device control register, and the device status register above it.
    pub mod device_control {
        ERROR_REPORTING: 3..=0,
        MAX_PAYLOAD: 7..=5,
        MAX_READ_REQUEST: 14..=12,
        /// A read timed out. Write 1 to clear, as the two below.
        NONFATAL_ERROR: 17,
        /// A TLP was shorter than its header said.
        FATAL_ERROR: 18,
        /// The node received a request that it does not support.
        UNSUPPORTED_REQUEST: 19,
        /// Reads await their completions.
        TRANSACTIONS_PENDING: 21,
    }
}
