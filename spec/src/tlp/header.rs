//! TLP headers as values.

use super::{completion_head, completion_route, config_target, head, kind, status};
use std::fmt;

/// What a completion repeats from its request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transaction {
    pub requester: u16,
    /// Up to 10 bits.
    pub tag: u16,
    pub class: u8,
    pub attributes: u8,
}

/// The header of a memory, I/O, configuration or atomic request, or of a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// One of [`kind`].
    pub kind: u64,
    pub has_data: bool,
    pub poisoned: bool,
    pub transaction: Transaction,
    /// A multiple of 4. In a configuration request, a [`config_target`].
    pub address: u64,
    /// Doublewords read or carried, up to 1,024.
    pub dwords: usize,
    pub first_enables: u8,
    pub last_enables: u8,
}

/// The header of a completion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    pub transaction: Transaction,
    pub completer: u16,
    /// One of [`status`].
    pub status: u64,
    /// It answers a locked read.
    pub locked: bool,
    pub poisoned: bool,
    /// Bytes that the request still lacked before this completion, from 1 to 4,096.
    pub byte_count: usize,
    pub lower_address: u8,
    /// Doublewords carried, or 0.
    pub dwords: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    Request(Request),
    Completion(Completion),
}

/// Why some doublewords are not a TLP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Malformed {
    ShortHeader,
    Prefix,
    /// A memory request below 4 GiB must have a header of three doublewords, as must a completion.
    NeedlessLongHeader,
    Length {
        stated: usize,
        carried: usize,
    },
}

impl Request {
    /// A read of `bytes` bytes; of none, if 0.
    pub fn memory_read(address: u64, bytes: usize) -> Self {
        let lane = address as usize % 4;
        let dwords = (lane + bytes).div_ceil(4).max(1);
        let first = 0xF << lane & 0xF;
        let last = 0xF >> (dwords * 4 - lane - bytes);
        Self {
            kind: kind::MEMORY,
            address: address & !3,
            dwords,
            first_enables: if dwords == 1 { first & last } else { first },
            last_enables: if dwords == 1 { 0 } else { last },
            ..Self::default()
        }
    }

    pub fn memory_write(address: u64, bytes: usize) -> Self {
        Self { has_data: true, ..Self::memory_read(address, bytes) }
    }

    /// A read within one doubleword of the configuration space of the function `id`.
    pub fn config_read(id: u16, offset: u64, bytes: usize) -> Self {
        let target =
            u64::from(id) << config_target::FUNCTION.lsb | config_target::OFFSET.put(offset);
        Self { kind: kind::CONFIG, ..Self::memory_read(target, bytes) }
    }

    pub fn config_write(id: u16, offset: u64, bytes: usize) -> Self {
        Self { has_data: true, ..Self::config_read(id, offset, bytes) }
    }

    pub fn is_message(&self) -> bool {
        self.kind & !7 == kind::MESSAGE
    }

    /// Whether it gets no completion.
    pub fn is_posted(&self) -> bool {
        self.is_message() || (self.kind == kind::MEMORY && self.has_data)
    }

    /// The address of the first enabled byte.
    pub fn first_byte(&self) -> u64 {
        self.address + u64::from(self.first_enables.trailing_zeros() % 4)
    }

    /// The bytes from the first enabled one to the last; 1 if none is.
    pub fn byte_count(&self) -> usize {
        // A message may have no doublewords at all.
        let further = self.dwords.saturating_sub(1);
        let last = if further == 0 { self.first_enables } else { self.last_enables };
        let end = further * 4 + (last | 1).ilog2() as usize + 1;
        end - self.first_byte() as usize % 4
    }

    /// The header of the first completion, less its data.
    pub fn completion(&self, completer: u16, status: u64) -> Completion {
        let (byte_count, lower_address) = match self.kind {
            kind::MEMORY | kind::LOCKED_READ => (self.byte_count(), self.first_byte() as u8 & 0x7F),
            kind::FETCH_ADD | kind::SWAP => (self.dwords * 4, 0),
            kind::COMPARE_SWAP => (self.dwords * 2, 0),
            _ => (4, 0),
        };
        Completion {
            transaction: self.transaction,
            completer,
            status,
            locked: self.kind == kind::LOCKED_READ,
            byte_count,
            lower_address,
            ..Completion::default()
        }
    }

    /// Appends the header's doublewords.
    pub fn encode(&self, dwords: &mut Vec<u32>) {
        let long = self.address >> 32 != 0 || self.is_message();
        let word = self.transaction.first_dword(self.kind, self.dwords, self.poisoned)
            | head::LONG.put(long.into())
            | head::HAS_DATA.put(self.has_data.into())
            | head::FIRST_ENABLES.put(self.first_enables.into())
            | head::LAST_ENABLES.put(self.last_enables.into())
            | head::TAG.put(u64::from(self.transaction.tag & 0xFF))
            | head::REQUESTER.put(self.transaction.requester.into());
        dwords.extend([word as u32, (word >> 32) as u32]);
        dwords.extend(long.then_some((self.address >> 32) as u32));
        dwords.push(self.address as u32);
    }

