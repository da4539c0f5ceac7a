//! The driver's own duties, against a device that only records. Its work with the real hardware is
//! among the cluster's properties.

mod exports;
mod mock;
mod queues;
mod resources;
mod routing;
