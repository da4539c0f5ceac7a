//! The software of a host. It knows a [`Device`], never a simulator.

pub mod agent;
mod device;
mod error;
mod loopback;
mod manager;
mod nic;

pub use device::{Device, DeviceError};
pub use error::Error;
pub use manager::{Manager, Speeds};
pub use nic::*;
pub use scivia_spec::{
    descriptor::{Remote, Segment},
    page_table::{Handle, Rights},
    routing::Route,
};
