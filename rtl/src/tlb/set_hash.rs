//! Which set of the cache a page belongs to.

use scivia_hdl::prelude::*;

/// With 16 sets, each bit of the set then takes one LUT.
const HASHED_BITS: usize = 16;

/// Buffers often lie a power of two apart, and their low bits alone would put them all in one set.
/// Without the rotation, so would a guard page between them.
pub(super) fn set_hash(sets: usize) -> XorMatrix<20, 12> {
    let width = clog2(sets);
    let row = |bit: usize| {
        let feeds = |&from: &usize| bit < width && (from + from / width) % width == bit;
        (0..HASHED_BITS).filter(feeds).map(|from| 1 << from).sum()
    };
    let doc = "The set of a page: the XOR of its digits, each rotated by its position.";
    XorMatrix::new("set_hash", doc, (0..12).map(row))
}
