//! The manager of protection tags.

use std::collections::BTreeSet;

use scivia_spec::page_table::entry;

use super::rotation::after;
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