    fn decode(word: u64, address: u64) -> Self {
        let mut request = Self {
            kind: head::KIND.get(word),
            has_data: head::HAS_DATA.is_set(word),
            poisoned: head::POISONED.is_set(word),
            transaction: Transaction::decode(word, head::REQUESTER.get(word), head::TAG.get(word)),
            address: address & !3,
            dwords: length(word),
            first_enables: head::FIRST_ENABLES.get(word) as u8,
            last_enables: head::LAST_ENABLES.get(word) as u8,
        };
        if request.is_message() && !request.has_data {
            request.dwords = 0;
        }
        request
    }
}

impl Completion {
    pub fn is_success(&self) -> bool {
        self.status == status::SUCCESS
    }

    /// Appends the header's doublewords.
    pub fn encode(&self, dwords: &mut Vec<u32>) {
        let kind = if self.locked { kind::LOCKED_COMPLETION } else { kind::COMPLETION };
        let word = self.transaction.first_dword(kind, self.dwords, self.poisoned)
            | head::HAS_DATA.put((self.dwords > 0).into())
            | completion_head::BYTE_COUNT.put(self.byte_count as u64 % 4096)
            | completion_head::STATUS.put(self.status)
            | completion_head::COMPLETER.put(self.completer.into());
        let route = completion_route::LOWER_ADDRESS.put(self.lower_address.into())
            | completion_route::TAG.put(u64::from(self.transaction.tag & 0xFF))
            | completion_route::REQUESTER.put(self.transaction.requester.into());
        dwords.extend([word as u32, (word >> 32) as u32, route as u32]);
    }

    fn decode(word: u64, route: u64) -> Self {
        let requester = completion_route::REQUESTER.get(route);
        Self {
            transaction: Transaction::decode(word, requester, completion_route::TAG.get(route)),
            completer: completion_head::COMPLETER.get(word) as u16,
            status: completion_head::STATUS.get(word),
            locked: head::KIND.get(word) == kind::LOCKED_COMPLETION,
            poisoned: head::POISONED.is_set(word),
            byte_count: (completion_head::BYTE_COUNT.get(word) as usize + 4095) % 4096 + 1,
            lower_address: completion_route::LOWER_ADDRESS.get(route) as u8,
            dwords: if head::HAS_DATA.is_set(word) { length(word) } else { 0 },
        }
    }
}

impl Header {
    /// Splits a whole TLP into its header and its payload.
    pub fn decode(dwords: &[u32]) -> Result<(Self, &[u32]), Malformed> {
        let &[first, second, third, ..] = dwords else { return Err(Malformed::ShortHeader) };
        let word = u64::from(second) << 32 | u64::from(first);
        if head::PREFIX.is_set(word) {
            return Err(Malformed::Prefix);
        }
        let long = head::LONG.is_set(word);
        let (header, rest) =
            dwords.split_at_checked(3 + usize::from(long)).ok_or(Malformed::ShortHeader)?;
        let tail = header[2..].iter().fold(0, |high, &low| high << 32 | u64::from(low));

        let payload = if head::HAS_DATA.is_set(word) { length(word) } else { 0 };
        let stated = payload + head::DIGEST.get(word) as usize;
        if rest.len() != stated {
            return Err(Malformed::Length { stated, carried: rest.len() });
        }
        let header = match head::KIND.get(word) {
            kind::COMPLETION | kind::LOCKED_COMPLETION if long => {
                Err(Malformed::NeedlessLongHeader)
            }
            kind::MEMORY if long && third == 0 => Err(Malformed::NeedlessLongHeader),
            kind::COMPLETION | kind::LOCKED_COMPLETION => {
                Ok(Self::Completion(Completion::decode(word, tail)))
            }
            _ => Ok(Self::Request(Request::decode(word, tail))),
        }?;
        Ok((header, &rest[..payload]))
    }
}

impl Transaction {
    fn first_dword(&self, kind: u64, dwords: usize, poisoned: bool) -> u64 {
        head::LENGTH.put(dwords as u64 % 1024)
            | head::ATTRIBUTES.put(self.attributes.into())
            | head::POISONED.put(poisoned.into())
            | head::TAG_8.put(u64::from(self.tag >> 8 & 1))
            | head::CLASS.put(self.class.into())
            | head::TAG_9.put(u64::from(self.tag >> 9))
            | head::KIND.put(kind)
    }

    fn decode(word: u64, requester: u64, low_tag: u64) -> Self {
        Self {
            requester: requester as u16,
            tag: (head::TAG_9.get(word) << 9 | head::TAG_8.get(word) << 8 | low_tag) as u16,
            class: head::CLASS.get(word) as u8,
            attributes: head::ATTRIBUTES.get(word) as u8,
        }
    }
}

fn length(word: u64) -> usize {
    (head::LENGTH.get(word) as usize + 1023) % 1024 + 1
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ShortHeader => f.write_str("it ends inside its header"),
            Self::Prefix => f.write_str("it starts with a prefix"),
            Self::NeedlessLongHeader => f.write_str("its header must have three doublewords"),
            Self::Length { stated, carried } => {
                write!(f, "its header promises {stated} more doublewords, but {carried} follow")
            }
        }
    }
}

impl std::error::Error for Malformed {}
