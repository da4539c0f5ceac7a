//! Makes packets with good CRCs: sound enough to pass the transport, and wrong in any other way.

use std::ops::Range;

use scivia_spec::coherence::{Step, offset};
use scivia_spec::export::{self, LONG_READ};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::packet::command::{self, DATA_SIZES, EXTENDED_BYTES};
use scivia_spec::packet::{MAX_WORDS, Packet, header, request};
use scivia_spec::transport::{LANES, acknowledgement, control, lane};
use scivia_spec::{crc, via};

use super::Tally;
use super::dice::Dice;

/// A packet before its lane and number. Bytes that it does not give are random.
#[derive(Clone, Default)]
pub(super) struct Draft {
    pub command: u64,
    pub offset: u64,
    pub extension: Option<[u64; 2]>,
}

/// The rogue's half of the transport.
pub(super) struct Forger {
    /// The ids in its headers.
    ids: u64,
    victim: u16,
    /// For each lane, once it is open.
    flows: [Option<Flow>; LANES],
}

/// Goes back when it is told to, but keeps to no window.
#[derive(Default)]
struct Flow {
    /// The number of the first request.
    base: u64,
    requests: Vec<Draft>,
    sent: usize,
    /// The request that it last went back to.
    rewound: Option<usize>,
}

impl Forger {
    pub fn new(source: usize, victim: usize) -> Self {
        let ids = header::TARGET.put(victim as u64) | header::SOURCE.put(source as u64);
        Self { ids, victim: victim as u16, flows: Default::default() }
    }

    pub fn is_open(&self, lane: u64) -> bool {
        self.flows[lane as usize].is_some()
    }

    /// Queues a request. Gives what goes at once instead, if the lane is not open or it takes no number.
    pub fn request(&mut self, dice: &mut Dice, lane: u64, draft: Draft) -> Option<Vec<u64>> {
        let unnumbered = match &mut self.flows[lane as usize] {
            None => Draft { command: command::OPEN, ..Draft::default() },
            Some(_) if matches!(draft.command, command::OPEN | command::PROBE) => draft,
            Some(flow) => {
                flow.requests.push(draft);
                return None;
            }
        };
        let number = dice.below(control::SEQUENCE.max());
        Some(self.words(dice, lane, number, unnumbered))
    }

    /// The next request to send, on any lane.
    pub fn due(&mut self, dice: &mut Dice) -> Option<Vec<u64>> {
        let (lane, flow) = (0..).zip(&mut self.flows).find_map(|(lane, flow)| {
            Some((lane, flow.as_mut().filter(|flow| flow.sent < flow.requests.len())?))
        })?;
        let (number, draft) = (flow.base + flow.sent as u64, flow.requests[flow.sent].clone());
        flow.sent += 1;
        Some(self.words(dice, lane, number, draft))
    }

    /// Follows the victim's acknowledgements, and gives the sound answer to each of its requests.
    pub fn hear(&mut self, dice: &mut Dice, packet: &Packet, tally: &Tally) -> Option<Vec<u64>> {
        let [lane, number] =
            [control::LANE, control::SEQUENCE].map(|f| f.get(packet.control.into()));
        if packet.source != self.victim {
            return None;
        }
        if packet.is_response() {
            if acknowledgement::RESEND.is_set(packet.offset) {
                self.flows[lane as usize].get_or_insert_default().go_back(dice, number);
            }
            return None;
        }
        tally.add("a request of the victim's to answer", true);
        let answer = acknowledgement::ANSWER.mask();
        let (size, offset, done) = match packet.command {
            command::OPEN => (0, acknowledgement::RESEND.mask(), dice.pick(&[0, 0x3ffd])),
            command::PROBE => (0, acknowledgement::RESEND.mask(), number),
            command::NREAD => (2 + (packet.offset >> LONG_READ & 1), answer, number + 1),
            ..command::WRITESB | command::LOCKSB..command::NREAD => (1, answer, number + 1),
            _ => (0, 0, number + 1),
        };
        let draft = Draft { command: command::RESPONSE00 + size, offset, extension: None };
        Some(self.words(dice, lane, done, draft))
    }

    fn words(&self, dice: &mut Dice, lane: u64, number: u64, draft: Draft) -> Vec<u64> {
        let first = self.ids
            | header::PHASE.put(dice.below(4))
            | header::EXTENDED.put(draft.extension.is_some().into())
            | header::COMMAND.put(draft.command)
            | control::LANE.put(lane)
            | control::SEQUENCE.put(number & control::SEQUENCE.max());
        let mut bytes = [&first.to_be_bytes()[..], &draft.offset.to_be_bytes()[2..]].concat();
        bytes.extend(draft.extension.iter().flatten().flat_map(|word| word.to_le_bytes()));
        bytes.extend(dice.bytes(8 * length(first) - bytes.len()));
        let mut words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes));
        crc::seal(&mut words);
        words
    }
}

