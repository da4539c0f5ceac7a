//! The order in which numbers are handed out.

/// Each of `1..=most` once, starting after `latest`. 0 is left out, so a zeroed word names nothing.
pub(crate) fn after(latest: u16, most: u16) -> impl Iterator<Item = u16> {
    (latest + 1..=most).chain(1..=latest)
}

/// The first empty slot from `first` on, round the end.
pub(crate) fn empty_slot<T>(slots: &[Option<T>], first: usize) -> Option<usize> {
    (first..slots.len()).chain(0..first).find(|&index| slots[index].is_none())
}
