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
pub use nic::{
    Completion, CompletionQueue, Driver, Event, ExportAttributes, Fate, Import, Mailbox,
    MailboxAttributes, NodeInfo, Peer, RegionInfo, Ring, RoutingStatus, Tag, Vi, ViAttributes,
    ViStatus, steward,
};
pub use scivia_spec::{
    descriptor::{Remote, Segment, Side},
    export::Span,
    page_table::{Handle, Rights},
    routing::Route,
};
