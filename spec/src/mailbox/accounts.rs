//! A process's accounts of its slots and its ring.

use super::{
    Address, CELL_BYTES, Failure, LAST_WORD, MAX_BYTES, SLOTS, bell, credit, heading, start,
};

/// One store to the doorbell page, which sends a message.
#[derive(Clone, Copy, Debug)]
pub struct Posting {
    image: [u8; CELL_BYTES as usize],
    start: usize,
    slot: u8,
}

impl Posting {
    /// Where in the page it begins.
    pub fn offset(&self) -> u64 {
        u64::from(self.slot) * CELL_BYTES + self.start as u64
    }

    pub fn bytes(&self) -> &[u8] {
        &self.image[self.start..]
    }
}

/// The owner's account of its slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Writer {
    sent: u8,
    ended: u8,
}

impl Writer {
    /// Messages that have been posted, and whose end has not been [taken](Self::take_ending).
    pub fn open(&self) -> u8 {
        self.sent.wrapping_sub(self.ended)
    }

    /// Takes the next slot, if it is free.
    ///
    /// # Panics
    /// If there are over [`MAX_BYTES`], or the address does not fit a [`bell`].
    pub fn post(&mut self, to: Address, bytes: &[u8]) -> Option<Posting> {
        assert!(bytes.len() <= MAX_BYTES, "the message is too long for a mailbox");
        if self.open() == SLOTS {
            return None;
        }
        let bell = bell::KEY.put(to.key.into())
            | bell::MAILBOX.put(to.mailbox.into())
            | bell::NODE.put(to.node.into())
            | bell::BYTES.put(bytes.len() as u64);
        let (mut image, start) = ([0; CELL_BYTES as usize], start(bytes.len()) as usize);
        image[start..][..bytes.len()].copy_from_slice(bytes);
        image[LAST_WORD as usize..].copy_from_slice(&bell.to_le_bytes());
        let slot = self.sent % SLOTS;
        self.sent = self.sent.wrapping_add(1);
        Some(Posting { image, start, slot })
    }

    /// Judges the word at [`CREDIT`](super::CREDIT), and frees the oldest message's slot if that has ended.
    pub fn take_ending(&mut self, word: u32) -> Option<Result<(), Failure>> {
        let word = u64::from(word);
        if self.open() == 0 || credit::ENDED.get(word) == credit::ENDED.get(self.ended.into()) {
            return None;
        }
        let status = credit::STATUSES.get(word) >> (4 * (self.ended % SLOTS)) & 0xF;
        self.ended = self.ended.wrapping_add(1);
        Some(Failure::of(status).map_or(Ok(()), Err))
    }
}

/// A message in a ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub node: u16,
    pub mailbox: u8,
    /// Where in the ring its bytes lie.
    pub offset: u64,
    pub bytes: usize,
}

/// The owner's place in a ring, which starts as zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reader {
    cells: u16,
    taken: u16,
    reported: u16,
}

impl Reader {
    pub fn new(cells: u64) -> Self {
        Self { cells: cells as u16, taken: 0, reported: 0 }
    }

    /// Where in the ring the next heading will appear.
    pub fn offset(&self) -> u64 {
        u64::from(self.taken % self.cells) * CELL_BYTES + LAST_WORD
    }

    /// Judges the word at [`offset`](Self::offset), and moves past it if it is a new heading.
    pub fn take(&mut self, word: u64) -> Option<Arrival> {
        if !heading::VALID.is_set(word) || heading::NUMBER.get(word) != u64::from(self.taken) {
            return None;
        }
        let bytes = MAX_BYTES.min(heading::BYTES.get(word) as usize);
        let offset = self.offset() - LAST_WORD + start(bytes);
        self.taken = self.taken.wrapping_add(1);
        let (node, mailbox) = (heading::NODE.get(word) as u16, heading::MAILBOX.get(word) as u8);
        Some(Arrival { node, mailbox, offset, bytes })
    }

    /// What to store at [`TAKEN`](super::TAKEN) once the messages taken have been read. One store frees a
    /// quarter of the ring, so there is mostly nothing.
    pub fn report(&mut self) -> Option<u32> {
        (self.taken.wrapping_sub(self.reported) >= self.cells / 4).then(|| {
            self.reported = self.taken;
            self.taken.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{MAX_CELLS, MIN_CELLS};
    use super::*;

    const TO: Address = Address { node: 0x1234, mailbox: 0x15, key: 0xabcdef };

    #[test]
    fn a_message_ends_just_before_its_bell() {
        let mut writer = Writer::default();
        writer.post(TO, &[]).unwrap();
        let posting = writer.post(TO, b"123456789").unwrap();
        assert_eq!(posting.offset(), 128 + 104);
        assert_eq!(posting.bytes(), b"123456789\0\0\0\0\0\0\0\x09\0\x34\x12\x15\xef\xcd\xab");
    }

    #[test]
    fn each_ending_frees_one_slot_and_has_its_own_status() {
        let mut writer = Writer::default();
        for round in 0..200 {
            assert_eq!((0..9).map_while(|_| writer.post(TO, &[])).count(), 4);
            assert_eq!(writer.take_ending(0x9850_0000 | (round * 4 % 8)), None);
            let credit = 0x9850_0000 | ((round + 1) * 4 % 8);
            let failures = [Failure::RingRefused, Failure::Unreachable, Failure::NoSuchNode];
            let endings = std::iter::from_fn(|| writer.take_ending(credit));
            assert!(endings.eq([Ok(())].into_iter().chain(failures.map(Err))));
        }
    }

    #[test]
    fn reader_takes_each_heading_once_while_its_numbers_wrap() {
        for cells in [MIN_CELLS, MAX_CELLS] {
            let (mut ring, mut reader) = (vec![0; cells as usize], Reader::new(cells));
            for number in 0..140_000 {
                let cell = number % cells;
                assert_eq!(reader.offset(), cell * 128 + 120);
                assert_eq!(reader.take(ring[cell as usize]), None);
                ring[cell as usize] = 1 << 63 | (number & 0xffff) << 40 | 0x03_0007_0011;
                let arrival = Arrival { node: 7, mailbox: 3, offset: cell * 128 + 96, bytes: 17 };
                assert_eq!(reader.take(ring[cell as usize]), Some(arrival));
                let is_due = (number + 1) % (cells / 4) == 0;
                assert_eq!(reader.report(), is_due.then_some((number as u32 + 1) & 0xffff));
            }
        }
    }
}
