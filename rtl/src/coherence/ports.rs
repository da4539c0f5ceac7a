//! How a node's own accesses reach the cache, and how the directory reaches memory.

use scivia_hdl::prelude::*;

use super::records::{Access, Write};
use crate::link::Beat;

/// Reads, writes and atomic operations.
pub(crate) const CLIENTS: usize = 3;

/// A client asks for a line, and is granted it or fails. While it is `granted` it may read and write
/// any word, in every cycle, and nothing else happens to the cache. So it must leave without waiting.
#[derive(LogicInterface, Default)]
#[join = "CacheClient"]
pub(crate) struct CachePort {
    /// Stays high, with a steady `access`, until `granted` or `fails`.
    pub asks: Signal<In, bool>,
    pub access: Signal<In, Access>,
    /// The cycle before the grant of a load or a store. `word` is already that of `access`.
    pub hits: Signal<Out, bool>,
    pub granted: Signal<Out, bool>,
    pub fails: Signal<Out, bool>,
    /// With `fails`.
    pub status: Signal<Out, Bits<4>>,
    /// These three count while it is `granted`.
    pub reads: Signal<In, bool>,
    pub write: Signal<In, Write>,
    pub leaves: Signal<In, bool>,
    /// From the cycle after a read until the next.
    pub word: Signal<Out, Bits<64>>,
}

/// The user's end of a [`CachePort`].
#[derive(LogicInterface, Default)]
#[join = "CachePort"]
pub(crate) struct CacheClient {
    pub asks: Signal<Out, bool>,
    pub access: Signal<Out, Access>,
    pub hits: Signal<In, bool>,
    pub granted: Signal<In, bool>,
    pub fails: Signal<In, bool>,
    pub status: Signal<In, Bits<4>>,
    pub reads: Signal<Out, bool>,
    pub write: Signal<Out, Write>,
    pub leaves: Signal<Out, bool>,
    pub word: Signal<In, Bits<64>>,
}

/// Reads or writes one line of the node's memory at a time.
#[derive(LogicInterface, Default)]
#[join = "MemoryClient"]
pub(crate) struct MemoryPort {
    /// Either pulse starts a transfer.
    pub reads: Signal<In, bool>,
    pub writes: Signal<In, bool>,
    /// Steady from the cycle of the pulse.
    pub line: Signal<In, Bits<16>>,
    pub written: Sink<Beat>,
    pub has_word: Signal<Out, bool>,
    pub word: Signal<Out, Bits<64>>,
    /// With the last word or after it.
    pub ends: Signal<Out, bool>,
    pub status: Signal<Out, Bits<3>>,
}

/// The user's end of a [`MemoryPort`].
#[derive(LogicInterface, Default)]
#[join = "MemoryPort"]
pub(crate) struct MemoryClient {
    pub reads: Signal<Out, bool>,
    pub writes: Signal<Out, bool>,
    pub line: Signal<Out, Bits<16>>,
    pub written: Source<Beat>,
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Bits<64>>,
    pub ends: Signal<In, bool>,
    pub status: Signal<In, Bits<3>>,
}

/// Shows one entry of a [`Ledger`](super::ledger::Ledger) to the registers.
#[derive(LogicInterface, Default)]
#[join = "PeekClient"]
pub(super) struct PeekPort<T: Synth> {
    pub asks: Signal<In, bool>,
    /// Steady from the cycle after `asks`.
    pub index: Signal<In, Bits<16>>,
    /// Within a few cycles, and for one.
    pub shows: Signal<Out, bool>,
    pub entry: Signal<Out, T>,
}

/// The registers' end of a [`PeekPort`].
#[derive(LogicInterface, Default)]
#[join = "PeekPort"]
pub(super) struct PeekClient<T: Synth> {
    pub asks: Signal<Out, bool>,
    pub index: Signal<Out, Bits<16>>,
    pub shows: Signal<In, bool>,
    pub entry: Signal<In, T>,
}