impl Flow {
    /// Each packet behind a gap brings the same call, so most repeats are ignored.
    fn go_back(&mut self, dice: &mut Dice, number: u64) {
        let index = (number.wrapping_sub(self.base) & control::SEQUENCE.max()) as usize;
        if index > self.requests.len() {
            *self = Self { base: number, ..Self::default() };
        } else if self.rewound.replace(index) != Some(index) || dice.chance(10) {
            self.sent = index;
        }
    }
}

/// The words that a link expects after this first one, whatever its command.
fn length(first: u64) -> usize {
    let command = header::COMMAND.get(first);
    let data = command::data_bytes(command).unwrap_or(DATA_SIZES[command as usize & 3]);
    2 + (data + header::EXTENDED.get(first) as usize * EXTENDED_BYTES) / 8
}

/// A copy of a packet with something wrong. Most are still as long as they say, with a good CRC.
pub(super) fn spoil(dice: &mut Dice, sound: &[u64]) -> Vec<u64> {
    let mut words = sound.to_vec();
    let first = words[0];
    let is_response = command::is_response(header::COMMAND.get(first));
    for _ in 0..dice.pick(&[1, 1, 1, 2, 4]) {
        let offset = request::OFFSET.get(words[1]);
        let fields = match control::LANE.get(first) {
            _ if is_response => acknowledgement::FIELDS,
            lane::VIA | lane::DATAGRAMS => via::offset::FIELDS,
            _ => export::offset::FIELDS,
        };
        let index = dice.index(words.len().min(4));
        match dice.below(10) {
            0 | 1 => words[0] = dice.spoil(words[0], header::FIELDS),
            2 => words[0] = dice.spoil(words[0], control::FIELDS),
            3 | 4 => words[0] = dice.spoil(words[0], &[header::COMMAND, header::EXTENDED]),
            5..8 => words[1] = request::OFFSET.with(words[1], dice.spoil(offset, fields)),
            _ => words[index] = dice.flip(words[index], 64),
        }
    }
    let length = if dice.chance(6) { 1 + dice.index(MAX_WORDS + 4) } else { length(words[0]) };
    words.resize_with(length, || dice.word());
    crc::seal(&mut words);
    if dice.chance(4) {
        let flipped = dice.flip(0, 16);
        words[length - 1] ^= dice.pick(&[crc::STOMP, flipped]);
    }
    words
}

/// A store, load or lock in one of these runs of offsets, mostly the first, or just outside.
pub(super) fn any_access(dice: &mut Dice, areas: &[Range<u64>]) -> (u64, Draft) {
    let area = if dice.chance(60) { areas[0].clone() } else { dice.pick(areas) };
    let within = dice.up_to(area.end - area.start + 16);
    let at = (area.start + within).wrapping_sub(8) & request::OFFSET.max();
    let last = at % 16 + dice.below(16 - at % 16);
    let width = dice.pick(&[Width::Four, Width::Eight]);
    let (lane, command, offset) = match dice.below(8) {
        0 | 1 => (lane::STORES, command::WRITESB + last, at),
        2 | 3 => {
            let size = 1 + dice.below(3);
            (lane::STORES, command::NREAD + size, at - at % DATA_SIZES[size as usize] as u64)
        }
        4 => (lane::LOADS, command::READSB + last, at),
        5 => (lane::LOADS, command::NREAD, dice.pick(&[at & !63, at & !255 | 1 << LONG_READ])),
        _ => (lane::LOADS, dice.pick(&Lock::ALL).command(width), at - at % width.bytes()),
    };
    (lane, Draft { command, offset, extension: None })
}

pub(super) fn any_datagram(dice: &mut Dice) -> (u64, Draft) {
    let size = 1 + dice.below(3);
    let offset = dice.up_to(DATA_SIZES[size as usize] as u64 + 1);
    (lane::DATAGRAMS, Draft { command: command::MESSAGE00 + size, offset, extension: None })
}

/// A coherent step, about one of the first lines or one near the range's end. Most are well formed.
pub(super) fn any_step(dice: &mut Dice, lines: u64) -> (u64, Draft) {
    let step = dice.below(offset::STEP.max() + 1);
    let line = if dice.chance(60) { dice.below(3) } else { lines - 1 + dice.below(3) };
    let offset = offset::STEP.put(step)
        | offset::POINTER.put(dice.up_to(offset::POINTER.max()))
        | offset::HOME.put(dice.up_to(offset::HOME.max()))
        | offset::LINE.put(line.min(offset::LINE.max()));
    let carries_line = (step == Step::WriteBack as u64) != dice.chance(15);
    let command = if carries_line { command::CWRITE64 } else { command::CSTEP };
    let lane = if step <= Step::RollCall as u64 { lane::HOMES } else { lane::CACHES };
    (lane, Draft { command, offset, extension: None })
}

/// Any request at all, on any lane.
pub(super) fn any_request(dice: &mut Dice) -> (u64, Draft) {
    let draft = Draft {
        command: dice.below(command::FIRST_RESPONSE),
        offset: dice.word() & request::OFFSET.max(),
        extension: dice.chance(30).then(|| [dice.word(), dice.word()]),
    };
    (dice.below(LANES as u64), draft)
}
