//! What the TLB's blocks pass among themselves.

use scivia_hdl::prelude::*;
use scivia_spec::page_table;

pub(super) const READERS: usize = 2;
pub(super) const WRITERS: usize = 4;
pub(super) const CLIENTS: usize = READERS + WRITERS;
/// The writers, and then the export's locks and stores, which come with their verdicts.
pub(super) const WRITE_PORTS: usize = WRITERS + 2;

states! {
    /// What a lookup is for.
    pub(super) enum Purpose {
        /// A client's first try. If it misses, the walker takes it over.
        Check,
        /// The second try, after the walk. If it misses, the page is not registered.
        Recheck,
        /// Caches the walker's entry, unless the page is there already.
        Fill,
    }
}

record! {
    pub(super) struct Handle: Bits<32> = page_table::handle { key: Bits<12>, delta: Bits<20> }

    pub(super) struct Entry: Bits<64> = page_table::entry {
        valid: bool,
        write: bool,
        remote_write: bool,
        remote_read: bool,
        key: Bits<12>,
        tag: Bits<12>,
        frame: Bits<36>,
    }

    pub(super) struct Lookup {
        purpose: Purpose,
        /// A page of the node's address space.
        page: Bits<20>,
        /// One-hot.
        client: Bits<CLIENTS>,
    }

    /// An access that has been judged. Only if it is allowed does the frame in its address count.
    pub(super) struct Translation {
        allowed: bool,
        address: Bits<48>,
        bytes: Bits<9>,
        lane: Bits<3>,
    }
}
