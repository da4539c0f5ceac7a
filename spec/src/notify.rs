//! Completion queues, events and datagrams: how a node tells its host what has happened.

use crate::page_table::PAGE_BYTES;
use crate::{codes, layout};

/// The most entries that a completion queue can leave unpolled.
pub const MAX_QUEUE_ENTRIES: u64 = crate::registers::queue_shape::ENTRIES.max();
pub const ENTRY_BYTES: u64 = 4;
pub const MAX_DATAGRAM_BYTES: usize = 256;
/// Doublewords of arrived datagrams that a node holds, with one more for each as its heading.
pub const INBOX_DWORDS: usize = 512;

/// The bits of `occupied`.
pub const QUEUES: &[&str] = &["queue_entries", "events", "datagram_out", "datagram_in"];

/// A ring has a slot more than its queue has entries, for the mark of an overflow.
pub const fn ring_bytes(entries: u64) -> u64 {
    (entries + 1) * ENTRY_BYTES
}

/// Where in the doorbell BAR a queue's page lies. Its owner stores [`Reader::taken`] there, as 32
/// bits. A node has as many queues as contexts.
pub const fn queue_doorbell(contexts: usize, queue: u16) -> u64 {
    (contexts.next_power_of_two() as u64 + queue as u64) * PAGE_BYTES
}

/// Events that a node holds: one for each work queue, completion queue and fault, and as many again.
pub const fn event_depth(contexts: usize) -> usize {
    (8 * contexts).next_multiple_of(512)
}

layout! {
    /// An entry of a completion queue.
    pub mod entry {
        /// How many entries came before this one, modulo 2^16.
        NUMBER: 31..=16,
        /// Set in every entry, so that a ring of zeros is empty.
        VALID: 15,
        /// The queue was full, and completions from this one on were not entered.
        OVERFLOW: 13,
        /// The completion is on the receive queue.
        RECEIVE: 12,
        /// The VI's context.
        VI: 11..=0,
    }

    /// The first doubleword of a datagram that has arrived.
    pub mod heading {
        /// The node that sent it.
        SOURCE: 31..=16,
        /// Its length. The bytes follow, padded to whole doublewords.
        BYTES: 8..=0,
    }
}

codes! {
    /// What a driver can do to completion queues.
    QueueCommand {
        /// Starts the queue, empty, on the ring of `QUEUE_RING` and `QUEUE_SHAPE`. With no entries
        /// it is closed.
        Open,
        /// The queue's next entry raises an event.
        ArmQueue,
        /// Completions of the work queue go to the queue from now on.
        Bind,
        /// They go to no queue, and the work queue is not armed.
        Unbind,
        /// The work queue's next completion raises an event.
        ArmWork,
        /// Closes every queue and unbinds every work queue, as a reset does.
        Clear,
    }
}

codes! {
    /// What an event tells.
    EventKind {
        /// There is no event.
        None,
        /// An armed send queue has completed a descriptor.
        Sent,
        /// An armed receive queue has.
        Received,
        /// An armed completion queue has a new entry.
        Entered,
        /// A completion queue was full. Told once after each `Open`.
        Overflowed,
        /// The node may not write a completion queue's ring. Told once for each ring, and to wake
        /// a sleeper.
        RingRefused,
        /// A fault has broken a VI. `DETAIL` is the fault.
        Broke,
        /// A datagram has ended. `INDEX` is its cookie, and `DETAIL` its status.
        DatagramEnded,
        /// The event queue was full, and some events are missing.
        Lost,
        /// Links have gone down, or are usable again. `DETAIL` has a bit for each of those, and
        /// `INDEX` one for each link that is usable now.
        LinksChanged,
        /// The inbox of errands was armed, and holds an answer.
        ErrandArrived,
    }
}

/// How a datagram ends, besides [`crate::transport::status`].
pub mod datagram_status {
    pub const DELIVERED: u64 = 0;
    /// The peer's inbox had no room.
    pub const FULL: u64 = 1;
    /// The transport had no room, and nothing was sent.
    pub const BUSY: u64 = 2;
}

/// What a completion queue's ring holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Completed {
        vi: u16,
        receive: bool,
    },
    /// Some completions are missing here. Their descriptors have their Status all the same.
    Overflow,
}

impl Entry {
    pub fn encode(self, number: u16) -> u32 {
        let fields = match self {
            Self::Completed { vi, receive } => {
                entry::VI.put(vi.into()) | entry::RECEIVE.put(receive.into())
            }
            Self::Overflow => entry::OVERFLOW.mask(),
        };
        (fields | entry::VALID.mask() | entry::NUMBER.put(number.into())) as u32
    }
}

/// The owner's place in a ring, which starts as zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reader {
    bytes: u64,
    offset: u64,
    taken: u16,
}

impl Reader {
    pub fn new(entries: u64) -> Self {
        Self { bytes: ring_bytes(entries), offset: 0, taken: 0 }
    }

    /// Where in the ring the next entry will appear.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Entries taken so far, modulo 2^16. Storing it to the doorbell frees their slots.
    pub fn taken(&self) -> u32 {
        self.taken.into()
    }

    /// Judges the word at [`offset`](Self::offset), and moves past it if it is a new entry.
    pub fn take(&mut self, word: u32) -> Option<Entry> {
        let word = u64::from(word);
        if !entry::VALID.is_set(word) || entry::NUMBER.get(word) != u64::from(self.taken) {
            return None;
        }
        self.taken = self.taken.wrapping_add(1);
        self.offset = (self.offset + ENTRY_BYTES) % self.bytes;
        Some(if entry::OVERFLOW.is_set(word) {
            Entry::Overflow
        } else {
            Entry::Completed {
                vi: entry::VI.get(word) as u16,
                receive: entry::RECEIVE.is_set(word),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reader_takes_each_entry_once_while_its_numbers_wrap() {
        for entries in [1, 6, MAX_QUEUE_ENTRIES] {
            let (mut ring, mut reader) = (vec![0; entries as usize + 1], Reader::new(entries));
            for number in 0..140_000 {
                let slot = (reader.offset() / ENTRY_BYTES) as usize;
                assert_eq!((slot, reader.take(ring[slot])), (number % ring.len(), None));
                let entry = Entry::Completed { vi: number as u16 % 4096, receive: number % 3 == 0 };
                ring[slot] = entry.encode(number as u16);
                assert_eq!(reader.take(ring[slot]), Some(entry));
            }
        }
    }
}
