//! What follows from the number of contexts.

use scivia_hdl::prelude::*;

use crate::Params;

/// The bits that a context's number can have. Where a block clears the others, synthesis removes
/// them from all that follows.
pub(super) fn vi_bits(params: &Params) -> u64 {
    params.contexts.next_power_of_two() as u64 - 1
}

/// A table with an entry for each context. Synthesis would make one of a few dozen entries from
/// several hundred LUTs, so any that is deeper than one LUT RAM gets the depth of a block RAM.
pub(super) fn context_table<T: Pack>(params: &Params) -> Ram<T, 12> {
    Ram::new(if params.contexts > 16 { params.contexts.max(512) } else { params.contexts })
}
