//! Small blocks that several parts of a node share.

mod channel;
mod counters;
mod ticker;

pub(crate) use channel::Channel;
pub(crate) use counters::Counters;
pub(crate) use ticker::Ticker;
