//! The manager of protection tags.

use super::{DONE, Ledger, Managers, Served};
use crate::{
    Error,
    agent::{NicId, ProcessId, Refusal, Reply, TagId},
};

#[derive(Debug)]
pub(super) struct Tag {
    /// `None` once the owner has gone. A closing VI or a guest's region may still have the tag.
    pub owner: Option<NicId>,
    /// As the device knows it.
    pub number: u16,
}

impl Ledger {
    pub(super) fn own_tag(&self, nic: NicId, tag: TagId) -> Result<u16, Refusal> {
        let tag = self.tags.get(&tag).filter(|tag| tag.owner == Some(nic));
        tag.map(|tag| tag.number).ok_or(Refusal::InvalidTag)
    }

    /// A tag for memory: one's own, or that of a VI which one has attached.
    pub(super) fn usable_tag(&self, nic: NicId, tag: TagId) -> Result<u16, Refusal> {
        if self.vis.values().any(|vi| vi.attributes.tag == tag && vi.guests.contains(&nic)) {
            return Ok(self.tags[&tag].number);
        }
        self.own_tag(nic, tag)
    }

    pub(super) fn abandon_tags(&mut self, nic: NicId) {
        for tag in self.tags.values_mut() {
            tag.owner.take_if(|owner| *owner == nic);
        }
    }

    fn tag_is_used(&self, tag: TagId) -> bool {
        self.regions.values().any(|region| region.attributes.tag == tag)
            || self.mailboxes.values().any(|mailbox| mailbox.tag == tag)
            || self.vis.values().any(|vi| vi.attributes.tag == tag || vi.opened_with == tag)
    }
}

impl Managers<'_> {
    pub(super) fn create_tag(&mut self, process: ProcessId, nic: NicId) -> Served {
        self.ledger.check_nic(process, nic)?;
        let number = self.adapter.create_tag()?;
        let tag = TagId(self.ledger.name());
        self.ledger.tags.insert(tag, Tag { owner: Some(nic), number });
        Ok(Some(Reply::Tag(tag)))
    }

    pub(super) fn destroy_tag(&mut self, process: ProcessId, nic: NicId, tag: TagId) -> Served {
        self.ledger.check_nic(process, nic)?;
        let number = self.ledger.own_tag(nic, tag)?;
        if self.ledger.tag_is_used(tag) {
            return Err(Refusal::Resource(Error::TagInUse.to_string()).into());
        }
        self.adapter.destroy_tag(number)?;
        self.ledger.tags.remove(&tag);
        DONE
    }

    pub(super) fn sweep_tags(&mut self) -> Result<(), Error> {
        let orphans = self.ledger.tags.iter().filter(|(_, tag)| tag.owner.is_none());
        for (id, number) in orphans.map(|(&id, tag)| (id, tag.number)).collect::<Vec<_>>() {
            if !self.ledger.tag_is_used(id) {
                self.adapter.destroy_tag(number)?;
                self.ledger.tags.remove(&id);
            }
        }
        Ok(())
    }
}
