//! Finds packets in the words that a cable carries.

use std::fmt;

use super::{Echo, FIRST_RESERVED_ID, MAX_WORDS, Packet, Word, flags, header};
use crate::crc::{self, Check};

/// Something whole that a cable carried.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoded {
    /// Holds the [`idle`](super::idle) fields.
    Idle(u64),
    Send(Packet, Check),
    Echo(Echo, Check),
    Init([u64; 2], Check),
    Sync,
    /// This many words that fit no format.
    Damaged(usize),
}

impl fmt::Display for Decoded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let note = |check: &Check| match check {
            Check::Good => "",
            Check::Stomped => " (stomped)",
            Check::Bad => " (bad CRC)",
        };
        match self {
            Self::Idle(fields) => write!(f, "idle {fields:02x}"),
            Self::Send(packet, check) => write!(f, "{packet}{}", note(check)),
            Self::Echo(echo, check) => write!(f, "{echo}{}", note(check)),
            Self::Init([first, _], check) => {
                write!(f, "init candidate={}{}", header::SOURCE.get(*first), note(check))
            }
            Self::Sync => f.write_str("sync"),
            Self::Damaged(words) => write!(f, "damaged words={words}"),
        }
    }
}

/// Takes a cable's words one at a time. Any sequence is accepted.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    words: Vec<u64>,
    in_sync: bool,
}

impl Decoder {
    /// What `word` completes, if anything.
    pub fn push(&mut self, word: Word) -> Option<Decoded> {
        let flag = u64::from(word.flag);
        if std::mem::take(&mut self.in_sync) {
            return Some(if word == Word::default() { Decoded::Sync } else { Decoded::Damaged(2) });
        }
        if self.words.is_empty() && flag != flags::SEND {
            self.in_sync = flag == flags::SYNC;
            return (!self.in_sync).then(|| lone_word(word).unwrap_or(Decoded::Damaged(1)));
        }
        self.words.push(word.data);
        if flag == flags::SEND && self.words.len() < MAX_WORDS {
            return None;
        }
        let whole = if flag == flags::NONE { packet(&self.words) } else { None };
        let decoded = whole.unwrap_or(Decoded::Damaged(self.words.len()));
        self.words.clear();
        Some(decoded)
    }
}

fn lone_word(word: Word) -> Option<Decoded> {
    if u64::from(word.flag) == flags::ECHO {
        Echo::decode(word.data).map(|echo| Decoded::Echo(echo, crc::check(&[word.data])))
    } else {
        word.as_idle().map(Decoded::Idle)
    }
}

fn packet(words: &[u64]) -> Option<Decoded> {
    if header::TARGET.get(words[0]) >= FIRST_RESERVED_ID {
        words.try_into().ok().map(|init| Decoded::Init(init, crc::check(words)))
    } else {
        Packet::decode(words).map(|packet| Decoded::Send(packet, crc::check(words)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::{SYNC, command};

    fn decode(words: impl IntoIterator<Item = Word>) -> Vec<Decoded> {
        let mut decoder = Decoder::default();
        words.into_iter().filter_map(|word| decoder.push(word)).collect()
    }

    #[test]
    fn packets_need_no_idle_between_them() {
        let packet = Packet { command: command::NWRITE16, data: vec![7; 16], ..Packet::default() };
        let mut words: Vec<Word> = Word::frame(&packet.encode()).collect();
        words.extend(Word::frame(&[packet.echo().encode()]));
        words.extend([Word { data: SYNC, flag: flags::SYNC as u8 }, Word::default()]);
        words.push(Word::idle(4));
        let echo = Decoded::Echo(packet.echo(), Check::Good);
        let send = Decoded::Send(packet, Check::Good);
        assert_eq!(decode(words), [send, echo, Decoded::Sync, Decoded::Idle(4)]);
    }

    #[test]
    fn stuck_flags_are_cut_at_the_longest_packet() {
        let stuck = [Word { data: !0, flag: 0xF }; 2 * MAX_WORDS];
        assert_eq!(decode(stuck), [Decoded::Damaged(MAX_WORDS), Decoded::Damaged(MAX_WORDS)]);
        assert_eq!(decode([Word::default()]), [Decoded::Damaged(1)]);
    }
}
