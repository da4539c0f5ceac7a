//! Formats of packets, TLPs, registers and descriptors: pure data and functions.
//!
//! Each format is defined here once. The hardware, the driver, the C header and the register page
//! all derive from it.

pub mod axi;
mod codes;
pub mod coherence;
pub mod crc;
pub mod descriptor;
pub mod export;
pub mod fabric;
mod field;
pub mod link;
pub mod lock;
pub mod mailbox;
pub mod manager;
pub mod notify;
pub mod packet;
pub mod page_table;
pub mod pci;
pub mod registers;
pub mod routing;
pub mod steward;
pub mod tlp;
pub mod transport;
pub mod via;
pub mod window;
#[doc(hidden)]
pub mod xilinx7;

use codes::codes;
pub use field::Field;
