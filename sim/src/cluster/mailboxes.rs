//! Short messages with no connection: open a mailbox, post and poll.

use scivia_host::MailboxAttributes;
use scivia_spec::mailbox::{self, Address, CELL_BYTES, Failure, MAX_BYTES, Reader, Writer, bell};
use scivia_spec::page_table::Rights;
use scivia_spec::pci::DOORBELL_BAR;

use super::{Buffer, Call, Cluster};
use crate::Error;

/// An open mailbox, and its owner's place in its ring and its slots. It dies with a reset of its node.
#[derive(Debug)]
pub struct Mailbox {
    pub mailbox: scivia_host::Mailbox,
    pub address: Address,
    pub ring: Buffer,
    pub(crate) life: u64,
    reader: Reader,
    writer: Writer,
}

/// A message that has been taken from a mailbox.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mail {
    /// The sender's node and mailbox.
    pub node: usize,
    pub mailbox: u8,
    pub bytes: Vec<u8>,
}

impl Mailbox {
    /// Messages that have been posted, and whose ending has not been taken. At most four.
    pub fn open(&self) -> usize {
        self.writer.open().into()
    }

    fn node(&self) -> usize {
        self.ring.node
    }
}

impl Cluster {
    /// Opens a mailbox to every node, under the node's [`tag`](Self::tag). Time passes.
    pub fn open_mailbox(&mut self, node: usize, cells: u64, key: u32) -> Result<Mailbox, Error> {
        self.need_pcie()?;
        let call = self.mailbox_call(node, cells, key);
        self.alone(call)
    }

    /// Allocates a ring, and gives the call that opens a mailbox on it.
    pub(crate) fn mailbox_call(&mut self, node: usize, cells: u64, key: u32) -> Call<Mailbox> {
        let memory = self.allocate(node, (cells.min(mailbox::MAX_CELLS) * CELL_BYTES) as usize);
        Call::new(node, move |driver, device, tag| {
            let length = memory.length.max(1) as u64;
            let handle = driver.register(device, tag, memory.address, length, Rights::LOCAL)?;
            let attributes = MailboxAttributes::new(tag, memory.address, handle, cells, key);
            let mailbox = driver.open_mailbox(device, &attributes)?;
            let address = Address { node: node as u16, mailbox: mailbox.number(), key };
            let (ring, reader) = (Buffer { handle, ..memory }, Reader::new(cells));
            Ok(Mailbox {
                mailbox,
                address,
                ring,
                life: device.life(),
                reader,
                writer: Writer::default(),
            })
        })
    }

    /// Closes it and withdraws its ring. What it has been given is still delivered. Time passes.
    pub fn close_mailbox(&mut self, own: Mailbox) -> Result<(), Error> {
        self.driver(own.node(), |driver, device| driver.close_mailbox(device, own.mailbox))?;
        self.deregister(own.ring)
    }

    /// Sends a message if a slot is free, and says whether one was. A slot is freed by
    /// [`take_ending`](Self::take_ending).
    pub fn post_mail(
        &mut self,
        own: &mut Mailbox,
        to: Address,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::Input(format!("a mailbox takes at most {MAX_BYTES} bytes")));
        }
        if u64::from(to.mailbox) > bell::MAILBOX.max() || u64::from(to.key) > bell::KEY.max() {
            return Err(Error::Input("a mailbox's number has 5 bits, and its key 24".into()));
        }
        if self.life(own.node()) != own.life {
            return Err(Error::Down(own.node()));
        }
        let Some(posting) = own.writer.post(to, bytes) else { return Ok(false) };
        self.store_to_page(own, posting.offset(), posting.bytes());
        Ok(true)
    }

    /// How the oldest open message has ended, if it has.
    pub fn take_ending(&self, own: &mut Mailbox) -> Option<Result<(), Failure>> {
        own.writer.take_ending(u32::from_le_bytes(self.read_ring(own, mailbox::CREDIT)))
    }

    /// The next message, if it has come.
    pub fn poll_mail(&mut self, own: &mut Mailbox) -> Option<Mail> {
        let heading = u64::from_le_bytes(self.read_ring(own, own.reader.offset()));
        let arrival = own.reader.take(heading)?;
        let start = arrival.offset as usize;
        let bytes = self.read(own.ring.slice(start..start + arrival.bytes));
        if let Some(taken) = own.reader.report().filter(|_| self.life(own.node()) == own.life) {
            self.store_to_page(own, mailbox::TAKEN, &taken.to_le_bytes());
        }
        Some(Mail { node: arrival.node.into(), mailbox: arrival.mailbox, bytes })
    }

    fn read_ring<const N: usize>(&self, own: &Mailbox, offset: u64) -> [u8; N] {
        let mut bytes = [0; N];
        self.read_into(own.node(), own.ring.address + offset, &mut bytes);
        bytes
    }

    fn store_to_page(&mut self, own: &Mailbox, offset: u64, bytes: &[u8]) {
        self.host(own.node()).write(DOORBELL_BAR, own.mailbox.doorbell_page() + offset, bytes);
    }
}
