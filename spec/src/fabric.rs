//! What the fabric between a node's links counts, and how long it takes.

/// The counters, in the order of their registers.
pub const COUNTERS: &[&str] = &[
    "requests_unroutable",
    "responses_unroutable",
    "requests_overdue",
    "responses_overdue",
    "steward_dropped",
];

/// The fabric's bits of `occupied`.
pub const QUEUES: &[&str] = &["requests", "responses", "routing", "steward"];

/// Age ticks for which a crossbar lets the host's packet wait, and the steward's.
pub const HOST_TICKS: u64 = 6;
pub const STEWARD_TICKS: u64 = 3;

/// Cycles from pin to pin for a packet of four words that changes rings in an idle node. Each
/// further word adds one.
pub const CHANGE_CYCLES: u64 = 10;
