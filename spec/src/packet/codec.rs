//! Packets as values, to and from their words.

use std::fmt;

use super::{command, echo, header, phase, request};
use crate::{crc, steward};

/// A request or a response.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    pub target: u16,
    pub source: u16,
    pub command: u64,
    pub control: u16,
    pub phase: u64,
    pub old: bool,
    /// A request's offset; a response's status, forwId and backId.
    pub offset: u64,
    pub extended: Option<[u8; command::EXTENDED_BYTES]>,
    /// Lowest address first.
    pub data: Vec<u8>,
}

impl Packet {
    /// The words, with the CRC. Data shorter than the command's size are padded with zeros.
    ///
    /// # Panics
    /// If the command is unassigned, or a field or the data do not fit.
    pub fn encode(&self) -> Vec<u64> {
        let size = command::data_bytes(self.command).expect("the command is unassigned");
        assert!(self.data.len() <= size, "the data are longer than the command allows");
        let first = header::TARGET.put(self.target.into())
            | header::PHASE.put(self.phase)
            | header::OLD.put(self.old.into())
            | header::EXTENDED.put(self.extended.is_some().into())
            | header::COMMAND.put(self.command)
            | header::SOURCE.put(self.source.into())
            | header::CONTROL.put(self.control.into());
        let mut bytes = first.to_be_bytes().to_vec();
        bytes.extend(&request::OFFSET.put(self.offset).to_be_bytes()[..6]);
        bytes.extend(self.extended.iter().flatten());
        bytes.extend(&self.data);
        bytes.resize(bytes.len() + size - self.data.len() + 2, 0);
        let mut words: Vec<u64> =
            bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes).collect();
        crc::seal(&mut words);
        words
    }

    /// The packet, if `words` are as many as their command says. The CRC is not checked.
    pub fn decode(words: &[u64]) -> Option<Self> {
        let &first = words.first()?;
        let command = header::COMMAND.get(first);
        let extended = header::EXTENDED.is_set(first);
        if header::ECHO.is_set(first) || command::words(command, extended)? != words.len() {
            return None;
        }
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        let payload = &bytes[14..bytes.len() - 2];
        let (extension, data) = payload.split_at(usize::from(extended) * command::EXTENDED_BYTES);
        Some(Self {
            target: header::TARGET.get(first) as u16,
            source: header::SOURCE.get(first) as u16,
            command,
            control: header::CONTROL.get(first) as u16,
            phase: header::PHASE.get(first),
            old: header::OLD.is_set(first),
            offset: request::OFFSET.get(words[1]),
            extended: extension.try_into().ok(),
            data: data.to_vec(),
        })
    }

    pub fn is_response(&self) -> bool {
        command::is_response(self.command)
    }

    /// The echo which says that this packet was taken.
    pub fn echo(&self) -> Echo {
        Echo {
            target: self.source,
            source: self.target,
            response: self.is_response(),
            transaction: header::TRANSACTION.get(self.control.into()),
            ..Echo::default()
        }
    }
}

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { source, target, control, offset, .. } = self;
        let name = command::name(self.command);
        write!(f, "{name} {source}->{target}")?;
        if command::is_steward(self.command) {
            steward::list(f, self)?;
        } else {
            write!(f, " control={control:04x} offset={offset:012x}")?;
        }
        f.write_str(if self.extended.is_some() { " extended" } else { "" })?;
        f.write_str(["", " DOTRY", " RETRY_A", " RETRY_B"][self.phase as usize & 3])?;
        f.write_str(if self.old { " old" } else { "" })
    }
}

/// A receiver's answer to a [`Packet`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Echo {
    /// The source of the packet that is answered.
    pub target: u16,
    pub source: u16,
    pub phase: u64,
    pub old: bool,
    pub busy: bool,
    pub response: bool,
    pub transaction: u64,
}

impl Echo {
    /// The word, with the CRC.
    pub fn encode(&self) -> u64 {
        let mut word = [echo::TARGET.put(self.target.into())
            | echo::PHASE.put(self.phase)
            | echo::OLD.put(self.old.into())
            | echo::ECHO.put(1)
            | echo::BUSY.put(self.busy.into())
            | echo::RESPONSE.put(self.response.into())
            | echo::TRANSACTION.put(self.transaction)
            | echo::SOURCE.put(self.source.into())];
        crc::seal(&mut word);
        word[0]
    }

    /// The echo, if `word` says that it is one. The CRC is not checked.
    pub fn decode(word: u64) -> Option<Self> {
        echo::ECHO.is_set(word).then(|| Self {
            target: echo::TARGET.get(word) as u16,
            source: echo::SOURCE.get(word) as u16,
            phase: echo::PHASE.get(word),
            old: echo::OLD.is_set(word),
            busy: echo::BUSY.is_set(word),
            response: echo::RESPONSE.is_set(word),
            transaction: echo::TRANSACTION.get(word),
        })
    }
}

impl fmt::Display for Echo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { source, target, transaction, .. } = self;
        let verdict = match (self.busy, self.phase) {
            (false, phase::DONE) => "DONE",
            (false, _) => "NONE",
            (true, phase::RETRY_A) => "BUSY_A",
            (true, phase::RETRY_B) => "BUSY_B",
            (true, _) => "BUSY_D",
        };
        let kind = if self.response { "response" } else { "request" };
        write!(f, "echo {source}->{target} {kind}={transaction:02x} {verdict}")?;
        f.write_str(if self.old { " old" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_and_its_echo_have_the_documented_words() {
        let read = Packet {
            target: 2,
            source: 1,
            command: command::READSB + 3,
            control: 0x1F,
            offset: 0xFFFF_F000_0008,
            ..Packet::default()
        };
        assert_eq!(read.encode(), [0x0002_0003_0001_001F, 0xFFFF_F000_0008_B4D8]);
        assert_eq!(read.echo().encode(), 0x0001_011F_0002_93F5);
        assert_eq!(Echo::decode(0x0001_011F_0002_93F5), Some(read.echo()));
    }

    #[test]
    fn data_start_in_the_last_symbol_of_the_second_word() {
        let response = Packet {
            target: 1,
            source: 2,
            command: command::RESPONSE16,
            control: 0x1F,
            data: vec![1, 2, 3, 4],
            ..Packet::default()
        };
        assert_eq!(response.encode(), [0x0001_007D_0002_001F, 0x0102, 0x0304 << 48, 0x3D08]);
    }

    #[test]
    fn every_format_decodes_to_what_was_encoded() {
        for command in 0..=header::COMMAND.max() {
            let Some(size) = command::data_bytes(command) else { continue };
            for extended in [None, Some(*b"sixteen bytes...")] {
                let data = (0..size).map(|byte| byte as u8).collect();
                let packet = Packet { command, extended, data, phase: 2, ..Packet::default() };
                let words = packet.encode();
                assert_eq!(Packet::decode(&words), Some(packet));
                assert_eq!(Packet::decode(&words[..words.len() - 1]), None);
            }
        }
    }
}
