//! The node's events, and datagrams between nodes' drivers.

use scivia_spec::notify::{self, EventKind, MAX_DATAGRAM_BYTES, datagram_status, heading};
use scivia_spec::registers::{self as reg, datagram_to, event};
use scivia_spec::via::Fault;

use super::node;
use crate::{Device, Driver, Error, NodeInfo, Side};

/// Something that the node has to tell. VIs and queues are named by their index, which may since
/// have gone to another: take the events before reusing one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An armed work queue has completed a descriptor.
    Completed {
        vi: u16,
        side: Side,
    },
    /// An armed completion queue has a new entry.
    Entered {
        queue: u16,
    },
    /// A completion queue was full. Told once for each ring.
    Overflowed {
        queue: u16,
    },
    /// The node may not write a completion queue's ring.
    RingRefused {
        queue: u16,
    },
    Broke {
        vi: u16,
        fault: Fault,
    },
    DatagramEnded {
        cookie: u16,
        fate: Fate,
    },
    Datagram {
        source: u16,
        bytes: Vec<u8>,
    },
    /// Links have gone down, or are usable again after their hold-down. Each set has a bit for
    /// each link. A plain ring's node does not tell this.
    LinksChanged {
        changed: u8,
        usable: u8,
    },
    /// An errand has ended here, and [`steward::arm`](super::steward::arm) asked to be told.
    ErrandArrived,
    /// Some events are missing, though no datagram is: query every VI, and wake every sleeper.
    Lost,
}

/// What became of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It is in the peer's inbox.
    Delivered,
    /// This node or the peer had no room. It did not arrive, and may be sent again.
    NoRoom,
    /// The peer did not answer. It arrived once or never.
    Unreachable,
}

impl Driver {
    /// Takes the events that wait, after which the next raises an interrupt. If `limit` or more
    /// come back, others may wait and no interrupt will say so: call again.
    pub fn take_events(
        &mut self,
        device: &mut impl Device,
        limit: usize,
    ) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        while events.len() < limit {
            let word = node::read(device, reg::EVENT)?;
            events.extend(decode(word)?);
            if event::DATAGRAM.is_set(word) {
                events.push(take_datagram(device)?);
            } else if !event::MORE.is_set(word) {
                break;
            }
        }
        Ok(events)
    }

    /// Sends 1 to 256 bytes to the driver of any node, without waiting. It ends in an
    /// [`Event::DatagramEnded`] with the cookie, which is below 4,096. Those delivered to one node
    /// keep their order.
    pub fn send_datagram(
        &mut self,
        device: &mut impl Device,
        to: u16,
        cookie: u16,
        bytes: &[u8],
    ) -> Result<(), Error> {
        let (to, cookie, length) = (to.into(), cookie.into(), bytes.len() as u64);
        Error::unless_within("the node", to, 0, self.node.nodes as u64 - 1)?;
        Error::unless_within("the cookie", cookie, 0, datagram_to::COOKIE.max())?;
        Error::unless_within("the datagram's length", length, 1, MAX_DATAGRAM_BYTES as u64)?;
        // Whole words, so that the padding tells nothing of an earlier datagram.
        let mut padded = bytes.to_vec();
        padded.resize(bytes.len().next_multiple_of(8), 0);
        for &dword in padded.as_chunks().0 {
            device.write_register(reg::DATAGRAM_OUT, u32::from_le_bytes(dword));
        }
        let address = datagram_to::NODE.put(to) | datagram_to::COOKIE.put(cookie);
        node::write(device, reg::DATAGRAM_TO, address);
        node::write(device, reg::DATAGRAM_SEND, length);
        Ok(())
    }
}

/// Drops what an earlier driver left, which may end in the middle of a datagram.
pub(super) fn discard_all(device: &mut impl Device, node: &NodeInfo) -> Result<(), Error> {
    node::write(device, reg::DATAGRAM_SEND, 0);
    let most = notify::event_depth(node.contexts) + 4 * notify::INBOX_DWORDS;
    for _ in 0..most {
        let word = node::read(device, reg::EVENT)?;
        if event::DATAGRAM.is_set(word) {
            node::read(device, reg::DATAGRAM_IN)?;
        } else if !event::MORE.is_set(word) {
            return Ok(());
        }
    }
    Err(Error::Exhausted("patience with the events and datagrams that keep coming"))
}

fn decode(word: u64) -> Result<Option<Event>, Error> {
    let nonsense = || Error::Nonsense { register: "EVENT", value: word as u32 };
    let (index, detail) = (event::INDEX.get(word) as u16, event::DETAIL.get(word));
    Ok(Some(match EventKind::from_code(event::KIND.get(word)).ok_or_else(nonsense)? {
        EventKind::None => return Ok(None),
        EventKind::Sent => Event::Completed { vi: index, side: Side::Send },
        EventKind::Received => Event::Completed { vi: index, side: Side::Receive },
        EventKind::Entered => Event::Entered { queue: index },
        EventKind::Overflowed => Event::Overflowed { queue: index },
        EventKind::RingRefused => Event::RingRefused { queue: index },
        EventKind::Broke => {
            Event::Broke { vi: index, fault: Fault::from_code(detail).ok_or_else(nonsense)? }
        }
        EventKind::DatagramEnded => {
            let fate = match detail {
                datagram_status::DELIVERED => Fate::Delivered,
                datagram_status::FULL | datagram_status::BUSY => Fate::NoRoom,
                _ => Fate::Unreachable,
            };
            Event::DatagramEnded { cookie: index, fate }
        }
        EventKind::LinksChanged => {
            Event::LinksChanged { changed: detail as u8, usable: index as u8 }
        }
        EventKind::ErrandArrived => Event::ErrandArrived,
        EventKind::Lost => Event::Lost,
    }))
}

fn take_datagram(device: &mut impl Device) -> Result<Event, Error> {
    let word = node::read(device, reg::DATAGRAM_IN)?;
    let length = heading::BYTES.get(word) as usize;
    if !(1..=MAX_DATAGRAM_BYTES).contains(&length) {
        return Err(Error::Nonsense { register: "DATAGRAM_IN", value: word as u32 });
    }
    let mut bytes = Vec::new();
    while bytes.len() < length {
        bytes.extend((node::read(device, reg::DATAGRAM_IN)? as u32).to_le_bytes());
    }
    bytes.truncate(length);
    Ok(Event::Datagram { source: heading::SOURCE.get(word) as u16, bytes })
}
