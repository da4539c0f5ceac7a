//! Which set of the cache a page belongs to.

use std::iter::successors;

use scivia_hdl::prelude::*;

/// Higher bits would cost another level of logic.
const HASHED_BITS: usize = 16;

/// Buffers often lie a power of two apart, and their low bits alone would put them all in one set.
/// A remainder by a polynomial spreads every such stride as evenly as it spreads neighbours.
pub(super) fn set_hash(sets: usize) -> XorMatrix<20, 12> {
    let times_x =
        |&term: &usize| Some(if 2 * term < sets { 2 * term } else { ((2 * term) ^ 3) % sets });
    let remainders = Vec::from_iter(successors(Some(1 % sets), times_x).take(HASHED_BITS));
    let row = |bit: usize| {
        let pages = remainders.iter().enumerate().filter(|&(_, term)| term >> bit & 1 == 1);
        pages.map(|(page_bit, _)| 1 << page_bit).sum()
    };
    let doc = "The set of a page: its remainder by x^n + x + 1, where there are 2^n sets.";
    XorMatrix::new("set_hash", doc, (0..12).map(row))
}
