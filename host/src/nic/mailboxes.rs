//! The manager of mailboxes, and the driver's calls on them.

use scivia_spec::mailbox::{self, CELL_BYTES, MAX_CELLS, MIN_CELLS, State};
use scivia_spec::page_table::{Handle, PAGE_BYTES};
use scivia_spec::pci::DOORBELL_BAR;
use scivia_spec::registers::{
    self as reg, mailbox_door, mailbox_ring, mailbox_select, mailbox_status, mailboxes,
};

use super::node;
use crate::{Device, Driver, Error, Tag};

/// How long a closed mailbox may go on delivering once its number is needed: with the default host,
/// about three of a sender's longest waits.
const GRACE_READS: usize = 256;

/// Sends and receives short messages, with no connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mailbox {
    number: u8,
    /// Tells it from the others that have had its number.
    serial: u64,
    page: u64,
}

impl Mailbox {
    /// How senders name it.
    pub fn number(self) -> u8 {
        self.number
    }

    /// Where in the doorbell BAR its page lies.
    pub fn doorbell_page(self) -> u64 {
        self.page
    }
}

/// What a mailbox is opened with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MailboxAttributes {
    pub tag: Tag,
    /// The ring: `cells` times 128 zeros from the start of a page, registered as writable under `tag`.
    pub address: u64,
    pub handle: Handle,
    /// A power of two from 4 to 4,096.
    pub cells: u64,
    /// A message must show these 24 bits.
    pub key: u32,
    /// Any free one, if none is given.
    pub number: Option<u8>,
    /// The nodes that may send to it; all, if none are given.
    pub senders: Option<Vec<u16>>,
}

impl MailboxAttributes {
    pub fn new(tag: Tag, address: u64, handle: Handle, cells: u64, key: u32) -> Self {
        Self { tag, address, handle, cells, key, number: None, senders: None }
    }
}

#[derive(Clone, Copy, Debug)]
enum Slot {
    Free,
    /// With its door register.
    Open(Mailbox, Tag, u64),
    /// It may still hold messages of its last owner.
    Closed,
}

#[derive(Debug)]
pub(crate) struct Mailboxes {
    slots: Vec<Slot>,
    /// For each node, the mailboxes that it may send to. Empty until one has had a list of senders.
    permits: Vec<u64>,
    /// Where the search for a free mailbox starts.
    pub first: usize,
    opened: u64,
}

