//! Gives damaged words to the design's own link receiver, and compares what it accepts with what was
//! sent. A receiver's verdict depends on nothing before the packet, so one serves every cable.

use scivia_spec::crc::HEADER_MASK;
use scivia_spec::packet::{Word, flags, idle};

use crate::{Build, Fault, Instance, ModelError, Port, Rtl};

const IDLE: Word = Word::idle(idle::RUNNING.mask());

/// One word's way over a cable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    /// Absent if nothing drove the cable.
    pub sent: Option<Word>,
    pub arrived: Word,
}

impl Crossing {
    pub fn intact(word: Word) -> Self {
        Self { sent: Some(word), arrived: word }
    }

    pub fn is_intact(self) -> bool {
        self.sent == Some(self.arrived)
    }
}

/// Counts of the packets and echoes, as the receiver framed them, that were not as sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Verdicts {
    pub caught: u64,
    /// Accepted, and wrong only in an outvoted flag or in a bit that the CRC leaves out.
    pub harmless: u64,
    /// Accepted, and corrupt.
    pub passed: u64,
}

pub(crate) struct Judge {
    receiver: Instance,
    rx: [Port; 2],
    first: Port,
    last: Port,
    echo: Port,
    good: Port,
    passing: [Port; 3],
}

impl Judge {
    pub fn new(rtl: &Rtl, seed: u64) -> Result<Self, ModelError> {
        let model = rtl.build("receiver", Build::Fast)?;
        let (mut receiver, reset) = (model.instance(seed), model.port("rst")?);
        // No packet is for this id, so all pass on.
        receiver.set(model.port("node_id")?, u16::MAX.into());
        receiver.set(reset, 1);
        // A fault stays with the instance, and shows at the next tick.
        (0..crate::verilator::RESET_CYCLES).for_each(|_| _ = receiver.tick());
        receiver.set(reset, 0);
        let port = |name| model.port(name);
        Ok(Self {
            receiver,
            rx: [port("rx_data")?, port("rx_flag")?],
            first: port("word_first")?,
            last: port("word_last")?,
            echo: port("word_echo")?,
            good: port("good")?,
            passing: [port("passing_idle")?, port("passing_data")?, port("passing_flag")?],
        })
    }

    /// Judges words that begin between packets. An idle follows, to end whatever they leave open.
    pub fn hear(&mut self, words: &[Crossing], verdicts: &mut Verdicts) -> Result<(), Fault> {
        let mut start = 0;
        for index in 0..=words.len() {
            self.feed(words.get(index).map_or(IDLE, |word| word.arrived))?;
            let is_echo = self.is_set(self.echo);
            if is_echo || self.is_set(self.first) {
                start = index;
            }
            if !(is_echo || self.is_set(self.last)) {
                continue;
            }
            let packet = words.get(start..=index).filter(|_| begins_packet(words, start));
            if packet.is_some_and(|packet| packet.iter().all(|word| word.is_intact())) {
                continue;
            }
            *match self.is_set(self.good) {
                false => &mut verdicts.caught,
                true if packet.is_some_and(is_as_sent) => &mut verdicts.harmless,
                true => &mut verdicts.passed,
            } += 1;
        }
        Ok(())
    }

    /// Replaces what has arrived by what the receiver passes on to the next cable, stomps included.
    pub fn relay(&mut self, words: &mut [Crossing]) -> Result<(), Fault> {
        for index in 0..=words.len() {
            self.feed(words.get(index).map_or(IDLE, |word| word.arrived))?;
            let [is_idle, data, flag] = self.passing.map(|port| self.receiver.get(port));
            if let Some(earlier) = index.checked_sub(1) {
                words[earlier].arrived =
                    if is_idle == 1 { IDLE } else { Word { data, flag: flag as u8 } };
            }
        }
        Ok(())
    }

    fn feed(&mut self, word: Word) -> Result<(), Fault> {
        self.receiver.set(self.rx[0], word.data);
        self.receiver.set(self.rx[1], word.flag.into());
        self.receiver.tick()
    }

    fn is_set(&self, port: Port) -> bool {
        self.receiver.get(port) == 1
    }
}

/// Whether the sender, too, was between packets before this word.
fn begins_packet(words: &[Crossing], index: usize) -> bool {
    let before = words[..index].last().and_then(|word| word.sent);
    before.is_none_or(|word| u64::from(word.flag) != flags::SEND)
}

/// Whether these words were sent as one packet, with the same bits wherever the CRC looks.
fn is_as_sent(packet: &[Crossing]) -> bool {
    let arrived = Vec::from_iter(packet.iter().map(|word| word.arrived.data));
    Word::frame(&arrived).zip(packet).enumerate().all(|(index, (framed, word))| {
        let covered = if index == 0 { HEADER_MASK } else { u64::MAX };
        word.sent.is_some_and(|sent| {
            sent.flag == framed.flag && (sent.data ^ framed.data) & covered == 0
        })
    })
}
