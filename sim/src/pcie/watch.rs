//! For a testbench that sends TLPs of its own making, and judges the node's.

use scivia_spec::tlp::{Completion, Request};

/// What a [`Host`](super::Host) keeps for its testbench, and leaves to it.
#[derive(Debug, Default)]
pub struct Watch {
    /// The node's reads, as they pass the port. One of absent memory is then a violation.
    pub reads: Vec<Request>,
    /// Its completions for any requester but the host itself, which are then no violation.
    pub unclaimed: Vec<Completion>,
    /// Other completions than the host's may end a read, so a tag may be used again at any time.
    pub forgives_tags: bool,
}
