//! Registers, RAMs and ROMs, which the back end prints itself, and the small blocks made from them.

mod block_fifo;
mod crossing;
mod cursor;
mod ddr;
mod fifo;
mod monitors;
mod occupancy;
mod ram;
mod register;
mod rom;
mod round_robin;
mod skid;
mod stage;
mod xor_matrix;

pub use block_fifo::BlockFifo;
pub use crossing::{Crossing, CrossingFifo, CrossingKind, ResetSynchroniser, Synchroniser};
pub use cursor::Cursor;
pub use ddr::{DdrOutput, Deserialiser, Serialiser};
pub use fifo::Fifo;
pub use monitors::{InOrder, Patience, Residents, Round};
pub use occupancy::Occupancy;
pub use ram::{LutRam, Ram};
pub use register::{DataReg, Reg};
pub use rom::Rom;
pub use round_robin::RoundRobin;
pub use skid::Skid;
pub use stage::Stage;
pub use xor_matrix::XorMatrix;
