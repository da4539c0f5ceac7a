//! A mailbox that keeps its tag alive.

use std::ops::Deref;

use crate::{Error, MailboxOptions, Tag, raw};

/// Sends and receives messages of up to 96 bytes, with no connection: see [`raw::Mailbox`].
///
/// ```no_run
/// use scivia_vipl::{MailboxOptions, Nic};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// const KEY: u32 = 0x5c1a;
/// let tag = Nic::open("scivia0")?.create_tag()?;
/// let mailbox = tag.open_mailbox(MailboxOptions::new(KEY).with_number(0))?;
/// let mail = mailbox.receive(None)?;
/// mailbox.send(mail.sender(KEY), mail.bytes(), None)?;
/// mailbox.flush(None)??;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Mailbox {
    raw: raw::Mailbox,
    _tag: Tag,
}

impl Tag {
    /// Only the card has mailboxes. Processes of one node reach each other's through it.
    pub fn open_mailbox(&self, options: MailboxOptions) -> Result<Mailbox, Error> {
        Ok(Mailbox { raw: raw::Mailbox::open(self.nic(), self.id(), options)?, _tag: self.clone() })
    }
}

impl Deref for Mailbox {
    type Target = raw::Mailbox;

    fn deref(&self) -> &raw::Mailbox {
        &self.raw
    }
}