impl Mailboxes {
    /// Closes whatever an earlier driver left open, if the node has been `used`.
    pub fn open(device: &mut impl Device, used: bool) -> Result<Self, Error> {
        let count = mailboxes::COUNT.get(node::read(device, reg::MAILBOXES)?) as usize;
        let count = count.min(mailbox::MAX_MAILBOXES);
        if used {
            (0..count as u8).for_each(|number| set_state(device, number, State::Off));
        }
        let slots = vec![if used { Slot::Closed } else { Slot::Free }; count];
        Ok(Self { slots, permits: Vec::new(), first: 0, opened: 0 })
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn with_tag(&self, tag: Tag) -> Vec<Mailbox> {
        let owned = |slot: &Slot| match *slot {
            Slot::Open(mailbox, own, _) if own == tag => Some(mailbox),
            _ => None,
        };
        self.slots.iter().filter_map(owned).collect()
    }

    fn door(&self, mailbox: Mailbox) -> Result<u64, Error> {
        match self.slots.get(usize::from(mailbox.number)) {
            Some(&Slot::Open(live, _, door)) if live == mailbox => Ok(door),
            _ => Err(Error::Unknown("mailbox")),
        }
    }

    /// A mailbox that holds nothing. Only if none comes free are a closed one's messages dropped.
    fn vacate(&self, device: &mut impl Device, wanted: Option<u8>) -> Result<u8, Error> {
        let round = (self.first..self.count()).chain(0..self.first).map(|number| number as u8);
        let unowned = Vec::from_iter(round.filter(|&number| {
            wanted.is_none_or(|wanted| wanted == number)
                && !matches!(self.slots[usize::from(number)], Slot::Open(..))
        }));
        if let Some(number) = self.await_idle(device, &unowned)? {
            return Ok(number);
        }
        let victim = &unowned[..unowned.len().min(1)];
        victim.iter().for_each(|&number| set_state(device, number, State::Off));
        let vacated = self.await_idle(device, victim)?;
        vacated.ok_or(wanted.map_or(Error::Exhausted("mailboxes"), Error::MailboxInUse))
    }

    fn await_idle(&self, device: &mut impl Device, numbers: &[u8]) -> Result<Option<u8>, Error> {
        for &number in numbers.iter().cycle().take(GRACE_READS) {
            if matches!(self.slots[usize::from(number)], Slot::Free) || !is_busy(device, number)? {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Writes the rows that change, or all of them for the first time.
    fn permit(&mut self, device: &mut impl Device, nodes: usize, number: u8, senders: &[u16]) {
        let mut rows = Vec::from_iter(
            (0..nodes).map(|node| self.permits.get(node).copied().unwrap_or(0) & !(1 << number)),
        );
        senders.iter().for_each(|&node| rows[usize::from(node)] |= 1 << number);
        for (node, &row) in rows.iter().enumerate() {
            if self.permits.get(node) != Some(&row) {
                node::write(device, reg::MAILBOX_SELECT, mailbox_select::NODE.put(node as u64));
                node::write(device, reg::MAILBOX_PERMITS, row);
            }
        }
        self.permits = rows;
    }
}

impl Driver {
    /// How many mailboxes the node has.
    pub fn mailboxes(&self) -> usize {
        self.mailboxes.count()
    }

    /// Opens an empty mailbox. On return it takes messages.
    pub fn open_mailbox(
        &mut self,
        device: &mut impl Device,
        attributes: &MailboxAttributes,
    ) -> Result<Mailbox, Error> {
        let MailboxAttributes { tag, address, handle, cells, key, number, .. } = *attributes;
        self.tags.check(tag)?;
        self.check_mailbox(attributes)?;
        let number = self.mailboxes.vacate(device, number)?;
        let page = mailbox::doorbell_page(self.node.contexts, self.mailboxes(), number);

        set_state(device, number, State::Off);
        let ring = mailbox_ring::KEY.put(handle.key().into());
        node::write(device, reg::MAILBOX_RING, ring | mailbox_ring::PAGE.put(handle.page(address)));
        node::write(device, reg::MAILBOX_TAG, tag.0.into());
        // A bell alone would send what the last owner left in its slot.
        for slot in 0..u64::from(mailbox::SLOTS) {
            let zeros = [0; CELL_BYTES as usize];
            device.store(DOORBELL_BAR, page + slot * CELL_BYTES, &zeros);
        }
        device.store(DOORBELL_BAR, page + mailbox::TAKEN, &[0; 4]);
        let door = mailbox_door::SIZE.put(cells.ilog2().into()) | mailbox_door::KEY.put(key.into());
        self.set_door(device, number, door, attributes.senders.as_deref());
        set_state(device, number, State::Open);
        self.mailboxes.slots[usize::from(number)] = Slot::Closed;
        is_busy(device, number).inspect_err(|_| set_state(device, number, State::Off))?;

        self.mailboxes.opened += 1;
        let mailbox = Mailbox { number, serial: self.mailboxes.opened, page };
        self.mailboxes.slots[usize::from(number)] = Slot::Open(mailbox, tag, door);
        Ok(mailbox)
    }

    /// Replaces the nodes that may send to it; with `None` all may. On return the new ones apply.
    pub fn set_mailbox_senders(
        &mut self,
        device: &mut impl Device,
        mailbox: Mailbox,
        senders: Option<&[u16]>,
    ) -> Result<(), Error> {
        let door = self.mailboxes.door(mailbox)?;
        self.check_senders(senders)?;
        self.set_door(device, mailbox.number, door, senders);
        is_busy(device, mailbox.number).map(drop)
    }

    /// Refuses further messages, and goes on delivering its own until its number is needed. A write
    /// to its ring that has begun ends before a [`deregister`](Self::deregister) does.
    pub fn close_mailbox(
        &mut self,
        device: &mut impl Device,
        mailbox: Mailbox,
    ) -> Result<(), Error> {
        self.mailboxes.door(mailbox)?;
        set_state(device, mailbox.number, State::Draining);
        self.mailboxes.slots[usize::from(mailbox.number)] = Slot::Closed;
        Ok(())
    }

    fn set_door(
        &mut self,
        device: &mut impl Device,
        number: u8,
        door: u64,
        senders: Option<&[u16]>,
    ) {
        if let Some(senders) = senders {
            self.mailboxes.permit(device, self.node.nodes, number, senders);
        }
        node::write(device, reg::MAILBOX_SELECT, number.into());
        node::write(
            device,
            reg::MAILBOX_DOOR,
            door | mailbox_door::ANYONE.put(senders.is_none().into()),
        );
    }

    fn check_mailbox(&self, attributes: &MailboxAttributes) -> Result<(), Error> {
        let MailboxAttributes { address, cells, key, number, .. } = *attributes;
        let last = self.mailboxes().checked_sub(1).ok_or(Error::Exhausted("mailboxes"))?;
        Error::unless_within("the mailbox's number", number.unwrap_or(0).into(), 0, last as u64)?;
        Error::unless_within("the key", key.into(), 0, mailbox_door::KEY.max())?;
        Error::unless_within("the ring's offset in its page", address % PAGE_BYTES, 0, 0)?;
        Error::unless_within("the number of cells", cells, MIN_CELLS, MAX_CELLS)?;
        if !cells.is_power_of_two() {
            return Err(Error::Forbidden("a mailbox has a power of two of cells"));
        }
        self.check_senders(attributes.senders.as_deref())
    }

    fn check_senders(&self, senders: Option<&[u16]>) -> Result<(), Error> {
        let last = self.node.nodes as u64 - 1;
        let mut senders = senders.into_iter().flatten();
        senders.try_for_each(|&node| Error::unless_within("a sender's node", node.into(), 0, last))
    }
}

/// Leaves the mailbox selected.
fn set_state(device: &mut impl Device, number: u8, state: State) {
    node::write(device, reg::MAILBOX_SELECT, number.into());
    node::write(device, reg::MAILBOX_STATE, state as u64);
}

fn is_busy(device: &mut impl Device, number: u8) -> Result<bool, Error> {
    node::write(device, reg::MAILBOX_SELECT, number.into());
    Ok(mailbox_status::BUSY.is_set(node::read(device, reg::MAILBOX_STATUS)?))
}
