//! The manager of mailboxes.

use scivia_spec::{mailbox::CELL_BYTES, page_table::Handle};

use super::{DONE, Ledger, Managers, Served, unknown};
use crate::{
    Error, MailboxAttributes, Tag,
    agent::{
        MailboxId, MailboxInfo, MailboxOptions, Mapping, NicId, ProcessId, Refusal, Region, Reply,
        TagId,
    },
};

#[derive(Debug)]
pub(super) struct Mailbox {
    pub owner: NicId,
    pub tag: TagId,
    pub number: u8,
    pub doorbell: Mapping,
}

impl Ledger {
    fn own_mailbox(&self, process: ProcessId, mailbox: MailboxId) -> Result<u8, Refusal> {
        let found = self.mailboxes.get(&mailbox).filter(|it| self.owns(process, it.owner));
        found.map(|it| it.number).ok_or_else(|| unknown("mailbox"))
    }
}

impl Managers<'_> {
    pub(super) fn open_mailbox(
        &mut self,
        process: ProcessId,
        ring: Region,
        MailboxOptions { key, cells, number, senders }: MailboxOptions,
    ) -> Served {
        let memory = self.ledger.region(process, ring)?;
        let (tag, cells) = (memory.attributes.tag, u64::from(cells));
        if !memory.attributes.writable || memory.length < cells * CELL_BYTES {
            let why = format!("the ring needs {CELL_BYTES} writable bytes for each cell");
            return Err(Refusal::InvalidParameter(why).into());
        }
        let own = Tag(self.ledger.own_tag(ring.nic, tag)?);
        let plain = MailboxAttributes::new(own, ring.address, Handle(ring.handle), cells, key);
        let (number, doorbell) =
            self.adapter.open_mailbox(&MailboxAttributes { number, senders, ..plain })?;
        let mailbox = MailboxId(self.ledger.name());
        let doorbell = doorbell.of(mailbox.0);
        self.ledger.mailboxes.insert(mailbox, Mailbox { owner: ring.nic, tag, number, doorbell });
        Ok(Some(Reply::Mailbox(MailboxInfo { mailbox, number, doorbell })))
    }

    pub(super) fn set_senders(
        &mut self,
        process: ProcessId,
        mailbox: MailboxId,
        senders: Option<&[u16]>,
    ) -> Served {
        self.adapter.set_senders(self.ledger.own_mailbox(process, mailbox)?, senders)?;
        DONE
    }

    pub(super) fn close_mailbox(&mut self, process: ProcessId, mailbox: MailboxId) -> Served {
        self.adapter.close_mailbox(self.ledger.own_mailbox(process, mailbox)?)?;
        self.ledger.mailboxes.remove(&mailbox);
        DONE
    }

    pub(super) fn abandon_mailboxes(&mut self, nic: NicId) -> Result<(), Error> {
        let own = self.ledger.mailboxes.extract_if(.., |_, mailbox| mailbox.owner == nic);
        let numbers = Vec::from_iter(own.map(|(_, mailbox)| mailbox.number));
        numbers.into_iter().try_for_each(|number| self.adapter.close_mailbox(number))
    }
}
