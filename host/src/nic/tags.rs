//! The manager of protection tags.

use std::collections::BTreeSet;

use scivia_spec::page_table::entry;

use crate::Error;

/// Binds VIs to memory: a VI can use only what was registered under its own tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub(crate) u16);

/// Hands out tags in rotation, so that a destroyed one stays invalid for as long as it can.
#[derive(Debug, Default)]
pub(crate) struct Tags {
    live: BTreeSet<Tag>,
    pub latest: u16,
}

impl Tags {
    pub fn create(&mut self) -> Result<Tag, Error> {
        let tag = after(self.latest, entry::TAG.max() as u16)
            .map(Tag)
            .find(|tag| !self.live.contains(tag))
            .ok_or(Error::Exhausted("protection tags"))?;
        self.latest = tag.0;
        self.live.insert(tag);
        Ok(tag)
    }

    pub fn check(&self, tag: Tag) -> Result<(), Error> {
        self.live.contains(&tag).then_some(()).ok_or(Error::Unknown("protection tag"))
    }

    pub fn destroy(&mut self, tag: Tag) {
        self.live.remove(&tag);
    }

    pub fn all(&self) -> Vec<Tag> {
        self.live.iter().copied().collect()
    }
}

/// Each of `1..=most` once, starting after `latest`. 0 is left out, so a zeroed word names nothing.
pub(crate) fn after(latest: u16, most: u16) -> impl Iterator<Item = u16> {
    (latest + 1..=most).chain(1..=latest)
}

/// The first empty slot from `first` on, round the end.
pub(crate) fn empty_slot<T>(slots: &[Option<T>], first: usize) -> Option<usize> {
    (first..slots.len()).chain(0..first).find(|&index| slots[index].is_none())
}
